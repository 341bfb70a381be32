#pragma once

#include "sim/analysis/copies/copy_list.hpp"

namespace warpscope::copies {

/// A thread touches memory that a copy may still be working on.
struct EarlyUse {
  enum class Cause { NotCommitted, NotAwaited, WaitAfterBarrier };

  const Access& access;
  uint32_t thread;
  DeviceAddress address;
  const CopySide& copy;
  uint64_t copiersBlock;
  Cause cause;
  const ptx::Instruction* lastWait;  ///< That this thread's warp made for such copies, if any.
};

Finding describe(const Launch& launch, const EarlyUse& use);

/// The block `owner` may end while a bulk copy, which a thread of `copiersBlock` started, works on its shared memory.
Finding describeEarlyEnd(const Launch& launch, const CopySide& copy, uint64_t copiersBlock, uint64_t owner);

}  // namespace warpscope::copies
