#pragma once

#include "sim/jit/lowering.hpp"
#include "sim/ptx/source_variables.hpp"

namespace warpscope::jit {

/// The bits that an assignment with a formula gives its variable, in the low part of 64.
Value valueOf(Lowering& function, const ptx::Assignment& assignment, const ptx::SourceVariable& variable);

}  // namespace warpscope::jit
