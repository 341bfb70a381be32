// Finds uses of memory that an asynchronous copy may still be working on, and blocks that end under one.
//
// The executors make such a copy at once, so to the race check it is a plain access at its start. This check adds that
// it lasts until a wait for it, and that a thread must be ordered after that wait.

#include <algorithm>

#include "sim/analysis/analyses.hpp"
#include "sim/analysis/copies/early_use.hpp"
#include "sim/analysis/copies/global_sides.hpp"
#include "sim/analysis/hint_follower.hpp"
#include "sim/analysis/per_thread.hpp"
#include "sim/ptx/copy_groups.hpp"
#include "sim/ptx/mbarrier.hpp"

namespace warpscope {
namespace copies {
namespace {

using ptx::Opcode;
using ptx::Role;
using ptx::Space;

/// Copies move whole, aligned words.
constexpr uint32_t kWordBytes = 4;

/// The last copies that wrote and read a word of shared memory; 0 for none.
struct Marks {
  Ticket writer = 0, reader = 0;
};

struct BlockState {
  BlockId id;
  std::vector<Marks> words;
  std::vector<DeviceAddress> lastSources;                                  ///< By thread.
  std::vector<std::array<const ptx::Instruction*, kCopyKinds>> lastWaits;  ///< By warp.
};

struct ClusterState {
  CopyList list;
  GlobalSides global;
  uint32_t runningBlocks = 0;
};

/// The copy that a site is part of.
std::optional<CopyKind> copyKindOf(const ptx::Site& site) {
  const ptx::Instruction& instruction = *site.instruction;
  if (!ptx::isPartOfCopy(instruction) || ptx::usesMbarrier(instruction)) return std::nullopt;
  if (instruction.partOf == Opcode::AsyncCopy) return CopyKind::Small;
  return instruction.spelling.find("bulk_group") != std::string_view::npos ? CopyKind::BulkOut : CopyKind::BulkIn;
}

/// Whether a word of a vector that is loaded reaches any instruction.
bool usesWord(const ptx::Site& site, uint32_t word) {
  const uint32_t elementBytes = site.instruction->type().bytes();
  return site.bytes <= kWordBytes || elementBytes < kWordBytes ||
         (site.usedElements >> (word * kWordBytes / elementBytes) & 1) != 0;
}

class CopyChecker final : public HintFollower, public TallyingCheck {
 public:
  explicit CopyChecker(const Launch& launch)
      : HintFollower(launch, ptx::groupsCopies), kinds_(launch.plan.sites.size()) {
    std::ranges::transform(launch.plan.sites, kinds_.begin(), copyKindOf);
    storesInBulk_ = std::ranges::count(kinds_, CopyKind::BulkOut) != 0;
  }

  void blockStarted(BlockId id) override {
    HintFollower::blockStarted(id);
    blocks_.resize(std::max<size_t>(blocks_.size(), id.slot + 1));
    BlockState& block = blocks_[id.slot];
    block.id = id;
    block.words.assign((launch_.sharedBytes() + kWordBytes - 1) / kWordBytes, {});
    block.lastSources.assign(launch_.threadsPerBlock(), 0);
    block.lastWaits.assign(launch_.warpsPerBlock(), {});
    if (rankOf(id) != 0) return;
    clusters_.resize(std::max<size_t>(clusters_.size(), id.slot / clusterBlocks_ + 1));
    ClusterState& cluster = clusterOf(id);
    cluster.list.start(clusterBlocks_, launch_.threadsPerBlock());
    cluster.global.start();
    cluster.runningBlocks = clusterBlocks_;
  }

  void blockFinished(BlockId id) override {
    HintFollower::blockFinished(id);
    ClusterState& cluster = clusterOf(id);
    if (--cluster.runningBlocks != 0) return;
    for (Ticket ticket = cluster.list.begin(); ticket < cluster.list.end(); ++ticket)
      checkEnd(id, *cluster.list.find(ticket));
  }

  Attention accessed(const Access& access) override {
    const bool matters = access.space == Space::Shared ||
                         (access.space == Space::Global &&
                          (access.site.role != Role::Load || storesInBulk_ || kinds_[access.site.index]));
    catchUp(access.site.instruction);
    if (matters) visit(access, access.warp.block);
    const Attention ofOrder = HintFollower::accessed(access);
    return matters ? Attention::Always : ofOrder;
  }

  void accessedRemotely(const Access& access, BlockId owner) override {
    catchUp(access.site.instruction);
    visit(access, owner);
    HintFollower::accessedRemotely(access, owner);
  }

  void usedMbarrier(const MbarrierUse& use) override {
    HintFollower::usedMbarrier(use);
    const ptx::Instruction& instruction = *use.site.instruction;
    if (ptx::waitsAtMbarrier(instruction)) lastWaitOf(use.warp, CopyKind::BulkIn) = &instruction;
    if (instruction.opcode != Opcode::ArriveAfterCopies && !ptx::isPartOfCopy(instruction)) return;
    const CopyKind kind = instruction.opcode == Opcode::ArriveAfterCopies ? CopyKind::Small : CopyKind::BulkIn;
    const Stamp end = endOfPhase(use);
    for (const unsigned lane : LanesOf(use.lanes))
      clusterOf(use.owner).list.signal(rankOf(use.warp.block), use.warp.thread(lane), kind, rankOf(use.owner), end);
  }

 private:
  /// One lane's part in an access.
  struct Touch {
    const Access& access;
    uint32_t thread;
    DeviceAddress address;
    const CopySide* asCopy;  ///< Null for a plain access.
  };

  uint8_t rankOf(BlockId block) const { return block.slot % clusterBlocks_; }
  ClusterState& clusterOf(BlockId block) { return clusters_[block.slot / clusterBlocks_]; }
  BlockId peerOf(BlockId block, uint32_t rank) const { return blocks_[block.slot - rankOf(block) + rank].id; }
  const ptx::Instruction*& lastWaitOf(const WarpId& warp, CopyKind kind) {
    return blocks_[warp.block.slot].lastWaits[warp.index][static_cast<size_t>(kind)];
  }

  void hinted(const WarpId& warp, LaneMask lanes, const ptx::Instruction& hint) override {
    const bool isBulk = hint.opcode == Opcode::CommitBulkCopies || hint.opcode == Opcode::WaitForBulkCopies;
    const bool waits = hint.opcode != Opcode::CommitCopies && hint.opcode != Opcode::CommitBulkCopies;
    const CopyKind kind = isBulk ? CopyKind::BulkOut : CopyKind::Small;
    const uint64_t spared = hint.operands.empty() ? 0 : hint.operands[0].value;
    const bool sourcesOnly = hint.has("read");
    CopyList& list = clusterOf(warp.block).list;
    for (const unsigned lane : LanesOf(lanes)) {
      if (!waits || hint.opcode == Opcode::WaitForAllCopies) list.commit(rankOf(warp.block), warp.thread(lane), kind);
      if (waits) list.wait(rankOf(warp.block), warp.thread(lane), kind, spared, sourcesOnly, now(warp));
    }
    if (waits) lastWaitOf(warp, kind) = &hint;
  }

  void visit(const Access& access, BlockId owner) {
    const ptx::Site& site = access.site;
    const std::optional<CopyKind> kind = kinds_[site.index];
    // The single bytes at the end of a short source land on zeros, which stand for them.
    const bool isOddByte = kind == CopyKind::Small && site.bytes < kWordBytes;
    if (site.instruction->hoisted || ptx::usesMbarrier(*site.instruction) ||
        (isOddByte && access.space == Space::Shared))
      return;
    const bool mayMeet = access.space == Space::Shared || mayMeetInGlobal(access);
    if (!mayMeet && !kind) return;
    lastOver_ = 0;
    for (const unsigned lane : LanesOf(access.lanes)) {
      const CopySide side = kind ? sideOf(access, lane, owner, *kind) : CopySide{};
      const Touch touch{access, access.warp.thread(lane), access.address(lane), kind ? &side : nullptr};
      if (mayMeet) access.space == Space::Shared ? checkShared(touch, owner) : checkGlobal(touch);
      if (kind) remember(side, owner);
    }
  }

  CopySide sideOf(const Access& access, unsigned lane, BlockId owner, CopyKind kind) {
    const bool isShared = access.space == Space::Shared;
    const DeviceAddress address = isShared ? sharedOffsetOf(access.address(lane)) : access.address(lane);
    CopySide side{.site = &access.site,
                  .begin = address,
                  .end = address + access.site.bytes,
                  .thread = static_cast<uint16_t>(access.warp.thread(lane)),
                  .rank = rankOf(access.warp.block),
                  .ownerRank = rankOf(owner),
                  .kind = kind,
                  .isShared = isShared,
                  .started = now(access.warp)};
    DeviceAddress& source = blocks_[access.warp.block.slot].lastSources[side.thread];
    const std::optional<Opcode> whole = access.site.instruction->partOf;
    if (!side.writes()) {
      source = access.address(lane);
    } else if (whole != Opcode::AsyncStore && whole != Opcode::AsyncRed && source != 0) {
      side.toSource = (kind == CopyKind::Small ? std::exchange(source, 0) : source) - address;
    }
    return side;
  }

  void remember(const CopySide& side, BlockId owner) {
    // Any of a multicast's mbarriers would show that its source has been read, and a side keeps only one.
    if (!side.writes() && side.kind == CopyKind::BulkIn &&
        side.site->instruction->spelling.find("multicast") != std::string_view::npos)
      return;
    ClusterState& cluster = clusterOf(owner);
    const Ticket ticket = cluster.list.add(side);
    if (!side.isShared) return cluster.global.note(ticket, side);
    for (DeviceAddress word = side.begin / kWordBytes; word * kWordBytes < side.end; ++word) {
      Marks& marks = blocks_[owner.slot].words[word];
      (side.writes() ? marks.writer : marks.reader) = ticket;
    }
  }

  void checkShared(const Touch& touch, BlockId owner) {
    const ptx::Site& site = touch.access.site;
    const bool reads = site.role == Role::Load;
    const Marks* const words = &blocks_[owner.slot].words[sharedOffsetOf(touch.address) / kWordBytes];
    for (uint32_t word = 0; word * kWordBytes < site.bytes; ++word) {
      const auto isEarly = [&](Ticket ticket) {
        return ticket != 0 && ticket != lastOver_ && (!reads || usesWord(site, word)) &&
               reportIfEarly({touch.access, touch.thread, touch.address + uint64_t{word} * kWordBytes, touch.asCopy},
                             ticket);
      };
      if (isEarly(words[word].writer) || (!reads && isEarly(words[word].reader))) return;
    }
  }

  bool mayMeetInGlobal(const Access& access) {
    const bool writes = access.site.role != Role::Load;
    if (!writes && !storesInBulk_) return false;
    DeviceAddress lowest = UINT64_MAX, highest = 0;
    for (const unsigned lane : LanesOf(access.lanes)) {
      lowest = std::min(lowest, access.address(lane));
      highest = std::max(highest, access.address(lane));
    }
    return clusterOf(access.warp.block).global.mayMeet(lowest, highest + access.site.bytes, writes);
  }

  void checkGlobal(const Touch& touch) {
    // A table that is fetched again and again would make the search ever longer.
    constexpr size_t kMostInLine = 64;
    ClusterState& cluster = clusterOf(touch.access.warp.block);
    std::vector<Ticket>& tickets = cluster.global.near(cluster.list, touch.address);
    if (tickets.size() > 2 * kMostInLine) tickets.erase(tickets.begin(), tickets.end() - kMostInLine);
    for (const Ticket ticket : tickets) {
      const CopySide* const side = cluster.list.find(ticket);
      const bool conflicts = side != nullptr && touch.address < side->end &&
                             side->begin < touch.address + touch.access.site.bytes &&
                             (side->writes() || touch.access.site.role != Role::Load);
      if (conflicts && reportIfEarly(touch, ticket)) return;
    }
  }

  /// Reductions go in any order. So do copies of the same bytes, as when clamped indices make threads fetch one
  /// element.
  static bool agree(const CopySide& a, const CopySide& b) {
    if (a.site->ordered && b.site->ordered) return true;
    return a.writes() && b.writes() && a.isShared && a.toSource == b.toSource &&
           (a.toSource != 0 || a.kind == CopyKind::Small);
  }

  /// True if it made a finding.
  bool reportIfEarly(const Touch& touch, Ticket ticket) {
    const WarpId& warp = touch.access.warp;
    const CopyList& list = clusterOf(warp.block).list;
    const CopySide* const copy = list.find(ticket);
    const auto isKnown = [&](Stamp stamp) { return stamp.time != 0 && knows(warp, stamp); };
    if (copy == nullptr || isKnown(copy->awaited) || isKnown(copy->signalled)) {
      lastOver_ = ticket;
      return false;
    }
    if (touch.asCopy != nullptr && agree(*touch.asCopy, *copy)) return false;
    // Without any barrier since the copy's start, the race check has the better advice.
    if (copy->kind == CopyKind::Small && copy->signalled.time == 0 && !knows(warp, copy->started)) return false;

    findings_.add(
        {FindingKind::MissingWait, touch.access.site.instruction, copy->site->instruction}, warp.block.index, 1, [&] {
          return describe(
              launch_,
              {touch.access, touch.thread, touch.address, *copy, peerOf(warp.block, copy->rank).index,
               causeOf(list, *copy, warp),
               copy->kind == CopyKind::Small && copy->signalled.time != 0 ? nullptr : lastWaitOf(warp, copy->kind)});
        });
    return true;
  }

  EarlyUse::Cause causeOf(const CopyList& list, const CopySide& copy, const WarpId& warp) const {
    using enum EarlyUse::Cause;
    if (copy.awaited.time != 0) return WaitAfterBarrier;
    // The copier may only not have reached its wait yet. Then this warp's own wait shows what the code means.
    for (Ticket ticket = list.end(); copy.thread / kWarpSize != warp.index && ticket-- > list.begin();) {
      const CopySide& own = *list.find(ticket);
      if (own.site != copy.site || own.group != copy.group || own.rank != rankOf(warp.block) ||
          own.thread / kWarpSize != warp.index)
        continue;
      if (own.awaited.time != 0 && own.awaited == now(warp)) return WaitAfterBarrier;
      break;
    }
    return list.isCommitted(copy) ? NotAwaited : NotCommitted;
  }

  /// All blocks of the cluster have ended. A pipeline may leave its last `cp.async` pending, which does no harm.
  void checkEnd(BlockId any, const CopySide& copy) {
    if (!copy.isShared || copy.kind == CopyKind::Small || copy.awaited.time != 0) return;
    const BlockId owner = peerOf(any, copy.ownerRank), copier = peerOf(any, copy.rank);
    // A copy that told no mbarrier has met a fault or a misused one.
    if (copy.kind == CopyKind::BulkIn && (copy.signalled.time == 0 || anyWarpKnows(owner, copy.signalled))) return;
    const ptx::Instruction* const instruction = copy.site->instruction;
    findings_.add({FindingKind::MissingWait, instruction, copier.index != owner.index ? instruction : nullptr},
                  owner.index, 1, [&] { return describeEarlyEnd(launch_, copy, copier.index, owner.index); });
  }

  const uint32_t clusterBlocks_ = launch_.blocksPerCluster();
  std::vector<std::optional<CopyKind>> kinds_;  ///< By site.
  bool storesInBulk_ = false;
  std::vector<BlockState> blocks_;  ///< By slot.
  std::vector<ClusterState> clusters_;
  Ticket lastOver_ = 0;  ///< A copy that is over for the access at hand. Neighbouring words mostly have the same.
};

}  // namespace
}  // namespace copies

std::unique_ptr<Analysis> checkPendingCopies(const Launch& launch) {
  const auto isCopy = [](const ptx::Site& site) { return ptx::isPartOfCopy(*site.instruction); };
  if (std::ranges::none_of(launch.plan.sites, isCopy)) return nullptr;
  return std::make_unique<PerThread<copies::CopyChecker>>(launch);
}

}  // namespace warpscope
