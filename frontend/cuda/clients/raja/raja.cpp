#include "frontend/cuda/runtime/portability_layers.hpp"
#include "frontend/cuda/runtime/ranges.hpp"
#include "frontend/session/host_lines.hpp"

namespace warpscope::cuda {
namespace {

/// RAJA opens an NVTX range around a loop that was given a `RAJA::Name`, and that type is then among its kernel's.
std::string nameOfRajaLoop(const Kernel& kernel) {
  const bool isNamed = kernel.name.find("RAJA::detail::Name") != std::string::npos;
  const std::vector<std::string> ranges = isNamed ? openRanges() : std::vector<std::string>();
  return ranges.empty() ? "" : ranges.back();
}

/// Its reducers take their memory from pools that it never frees.
bool isRajasPool(HostSite allocatedAt) { return passesThrough(allocatedAt, "RAJA/util/basic_mempool.hpp"); }

[[maybe_unused]] const bool kKnowsRaja = addPortabilityLayer({.labelOf = nameOfRajaLoop, .keeps = isRajasPool});

}  // namespace
}  // namespace warpscope::cuda
