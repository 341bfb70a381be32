#pragma once

#include <string>

namespace warpscope {

/// How a built program reaches CUDA, as far as its ELF headers tell. A script has none of these.
struct ExecutableTraits {
  bool isOurs = false;            ///< It was linked with warpscope's library.
  bool hasStaticRuntime = false;  ///< NVIDIA's runtime is inside it.
  bool isStripped = false, hasSanitizer = false;
  bool usesMpi = false, usesAdaptiveCpp = false;
  bool hasOffloadedLoops = false;  ///< It has OpenACC or `omp target` regions, for GCC's runtime.
};

ExecutableTraits inspectExecutable(const std::string& path);

}  // namespace warpscope
