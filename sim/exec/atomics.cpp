#include "sim/exec/atomics.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>

#include "sim/base/strips.hpp"
#include "sim/exec/access_faults.hpp"
#include "sim/exec/warp.hpp"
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
Word updated(const ptx::Site& site, Type type, Word old, Word operand, Word replacement, bool inGlobal) {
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
    case Operation::Cas: return old == operand ? replacement : old;
    default: return operand;
  }
}

/// `update(old, operand, lane)` gives a word's new value.
template <typename Word, typename Update>
AccessEffect updateEach(const OrderedAccess& access, std::span<const uint8_t> lanes, Update update) {
  constexpr bool kIsWide = sizeof(Word) > sizeof(uint32_t);
  jit::Operands& operands = access.operands;
  const LaneMask contended = access.contended ? access.inGlobal : 0;
  const bool compares = access.site.operation == Operation::Cas;
  AccessEffect effect;
  for (const unsigned lane : lanes) {
    const auto operand = static_cast<Word>(kIsWide ? operands.pair(0, lane) : operands.word(0)[lane]);
    const std::atomic_ref<Word> cell(*reinterpret_cast<Word*>(access.places[lane]));
    Word old = cell.load(std::memory_order_relaxed), result = update(old, operand, lane);
    if (hasLane(contended, lane)) {
      while (!cell.compare_exchange_weak(old, result, std::memory_order_relaxed)) result = update(old, operand, lane);
    } else {
      cell.store(result, std::memory_order_relaxed);
    }
    effect.wrote |= LaneMask{!compares || old == operand} << lane;
    effect.changedMemory |= result != old;
    if constexpr (kIsWide) {
      operands.setPair(0, lane, old);
    } else {
      operands.word(0)[lane] = old;
    }
  }
  return effect;
}

/// The fast path for the commonest atomic, an addition of 32-bit integers.
AccessEffect addWords(const OrderedAccess& access, std::span<const uint8_t> lanes) {
  jit::Row<>& words = access.operands.word(0);
  uint32_t added = 0;
  if (access.contended && access.inGlobal != 0) {
    // Lanes that follow each other to one word share the host's atomic, which is slow.
    for (size_t first = 0, end = 0; first < lanes.size(); first = end) {
      std::byte* const place = access.places[lanes[first]];
      uint32_t sum = 0;
      for (; end < lanes.size() && access.places[lanes[end]] == place; ++end) {
        added |= words[lanes[end]];
        const uint32_t operand = std::exchange(words[lanes[end]], sum);
        sum += operand;
      }
      const uint32_t old =
          std::atomic_ref(*reinterpret_cast<uint32_t*>(place)).fetch_add(sum, std::memory_order_relaxed);
      for (const unsigned lane : lanes.subspan(first, end - first)) words[lane] += old;
    }
  } else if (lanes.size() == kWarpSize && access.site.usedElements == 0) {
    // Without results, the order of the lanes cannot show.
    for (const uint32_t operand : words) added |= operand;
#pragma GCC unroll 8
    for (unsigned lane = 0; lane < kWarpSize; ++lane) *reinterpret_cast<uint32_t*>(access.places[lane]) += words[lane];
  } else {
    for (const unsigned lane : lanes) {
      uint32_t& word = *reinterpret_cast<uint32_t*>(access.places[lane]);
      added |= words[lane];
      words[lane] = std::exchange(word, word + words[lane]);
    }
  }
  return {access.lanes, added != 0};
}

template <typename Word>
AccessEffect performAtomic(const OrderedAccess& access, std::span<const uint8_t> lanes) {
  const Type type = access.site.instruction->type();
  if (sizeof(Word) == sizeof(uint32_t) && access.site.operation == Operation::Add && !type.isFloat())
    return addWords(access, lanes);
  return updateEach<Word>(access, lanes, [&](Word old, Word operand, unsigned lane) {
    const auto replacement = static_cast<Word>(access.operands.pair(2, lane));
    return updated(access.site, type, old, operand, replacement, hasLane(access.inGlobal, lane));
  });
}

template <typename Word>
void applyEach(const ptx::Site& site, std::span<const AtomicUpdate> updates) {
  const auto applyBy = [&](auto update) {
    for (const auto& [place, operand] : updates) {
      const std::atomic_ref<Word> cell(*reinterpret_cast<Word*>(place));
      cell.store(update(cell.load(std::memory_order_relaxed), static_cast<Word>(operand)), std::memory_order_relaxed);
    }
  };
  const Type type = site.instruction->type();
  if (site.operation == Operation::Add && type == ptx::kF32) {
    applyBy([](Word old, Word operand) { return addSingles(old, operand, true); });
  } else {
    applyBy([&](Word old, Word operand) { return updated<Word>(site, type, old, operand, 0, true); });
  }
}

/// Sets the lanes' places as if they lay in the region, and tells whether they do, and are aligned.
WARPSCOPE_INLINE bool placeAllIn(const Region& region, LaneMask lanes, OrderedAccess& access) {
  const uint64_t start = region.base - access.site.offset, last = region.size - access.site.bytes;
  const auto bytes = reinterpret_cast<uintptr_t>(region.bytes);
  // All lanes are computed, since the processor cannot foresee the end of a loop over the active ones.
  using Wide = Vector<uint64_t, 4>;
  using WideInMemory = VectorOf<uint64_t, 4>::InMemory;
  Wide offsets{}, margins{};
#pragma GCC unroll 8
  for (unsigned first = 0; first < kWarpSize; first += 4) {
    const Wide active = -((Wide{} + lanes) >> (Wide{0, 1, 2, 3} + first) & 1);
    const Wide offset = (*reinterpret_cast<const WideInMemory*>(&access.operands.bases[first]) - start) & active;
    offsets |= offset;
    margins |= last - offset;
    *reinterpret_cast<WideInMemory*>(&access.places[first]) = offset + bytes;
  }
  const auto anyOf = [](const Wide& bits) { return bits[0] | bits[1] | bits[2] | bits[3]; };
  const uint64_t lowBits = region.base | anyOf(offsets), signs = last | anyOf(offsets | margins);
  return signs >> 63 == 0 && (lowBits & (access.site.bytes - 1)) == 0;
}

const auto kPlaceAllIn = forHostVectors<placeAllIn>();

}  // namespace

LaneMask locateLanes(const Warp& warp, LaneMask lanes, OrderedAccess& access, AccessShape& shape) {
  const ptx::Site& site = access.site;
  jit::Row<DeviceAddress>& bases = access.operands.bases;
  const auto isInGlobal = [&](DeviceAddress address) { return site.space != ptx::Space::Shared && isGlobal(address); };

  // Nearly always they all go to the first lane's array.
  const DeviceAddress first = bases[firstLane(lanes)] + site.offset;
  const Region region = regionOfAccess(warp.threadAt(firstLane(lanes)), site, first);
  if (!isLocal(site, first) && kPlaceAllIn(region, lanes, access)) {
    shape = {true, region.allocation};
    access.inGlobal = isInGlobal(first) ? lanes : 0;
    return lanes;
  }
  return lanesWhere(lanes, [&](unsigned lane) {
    bases[lane] = site.wrapped(bases[lane]);
    const DeviceAddress address = bases[lane] + site.offset;
    access.places[lane] = resolveAccess(warp.threadAt(lane), site, address);
    if (access.places[lane] != nullptr && isInGlobal(address)) access.inGlobal |= laneBit(lane);
    return access.places[lane] != nullptr;
  });
}

AccessEffect performOrderedAccess(const OrderedAccess& access, std::span<const uint8_t> lanes) {
  const ptx::Site& site = access.site;
  if (site.role == ptx::Role::Atomic) {
    return site.bytes == 2   ? performAtomic<uint16_t>(access, lanes)
           : site.bytes == 4 ? performAtomic<uint32_t>(access, lanes)
                             : performAtomic<uint64_t>(access, lanes);
  }
  AccessEffect effect;
  for (const unsigned lane : lanes) {
    const std::span memory(access.places[lane], site.bytes);
    if (site.role == ptx::Role::Load) {
      access.operands.copyIn(0, lane, memory);
      continue;
    }
    std::array<std::byte, jit::kWidestAccess> value;
    access.operands.copyOut(0, lane, std::span(value).first(site.bytes));
    effect.wrote |= laneBit(lane);
    effect.changedMemory |= std::memcmp(memory.data(), value.data(), site.bytes) != 0;
    std::memcpy(memory.data(), value.data(), site.bytes);
  }
  return effect;
}

void applyUpdates(const ptx::Site& site, std::span<const AtomicUpdate> updates) {
  (site.bytes == 2 ? applyEach<uint16_t> : site.bytes == 4 ? applyEach<uint32_t> : applyEach<uint64_t>)(site, updates);
}

}  // namespace warpscope
