#include "sim/jit/warps/strip_loads.hpp"

#include <algorithm>

#include "sim/jit/warps/abi.hpp"

namespace warpscope::jit {

Value StripLoader::load(LLVMTypeRef type, StripLayout layout) {
  std::vector<Value>& members = members_[{layout.start, type}];
  if (members.empty()) members = loadMembers(type, layout);
  return members[layout.member];
}

std::vector<Value> StripLoader::loadMembers(LLVMTypeRef type, StripLayout layout) const {
  const Value first = ir_.offset(place_, layout.start);
  if (layout.step == 0) return {ir_.load(type, first).spread(kStripLanes)};
  if (layout.step == 4 && ir_.wrap(LLVMGetPoison(type)).bits() == 32) return transposeFours(type, first);
  const Value all = ir_.load(LLVMVectorType(type, kStripLanes * layout.step), first);
  if (layout.step == 1) return {all};

  std::vector<Value> members(layout.step);
  for (unsigned member = 0; member < layout.step; ++member) {
    std::vector<unsigned> sources(kStripLanes);
    for (unsigned lane = 0; lane < kStripLanes; ++lane) sources[lane] = lane * layout.step + member;
    members[member] = shuffle(all, all, sources);
  }
  return members;
}

/// For `float4` and its like. No value has to cross the middle of a vector, which would be slow.
std::vector<Value> StripLoader::transposeFours(LLVMTypeRef type, Value first) const {
  const auto ofLane = [&](int64_t lane) { return ir_.load(LLVMVectorType(type, 4), ir_.offset(first, 16 * lane)); };
  const auto pair = [&](int64_t lane) {
    const Value low = ofLane(lane);
    return shuffle(low, ofLane(lane + 4), {0, 1, 2, 3, 4, 5, 6, 7});
  };
  const Value a = pair(0), b = pair(1), c = pair(2), d = pair(3);
  const std::vector<unsigned> lows{0, 8, 1, 9, 4, 12, 5, 13}, highs{2, 10, 3, 11, 6, 14, 7, 15};
  const std::vector<unsigned> firsts{0, 1, 8, 9, 4, 5, 12, 13}, seconds{2, 3, 10, 11, 6, 7, 14, 15};
  const Value abLow = shuffle(a, b, lows), cdLow = shuffle(c, d, lows);
  const Value abHigh = shuffle(a, b, highs), cdHigh = shuffle(c, d, highs);
  return {shuffle(abLow, cdLow, firsts), shuffle(abLow, cdLow, seconds), shuffle(abHigh, cdHigh, firsts),
          shuffle(abHigh, cdHigh, seconds)};
}

Value StripLoader::shuffle(Value low, Value high, const std::vector<unsigned>& sources) const {
  std::vector<LLVMValueRef> mask(sources.size());
  std::ranges::transform(sources, mask.begin(), [&](unsigned source) { return ir_.i32(source).get(); });
  return ir_.wrap(
      LLVMBuildShuffleVector(ir_.builder(), low.get(), high.get(), LLVMConstVector(mask.data(), mask.size()), ""));
}

}  // namespace warpscope::jit
