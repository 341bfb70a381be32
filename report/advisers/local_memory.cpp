#include <algorithm>
#include <cmath>
#include <map>

#include "report/advisers/advisers.hpp"
#include "report/source_tokens.hpp"
#include "sim/base/text.hpp"

namespace warpscope::advisers {
namespace {

/// The least share of a kernel's work, or for spills of its time, that is worth a reader's time.
constexpr double kLeastLocalShare = 0.15, kLeastSpillShare = 0.05;

/// Whether a line declares `name` as an array of each thread's own, as in `float window[9];`.
bool declaresOwnArray(const std::vector<std::string_view>& tokens, std::string_view name) {
  constexpr std::string_view kOtherSpaces[] = {"__shared__", "__constant__", "__device__", "__global__", "__local",
                                               "local",      "__constant",   "constant",   "return",     "else"};
  if (std::ranges::find_first_of(tokens, kOtherSpaces) != tokens.end()) return false;
  for (size_t i = 1; i + 1 < tokens.size(); ++i) {
    if (tokens[i] == name && tokens[i + 1] == "[" && isName(tokens[i - 1])) return true;
  }
  return false;
}

/// Compilers often lump a function's arrays together, and then only the source has their names.
std::string_view localArrayOn(const LineReport& line, const Report& report) {
  constexpr uint32_t kFurthestDeclaration = 100;
  if (!line.localArray.empty()) return line.localArray;
  const std::vector<std::string_view> tokens = tokensOf(report.sourceLine(line.file, line.line));
  for (uint32_t above = line.line; above > 0 && line.line - above < kFurthestDeclaration; --above) {
    const std::vector<std::string_view> declaration = tokensOf(report.sourceLine(line.file, above));
    for (size_t i = 0; i + 1 < tokens.size(); ++i) {
      if (tokens[i + 1] == "[" && declaresOwnArray(declaration, tokens[i])) return tokens[i];
    }
  }
  return {};
}

}  // namespace

std::vector<Advice> onLocalArrays(const Subject& subject) {
  struct Use {
    const LineReport* busiest = nullptr;
    uint64_t requests = 0;
  };
  const KernelReport& kernel = subject.kernel;
  std::map<std::string_view, Use> arrays;
  for (const LineReport& line : kernel.lines) {
    // Arguments of calls and printf pass through local memory too, and have no subscript.
    const bool indexes = subject.report.sourceLine(line.file, line.line).find('[') != std::string_view::npos;
    if (line.counters.localRequests == 0 || !indexes) continue;
    Use& use = arrays[localArrayOn(line, subject.report)];
    use.requests += line.counters.localRequests;
    if (use.busiest == nullptr || line.counters.localRequests > use.busiest->counters.localRequests)
      use.busiest = &line;
  }

  std::vector<Advice> all;
  for (const auto& [name, use] : arrays) {
    const double share = subject.shareOf(kWavefrontWeight * use.requests);
    if (share < kLeastLocalShare) continue;
    // Each access goes, and so do the instructions that made its address, and the wait for it.
    const double instructions =
        std::min(0.9, 3.0 * use.requests / std::max<double>(1, kernel.counters.warpInstructions));
    WhatIf inRegisters(kernel);
    inRegisters.spare(&TimeEstimate::costOfLocalArrays, 1.0 * use.requests / kernel.counters.localRequests)
        .scaleComputing(1 - instructions)
        .scaleChains(1 - instructions);
    const Terms say = subject.say;
    all.push_back(
        {.kind = advice_kinds::kLocalArray,
         .message = say("{} is kept in {{local}} memory, not in registers",
                        name.empty() ? "an array" : fmt::format("`{}`", name)),
         .cost = fmt::format("{}, ideal 0", counted(use.requests, say("{{local}} memory request"))),
         .cause = say("registers cannot be indexed at run time, so an array with such an index goes to {{local}} "
                      "memory, which is global memory behind the L1 cache"),
         .fix = "make every index a constant: give the loops over the array constant bounds and `#pragma unroll`. "
                "Where the data chooses the element, loop over all of them and select",
         .array = std::string(name),
         .where = {use.busiest->file, use.busiest->line},
         .share = share,
         .secondsSaved = inRegisters.secondsSaved()});
  }
  return all;
}

std::optional<Advice> onSpills(const Subject& subject) {
  const KernelReport& kernel = subject.kernel;
  const Occupancy& occupancy = kernel.occupancy;
  const BlockResources& block = occupancy.resources;
  const std::optional<SmLimits>& card = subject.report.device.limits;
  const double spills = block.spillsPerInstruction, share = spills / (1 + spills);
  if (share < kLeastSpillShare || !card || occupancy.blocksPerWave() == 0) return std::nullopt;

  // With all the registers that it wants, a block leaves room for fewer others.
  const uint64_t wanted = block.registersPerThread + block.spilledBytes / sizeof(uint32_t),
                 threads = uint64_t{block.warps()} * kWarpSize;
  const uint64_t blocksPerSm = std::min<uint64_t>(occupancy.blocksPerSm, card->registersPerSm / (wanted * threads));
  const bool isImposed = wanted <= card->maxRegistersPerThread && blocksPerSm > 0;
  const double waves =
      isImposed ? std::ceil(occupancy.waves() * occupancy.blocksPerSm / blocksPerSm) / std::ceil(occupancy.waves()) : 1;
  WhatIf unspilled(kernel);
  unspilled.spare(&TimeEstimate::costOfSpills, 1).scaleWaves(waves);
  if (kernel.time && unspilled.secondsSaved() == 0) return std::nullopt;

  const Terms say = subject.say;
  return Advice{
      .kind = advice_kinds::kRegisterSpill,
      .message = say("registers spill to {{local}} memory"),
      .cost = say("{}{} for each {{thread}}, ideal 0", block.registersEstimated ? "an estimated " : "",
                  counted(block.spilledBytes, "byte")),
      .cause = say("a {{thread}} keeps about {} values at once and may have only {} registers, so it stores the "
                   "rest and loads them again",
                   wanted, block.registersPerThread),
      .fix = isImposed ? say("allow more registers: {{ask `__launch_bounds__` for at most|aim at}} {} on an SM{{, and "
                             "raise any `-maxrregcount`|}}",
                             say.count(blocksPerSm, "{{block}}"))
                       : say("keep fewer values at once: give each {{thread}} less of the work, unroll less, or "
                             "use smaller {{blocks}}"),
      .share = share,
      .secondsSaved = unspilled.secondsSaved()};
}

}  // namespace warpscope::advisers
