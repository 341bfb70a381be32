#pragma once

#include "sim/module.hpp"

// Only warpscope's own compiler notes the names of a kernel's parameters. For the others they are read from the
// kernel's heading. Where that does not fit the PTX, as with a macro or a parameter pack, they stay unnamed.

namespace warpscope::cuda {

void findNamesInCpp(KernelNaming& kernel);
void findNamesInNumba(KernelNaming& kernel);

}  // namespace warpscope::cuda
