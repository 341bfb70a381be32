#pragma once

#include "frontend/toolchain/cuda/diagnostics.hpp"
#include "frontend/toolchain/cuda/includes.hpp"

namespace warpscope {

/// Mends those of clang's errors in `file` that nvcc or GCC would let pass. Unlike the rest of nvcc's dialect, they
/// take types to recognise, so clang has to point them out. Every line keeps its number.
std::string repairErrors(const SourceFile& file, const std::vector<CompileError>& errors);

}  // namespace warpscope
