#pragma once

#include "sim/exec/threads/thread_memory.hpp"

namespace warpscope {

/// A GPU thread on a fiber of its own. It has a stack only from its first step until it ends.
struct FiberThread {
  jit::ThreadState state;
  void* context = nullptr;    ///< Its own, while it is suspended.
  void* scheduler = nullptr;  ///< The context that resumed it, while it runs.

  /// Runs until it gives way or ends, and logs from `log` on.
  void resume(ThreadMemory& memory, uint64_t* log);
  /// Ends it where it is. Nothing on its stack is destroyed.
  void drop(ThreadMemory& memory);
};

/// The functions that compiled threads call.
const jit::ThreadServices& threadServices();

}  // namespace warpscope
