#include "frontend/session/library_headers.hpp"

#include <algorithm>
#include <filesystem>

#include "frontend/system/files.hpp"

namespace warpscope {
namespace {

/// A library's folder is known by files that only it has, since a user's folder may have any name.
bool holdsLibrary(const std::filesystem::path& folder) {
  constexpr const char* kMarks[] = {"crt/host_defines.h", "warpscope_device.h",     "bits/stl_algobase.h",
                                    "__config",           "__stddef_max_align_t.h", "ATen/ATen.h",
                                    "nv/target",          "Kokkos_Core.hpp",        "RAJA/RAJA.hpp",
                                    "camp/camp.hpp",      "hip/hip_runtime.h",      "sycl/sycl.hpp"};
  return folder == "/usr/include" ||
         std::ranges::any_of(kMarks, [&](const char* mark) { return fileExists(folder / mark); });
}

/// For a program that was built on another machine, and for the files that nvcc generates and removes again.
bool isWhereLibrariesGo(std::string_view path) {
  constexpr std::string_view kFolders[] = {
      "/usr/include/",    "/include/c++/",  "/lib/clang/",      "/include/crt/",    "/include/cccl/",
      "/targets/x86_64-", "/targets/sbsa-", "/bin/../include/", "/warpscope/cuda/", "/usr/local/cuda/include/"};
  return path.ends_with(".stub.c") || path.ends_with("/include/cuda_runtime.h") ||
         std::ranges::any_of(kFolders, [&](std::string_view folder) { return path.find(folder) != path.npos; });
}

}  // namespace

bool isLibraryHeader(const std::string& path) {
  // Programs often bring their own copy of OpenCL's C++ bindings.
  if (path.ends_with("/cl.hpp") || path.ends_with("/cl2.hpp") || path.ends_with("/opencl.hpp")) return true;
  std::error_code missing;
  const std::filesystem::path file = std::filesystem::canonical(path, missing);
  if (missing) return isWhereLibrariesGo(path);
  for (std::filesystem::path folder = file.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    if (holdsLibrary(folder)) return true;
  }
  return false;
}

}  // namespace warpscope
