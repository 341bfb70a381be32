#pragma once

#include <array>
#include <map>
#include <string_view>

#include "sim/analysis/initialization/unwritten_read.hpp"
#include "sim/exec/launch.hpp"

namespace warpscope {

/// Stands for the `UnwrittenRead` that a value comes from: its number in a `MarkTable`, and two flags. 0 is none.
using Mark = uint16_t;
inline constexpr Mark kPrivateMark = 1U << 15;  ///< As `UnwrittenRead::isPrivate`.
inline constexpr Mark kOnlyCopied = 1U << 14;   ///< Such a value that nothing has computed with: it may be padding.

/// The marks of one value in each lane of a warp.
struct LaneMarks {
  LaneMask lanes = 0;  ///< The others' marks mean nothing.
  std::array<Mark, kWarpSize> marks{};

  Mark of(unsigned lane) const { return hasLane(lanes, lane) ? marks[lane] : 0; }
  /// A lane keeps one mark, and a private one gives way, since it is the first to be dropped.
  void add(unsigned lane, Mark mark) {
    if (mark == 0 || (hasLane(lanes, lane) && (marks[lane] & kPrivateMark) == 0)) return;
    marks[lane] = mark;
    lanes |= laneBit(lane);
  }
  void add(const LaneMarks& other, LaneMask among) {
    for (const unsigned lane : LanesOf(other.lanes & among)) add(lane, other.marks[lane]);
  }
  void dropPrivate(LaneMask among) {
    for (const unsigned lane : LanesOf(lanes & among)) {
      if ((marks[lane] & kPrivateMark) != 0) lanes &= ~laneBit(lane);
    }
  }
};

/// For each element of a load.
using ElementMarks = std::array<LaneMarks, 4>;

/// Numbers the reads whose values one host thread follows.
class MarkTable {
 public:
  explicit MarkTable(const Launch& launch) : launch_(launch) {}

  Mark markOf(const std::shared_ptr<UnwrittenRead>& read);
  const std::shared_ptr<UnwrittenRead>& readOf(Mark mark) const { return reads_[mark % kOnlyCopied - 1]; }

  /// `what` completes "the value ...".
  void arrive(UnwrittenRead& read, const ptx::Instruction& at, std::string_view what) const;
  void arrive(const LaneMarks& marks, const ptx::Instruction& at, std::string_view what) const;

 private:
  const Launch& launch_;
  std::vector<std::shared_ptr<UnwrittenRead>> reads_;
  std::map<const UnwrittenRead*, Mark> marks_;
};

}  // namespace warpscope
