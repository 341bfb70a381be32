#pragma once

#include <algorithm>
#include <vector>

#include "sim/exec/events.hpp"
#include "sim/exec/launch.hpp"

namespace warpscope {

/// Takes a local address or its generic form.
inline uint32_t localOffsetOf(DeviceAddress address) { return static_cast<uint32_t>(address) - kFirstAddress; }

/// For `ptx::factsOf`: what can be known of a kernel's local memory.
struct LocalFacts {
  explicit LocalFacts(const ptx::KernelPlan& plan);

  /// The bytes from here on count as written. It is 0 if a system call may write to a frame.
  uint32_t knownBytes = 0;
  bool hasCalledFrames = false;
};

/// Which bytes of their frames the lanes of one warp have written.
class LocalBytes {
 public:
  /// For the start of a block.
  void reset(const ptx::KernelPlan& plan, const LocalFacts& facts);

  /// True if all lanes are known to have written all that the access touches, so that it needs no look at each lane.
  bool isSettled(const Access& access) const {
    const auto start = static_cast<uint32_t>(localOffsetOf(access.origin + access.site.offset) - firstComplete_);
    uint32_t furthest = 0;
    forEachLane(access.lanes, [&](unsigned lane) {
      furthest = std::max(furthest, start + static_cast<uint32_t>(access.bases[lane]));
    });
    return size_t{furthest} + access.site.bytes <= endOfComplete_ - firstComplete_;
  }
  /// The lanes that read an element whose first byte is unwritten.
  LaneMask suspectLanesOf(const Access& access) const;
  /// As `Shadow::writtenIn`, for the bytes that a lane accesses, from bit 0 on.
  uint64_t writtenAt(const Access& access, unsigned lane) const;
  void markWritten(const Access& access);

  void enter(const ptx::KernelPlan& plan, const ptx::FunctionPlan& function, LaneMask lanes);
  void leave(const ptx::FunctionPlan& function, LaneMask lanes);

 private:
  LaneMask writersOf(size_t offset) const {
    return offset < written_.size() ? written_[offset] : offset < knownBytes_ ? 0 : kAllLanes;
  }
  void markWritten(size_t offset, size_t bytes, LaneMask lanes);
  /// All of the warp's `lanes` have just written the byte at `offset`.
  void findCompleteRange(size_t offset, LaneMask lanes);

  uint32_t knownBytes_ = 0;
  std::vector<LaneMask> written_;  ///< By byte, up to the last that was ever written.
  size_t firstWritten_ = 0, endOfWritten_ = 0;
  size_t firstComplete_ = 0, endOfComplete_ = 0;  ///< Some bytes that every lane has written.
  jit::Row<> bytesInUse_{};                       ///< By lane: where its next frame starts.
};

}  // namespace warpscope
