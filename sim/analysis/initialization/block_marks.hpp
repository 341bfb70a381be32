#pragma once

#include <unordered_map>
#include <vector>

#include "sim/analysis/initialization/register_marks.hpp"
#include "sim/exec/events.hpp"

namespace warpscope {

/// The marks in a block's registers, local memory and shared memory. Those in global memory are in its `Shadow`.
class BlockMarks {
 public:
  BlockMarks(const Launch& launch, const MarkTable& table);

  RegisterMarks& registersOf(const WarpId& warp) { return warps_[warp.index].registers; }

  /// Passes marks through an access in one space, by lanes of the segment that their registers have entered.
  /// `found` has the marks that the check has just found in what it loads.
  void pass(const Access& access, const ptx::Segment& segment, ElementMarks found);

 private:
  struct WarpMarks {
    RegisterMarks registers;
    std::unordered_map<uint64_t, Mark> local;  ///< By lane and byte.
  };

  LaneMarks load(const Access& access, unsigned element, LaneMarks marks) const;
  void store(const Access& access, unsigned element, const LaneMarks& marks);
  void storeInGlobal(const Access& access, DeviceAddress address, Mark mark) const;
  /// The name of the system call for whose arguments this store is, or else nothing.
  std::string_view systemCallOf(const Access& store, const ptx::Segment& segment) const;

  const Launch& launch_;
  const MarkTable& table_;
  const bool blocksMayExchangeData_;
  std::vector<WarpMarks> warps_;
  std::vector<Mark> shared_;  ///< By byte, once one has a mark.
};

}  // namespace warpscope
