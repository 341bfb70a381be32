#include "sim/jit/threads/bounds_check.hpp"

namespace warpscope::jit {
namespace {

using ptx::Space;

/// The one range that the inline check tries.
struct Range {
  Value base, size, bytes;
};

Range rangeInTable(FunctionCompiler& function, size_t table, Value index) {
  Ir& ir = function.ir;
  const Value region = ir.offset(function.blockField<void*>(table), index * sizeof(Region));
  return {ir.load(ir.integerType(64), ir.offset(region, offsetof(Region, base))),
          ir.load(ir.integerType(64), ir.offset(region, offsetof(Region, size))),
          ir.load(ir.pointerType(), ir.offset(region, offsetof(Region, bytes)))};
}

/// The variable that the site is known to point into.
std::optional<Range> rangeOfOrigin(FunctionCompiler& function, const ptx::Site& site) {
  const uint32_t variable = site.origin.variable;
  if (variable == ptx::kNone) return std::nullopt;
  Ir& ir = function.ir;
  const auto startIn = [&](Space space) {
    return function.addressOf(variable) + static_cast<int64_t>(site.space == space ? 0 : windowBaseOf(space));
  };
  const auto mayBe = [&](Space space) { return site.space == space || site.space == Space::Generic; };

  const auto shared = function.plan.sharedArrayOf.find(variable);
  if (shared != function.plan.sharedArrayOf.end() && mayBe(Space::Shared)) {
    const ptx::SharedArray& array = function.plan.sharedArrays[shared->second];
    const Value size =
        array.dynamic ? function.blockField<uint32_t>(offsetof(BlockContext, dynamicSharedBytes)) : ir.i32(array.size);
    return Range{startIn(Space::Shared), size.resized(64),
                 ir.offset(function.blockField<void*>(offsetof(BlockContext, shared)), array.offset)};
  }
  if (const Value bytes = function.bytesInFrame(variable); bytes && mayBe(Space::Local)) {
    return Range{startIn(Space::Local), ir.i64(static_cast<int64_t>(function.plan.program->variables[variable].size)),
                 bytes};
  }
  return std::nullopt;
}

Range rangeOf(FunctionCompiler& function, const ptx::Site& site, Value address) {
  if (const std::optional<Range> range = rangeOfOrigin(function, site)) return *range;
  Ir& ir = function.ir;
  switch (site.space) {
    case Space::Shared:
      return rangeInTable(function, offsetof(BlockContext, sharedRegions),
                          (address >> kSharedSlotBits) & (kSharedSlots - 1));
    case Space::Local:
      return {ir.i64(kFirstAddress), ir.load(ir.integerType(32), function.stackTop()).resized(64),
              function.localMemory()};
    case Space::Parameter:
      return {ir.i64(kFirstAddress), ir.i64(function.plan.parameterBytes),
              function.blockField<void*>(offsetof(BlockContext, parameters))};
    default:
      return rangeInTable(function, offsetof(BlockContext, globalRegions), (address >> kGranuleBits) & (kGranules - 1));
  }
}

Value failsCheck(const Range& range, Value address, Value offset, uint32_t bytes) {
  // Setting the low bits gives the last byte. A range that starts unaligned is left to the slow path.
  const Value outside = (offset | (bytes - 1)).compare(LLVMIntUGE, range.size);
  return outside | ((address | offset) & (bytes - 1)).compare(LLVMIntNE, 0);
}

}  // namespace

Value checkedBytes(FunctionCompiler& function, const ptx::Site& site, Value address) {
  Ir& ir = function.ir;
  const Range range = rangeOf(function, site, address);
  const Value offset = address - range.base;
  return ir.unlessRarely(failsCheck(range, address, offset, site.bytes), ir.offset(range.bytes, offset), [&] {
    return ir.callHostRarely("resolve", reinterpret_cast<void*>(function.compilation.services.resolve),
                             ir.pointerType(), {function.thread(), ir.i32(site.index), address, function.log()});
  });
}

}  // namespace warpscope::jit
