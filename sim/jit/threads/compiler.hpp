#pragma once

#include "sim/jit/compile_options.hpp"
#include "sim/jit/threads/abi.hpp"

namespace warpscope::jit {

/// Turns a kernel into native code for one thread, which stays until the process ends.
ThreadEntry compileForThreads(const ptx::KernelPlan& plan, const ThreadServices& services,
                              const CompileOptions& options);

}  // namespace warpscope::jit
