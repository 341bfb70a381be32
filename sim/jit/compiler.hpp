#pragma once

#include "sim/base/code_cache.hpp"
#include "sim/jit/abi.hpp"

namespace warpscope::jit {

struct CompileOptions {
  Logging logging = Logging::None;
  bool forDebugger = false;  ///< With source lines, and hardly optimised.
  CodeCache cache;           ///< Empty for no cache.
};

struct CompiledKernel {
  KernelEntry entry = nullptr;
  /// The room that each thread needs at `Thread::request`: for that, and then for the registers that it parks.
  uint32_t waitingBytes = 0;
};

/// Turns a kernel into native code, which stays until the process ends.
CompiledKernel compileKernel(const ptx::KernelPlan& plan, const Services& services, const CompileOptions& options);

}  // namespace warpscope::jit
