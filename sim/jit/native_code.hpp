#pragma once

#include "sim/base/code_cache.hpp"
#include "sim/jit/ir.hpp"

namespace warpscope::jit {

/// Compiles the module for this machine, unless `cache` has it already, and gives the address of `entry`.
void* loadNativeCode(Ir& ir, LLVMValueRef entry, bool optimize, const CodeCache& cache);

}  // namespace warpscope::jit
