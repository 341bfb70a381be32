#pragma once

#include "sim/jit/compile_options.hpp"
#include "sim/jit/threads/abi.hpp"
#include "sim/jit/threads/value_slots.hpp"

namespace warpscope::jit {

/// Turns a kernel into native code for one thread, which stays until the process ends.
ThreadEntry compileForThreads(const ptx::KernelPlan& plan, const ThreadServices& services,
                              const CompileOptions& options);

/// The same for a thread that runs in step with the others of its warp, and leaves its values in `slots`.
ThreadEntry compileForSteps(const ptx::KernelPlan& plan, const ThreadServices& services, const CodeCache& cache,
                            const ptx::SourceVariables& variables, const ValueSlots& slots);

}  // namespace warpscope::jit
