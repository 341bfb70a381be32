#pragma once

#include "sim/jit/threads/function_compiler.hpp"

namespace warpscope::jit {

/// Gives the host's pointer for an access at `address`, which is checked before the access is made. Whatever fails the
/// inline check goes to `Services::resolve`, which knows the rare valid cases and reports the rest.
Value checkedBytes(FunctionCompiler& function, const ptx::Site& site, Value address);

}  // namespace warpscope::jit
