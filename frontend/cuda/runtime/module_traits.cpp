#include "frontend/cuda/runtime/module_traits.hpp"

#include <algorithm>
#include <sstream>

#include "frontend/cuda/runtime/portability_layers.hpp"
#include "frontend/cuda/runtime/source_names.hpp"
#include "frontend/cuda/runtime/triton_findings.hpp"
#include "frontend/session/library_headers.hpp"

namespace warpscope::cuda {
namespace {

/// GCC compiles all of a program's offloaded code into one unit, and links the units of libgomp and newlib after it.
void describeGccOffloading(const std::vector<std::string>& units, ModuleTraits& traits) {
  const auto has = [&](size_t unit, std::string_view text) { return units[unit].find(text) != std::string::npos; };
  if (units.empty() || !units.front().starts_with("// BEGIN PREAMBLE")) return;
  for (size_t unit = 1; unit < units.size(); ++unit) {
    if (!has(unit, ".entry ")) traits.runtimeUnits.insert(unit);
  }
  // For OpenMP it makes a warp of each thread. The code notes in this array which warps are inside an `omp simd`,
  traits.countsOnLockstep = has(0, "__nvptx_uni");
  // and a function with such a loop has this one, as a stack for each lane.
  traits.laneVariable = "%simtstack_ar";
  if (!traits.countsOnLockstep) return;
  // It copies a loop's private variables before they are set, and never uses the copies.
  traits.fitFinding = [](const Finding& finding) {
    return finding.kind != FindingKind::UninitializedRead || finding.severity == Severity::Error;
  };
}

/// Numba wraps each kernel in one of its own, whose name begins with Numba's and the script's.
void describeNumba(const std::vector<std::string>& units, ModuleTraits& traits) {
  const auto isNumbas = [](const std::string& unit) { return unit.find(".entry _ZN6cudapy") != std::string::npos; };
  if (std::ranges::none_of(units, isNumbas)) return;
  traits.hiddenScopes = {"cudapy::", "__main__::"};
  traits.wrapsKernels = true;
  traits.findNames = findNamesInNumba;
}

/// warpscope's Python package leaves the note "triton SYMBOL NAME" in a kernel of Triton's.
void describeTriton(const std::vector<std::string>& units, ModuleTraits& traits) {
  constexpr std::string_view kNote = "\n//@warpscope triton ";
  const size_t note = units.empty() ? std::string::npos : units.front().rfind(kNote);
  if (note == std::string::npos) return;
  std::istringstream words(units.front().substr(note + kNote.size()));
  std::string symbol;
  words >> symbol >> std::ws;
  std::getline(words, traits.kernelNames[symbol]);
  traits.language = KernelLanguage::Triton;
  traits.fitFinding = TritonFindings(units.front());
}

}  // namespace

ModuleTraits traitsOf(const std::vector<std::string>& units) {
  ModuleTraits traits{.isLibraryHeader = isLibraryHeader, .findNames = findNamesInCpp};
  traits.fitFinding = [](const Finding& finding) { return !isHarmlessInLayer(finding); };
  describeGccOffloading(units, traits);
  describeNumba(units, traits);
  describeTriton(units, traits);
  return traits;
}

}  // namespace warpscope::cuda
