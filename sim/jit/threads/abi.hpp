#pragma once

#include "sim/jit/abi.hpp"

// A kernel as a native function that runs one GPU thread, on a fiber of its own.
//
// The thread runs ahead of the other lanes of its warp, and logs what the warp model needs in order to follow it. It
// gives way when its log is full, and at an instruction that the warp has to execute.

namespace warpscope::jit {

/// In each segment a thread logs its base addresses, then digests of the values that it stores, and then which way it
/// went. A loop with no branch logs too, or the warp model would go round it without ever running a thread.
inline uint32_t logEntriesOf(const ptx::Segment& segment) {
  return segment.addressEntries + segment.valueEntries + (segment.chooses() || segment.jumpsBack ? 1 : 0);
}

/// A thread gives way once its log has this many entries; the segment that it is in may need more.
inline constexpr size_t kLogLimit = 96;
inline constexpr size_t kLogCapacity = kLogLimit + 2 * ptx::Segment::kMostSites + 1;

struct ThreadState {
  /// Values of `stop` besides the segment at whose end it waits.
  static constexpr uint32_t kRunnable = ptx::kNone, kFinished = ptx::kNone - 1;
  /// A thread that runs in step gives way before each segment, and with this before each access.
  static constexpr uint32_t kAmidSegment = ptx::kNone - 2;

  Thread thread;  ///< Its local memory grows up from the place where its native stack grows down.
  Dim3 tid;
  uint32_t stop = kRunnable;
  uint64_t* log = nullptr;  ///< Its next entry.
  const uint64_t* logLimit = nullptr;
  Operands* operands = nullptr;
  uint64_t* slots = nullptr;  ///< Its `ValueSlots`, if it runs in step.
};

/// The executor's functions that a thread calls.
struct ThreadServices {
  /// Returns when the thread is resumed, with an empty log.
  void (*giveWay)(ThreadState* thread, uint32_t stop);
  /// Gives the bytes of an access that failed the inline check. `log` is the first entry of the site's segment.
  std::byte* (*resolve)(ThreadState* thread, uint32_t site, DeviceAddress address, uint64_t* log);
  /// Ends the thread at an instruction of `segment`.
  void (*fail)(ThreadState* thread, Failure failure, uint32_t segment, uint32_t instruction);
  /// The thread stores what a shuffle read from an absent lane.
  void (*useUndefined)(ThreadState* thread, uint32_t undefinedSince, uint32_t site);
  /// Where a debugger finds what a pointer of the kernel's points at.
  std::byte* (*reach)(ThreadState* thread, DeviceAddress address);
};

using ThreadEntry = void (*)(ThreadState* thread);

}  // namespace warpscope::jit
