#include "sim/analysis/races/access_check.hpp"

#include <utility>

#include "sim/analysis/races/word_runs.hpp"
#include "sim/analysis/shadow_cursor.hpp"

namespace warpscope::races {
namespace {

using ptx::Space;
using Distance = CellLayout::Distance;

constexpr unsigned kWordBytes = HistoryLine::kWordBytes;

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
  /// True if no lane had a race.
  template <typename LineOf>
  bool run(LineOf lineOf) {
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
    return lastReport_.first == kWarpSize;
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

}  // namespace

Flag flagOf(const Access& access, DeviceAddress address) {
  constexpr Flag kShared = Flag{1} << 63;
  if (access.space != Space::Shared) return address / kWordBytes;
  return kShared | (access.warp.block.index * kHalfSharedSlot + sharedOffsetOf(address)) / kWordBytes;
}

bool checkShared(Common& common, const Access& access, BlockOrder& order, SharedHistory& history, RaceTally& findings) {
  return AccessCheck(common, access, order, findings)
      .run([lines = history.lines.data(), phase = history.phase](DeviceAddress address, unsigned& byte) {
        byte = sharedOffsetOf(address) % HistoryLine::kBytes;
        HistoryLine* const line = lines + sharedOffsetOf(address) / HistoryLine::kBytes;
        if (std::exchange(line->owner, phase) != phase) line->used = 0;
        return line;
      });
}

/// Neighbouring lanes mostly share a line, and so a lock.
void checkGlobal(Common& common, const Access& access, BlockOrder& order, RaceTally& findings) {
  const HistoryStore& store = common.store;
  ShadowCursor cursor(common.launch.memory);
  HistoryLine* held = nullptr;
  AccessCheck(common, access, order, findings).run([&](DeviceAddress address, unsigned& byte) -> HistoryLine* {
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

}  // namespace warpscope::races
