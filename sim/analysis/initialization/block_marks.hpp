#pragma once

#include <vector>

#include "sim/analysis/initialization/register_marks.hpp"
#include "sim/exec/events.hpp"

namespace warpscope {

/// The marks in a block's registers, local memory and shared memory. Those in global memory are in its `Shadow`.
class BlockMarks {
 public:
  BlockMarks(const Launch& launch, const Flows& flows, const MarkTable& table);

  RegisterMarks& registersOf(const WarpId& warp) { return warps_[warp.index].registers; }

  /// Passes marks through an access in one space. `found` has those that the check has just found in what it loads.
  void pass(const Access& access, const ElementMarks& found);

  bool empty() const;
  void clear();

 private:
  /// A mark for each byte, up to the last that ever had one.
  struct MarkedBytes {
    std::vector<Mark> marks;
    size_t count = 0;  ///< Of those that are not 0.

    void set(size_t index, Mark mark);
    void clear();
  };
  struct WarpMarks {
    RegisterMarks registers;
    MarkedBytes local;  ///< The lanes' bytes are interleaved.
  };

  /// Null in the other spaces.
  MarkedBytes* bytesOf(const Access& access);
  LaneMarks load(const Access& access, unsigned element, LaneMarks marks);
  void store(const Access& access, unsigned element, LaneMarks marks);
  void storeInGlobal(const Access& access, DeviceAddress address, size_t bytes, Mark mark) const;

  const Launch& launch_;
  const Flows& flows_;
  const MarkTable& table_;
  std::vector<WarpMarks> warps_;
  MarkedBytes shared_;
};

}  // namespace warpscope
