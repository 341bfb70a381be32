#pragma once

#include "frontend/toolchain/cuda/compile_options.hpp"

namespace warpscope {

/// Stands in for AMD's compiler driver as that works on a machine with an NVIDIA card. Gives the exit status.
int runAsHipcc(const Words& arguments);

}  // namespace warpscope
