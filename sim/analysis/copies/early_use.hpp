#pragma once

#include "sim/exec/events.hpp"
#include "sim/exec/launch.hpp"

namespace warpscope::copies {

/// Each kind of copy has waits of its own.
enum class CopyKind : uint8_t {
  Small,    ///< `cp.async`, awaited by its group.
  BulkOut,  ///< From shared to global memory, awaited by its bulk group.
  BulkIn,   ///< Into shared memory, awaited at an mbarrier.
};
inline constexpr unsigned kCopyKinds = 3;

/// A thread touches shared memory that a copy may still be working on.
struct EarlyUse {
  enum class Cause { NotCommitted, NotAwaited, WaitAfterBarrier };

  const Access& access;
  uint32_t thread;
  DeviceAddress address;
  CopyKind kind;
  const ptx::Instruction& copy;
  uint32_t copier;
  Cause cause;
  const ptx::Instruction* lastWait;  ///< That this thread made for such copies, if any.
};

Finding describe(const Launch& launch, const EarlyUse& use);

}  // namespace warpscope::copies
