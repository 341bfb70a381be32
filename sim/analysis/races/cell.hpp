#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "sim/base/lanes.hpp"
#include "sim/ptx/kernel_plan.hpp"

namespace warpscope::races {

/// "Ordered" accesses are the atomic and volatile ones.
enum class Kind : uint8_t { Read, Write, OrderedRead, OrderedWrite };

/// A set of kinds.
using Kinds = unsigned;
constexpr Kinds bitOf(Kind kind) { return 1U << static_cast<unsigned>(kind); }

constexpr bool isOrdered(Kind kind) { return kind >= Kind::OrderedRead; }
constexpr bool writes(Kind kind) { return kind == Kind::Write || kind == Kind::OrderedWrite; }

constexpr Kind kindOf(const ptx::Site& site) {
  if (site.role == ptx::Role::Load) return site.ordered ? Kind::OrderedRead : Kind::Read;
  return site.ordered ? Kind::OrderedWrite : Kind::Write;
}

/// What an access races with, unless something orders the two: one must write, and one must be plain.
constexpr Kinds conflictsOf(Kind kind) {
  switch (kind) {
    case Kind::Read: return bitOf(Kind::Write) | bitOf(Kind::OrderedWrite);
    case Kind::OrderedRead: return bitOf(Kind::Write);
    case Kind::OrderedWrite: return bitOf(Kind::Write) | bitOf(Kind::Read);
    default: return bitOf(Kind::Write) | bitOf(Kind::Read) | bitOf(Kind::OrderedWrite) | bitOf(Kind::OrderedRead);
  }
}

/// The earlier accesses that one of `kind` can stand in for, once it is ordered after them: whatever races with them
/// races with it too.
constexpr Kinds subsumedBy(Kind kind) {
  return kind == Kind::Write ? conflictsOf(kind) : bitOf(kind) | bitOf(Kind::OrderedRead);
}

/// A block's clock. It starts at 1, and ticks whenever some of its threads synchronise.
using Time = uint32_t;

/// One access in 64 bits; 0 stands for none. From the top: time, block, thread, site, `kOverwritten`, kind, and two
/// bits that a history keeps for itself.
using Cell = uint64_t;

inline constexpr unsigned kKindShift = 2, kSiteShift = 5;

/// Marks a plain store whose value its line no longer has, because a later one stored another.
inline constexpr Cell kOverwritten = 1 << 4;

constexpr Kind kindOf(Cell cell) { return static_cast<Kind>(cell >> kKindShift & 3); }

/// Gives each field as many bits as a launch needs, and the time the rest. A later time is kept as the last one that
/// fits, which can hide a race but cannot invent one.
class CellLayout {
 public:
  CellLayout(uint64_t blocks, uint32_t threads, size_t sites)
      : threadShift_(kSiteShift + bitsFor(sites)),
        blockShift_(threadShift_ + bitsFor(threads)),
        timeShift_(std::min(blockShift_ + bitsFor(blocks), 63U)) {}

  /// Thread 0's cell.
  Cell cellOf(Time time, uint64_t block, uint32_t site, Kind kind) const {
    return firstCellAt(time) | (block & maskOf(blockShift_, timeShift_)) << blockShift_ | Cell{site} << kSiteShift |
           static_cast<Cell>(kind) << kKindShift;
  }
  Cell threadField(uint32_t thread) const { return Cell{thread} << threadShift_; }
  /// Cells of earlier times are smaller than this.
  Cell firstCellAt(Time time) const { return std::min<Cell>(time, latestTime()) << timeShift_; }
  Cell latestTime() const { return ~Cell{0} >> timeShift_; }

  uint32_t siteOf(Cell cell) const { return cell >> kSiteShift & maskOf(kSiteShift, threadShift_); }
  uint32_t threadOf(Cell cell) const { return cell >> threadShift_ & maskOf(threadShift_, blockShift_); }
  uint64_t blockOf(Cell cell) const { return cell >> blockShift_ & maskOf(blockShift_, timeShift_); }
  Time timeOf(Cell cell) const { return cell >> timeShift_; }

  /// The bits in which the cells of two threads differ.
  Cell identityBits() const { return maskOf(threadShift_, timeShift_) << threadShift_; }

  enum class Distance { SameThread, SameWarp, SameBlock, OtherBlock };
  Distance distance(Cell a, Cell b) const {
    const Cell difference = (a ^ b) & identityBits();
    if (difference == 0) return Distance::SameThread;
    if (difference >> blockShift_ != 0) return Distance::OtherBlock;
    return difference >> threadShift_ < kWarpSize ? Distance::SameWarp : Distance::SameBlock;
  }

 private:
  static unsigned bitsFor(uint64_t count) { return count <= 1 ? 0 : std::bit_width(count - 1); }
  static Cell maskOf(unsigned from, unsigned to) { return (Cell{1} << (to - from)) - 1; }

  unsigned threadShift_, blockShift_, timeShift_;
};

}  // namespace warpscope::races
