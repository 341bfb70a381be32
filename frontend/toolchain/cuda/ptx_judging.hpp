#pragma once

#include <string>

#include "frontend/toolchain/cuda/compile_options.hpp"

namespace warpscope {

struct PtxVerdict {
  std::string diagnostics;  ///< In a compiler's style, at the source's lines.
  bool isRefused = false;
};

/// Says of clang's finished PTX what ptxas would say in a build by nvcc.
PtxVerdict judgePtx(const std::string& ptx, const Source& source, const CompileOptions& options);

}  // namespace warpscope
