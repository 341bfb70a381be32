#pragma once

#include <optional>

#include "sim/exec/mbarriers.hpp"
#include "sim/report/finding.hpp"

namespace warpscope {

enum class MbarrierFault {
  NotShared,
  Uninitialized,
  Invalidated,
  Overwritten,
  CountOutOfRange,
  BytesOutOfRange,
  TooManyArrivals,
  EndsPhase,
  SkippedPhase,
};

/// An mbarrier as an instruction finds it.
struct MbarrierAtSite {
  const ptx::Site& site;
  DeviceAddress address;  ///< As its own block has it.
  const Mbarrier& state;
};

/// `amount` is the count that is wrong, if one is.
void reportMbarrierFault(Block& block, uint32_t thread, const MbarrierAtSite& barrier, MbarrierFault fault,
                         int64_t amount);

/// What threads that are stuck at an mbarrier wait for.
struct MbarrierStall {
  /// The earlier of these is the more likely to be why other mbarriers are stuck as well.
  enum class Cause { Bytes, Parity, SomeArrivals, AllArrivals } cause;
  std::string lack, fix;
  std::optional<FindingLocation> related;
};

/// Nothing unless `lane` of `warp` has stopped at a wait for an mbarrier, which ends `segment`.
std::optional<MbarrierStall> explainStall(Block& block, const Warp& warp, unsigned lane, const ptx::Segment& segment);

}  // namespace warpscope
