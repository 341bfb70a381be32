#pragma once

#include "frontend/toolchain/opencl/compiler.hpp"

namespace warpscope::opencl {

/// Suppresses what is true but harmless in the kernels of well-known libraries, which their users cannot mend.
/// The folder known_findings has a list for each library.
void suppressKnownFindings(const SourceText& source);

}  // namespace warpscope::opencl
