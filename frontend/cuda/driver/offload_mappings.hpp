#pragma once

#include "sim/module.hpp"

namespace warpscope::cuda {

/// GCC's runtime puts all the arrays of one directive into one allocation, and hands a kernel a table of their starts.
/// For a kernel of GCC's, this tells the checks where the arrays meet.
void noteMappedArrays(const Kernel& kernel, void* const* arguments);

}  // namespace warpscope::cuda
