#include "sim/analysis/races/access_check.hpp"

#include <utility>

#include "sim/analysis/races/pair_judge.hpp"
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

/// A compare-and-swap that fails only reads. Such lanes come in an access of their own.
Kind kindOfLanes(const Access& access, const SiteWatch& watch) {
  return access.site.operation == ptx::Site::Operation::Cas && access.wrote == 0 ? Kind::OrderedRead : watch.kind;
}

/// Checks and remembers the lanes of one access.
class AccessCheck {
 public:
  AccessCheck(Common& common, const Access& access, BlockOrder& order, RaceTally& findings,
              const Texture* surface = nullptr)
      : common_(common),
        access_(access),
        layout_(access.space == Space::Shared ? common.sharedLayout : common.globalLayout),
        kind_(kindOfLanes(access, common.watches[access.site.index])),
        firstCell_(layout_.cellOf(order.now(), access.warp.block.index, access.site.index, kind_) |
                   layout_.threadField(access.warp.thread(0))),
        // A thread may race with its own share of a group's copy.
        shortcut_(layout_, common.traits.hasGroupCopies ? 0 : subsumedBy(kind_)),
        judge_(common, access, layout_, order, findings, surface) {}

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
    return !judge_.hasReported();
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
    HistoryStore::storeParts(line, word, firstCell_ + layout_.threadField(lane),
                             layout_.threadField(bytes == 1 ? 4 : 2), std::span(values).first(words));
    return true;
  }

  void splitIfInParts(HistoryLine& line, unsigned word) const {
    const Cell latest = line.cells[word];
    if ((latest & kFormBits) != kInParts) return;
    common_.store.splitParts(line, word, common_.siteAt(layout_.siteOf(latest)).bytes, layout_.threadField(1));
  }

  /// The plain rule, for a lane that accesses the line from byte `first` on.
  void visitLane(HistoryLine& line, unsigned first, unsigned lane) {
    const unsigned bytes = std::min(access_.site.bytes, HistoryLine::kBytes - first);
    const Cell cell = firstCell_ + layout_.threadField(lane);
    bringIntoUse(line, Shadow::lowBits((bytes + kWordBytes - 1) / kWordBytes) << first / kWordBytes);
    if (access_.site.bytes < kWordBytes) return visitBytes(line, first, bytes, cell, lane, 0);
    for (unsigned done = 0; done < bytes; done += kWordBytes) {
      const unsigned word = (first + done) / kWordBytes;
      if (shortcut_.replaces(cell, line.cells[word])) {
        line.cells[word] = cell;
      } else {
        visitWord(line, word, cell, lane, done);
      }
      if (kind_ == Kind::Write) line.values[word] = valueAt(lane, done);
    }
  }

  /// What a lane stores from byte `at` of its access on. A wide value is only a digest, which serves for each word.
  uint32_t valueAt(unsigned lane, unsigned at) const {
    return access_.values == nullptr ? 0 : access_.values[lane] >> 8 * (at % kWordBytes);
  }

  [[gnu::noinline]] void visitWord(HistoryLine& line, unsigned word, Cell cell, unsigned lane, unsigned at) {
    splitIfInParts(line, word);
    const Cell latest = line.cells[word];
    if ((latest & kFormBits) == kSplitIntoBytes) return visitBytes(line, word * kWordBytes, kWordBytes, cell, lane, at);
    const bool readsOwnWrite = (latest & kFormBits) == kSole && kindOf(latest) == Kind::Write && !writes(kind_) &&
                               layout_.distance(latest, cell) == Distance::SameThread;
    if (readsOwnWrite && layout_.timeOf(latest) == layout_.timeOf(cell) && !common_.traits.hasGroupCopies &&
        !common_.watches[access_.site.index].isReadOnlyLoad)
      return;
    History history = common_.store.loadWord(line, word);
    compare(history, {cell, lane, at, line.values[word] == valueAt(lane, at)});
    history.add(cell, layout_, History::kWordCapacity);
    common_.store.storeWord(line, word, history);
  }

  void visitBytes(HistoryLine& line, unsigned first, unsigned count, Cell cell, unsigned lane, unsigned at) {
    splitIfInParts(line, first / kWordBytes);
    const Cell latest = line.cells[first / kWordBytes];
    if ((latest & kFormBits) != kSplitIntoBytes) common_.store.split(line, first / kWordBytes);
    uint32_t& stored = line.values[first / kWordBytes];
    for (unsigned i = 0; i < count; ++i) {
      const unsigned shift = 8 * ((first + i) % kWordBytes);
      const uint32_t change = ((stored >> shift ^ valueAt(lane, at + i)) & 0xFF) << shift;
      History history = common_.store.loadByte(line, first + i);
      compare(history, {cell, lane, at + i, change == 0});
      history.add(cell, layout_, History::kByteCapacity);
      common_.store.storeByte(line, first + i, history);
      if (kind_ == Kind::Write) stored ^= change;
    }
  }

  /// Reports the accesses that `now` races with, and drops those that it stands in for.
  void compare(History& history, const LaneAccess& now) {
    const Cell mark = kind_ == Kind::Write && !now.storesSameValue ? kOverwritten : 0;
    unsigned kept = 0;
    for (unsigned i = 0; i < history.size; ++i) {
      const Cell past = history.cells[i];
      if (!judge_.judge(past, now)) history.cells[kept++] = past | mark;
    }
    history.size = kept;
  }

  Common& common_;
  const Access& access_;
  const CellLayout layout_;
  const Kind kind_;
  const Cell firstCell_;
  const Shortcut shortcut_;
  PairJudge judge_;
};

/// Holds one line at a time. Neighbouring lanes mostly share a line, and so a lock.
class LineHolder {
 public:
  explicit LineHolder(const HistoryStore& store) : store_(store) {}
  ~LineHolder() {
    if (held_ != nullptr) store_.unlock(*held_);
  }
  LineHolder(const LineHolder&) = delete;
  LineHolder& operator=(const LineHolder&) = delete;

  bool holds(const HistoryLine* line) const { return line == held_; }
  HistoryLine* take(HistoryLine* line) {
    if (holds(line)) return line;
    if (held_ != nullptr) store_.unlock(*held_);
    store_.lock(*line);
    return held_ = line;
  }

 private:
  const HistoryStore& store_;
  HistoryLine* held_ = nullptr;
};

}  // namespace

Flag flagOf(Space space, BlockId owner, DeviceAddress address) {
  constexpr Flag kShared = Flag{1} << 63;
  if (space != Space::Shared) return address / kWordBytes;
  return kShared | (owner.index * kHalfSharedSlot + sharedOffsetOf(address)) / kWordBytes;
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

void checkGlobal(Common& common, const Access& access, BlockOrder& order, RaceTally& findings) {
  ShadowCursor cursor(common.launch.memory);
  LineHolder holder(common.store);
  AccessCheck(common, access, order, findings).run([&](DeviceAddress address, unsigned& byte) -> HistoryLine* {
    if (!cursor.moveTo(address)) return nullptr;
    HistoryLine* line = cursor.shadow().lines() + cursor.offsetOf(address) / HistoryLine::kBytes;
    byte = cursor.offsetOf(address) % HistoryLine::kBytes;
    if (!holder.holds(line) && access.shape.stride != 0) prefetchHistory(cursor, address + access.shape.stride, access);
    return holder.take(line);
  });
}

void checkSurface(Common& common, const Access& access, const Texture& surface, HistoryLine* lines, BlockOrder& order,
                  RaceTally& findings) {
  LineHolder holder(common.store);
  AccessCheck(common, access, order, findings, &surface).run([&](DeviceAddress offset, unsigned& byte) {
    byte = offset % HistoryLine::kBytes;
    return holder.take(lines + offset / HistoryLine::kBytes);
  });
}

}  // namespace warpscope::races
