#include "frontend/cuda/runtime/triton_findings.hpp"

#include <algorithm>
#include <sstream>

namespace warpscope::cuda {
namespace {

/// Null where the usual fix holds.
const char* tritonFixFor(const Finding& finding) {
  using enum FindingKind;
  switch (finding.kind) {
    case OutOfBounds:
      return "Mask the offsets that lie outside the tensor, as in `mask=offsets < n`. If there is a mask, check its "
             "bounds and the strides.";
    case InvalidAddress: return "Check that every pointer comes from a tensor on this device.";
    case UseAfterFree: return "Keep a reference to the tensor for as long as kernels use its address.";
    case Misaligned:
      return "Check the promises made with `tl.multiple_of` and `tl.max_contiguous`, and casts of pointers.";
    case UninitializedRead:
      return "`torch.empty` gives no values. Use `torch.zeros`, or check that the stores' masks cover all that is "
             "read.";
    case DataRace:
    case SameValueRace:
    case LockstepReliance:
      return finding.reach == Reach::Grid
                 ? "Programs run in no set order. Let each store to elements of its own, use an atomic such as "
                   "`tl.atomic_add`, or split the kernel in two."
                 : "The threads of one program do not run in step. Put `tl.debug_barrier()` between two accesses to "
                   "the "
                   "same element, and let the pointers of one store all differ.";
    default: return nullptr;
  }
}

}  // namespace

TritonFindings::TritonFindings(const std::string& ptx) {
  constexpr std::string_view kNote = "\n//@warpscope replicas ";
  for (size_t at = ptx.find(kNote); at != std::string::npos; at = ptx.find(kNote, at + 1)) {
    std::istringstream numbers(ptx.substr(at + kNote.size()));
    std::array<uint32_t, 4> update{};
    for (uint32_t& number : update) numbers >> number;
    updates_.insert(update);
  }
}

bool TritonFindings::isHarmless(const Finding& finding) const {
  if (finding.reach == Reach::Grid) return false;
  // The compiler gives some elements of a tile to several threads, and lets them all store those in shared memory.
  if (finding.kind == FindingKind::SameValueRace) return true;
  if (finding.kind != FindingKind::DataRace && finding.kind != FindingKind::LockstepReliance) return false;
  return std::ranges::any_of(finding.locations, [&](const FindingLocation& load) {
    return std::ranges::any_of(finding.locations, [&](const FindingLocation& store) {
      return updates_.contains({load.where.line, load.where.column, store.where.line, store.where.column});
    });
  });
}

bool TritonFindings::operator()(Finding& finding) const {
  if (const char* fix = tritonFixFor(finding)) finding.fix = fix;
  return !isHarmless(finding);
}

}  // namespace warpscope::cuda
