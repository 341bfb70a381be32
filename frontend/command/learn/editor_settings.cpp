#include "frontend/command/learn/editor_settings.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "frontend/system/installation.hpp"
#include "frontend/toolchain/cuda/compile_options.hpp"

namespace warpscope::learn {

std::string clangdSettings() {
  const std::string headers = installation::cudaIncludeFolder();
  Words flags{"-xcuda",       "--cuda-host-only", "-nocudainc",     "-nocudalib",
              "-std=gnu++17", "-D__CUDACC__",     "-D__WARPSCOPE__"};
  append(flags, {"--cuda-path=" + installation::libraryFolder(), "-Xclang", "-target-sdk-version=12.0"});
  append(flags,
         {"-isystem", headers, "-isystem", installation::includeFolder(), "-include", headers + "/cuda_runtime.h"});
  // YAML takes a list in JSON's form, which quotes any path.
  return fmt::format(
      "# Written by `warpscope learn copy`, so that clangd understands CUDA without NVIDIA's toolkit.\n"
      "If:\n  PathMatch: .*\\.cuh?\nCompileFlags:\n  Add: {}\n",
      nlohmann::json(flags).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

}  // namespace warpscope::learn
