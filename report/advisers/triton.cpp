// A Triton kernel says what a whole block does. Its author chooses tiles, offsets and options, and the compiler chooses
// each thread's part and the layout of shared memory. So the causes that other advisers find hold, but not their fixes.

#include <algorithm>

#include "report/advisers/advisers.hpp"

namespace warpscope::advisers {
namespace {

struct TritonFix {
  AdviceKind kind;
  std::string_view fix;
};

constexpr TritonFix kTritonFixes[] = {
    {advice_kinds::kUncoalesced,
     "let one axis of the tile run along neighbouring elements, from an offset that is a multiple of 32 bytes: choose "
     "the tile's shape to suit the strides, or make the tensor contiguous along that axis and pad its rows"},
    {advice_kinds::kAtomicContention,
     "combine the values within the program first, as with `tl.sum`, so that only the result needs an atomic"},
    {advice_kinds::kLowOccupancy,
     "smaller tiles or a lower `num_stages` need fewer registers and less shared memory; `triton.autotune` can compare "
     "them, and other values of `num_warps`"},
    {advice_kinds::kSmallGrid, "share the work among more programs: use smaller tiles, or split the loop between them"},
    {advice_kinds::kRegisterSpill, "keep fewer values in each thread: use smaller tiles, or a higher `num_warps`"}};

}  // namespace

void fitToTriton(std::vector<Advice>& all) {
  const auto fixFor = [](const Advice& advice) {
    return std::ranges::find(kTritonFixes, advice.kind, &TritonFix::kind);
  };
  std::erase_if(all, [&](const Advice& advice) { return fixFor(advice) == std::end(kTritonFixes); });
  for (Advice& advice : all) advice.fix = fixFor(advice)->fix;
}

}  // namespace warpscope::advisers
