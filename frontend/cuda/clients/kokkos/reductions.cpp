// Kokkos's reductions and scans break CUDA's rules in three ways, and none can change a result:
//
// - The last step of a block's reduction uses a part of a warp. The other lanes read its total without waiting, and
//   never use what they get.
// - The last block to finish reads the others' totals with no fence after the counter that makes it the last. Its SM
//   has not loaded them before, so it has no stale copy.
// - All threads of that block then set the counter back to zero.

#include <algorithm>

#include "frontend/cuda/runtime/portability_layers.hpp"
#include "sim/report/finding.hpp"

namespace warpscope::cuda {
namespace {

bool isPartOfReduction(const Finding& finding) {
  const auto isInReduction = [](const FindingLocation& at) {
    return at.where.file.ends_with("/Kokkos_Cuda_ReduceScan.hpp");
  };
  if (finding.kind == FindingKind::MissingFence || finding.kind == FindingKind::SameValueRace)
    return finding.severity == Severity::Warning && std::ranges::any_of(finding.locations, isInReduction);
  // The write may be in the user's own `join`.
  return finding.kind == FindingKind::DataRace &&
         std::ranges::any_of(finding.locations, [&](const FindingLocation& at) {
           return isInReduction(at) && at.label.starts_with("read");
         });
}

[[maybe_unused]] const bool kKnowsKokkosReductions = addPortabilityLayer({.isHarmless = isPartOfReduction});

}  // namespace
}  // namespace warpscope::cuda
