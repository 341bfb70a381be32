#pragma once

#include <vector>

#include "sim/exec/events.hpp"
#include "sim/exec/launch.hpp"

namespace warpscope {

/// Which bytes of the kernel's own frame each thread of a block has written. The frames of the functions that it calls
/// count as written, since a call fills parts of them with no access.
class LocalBytes {
 public:
  explicit LocalBytes(const Launch& launch);

  /// As `Shadow::writtenIn`, for the bytes that a lane accesses, from bit 0 on.
  uint64_t writtenAt(const Access& access, unsigned lane) const;
  void markWritten(const Access& access);

  /// False if a system call may write to a frame.
  static bool canBeKnown(const ptx::KernelPlan& plan);

 private:
  /// Into `written_`, or its size if the lane's bytes lie outside the frame.
  size_t indexOf(const Access& access, unsigned lane) const;

  uint32_t frameBytes_;
  std::vector<LaneMask> written_;  ///< By warp, and then by byte.
};

}  // namespace warpscope
