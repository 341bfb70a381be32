#pragma once

#include <array>
#include <atomic>
#include <boost/context/detail/fcontext.hpp>
#include <cstddef>
#include <cstdint>

#include "sim/base/lanes.hpp"
#include "sim/memory/address_map.hpp"
#include "sim/ptx/kernel_plan.hpp"

// What a compiled kernel and the executor agree on.
//
// A kernel is a native function that runs one GPU thread. It runs ahead of the other lanes of its warp, and logs what
// the warp model needs in order to follow it. It gives way when its log is full, and at an instruction that the warp
// has to execute: there it leaves its `Operands`.

namespace warpscope::jit {

/// What a thread logs in each segment, in this order: base addresses, stored values, and which way it went.
enum class Logging : uint8_t { None, Branches, Addresses, Values };

inline uint32_t logEntriesOf(const ptx::Segment& segment, Logging logging) {
  // A loop with no branch logs too, or the warp model would go round it without ever running a thread.
  return (logging >= Logging::Addresses ? segment.addressEntries : 0) +
         (logging >= Logging::Values ? segment.valueEntries : 0) +
         (logging >= Logging::Branches && (segment.chooses() || segment.jumpsBack) ? 1 : 0);
}

/// A warp's log has a row for each entry and a column for each lane, so lanes that keep together fill a row with a
/// warp's 32 addresses. The padding spreads a column over all sets of the cache.
inline constexpr size_t kLogRowLength = kWarpSize + 8;
inline constexpr size_t kLogRowBytes = kLogRowLength * sizeof(uint64_t);
/// A thread gives way once it has filled this many rows; the segment that it is in may need more.
inline constexpr size_t kLogRows = 96;
inline constexpr size_t kLogRowsWithSlack = kLogRows + 2 * ptx::Segment::kMostSites + 1;

/// What turns an address in `space` into a generic one.
constexpr DeviceAddress windowBaseOf(ptx::Space space) {
  switch (space) {
    case ptx::Space::Shared: return baseOf(Window::Shared);
    case ptx::Space::Local: return baseOf(Window::Local);
    case ptx::Space::Parameter: return baseOf(Window::Parameters);
    default: return 0;
  }
}

struct Thread;

/// The threads that are to run, one after another. The last stands for the scheduler, and always has a context.
struct Queue {
  Thread* const* next = nullptr;

  // Threads that log are lanes of one warp, and each starts at the top of its column.
  uint64_t* log = nullptr;
  const uint64_t* logLimit = nullptr;
  /// By lane, so that the warp reads them at a glance: how far each has filled the log, in bytes, and its `stop`.
  std::array<uint32_t, kWarpSize> logged{}, stops{};

  // Threads that do not log only say this much.
  bool anyWaits = false, anyFinished = false;
};

struct BlockContext {
  Dim3 ctaid, ntid, nctaid;
  uint32_t smid = 0, nsmid = 0, nwarpid = 0;
  uint32_t dynamicSharedBytes = 0, totalSharedBytes = 0;
  uint64_t gridid = 0;
  DeviceAddress workspace = 0;  ///< For a cooperative launch's grid barrier.

  std::byte* shared = nullptr;
  const Region* sharedRegions = nullptr;
  const Region* globalRegions = nullptr;
  const std::byte* parameters = nullptr;
  /// For each 8 bytes of the parameters, the allocation that they point into. Empty unless it is aligned for any
  /// access.
  const Region* argumentRegions = nullptr;
  const DeviceAddress* variables = nullptr;  ///< By their index in the program.
  const std::atomic<bool>* cancelled = nullptr;
  Queue* queue = nullptr;
};

/// A thread's operands for an instruction that its warp executes, and then its results.
struct Operands {
  /// Where among `values` a thread finds the time.
  static constexpr size_t kCycles = 0, kNanoseconds = 1;

  /// An access's data, or a collective's sources in their order. The result replaces them.
  uint64_t values[4];
  DeviceAddress address;
  /// Where the access really goes, null if it is invalid. For a system call, its `Argument`s, and for a
  /// matrix product, the thread's fragments.
  std::byte* bytes;
  uint64_t loopState;  ///< A hash, at an access that may wait.
  LaneMask members;
  uint32_t predicate;
  /// If a shuffled value comes from an absent lane, one more than the segment of the shuffle that read it. Otherwise 0.
  uint32_t undefinedSince;
};

/// A system call has one for its result, and then one for each argument.
struct Argument {
  std::byte* bytes;
  size_t size;
};

struct Thread {
  /// Values of `stop` besides the segment at whose end it waits.
  static constexpr uint32_t kRunnable = ptx::kNone, kFinished = ptx::kNone - 1;

  void* context = nullptr;  ///< Of its fiber, while that is suspended. A parked thread has none.
  uint64_t* log = nullptr;  ///< Its next entry, across a call.
  Operands* request = nullptr;
  BlockContext* block = nullptr;
  uint32_t stop = kRunnable;
  uint32_t index = 0;
  Dim3 tid;
  uint32_t localBytesInUse = 0;
  std::byte* local = nullptr;  ///< Local memory grows up from here, and the native stack down.
};

/// Why a thread cannot go on. `None` is an `exit` from within a call.
enum class Failure : uint32_t {
  None,
  Unsupported,
  Trap,
  StackOverflow,
  InvalidCall,
  IdleLoop,
  Cancelled,
  UnboundTexture,
  OutsideSurface,
  MisalignedInSurface
};

/// The fiber that has just been suspended, and the `void*` in which to keep it.
using Handover = boost::context::detail::transfer_t;

/// The executor's functions that a thread calls.
struct Services {
  /// Suspends this fiber and resumes `context`. Compiled code completes the `Handover` that it gets when resumed in
  /// turn.
  Handover (*switchFiber)(void* context, void* keptAt);
  /// The context of a fiber on which `thread`, which has none, is to run.
  void* (*fiberFor)(Thread* thread);
  /// Gives the bytes of an access that failed the inline check. `log` is the first entry of the site's segment.
  std::byte* (*resolve)(Thread* thread, uint32_t site, DeviceAddress address, uint64_t* log);
  /// Ends the thread at an instruction of `segment`.
  void (*fail)(Thread* thread, Failure failure, uint32_t segment, uint32_t instruction);
  /// The thread stores what a shuffle read from an absent lane.
  void (*useUndefined)(Thread* thread, uint32_t undefinedSince, uint32_t site);
};

/// Runs `thread`, and after it each next one in the queue that has no fiber: one that is new, or parked.
using KernelEntry = void (*)(Thread* thread);

/// A parameter may be accessed up to the next multiple of this.
inline constexpr size_t kParameterPadding = 16;

/// The room that a thread of a recursive kernel has for calls, in its stack and in its local memory alike.
inline constexpr uint32_t kRecursionBytes = 1 << 20;

}  // namespace warpscope::jit
