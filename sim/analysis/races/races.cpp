// Finds data races. Each access is compared with the remembered accesses to its words (history.hpp), and races with
// those that it conflicts with (cell.hpp) and is not ordered after (block_order.hpp, releases.hpp).

#include <algorithm>
#include <deque>
#include <utility>

#include "sim/analysis/analyses.hpp"
#include "sim/analysis/races/block_order.hpp"
#include "sim/analysis/races/history.hpp"
#include "sim/analysis/races/race_finding.hpp"
#include "sim/analysis/races/watched_sites.hpp"
#include "sim/analysis/races/word_runs.hpp"
#include "sim/analysis/shadow_cursor.hpp"

namespace warpscope::races {
namespace {

using ptx::Role;
using ptx::Space;
using Distance = CellLayout::Distance;

constexpr unsigned kWordBytes = HistoryLine::kWordBytes;

/// What the host threads of a launch have in common.
struct Common {
  const Launch& launch;
  std::vector<SiteWatch> watches = watchedSites(launch);
  bool canRelease = std::ranges::any_of(launch.plan.sites, &ptx::Site::releases) ||
                    std::ranges::count(launch.plan.segments, ptx::Segment::Ending::Fence, &ptx::Segment::ending) > 0;
  CellLayout globalLayout{launch.grid.count(), launch.threadsPerBlock(), launch.plan.sites.size()};
  CellLayout sharedLayout{1, launch.threadsPerBlock(), launch.plan.sites.size()};
  HistoryStore store;
  Releases releases{launch.workspace / kWordBytes + 1, launch.grid.count()};
};

Flag flagOf(const Access& access, DeviceAddress address) {
  constexpr Flag kShared = Flag{1} << 63;
  if (access.space != Space::Shared) return address / kWordBytes;
  return kShared | (access.warp.block.index * kHalfSharedSlot + sharedOffsetOf(address)) / kWordBytes;
}

/// Asks the processor for the cells of an access like this one at `address`. They are seldom in its caches.
void prefetchHistory(const ShadowCursor& cursor, DeviceAddress address, const Access& access) {
  constexpr unsigned kCellsPerFetch = 8;
  if (!cursor.holds(address)) return;
  const size_t offset = cursor.offsetOf(address);
  const HistoryLine& line = cursor.shadow().lines()[offset / HistoryLine::kBytes];
  const unsigned run = 1 + std::countr_one(uint64_t{access.shape.continuing} >> (firstLane(access.lanes) + 1));
  const unsigned first = offset % HistoryLine::kBytes / kWordBytes;
  const unsigned end = std::min(first + run * access.site.bytes / kWordBytes + 1, HistoryLine::kWords);
  __builtin_prefetch(&line);
  for (unsigned word = first; word < end; word += kCellsPerFetch) __builtin_prefetch(&line.cells[word]);
}

/// Checks and remembers the lanes of one access.
class AccessCheck {
 public:
  AccessCheck(Common& common, const Access& access, BlockOrder& order, RaceTally& findings)
      : common_(common),
        access_(access),
        order_(order),
        findings_(findings),
        layout_(access.space == Space::Shared ? common.sharedLayout : common.globalLayout),
        kind_(common.watches[access.site.index].kind),
        firstCell_(layout_.cellOf(order.now(), access.warp.block.index, access.site.index, kind_) |
                   layout_.threadField(access.warp.thread(0))),
        shortcut_(layout_, kind_) {}

  /// `lineOf(address, byte)` gives the line of an address or null, and sets `byte` to its place in that line.
  template <typename LineOf>
  void run(LineOf lineOf) {
    const unsigned bytes = access_.site.bytes;
    access_.forEachRun([&](unsigned lane, unsigned count) {
      for (const unsigned end = lane + count; lane < end;) {
        unsigned first = 0;
        HistoryLine* const line = lineOf(access_.address(lane), first);
        unsigned fitting = std::min(end - lane, (HistoryLine::kBytes - first) >> std::countr_zero(bytes));
        // Lanes that share a word go together only where they fill it.
        if (bytes < kWordBytes)
          fitting = first % kWordBytes == 0 ? fitting & -(kWordBytes >> std::countr_zero(bytes)) : 0;
        const unsigned next = lane + std::max(fitting, 1U);
        if (line != nullptr && (fitting < 2 || !replaceRun(*line, first, lane, fitting))) {
          for (; lane < next; ++lane, first += bytes) visitLane(*line, first, lane);
        }
        lane = next;
      }
    });
  }

 private:
  bool replaceRun(HistoryLine& line, unsigned first, unsigned lane, unsigned count) const {
    if (access_.site.bytes < kWordBytes) return rememberParts(line, first / kWordBytes, lane, count);
    const WordRun run{firstCell_ + layout_.threadField(lane), layout_.threadField(1),
                      access_.values == nullptr ? nullptr : access_.values + lane, count,
                      access_.site.bytes / kWordBytes};
    return kReplaceAll(line, first / kWordBytes, run, shortcut_);
  }

  /// For lanes that access bytes or halves. False unless their words have no history yet.
  [[gnu::noinline]] bool rememberParts(HistoryLine& line, unsigned word, unsigned lane, unsigned count) const {
    const unsigned bytes = access_.site.bytes, words = count * bytes / kWordBytes;
    if ((line.used & Shadow::lowBits(words) << word) != 0) return false;
    std::array<uint32_t, kWarpSize / 2> values{};
    for (size_t i = 0; access_.values != nullptr && i < words; ++i) {
      const uint32_t* const parts = access_.values + lane + i * (bytes == 1 ? 4 : 2);
      values[i] = bytes == 1 ? parts[0] | parts[1] << 8 | parts[2] << 16 | parts[3] << 24 : parts[0] | parts[1] << 16;
    }
    common_.store.storeParts(line, word, firstCell_ + layout_.threadField(lane),
                             layout_.threadField(bytes == 1 ? 4 : 2), std::span(values).first(words));
    return true;
  }

  void splitIfInParts(HistoryLine& line, unsigned word) const {
    const Cell latest = line.cells[word];
    if ((latest & kFormBits) != kInParts) return;
    common_.store.splitParts(line, word, common_.launch.plan.sites[layout_.siteOf(latest)].bytes,
                             layout_.threadField(1));
  }

  /// The plain rule, for a lane that accesses the line from byte `first` on.
  void visitLane(HistoryLine& line, unsigned first, unsigned lane) {
    const unsigned bytes = std::min(access_.site.bytes, HistoryLine::kBytes - first);
    const Cell cell = firstCell_ + layout_.threadField(lane);
    bringIntoUse(line, Shadow::lowBits((bytes + kWordBytes - 1) / kWordBytes) << first / kWordBytes);
    if (access_.site.bytes < kWordBytes) return visitBytes(line, first, bytes, cell, lane, 0);
    for (unsigned done = 0; done < bytes; done += kWordBytes) {
      const unsigned word = (first + done) / kWordBytes;
      const Cell withValue = cell | valueField(valueAt(lane, done));
      if (shortcut_.replaces(withValue, line.cells[word])) {
        line.cells[word] = withValue;
      } else {
        visitWord(line, word, withValue, lane, done);
      }
    }
  }

  /// What a lane stores from byte `at` of its access on. A wide value is only a digest, which serves for all its parts.
  uint32_t valueAt(unsigned lane, unsigned at) const {
    if (access_.values == nullptr) return 0;
    const uint32_t value = access_.values[lane];
    return access_.site.bytes > sizeof value ? value : value >> 8 * at;
  }

  [[gnu::noinline]] void visitWord(HistoryLine& line, unsigned word, Cell cell, unsigned lane, unsigned at) {
    splitIfInParts(line, word);
    const Cell latest = line.cells[word];
    if ((latest & kFormBits) == kSplitIntoBytes) {
      return visitBytes(line, word * kWordBytes, kWordBytes, firstCell_ + layout_.threadField(lane), lane, at);
    }
    const bool readsOwnWrite = (latest & kFormBits) == kSole && kindOf(latest) == Kind::Write && !writes(kind_) &&
                               layout_.distance(latest, cell) == Distance::SameThread;
    if (readsOwnWrite && layout_.timeOf(latest) == layout_.timeOf(cell)) return;
    History history = common_.store.loadWord(line, word);
    compare(history, cell, lane, at);
    history.add(cell, layout_, History::kWordCapacity);
    common_.store.storeWord(line, word, history);
  }

  void visitBytes(HistoryLine& line, unsigned first, unsigned count, Cell cell, unsigned lane, unsigned at) {
    splitIfInParts(line, first / kWordBytes);
    const Cell latest = line.cells[first / kWordBytes];
    if ((latest & kFormBits) != kSplitIntoBytes) common_.store.split(line, first / kWordBytes);
    for (unsigned i = 0; i < count; ++i) {
      const Cell withValue = cell | valueField(valueAt(lane, at + i) & 0xFF);
      History history = common_.store.loadByte(line, first + i);
      compare(history, withValue, lane, at + i);
      history.add(withValue, layout_, History::kByteCapacity);
      common_.store.storeByte(line, first + i, history);
    }
  }

  /// Reports the accesses that `cell` races with, and drops those that it stands in for.
  void compare(History& history, Cell cell, unsigned lane, unsigned at) {
    unsigned kept = 0;
    for (unsigned i = 0; i < history.size; ++i) {
      const Cell past = history.cells[i];
      const bool conflicts = (conflictsOf(kind_) & bitOf(kindOf(past))) != 0;
      const bool subsumed = (subsumedBy(kind_) & bitOf(kindOf(past))) != 0;
      const bool lockstep = !conflicts && wouldRelyOnLockstep(past, cell);
      const bool ordered = (conflicts || subsumed || lockstep) && follows(past, lane, at);
      if (!ordered && (conflicts || lockstep)) report(past, cell, lane, at);
      if (!ordered || !subsumed) history.cells[kept++] = past;
    }
    history.size = kept;
  }

  bool wouldRelyOnLockstep(Cell past, Cell cell) const {
    return isOrdered(kind_) && writes(kindOf(past)) != writes(kind_) &&
           layout_.distance(past, cell) == Distance::SameWarp &&
           common_.watches[access_.site.index].mayRelyOnLockstep &&
           common_.watches[layout_.siteOf(past)].mayRelyOnLockstep;
  }

  bool isOfThisBlock(Cell past) const { return layout_.blockOf(past) == layout_.blockOf(firstCell_); }
  uint64_t blockOf(Cell past) const { return isOfThisBlock(past) ? access_.warp.block.index : layout_.blockOf(past); }

  bool follows(Cell past, unsigned lane, unsigned at) const {
    const uint32_t thread = access_.warp.thread(lane), other = layout_.threadOf(past);
    const Time time = layout_.timeOf(past);
    if (isOfThisBlock(past) && order_.follows(thread, other, time)) return true;
    if (!order_.usesFlags()) return false;
    PastAccess pastAccess{blockOf(past), other, time, isOfThisBlock(past)};
    if (isOrdered(kindOf(past))) {
      const uint32_t bytes = common_.launch.plan.sites[layout_.siteOf(past)].bytes;
      pastAccess.flag = flagOf(access_, (access_.address(lane) + at) / bytes * bytes);
    }
    return order_.hasAcquired(thread, pastAccess, common_.releases);
  }

  [[gnu::noinline]] void report(Cell past, Cell cell, unsigned lane, unsigned at) {
    FindingKind kind = FindingKind::DataRace;
    if (isOrdered(kind_) && isOrdered(kindOf(past))) kind = FindingKind::LockstepReliance;
    if (kind_ == Kind::Write && kindOf(past) == Kind::Write && haveSameValue(past, cell))
      kind = FindingKind::SameValueRace;
    Race race{kind,
              {&common_.launch.plan.sites[layout_.siteOf(past)], blockOf(past), layout_.threadOf(past)},
              {&access_.site, access_.warp.block.index, access_.warp.thread(lane)},
              access_.space,
              access_.address(lane) + at,
              order_.lastBarrier() > 1};
    if (isInReservedMemory(race)) return;
    race.sortSides();
    // An access counts once, however many words and earlier accesses it races on.
    const std::pair report(lane, race.key());
    findings_.add(race, std::exchange(lastReport_, report) == report ? 0 : 1);
  }

  /// NVIDIA's cooperative groups order their use of it by relaxed atomics, and a program cannot change that.
  bool isInReservedMemory(const Race& race) const {
    const ptx::KernelPlan& plan = common_.launch.plan;
    const uint32_t array = sharedArrayOf(race.address);
    return race.space == ptx::Space::Shared && array < plan.sharedArrays.size() &&
           plan.program->variables[plan.sharedArrays[array].variable].symbol == ptx::kReservedShared;
  }

  Common& common_;
  const Access& access_;
  BlockOrder& order_;
  RaceTally& findings_;
  const CellLayout layout_;
  const Kind kind_;
  const Cell firstCell_;
  const Shortcut shortcut_;
  std::pair<unsigned, Race::Key> lastReport_{kWarpSize, {}};
};

class RaceChecker final : public Listener {
 public:
  explicit RaceChecker(Common& common) : common_(common) {}

  unsigned interests() const override { return kAccesses | kSynchronization; }
  const RaceTally& findings() const { return findings_; }

  void blockStarted(BlockId id) override {
    if (id.slot >= blocks_.size()) blocks_.resize(id.slot + 1);
    Block& block = blocks_[id.slot];
    block.order.start(id.index, common_.launch.threadsPerBlock());
    block.shared.resize((common_.launch.sharedBytes() + HistoryLine::kBytes - 1) / HistoryLine::kBytes);
    ++block.phase;
  }

  void barrierReleased(const BarrierRelease& release) override {
    Block& block = blocks_[release.block.slot];
    block.order.passBarrier(release);
    if (block.order.lastBarrier() == block.order.now()) ++block.phase;
  }

  void lanesMet(const WarpId& warp, LaneMask lanes, const ptx::Instruction& collective) override {
    if (collective.opcode == ptx::Opcode::WarpSync) blocks_[warp.block.slot].order.syncWarp(warp, lanes);
  }

  void fenced(const WarpId& warp, LaneMask lanes, const ptx::Instruction& fence) override {
    if (!fence.has("acquire")) blocks_[warp.block.slot].order.fence(warp, lanes, !fence.has("cta"));
  }

  Attention accessed(const Access& access) override {
    if (access.space != Space::Global && access.space != Space::Shared) return Attention::Never;
    if (access.site.ordered && common_.canRelease) synchronize(access);
    const SiteWatch& watch = common_.watches[access.site.index];
    const bool isWatched = access.space == Space::Global ? watch.inGlobal : watch.inShared;
    if (isWatched) access.space == Space::Global ? checkGlobal(access) : checkShared(access);
    return isWatched || access.site.ordered ? Attention::Always : Attention::Never;
  }

 private:
  struct Block {
    BlockOrder order;
    std::vector<HistoryLine> shared;
    /// No other block sees shared memory, so a barrier ends its history. A line's owner is the phase of its last use.
    uint64_t phase = 0;
  };

  /// The lanes of an atomic go in any order, so each may acquire what all of them release.
  [[gnu::noinline]] void synchronize(const Access& access) {
    const ptx::Site& site = access.site;
    BlockOrder& order = blocks_[access.warp.block.slot].order;
    const LaneMask writers = site.role == Role::Atomic ? access.wrote : site.role == Role::Store ? access.lanes : 0;
    if (site.releases) order.fence(access.warp, writers, !site.instruction->has("cta"));
    for (const unsigned lane : LanesOf(writers)) {
      order.release(access.warp.thread(lane), flagOf(access, access.address(lane)), common_.releases);
    }
    if (site.usedElements == 0 && !site.acquires) return;
    for (const unsigned lane : LanesOf(access.lanes)) {
      order.acquire(access.warp.thread(lane), flagOf(access, access.address(lane)), common_.releases);
    }
  }

  [[gnu::noinline]] void checkShared(const Access& access) {
    Block& block = blocks_[access.warp.block.slot];
    AccessCheck(common_, access, block.order, findings_)
        .run([lines = block.shared.data(), phase = block.phase](DeviceAddress address, unsigned& byte) {
          byte = sharedOffsetOf(address) % HistoryLine::kBytes;
          HistoryLine* const line = lines + sharedOffsetOf(address) / HistoryLine::kBytes;
          if (std::exchange(line->owner, phase) != phase) line->used = 0;
          return line;
        });
  }

  /// Neighbouring lanes mostly share a line, and so a lock.
  [[gnu::noinline]] void checkGlobal(const Access& access) {
    const HistoryStore& store = common_.store;
    ShadowCursor cursor(common_.launch.memory);
    HistoryLine* held = nullptr;
    AccessCheck(common_, access, blocks_[access.warp.block.slot].order, findings_)
        .run([&](DeviceAddress address, unsigned& byte) -> HistoryLine* {
          if (!cursor.moveTo(address)) return nullptr;
          HistoryLine* line = cursor.shadow().lines() + cursor.offsetOf(address) / HistoryLine::kBytes;
          byte = cursor.offsetOf(address) % HistoryLine::kBytes;
          if (line != held) {
            if (access.shape.stride != 0) prefetchHistory(cursor, address + access.shape.stride, access);
            if (held != nullptr) store.unlock(*held);
            store.lock(*(held = line));
          }
          return line;
        });
    if (held != nullptr) store.unlock(*held);
  }

  Common& common_;
  std::vector<Block> blocks_;  ///< By slot.
  RaceTally findings_;
};

class RaceAnalysis final : public Analysis {
 public:
  explicit RaceAnalysis(const Launch& launch) : common_{launch} {}

  Listener& addListener() override { return checkers_.emplace_back(common_); }

  void finish(LaunchResults& results) override {
    RaceTally all;
    for (const RaceChecker& checker : checkers_) all.merge(checker.findings());
    for (Finding& finding : all.findings(common_.launch)) results.findings.push_back(std::move(finding));
  }

 private:
  Common common_;
  std::deque<RaceChecker> checkers_;
};

}  // namespace
}  // namespace warpscope::races

std::unique_ptr<warpscope::Analysis> warpscope::checkRaces(const Launch& launch) {
  return std::make_unique<races::RaceAnalysis>(launch);
}
