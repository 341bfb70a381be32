#include "frontend/cuda/runtime/architectures.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "frontend/cuda/runtime/call.hpp"

namespace warpscope::cuda {
namespace {

// What warpscope has nvcc build for unless it is told otherwise, and the oldest that nvcc can build for. Neither says
// that the user chose a newer card than theirs.
constexpr int kDefaultTarget = 90, kOldestTarget = 75;

/// The last version of PTX that the driver of CUDA 13.0 compiles.
constexpr double kNewestPtxVersion = 9.0;

template <typename Number>
std::optional<Number> numberAfter(std::string_view words, std::string_view ptx) {
  const size_t at = ptx.find(words);
  if (at == std::string_view::npos) return std::nullopt;
  Number number{};
  const bool isNumber =
      std::from_chars(ptx.data() + at + words.size(), ptx.data() + ptx.size(), number).ec == std::errc{};
  return isNumber ? std::optional(number) : std::nullopt;
}

/// Clang always makes the same target, so its PTX has a mark with the oldest architecture that the user named, or 0.
void requireArchitecture(std::string_view ptx, const DeviceProfile& card, int alwaysAllowed, cudaError_t code) {
  const std::optional<int> named = numberAfter<int>("//@warpscope architecture ", ptx);
  const int needed = named.value_or(architectureOf(ptx));
  const auto has = static_cast<int>(card.computeCapability());
  if (needed <= (named ? has : std::max(has, alwaysAllowed))) return;
  throw ApiError{code, fmt::format("the code was built for sm_{}, and the {} is only sm_{}", needed, card.name, has),
                 fmt::format("build it with -arch=sm_{}, or choose a newer --device", has)};
}

}  // namespace

int architectureOf(std::string_view ptx) { return numberAfter<int>(".target sm_", ptx).value_or(0); }

void requireRunnableProgram(std::string_view ptx, const DeviceProfile& card) {
  requireArchitecture(ptx, card, kDefaultTarget, cudaErrorNoKernelImageForDevice);
}

void requireRunnableModule(std::string_view ptx, const DeviceProfile& card) {
  if (const double version = numberAfter<double>(".version ", ptx).value_or(0); version > kNewestPtxVersion) {
    fail(cudaErrorUnsupportedPtxVersion, "the PTX is of version {:.1f}, and the driver of CUDA 13.0 takes up to {:.1f}",
         version, kNewestPtxVersion);
  }
  requireArchitecture(ptx, card, kOldestTarget, cudaErrorInvalidPtx);
}

}  // namespace warpscope::cuda
