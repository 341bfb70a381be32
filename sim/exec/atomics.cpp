#include "sim/exec/atomics.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "sim/jit/instructions/double_nans.hpp"
#include "sim/jit/instructions/narrow_floats.hpp"

namespace warpscope {
namespace {

using Operation = ptx::Site::Operation;
using ptx::Type;

/// The card's atomic `.f32` addition flushes subnormals in global memory only (PTX ISA, "atom").
uint32_t addSingles(uint32_t a, uint32_t b, bool flushes) {
  constexpr uint32_t kNan = 0x7fffffff;
  const auto flush = [&](float x) {
    return flushes && std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(0.0F, x) : x;
  };
  const float sum = flush(flush(std::bit_cast<float>(a)) + flush(std::bit_cast<float>(b)));
  return std::isnan(sum) ? kNan : std::bit_cast<uint32_t>(sum);
}

/// L2 has an adder of its own, which treats NaNs otherwise than an SM's.
uint64_t addDoubles(double old, double operand, bool inGlobal) {
  const double sum = old + operand;
  return std::bit_cast<uint64_t>(inGlobal ? jit::withNanOf(sum, {operand, old}, false)
                                          : jit::withNanOf(sum, {old, operand}));
}

uint64_t add(Type type, uint64_t a, uint64_t b, bool inGlobal) {
  if (!type.isFloat()) return a + b;
  if (type == ptx::kF32) return addSingles(a, b, inGlobal);
  if (type == ptx::kF64) return addDoubles(std::bit_cast<double>(a), std::bit_cast<double>(b), inGlobal);
  const auto addNarrow = type.kind == Type::BrainFloat ? jit::addBrainFloats : jit::addHalves;
  return addNarrow(a, b) | uint32_t{addNarrow(a >> 16, b >> 16)} << 16;
}

template <typename Word>
Word updated(const ptx::Site& site, Word old, const jit::Operands& request, bool inGlobal) {
  const Type type = site.instruction->type();
  const auto operand = static_cast<Word>(request.values[0]);
  const auto isLess = [&] {
    using Signed = std::make_signed_t<Word>;
    return type.isSigned() ? static_cast<Signed>(operand) < static_cast<Signed>(old) : operand < old;
  };
  switch (site.operation) {
    case Operation::Add: return add(type, old, operand, inGlobal);
    case Operation::And: return old & operand;
    case Operation::Or: return old | operand;
    case Operation::Xor: return old ^ operand;
    case Operation::Min: return isLess() ? operand : old;
    case Operation::Max: return isLess() ? old : operand;
    case Operation::Inc: return old >= operand ? 0 : old + 1;
    case Operation::Dec: return old == 0 || old > operand ? operand : old - 1;
    case Operation::Cas: return old == operand ? request.values[1] : old;
    default: return operand;
  }
}

template <typename Word>
AccessEffect performAtomic(const ptx::Site& site, jit::Operands& request, bool contended) {
  const bool inGlobal = site.space != ptx::Space::Shared && isGlobal(request.address);
  const std::atomic_ref<Word> cell(*reinterpret_cast<Word*>(request.bytes));
  Word old = cell.load(std::memory_order_relaxed), result = updated(site, old, request, inGlobal);
  if (contended && inGlobal) {
    while (!cell.compare_exchange_weak(old, result, std::memory_order_relaxed))
      result = updated(site, old, request, inGlobal);
  } else {
    cell.store(result, std::memory_order_relaxed);
  }
  const bool wrote = site.operation != Operation::Cas || old == static_cast<Word>(request.values[0]);
  request.values[0] = old;
  return {wrote, result != old};
}

/// Whether any order of such accesses leaves the same memory, with no thread able to tell.
bool commutes(const ptx::Site& site) {
  return site.role == ptx::Role::Atomic && site.usedElements == 0 && !site.releases &&
         !site.instruction->type().isFloat() && site.operation != Operation::Cas && site.operation != Operation::Exch;
}

}  // namespace

AccessEffect performOrderedAccess(const ptx::Site& site, jit::Operands& request, bool contended) {
  if (site.role == ptx::Role::Load) {
    std::memcpy(request.values, request.bytes, site.bytes);
    return {};
  }
  if (site.role == ptx::Role::Store) {
    const bool changes = std::memcmp(request.bytes, request.values, site.bytes) != 0;
    std::memcpy(request.bytes, request.values, site.bytes);
    return {true, changes};
  }
  if (site.bytes == 2) return performAtomic<uint16_t>(site, request, contended);
  return site.bytes == 4 ? performAtomic<uint32_t>(site, request, contended)
                         : performAtomic<uint64_t>(site, request, contended);
}

bool dependsOnBlockOrder(const ptx::KernelPlan& plan) {
  using Ending = ptx::Segment::Ending;
  return std::ranges::any_of(plan.segments, [&](const ptx::Segment& segment) {
    if (segment.ending != Ending::OrderedAccess)
      return segment.ending == Ending::SystemCall || segment.ending == Ending::Fence;
    const ptx::Site& site = plan.sites[segment.orderedSite()];
    return site.space != ptx::Space::Shared && !commutes(site);
  });
}

}  // namespace warpscope
