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
/// A part of a thread's own struct that nothing has computed with. It may be padding, and is then copied out
/// harmlessly.
inline constexpr Mark kOnlyCopied = 1U << 14;

inline constexpr uint64_t kAllBits = ~uint64_t{0};

/// The marks of one value in each lane of a warp.
struct LaneMarks {
  LaneMask lanes = 0;  ///< What follows means nothing for the others.
  LaneMask privateLanes = 0, onlyCopied = 0;
  uint64_t bits = 0;  ///< Those of the value that are unknown in some lane.
  std::array<Mark, kWarpSize> numbers{};

  static LaneMarks of(Mark mark, LaneMask lanes, uint64_t bits = kAllBits) {
    LaneMarks marks{mark == 0 ? 0 : lanes, (mark & kPrivateMark) != 0 ? lanes : 0,
                    (mark & kOnlyCopied) != 0 ? lanes : 0, bits};
    marks.numbers.fill(mark % kOnlyCopied);
    return marks;
  }
  Mark of(unsigned lane) const {
    if (!hasLane(lanes, lane)) return 0;
    return numbers[lane] | (hasLane(privateLanes, lane) ? kPrivateMark : 0) |
           (hasLane(onlyCopied, lane) ? kOnlyCopied : 0);
  }

  void add(unsigned lane, Mark mark, uint64_t unknownBits) {
    if (mark == 0) return;
    bits = (lanes == 0 ? 0 : bits) | unknownBits;
    const LaneMask taken = lanesThatTake(laneBit(lane), (mark & kPrivateMark) != 0 ? kAllLanes : 0,
                                         (mark & kOnlyCopied) != 0 ? kAllLanes : 0);
    if (taken != 0) numbers[lane] = mark % kOnlyCopied;
  }
  void add(const LaneMarks& other, LaneMask among, uint64_t unknownBits) {
    among &= other.lanes;
    if (among == 0 || unknownBits == 0) return;
    const bool isFirst = lanes == 0;
    bits = (isFirst ? 0 : bits) | unknownBits;
    const LaneMask taken = lanesThatTake(among, other.privateLanes, other.onlyCopied);
    if (isFirst) {
      numbers = other.numbers;
    } else if (numbers != other.numbers) {
      for (const unsigned lane : LanesOf(taken)) numbers[lane] = other.numbers[lane];
    }
  }
  void dropPrivate() { lanes &= ~privateLanes; }

 private:
  /// A lane keeps one mark, and a private one gives way, since it is the first to be dropped.
  LaneMask lanesThatTake(LaneMask offered, LaneMask arePrivate, LaneMask areOnlyCopied) {
    const LaneMask taken = offered & (~lanes | (privateLanes & ~arePrivate) | (onlyCopied & ~areOnlyCopied));
    lanes |= taken;
    privateLanes = (privateLanes & ~taken) | (arePrivate & taken);
    onlyCopied = (onlyCopied & ~taken) | (areOnlyCopied & taken);
    return taken;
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
