#include "frontend/cuda/clients/hip/hipcc.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/command/cc/nvcc_stand_in.hpp"
#include "frontend/system/files.hpp"
#include "frontend/system/installation.hpp"
#include "frontend/system/process.hpp"
#include "sim/base/error.hpp"

namespace warpscope {
namespace {

std::string hipIncludeFolder() {
  const auto chosen = environmentVariable("HIP_PATH");
  for (const std::string& prefix : chosen ? Words{*chosen} : Words{"/opt/rocm", "/usr"}) {
    if (fileExists(prefix + "/include/hip/nvidia_detail/nvidia_hip_runtime.h")) return prefix + "/include";
  }
  throw InputError(
      fmt::format("HIP's headers for NVIDIA cards are not in {}; install them (apt install libamdhip64-dev), or set "
                  "HIP_PATH to the "
                  "folder that holds include/hip/nvidia_detail",
                  chosen ? "HIP_PATH, which is '" + *chosen + "'" : "/opt/rocm or /usr"));
}

bool namesAmdCard(const std::string& word) {
  return startsWithAny(word, {"--offload-arch=", "--amdgpu-target=", "--rocm-path=", "-munsafe-fp-atomics"});
}

}  // namespace

int runAsHipcc(const Words& arguments) {
  // The headers ask that every status be used, which nvcc does not hold a program to.
  Words words{"-D__HIP_PLATFORM_NVIDIA__", "-include", installation::includeFolder() + "/warpscope/hip/hip_needs.h",
              "-forward-unknown-to-host-compiler", "-Wno-unused-result"};
  for (const std::string& word : arguments) {
    if (!namesAmdCard(word)) words.push_back(word == "-fgpu-rdc" ? "-rdc=true" : word);
    if (word == "hip" && words.end()[-2] == "-x") words.back() = "cu";
  }
  if (std::ranges::any_of(arguments, namesAmdCard))
    fmt::print(stderr,
               "warpscope: note: flags for AMD's cards are ignored; this one is NVIDIA's, with warps of 32 lanes\n");

  NvccCommandLine line = parseNvccCommandLine(words);
  const auto isHip = [](const std::string& input) {
    return input.ends_with(".hip") || languageOf(input) == Language::Cpp || languageOf(input) == Language::Cuda;
  };
  if (std::ranges::any_of(line.inputs, isHip)) {
    line.forcedLanguage = line.forcedLanguage.value_or(Language::Cuda);
    // Naming /usr/include again would put it ahead of the C++ library's own headers.
    if (const std::string folder = hipIncludeFolder(); folder != "/usr/include")
      line.options.systemIncludeFolders.push_back(folder);
  }
  return runNvccCommand(std::move(line));
}

}  // namespace warpscope
