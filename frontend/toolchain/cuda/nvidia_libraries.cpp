#include "frontend/toolchain/cuda/nvidia_libraries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "frontend/system/files.hpp"
#include "frontend/toolchain/cuda/compile_options.hpp"

namespace warpscope {
namespace {

struct Library {
  std::string_view prefix;  ///< Of its headers, its files and its functions.
  std::string_view product;
};

constexpr std::array kClosedLibraries{
    Library{"cusolver", "cuSOLVER"},   Library{"cudnn", "cuDNN"}, Library{"cutensor", "cuTENSOR"},
    Library{"nccl", "NCCL"},           Library{"npp", "NPP"},     Library{"nvjpeg", "nvJPEG"},
    Library{"nvgraph", "nvGRAPH"},     Library{"cupti", "CUPTI"}, Library{"cufile", "cuFile"},
    Library{"nvJitLink", "nvJitLink"}, Library{"nvml", "NVML"},   Library{"nvidia-ml", "NVML"},
    Library{"nvshmem", "NVSHMEM"}};

constexpr std::array kStandIns{Library{"cublas", "cuBLAS"}, Library{"curand", "cuRAND"}, Library{"cufft", "cuFFT"},
                               Library{"cusparse", "cuSPARSE"}, Library{"nvrtc", "NVRTC"}};

/// These are all source code, which runs once nvcc has compiled it.
constexpr std::array kHeaderLibraries{Library{"cuda_fp6", "The FP6 header"}, Library{"cuda_fp4", "The FP4 header"},
                                      Library{"curand_mtgp32", "cuRAND's Mersenne Twister"},
                                      Library{"cuda_awbarrier", "The header of barrier primitives"},
                                      Library{"cooperative_groups/", "This part of cooperative groups"}};

constexpr std::array kCccl{Library{"thrust/", "Thrust"}, Library{"cub/", "CUB"}, Library{"cuda/", "libcu++"}};

/// The rest of the line after the first `marker`.
std::string_view textAfter(std::string_view text, std::string_view marker) {
  const size_t found = text.find(marker);
  if (found == std::string_view::npos) return {};
  text.remove_prefix(found + marker.size());
  return text.substr(0, text.find('\n'));
}

std::string_view missingName(std::string_view diagnostics) {
  for (const std::string_view marker : {"fatal error: '", "fatal error: \x1b[0m\x1b[1m'",
                                        "fatal error: ", "undefined symbol: ", "undefined reference to `",
                                        "undeclared identifier '", "unknown type name '"}) {
    if (const std::string_view name = textAfter(diagnostics, marker); !name.empty()) return name;
  }
  return {};
}

}  // namespace

bool isProvidedLibrary(std::string_view name) {
  constexpr std::array<std::string_view, 9> kNames{"cudart",     "cudart_static", "cudadevrt", "cuda",  "culibos",
                                                   "nvToolsExt", "nvtx3interop",  "warpscope", "OpenCL"};
  const auto isItsName = [&](const Library& library) { return name.starts_with(library.prefix); };
  return std::ranges::find(kNames, name) != kNames.end() || std::ranges::any_of(kStandIns, isItsName);
}

std::optional<std::string_view> closedLibrary(std::string_view name) {
  for (const Library& library : kClosedLibraries) {
    if (name.starts_with(library.prefix)) return library.product;
  }
  return std::nullopt;
}

std::optional<std::string> adviceOnMissingLibrary(std::string_view diagnostics) {
  const std::string_view name = missingName(diagnostics);
  for (const Library& library : kHeaderLibraries) {
    if (!name.starts_with(library.prefix)) continue;
    return fmt::format("{} comes with NVIDIA's toolkit; with that installed, use --compiler nvcc", library.product);
  }
  for (const Library& library : kCccl) {
    if (!name.starts_with(library.prefix)) continue;
    return fmt::format("The {} that is installed, if any, lacks this header; docs/libraries.md says how to get CCCL 3",
                       library.product);
  }
  for (const Library& library : kStandIns) {
    if (!name.starts_with(library.prefix)) continue;
    return fmt::format("warpscope stands in for only a part of {}, which docs/libraries.md lists", library.product);
  }
  if (name.starts_with("omp.h")) return "OpenMP needs the package libomp-19-dev";
  const auto product = closedLibrary(name);
  if (!product) return std::nullopt;
  return fmt::format("{} is not supported: it is a closed NVIDIA library, which runs only on a real GPU", *product);
}

bool isToolkitFolder(const std::string& folder) {
  // A distribution's package puts the toolkit among the system's files.
  if (folder == "/usr/include" || startsWithAny(folder, {"/usr/lib/x86_64", "/usr/lib/aarch64"}) ||
      folder == "/usr/lib")
    return false;
  return fileExists(folder + "/cuda_runtime_api.h") || fileExists(folder + "/libcudart.so") ||
         fileExists(folder + "/../libcudart.so");
}

}  // namespace warpscope
