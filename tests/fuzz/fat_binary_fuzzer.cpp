// A libFuzzer target for the fat binary reader. CONTRIBUTING.md has the command that builds it.

#include "frontend/cuda/fatbin/fat_binary.hpp"
#include "frontend/cuda/fatbin/linkage.hpp"
#include "sim/base/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    if (const auto ptx = warpscope::extractPtx({reinterpret_cast<const char*>(data), size}, 90)) {
      warpscope::scanLinkage(warpscope::withReferencesAsVariables(*ptx));
    }
  } catch (const warpscope::InputError&) {
    return 0;  // Refusing is the right answer to a damaged image.
  }
  return 0;
}
