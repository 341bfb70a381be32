// Finds uses of shared memory that an asynchronous copy may still be working on.
//
// The executors make such a copy at once, so to the race check it is a plain access at its start. This check adds that
// it lasts until its wait. It leaves to the race check what is not even ordered after the start.

#include <algorithm>
#include <utility>

#include "sim/analysis/analyses.hpp"
#include "sim/analysis/copies/copy_queue.hpp"
#include "sim/analysis/copies/early_use.hpp"
#include "sim/analysis/per_thread.hpp"
#include "sim/exec/finding_tally.hpp"
#include "sim/ptx/copy_groups.hpp"

namespace warpscope {
namespace copies {
namespace {

using ptx::Opcode;

/// Copies move whole, aligned words.
constexpr uint32_t kWordBytes = 4;

/// The last copy that involved a word of shared memory.
struct Mark {
  Ticket ticket = 0;  ///< 0 if there is none that matters.
  uint32_t site = 0;
  uint16_t thread = 0;
  CopyKind kind = CopyKind::Small;
};

struct WarpState {
  Ticket started = 0;
  /// The copies that had been started when the warp last synchronised with others, and when its lanes last met.
  Ticket knownToBlock = 0, knownToWarp = 0;
  bool hasUnpublishedWaits = false;
  std::array<const ptx::Instruction*, kCopyKinds> lastWaits{};
  std::array<std::array<CopyQueue, kWarpSize>, kCopyKinds> queues;

  std::array<CopyQueue, kWarpSize>& queuesOf(CopyKind kind) { return queues[static_cast<size_t>(kind)]; }

  void publish() {
    knownToBlock = knownToWarp = started;
    if (!std::exchange(hasUnpublishedWaits, false)) return;
    for (auto& lanes : queues) std::ranges::for_each(lanes, &CopyQueue::publish);
  }
};

struct BlockState {
  std::vector<Mark> words;
  std::vector<WarpState> warps;
  /// For each mbarrier's offset, the threads whose bulk copies have told it since it was last read, and their last.
  std::map<uint32_t, std::map<uint32_t, Ticket>> signals;

  CopyQueue& queueOf(uint32_t thread, CopyKind kind) {
    return warps[thread / kWarpSize].queuesOf(kind)[thread % kWarpSize];
  }
};

/// The copy that a plain access to shared memory is part of.
std::optional<CopyKind> copyKindOf(const ptx::Site& site) {
  const ptx::Instruction& instruction = *site.instruction;
  if (instruction.partOf == Opcode::AsyncCopy) return CopyKind::Small;
  if (instruction.partOf != Opcode::BulkCopy) return std::nullopt;
  if (site.role == ptx::Role::Store) return CopyKind::BulkIn;
  if (instruction.spelling.find("bulk_group") != std::string_view::npos) return CopyKind::BulkOut;
  return std::nullopt;
}

class CopyChecker final : public Listener {
 public:
  explicit CopyChecker(const Launch& launch) : launch_(launch), waitsBySegment_(launch.plan.segments.size()) {
    for (const ptx::Segment& segment : launch.plan.segments) {
      for (const ptx::Instruction& instruction : segment.instructions) {
        if (ptx::groupsCopies(instruction)) waitsBySegment_[segment.index].push_back(&instruction);
      }
    }
  }

  unsigned interests() const override { return kControlFlow | kAccesses | kSynchronization; }

  void blockStarted(BlockId id) override {
    catchUp();
    if (id.slot >= blocks_.size()) blocks_.resize(id.slot + 1);
    BlockState& block = blocks_[id.slot];
    block.words.assign((launch_.sharedBytes() + kWordBytes - 1) / kWordBytes, {});
    block.warps.assign(launch_.warpsPerBlock(), {});
    block.signals.clear();
  }

  void executed(const Execution& execution) override {
    catchUp();
    running_ = {&warpOf(execution.warp), execution.lanes, waitsBySegment_[execution.segment.index]};
  }

  Attention accessed(const Access& access) override {
    catchUp(access.site.ordered ? nullptr : access.site.instruction);
    if (access.space == ptx::Space::Shared) check(access);
    if (access.site.ordered) synchronize(access);
    return access.space == ptx::Space::Shared || access.site.ordered ? Attention::Always : Attention::Never;
  }

  // Any synchronisation is taken to reach every warp, so that no chain of them can raise a false alarm.
  void barrierReleased(const BarrierRelease& release) override {
    catchUp();
    std::ranges::for_each(blocks_[release.block.slot].warps, &WarpState::publish);
  }

  void lanesMet(const WarpId& warp, LaneMask /*lanes*/, const ptx::Instruction& /*collective*/) override {
    warpOf(warp).knownToWarp = warpOf(warp).started;
  }

  void absorb(const CopyChecker& other) { findings_.merge(other.findings_); }

  void report(LaunchResults& results) const {
    for (Finding& finding : findings_.findings()) results.findings.push_back(std::move(finding));
  }

 private:
  WarpState& warpOf(const WarpId& warp) { return blocks_[warp.block.slot].warps[warp.index]; }

  /// Commits and waits have no events. So those of the running segment are made here, as far as they precede `next`.
  void catchUp(const ptx::Instruction* next = nullptr) {
    auto& waits = running_.waits;
    for (; !waits.empty() && (next == nullptr || waits.front() < next); waits = waits.subspan(1))
      commitOrWait(*running_.warp, running_.lanes, *waits.front());
  }

  static void commitOrWait(WarpState& warp, LaneMask lanes, const ptx::Instruction& instruction) {
    const Opcode opcode = instruction.opcode;
    const bool isBulk = opcode == Opcode::CommitBulkCopies || opcode == Opcode::WaitForBulkCopies;
    const bool waits = opcode != Opcode::CommitCopies && opcode != Opcode::CommitBulkCopies;
    const CopyKind kind = isBulk ? CopyKind::BulkOut : CopyKind::Small;
    for (const unsigned lane : LanesOf(lanes)) {
      CopyQueue& queue = warp.queuesOf(kind)[lane];
      if (!waits || opcode == Opcode::WaitForAllCopies) queue.commit(warp.started);
      if (waits) queue.waitForGroups(instruction.operands.empty() ? 0 : instruction.operands[0].value);
    }
    if (!waits) return;
    warp.hasUnpublishedWaits = true;
    warp.lastWaits[static_cast<size_t>(kind)] = &instruction;
  }

  /// Once an mbarrier stands for a copy's end, the race check knows who has waited for it.
  void synchronize(const Access& access) {
    BlockState& block = blocks_[access.warp.block.slot];
    WarpState& warp = warpOf(access.warp);
    const Opcode whole = access.site.instruction->partOf.value_or(access.site.instruction->opcode);
    for (const unsigned lane : LanesOf(access.space == ptx::Space::Shared ? access.lanes : 0)) {
      const uint32_t offset = sharedOffsetOf(access.address(lane)), thread = access.warp.thread(lane);
      if (whole == Opcode::BulkCopy) {
        block.signals[offset][thread] = warp.started;
      } else if (whole == Opcode::ArriveAfterCopies) {
        settle(block.queueOf(thread, CopyKind::Small), warp.started);
      } else if (const auto told = block.signals.find(offset);
                 told != block.signals.end() && access.site.role == ptx::Role::Load) {
        for (const auto& [copier, last] : told->second) settle(block.queueOf(copier, CopyKind::BulkIn), last);
        block.signals.erase(told);
      }
    }
    if (access.site.role != ptx::Role::Load && whole != Opcode::BulkCopy) warp.publish();
  }

  static void settle(CopyQueue& queue, Ticket last) {
    queue.waitUpTo(last);
    queue.publish();
  }

  void check(const Access& access) {
    const ptx::Site& site = access.site;
    if (site.instruction->hoisted) return;
    const std::span<Mark> words = blocks_[access.warp.block.slot].words;
    const std::optional<CopyKind> copy = site.ordered ? std::nullopt : copyKindOf(site);
    const Ticket ticket = copy ? ++warpOf(access.warp).started : 0;
    const uint32_t count = (site.bytes + kWordBytes - 1) / kWordBytes;
    for (const unsigned lane : LanesOf(access.lanes)) {
      const DeviceAddress address = access.address(lane);
      bool isReported = false;
      for (uint32_t i = 0; i < count; ++i) {
        Mark& mark = words[sharedOffsetOf(address) / kWordBytes + i];
        if (mark.ticket != 0 && !isReported && conflicts(site, i * kWordBytes, copy, mark))
          isReported = checkWord(access, access.warp.thread(lane), address + uint64_t{i} * kWordBytes, mark);
        if (copy) mark = {ticket, site.index, static_cast<uint16_t>(access.warp.thread(lane)), *copy};
      }
    }
  }

  /// One copy over another is let pass, since clamped indices make several threads fetch the same element.
  static bool conflicts(const ptx::Site& site, uint32_t byte, std::optional<CopyKind> copy, const Mark& mark) {
    if (site.role != ptx::Role::Load) return !copy || mark.kind == CopyKind::BulkOut;
    const uint32_t element = byte / site.instruction->type().bytes();
    const bool isUsed = site.bytes <= kWordBytes || site.instruction->type().bytes() < kWordBytes ||
                        (site.usedElements >> element & 1) != 0;
    return mark.kind != CopyKind::BulkOut && isUsed;
  }

  /// True if it made a finding.
  bool checkWord(const Access& access, uint32_t thread, DeviceAddress address, Mark& mark) {
    BlockState& block = blocks_[access.warp.block.slot];
    const CopyQueue& queue = block.queueOf(mark.thread, mark.kind);
    if (queue.isPublished(mark.ticket)) {
      mark.ticket = 0;
      return false;
    }
    // A card waits for a whole warp at once.
    const bool isOwnWarp = mark.thread / kWarpSize == access.warp.index;
    if (isOwnWarp && queue.isAwaited(mark.ticket)) return false;
    const WarpState& copier = block.warps[mark.thread / kWarpSize];
    if (thread != mark.thread && mark.ticket > (isOwnWarp ? copier.knownToWarp : copier.knownToBlock)) return false;

    const ptx::Instruction& copy = *launch_.plan.sites[mark.site].instruction;
    findings_.add({FindingKind::MissingWait, access.site.instruction, &copy}, access.warp.block.index, 1, [&] {
      using enum EarlyUse::Cause;
      // The copier may only not have reached its wait yet. Then this thread's own wait shows what the code means.
      const bool isLate = queue.isAwaited(mark.ticket) || block.queueOf(thread, mark.kind).isAwaited(mark.ticket);
      const EarlyUse::Cause cause = isLate && !isOwnWarp             ? WaitAfterBarrier
                                    : queue.isCommitted(mark.ticket) ? NotAwaited
                                                                     : NotCommitted;
      return describe(launch_, {access, thread, address, mark.kind, copy, mark.thread, cause,
                                warpOf(access.warp).lastWaits[static_cast<size_t>(mark.kind)]});
    });
    return true;
  }

  struct Running {
    WarpState* warp = nullptr;
    LaneMask lanes = 0;
    std::span<const ptx::Instruction* const> waits;
  };

  const Launch& launch_;
  std::vector<std::vector<const ptx::Instruction*>> waitsBySegment_;
  std::vector<BlockState> blocks_;
  Running running_;
  FindingTally findings_;
};

}  // namespace
}  // namespace copies

std::unique_ptr<Analysis> checkPendingCopies(const Launch& launch) {
  const auto isCopy = [](const ptx::Site& site) {
    return site.instruction->partOf == ptx::Opcode::AsyncCopy || site.instruction->partOf == ptx::Opcode::BulkCopy;
  };
  if (std::ranges::none_of(launch.plan.sites, isCopy)) return nullptr;
  return std::make_unique<PerThread<copies::CopyChecker>>(launch);
}

}  // namespace warpscope
