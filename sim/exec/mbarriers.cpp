#include "sim/exec/mbarriers.hpp"

#include <cstring>

#include "sim/exec/mbarrier_findings.hpp"
#include "sim/exec/worker.hpp"
#include "sim/ptx/mbarrier.hpp"

namespace warpscope {
namespace {

using ptx::MbarrierTag;
using ptx::Opcode;

/// A wait that watches the clock, as `cuda::barrier`'s does, never repeats its state. It is taken to spin after so
/// many.
constexpr uint32_t kHopelessWaits = 1U << 18;

/// One instruction's work on one mbarrier, for the lanes that name it.
class MbarrierStep {
 public:
  MbarrierStep(Block& block, const WarpId& warp, const OrderedAccess& access, unsigned first)
      : block_(block),
        warp_(warp),
        access_(access),
        instruction_(*access.site.instruction),
        first_(first),
        address_(access.operands.bases[first] + access.site.offset),
        owner_(block.ownerOf(address_)),
        barrier_(owner_.mbarriers()[sharedOffsetOf(address_)]) {}

  void run(LaneMask lanes, AccessEffect& effect) {
    isShared() ? bringIntoUse() : misuse(MbarrierFault::NotShared);
    const uint32_t phase = barrier_.phase;
    if (ptx::waitsAtMbarrier(instruction_)) {
      effect.unheard |= lanes & ~wait(lanes);
      effect.isHopeless |= barrier_.failedWaits >= kHopelessWaits;
    } else {
      update(lanes);
      effect.wrote |= lanes;
      effect.changedMemory = true;
    }
    if (barrier_.isBroken) effect.unheard |= lanes;
    effect.wrote &= ~effect.unheard;
    if ((lanes & ~effect.unheard) == 0) return;
    const MbarrierUse use{warp_, access_.site, lanes & ~effect.unheard, owner_.id(), sharedOffsetOf(address_), phase};
    for (Listener* listener : block_.worker().listeners().synchronization) listener->usedMbarrier(use);
  }

 private:
  bool isShared() const { return access_.site.space == ptx::Space::Shared || windowOf(address_) == Window::Shared; }

  void bringIntoUse() {
    uint64_t word = 0;
    std::memcpy(&word, access_.places[first_], sizeof word);
    const auto tag = static_cast<MbarrierTag>(word >> 32);
    const auto count = static_cast<uint32_t>(word);
    if (tag == MbarrierTag::Initialized) {
      const uint32_t phase = barrier_.phase + (barrier_.lastArrival != nullptr || barrier_.lastCopy != nullptr ? 1 : 0);
      barrier_ = {.expected = count, .pending = count, .phase = phase, .firstPhase = phase};
      word = ptx::mbarrierWord(MbarrierTag::InUse);
      std::memcpy(access_.places[first_], &word, sizeof word);
      if (count == 0 || count > ptx::kMbarrierLimit) misuse(MbarrierFault::CountOutOfRange, count);
    } else if (tag == MbarrierTag::Invalidated) {
      misuse(MbarrierFault::Invalidated);
    } else if (word != ptx::mbarrierWord(MbarrierTag::InUse)) {
      misuse(barrier_.lastArrival != nullptr || word != 0 ? MbarrierFault::Overwritten : MbarrierFault::Uninitialized);
    }
  }

  /// Gives the lanes whose phase is over. A card keeps only the parity of a phase.
  LaneMask wait(LaneMask lanes) {
    if (barrier_.earlyArrival != nullptr) misuse(MbarrierFault::SkippedPhase);
    jit::Row<>& words = access_.operands.word(0);
    const LaneMask passed = lanesWhere(lanes, [&](unsigned lane) {
      const bool isOver = barrier_.isBroken || (words[lane] ^ barrier_.endedPhases()) % 2 != 0;
      words[lane] = isOver ? 1 : 0;
      return isOver;
    });
    if (passed != 0) barrier_.informedWarps |= laneBit(warp_.index);
    if (passed != lanes && barrier_.failedWaits < kHopelessWaits) ++barrier_.failedWaits;
    return passed;
  }

  /// As on a card, the lanes count together, so they cannot spill over into the next phase.
  void update(LaneMask lanes) {
    int64_t arrivals = 0, bytes = 0;
    for (const unsigned lane : LanesOf(lanes)) {
      const uint32_t own = access_.operands.word(0)[lane];
      bytes += access_.operands.word(1)[lane];
      access_.operands.setPair(
          0, lane, uint64_t{barrier_.endedPhases()} << 32 | static_cast<uint32_t>(barrier_.pending - arrivals));
      arrivals += own;
    }
    if (bytes != 0) countBytes(bytes);
    if (arrivals != 0) countArrivals(arrivals);
    barrier_.failedWaits = 0;
    if (barrier_.isBroken || barrier_.pending != 0 || barrier_.missingBytes() != 0 || arrivals + bytes == 0) return;
    if (instruction_.has("noComplete")) misuse(MbarrierFault::EndsPhase);
    ++barrier_.phase;
    barrier_.pending = barrier_.expected;
    barrier_.announced = barrier_.brought = barrier_.informedWarps = 0;
  }

  void countBytes(int64_t bytes) {
    const bool completes = instruction_.opcode == Opcode::MbarrierCompleteTx;
    (completes ? barrier_.brought : barrier_.announced) += bytes;
    (completes ? barrier_.lastCopy : barrier_.lastAnnouncement) = &instruction_;
    if (std::abs(barrier_.missingBytes()) > ptx::kMbarrierLimit)
      misuse(MbarrierFault::BytesOutOfRange, barrier_.missingBytes());
  }

  void countArrivals(int64_t arrivals) {
    if (arrivals > barrier_.pending) return misuse(MbarrierFault::TooManyArrivals, arrivals);
    // A thread that leaves for good need not wait for anything first.
    const bool drops = instruction_.opcode == Opcode::MbarrierArriveDrop;
    if (!drops && barrier_.endedPhases() != 0 && barrier_.informedWarps == 0) barrier_.earlyArrival = &instruction_;
    barrier_.pending -= arrivals;
    if (drops) barrier_.expected -= arrivals;
    barrier_.lastArrival = &instruction_;
  }

  void misuse(MbarrierFault fault, int64_t amount = 0) {
    if (std::exchange(barrier_.isBroken, true)) return;
    reportMbarrierFault(block_, warp_.thread(first_), {access_.site, block_.ownSharedAddress(address_), barrier_},
                        fault, amount);
  }

  Block& block_;
  const WarpId& warp_;
  const OrderedAccess& access_;
  const ptx::Instruction& instruction_;
  unsigned first_;
  DeviceAddress address_;
  Block& owner_;
  Mbarrier& barrier_;
};

}  // namespace

AccessEffect useMbarriers(Block& block, const WarpId& warp, const OrderedAccess& access, LaneMask lanes) {
  AccessEffect effect;
  while (lanes != 0) {
    const unsigned first = firstLane(lanes);
    const LaneMask alike =
        lanesWhere(lanes, [&](unsigned lane) { return access.places[lane] == access.places[first]; });
    MbarrierStep(block, warp, access, first).run(alike, effect);
    lanes &= ~alike;
  }
  return effect;
}

}  // namespace warpscope
