#include "frontend/command/run/environment.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include "frontend/command/run/executable.hpp"
#include "frontend/system/installation.hpp"
#include "frontend/system/process.hpp"
#include "sim/base/error.hpp"

namespace warpscope {
namespace {

/// LD_PRELOAD cannot hold a path with a space, but it finds a name in LD_LIBRARY_PATH, unless a script changes that.
std::string hooksLibrary() {
  const std::string name = "libwarpscope-hooks.so", folder = installation::libraryFolder();
  return folder.find(' ') == std::string::npos ? folder + '/' + name : name;
}

}  // namespace

std::map<std::string, std::string> simulatorEnvironment(const std::string& program) {
  std::map<std::string, std::string> variables;
  const auto prepend = [&](const char* variable, const std::string& entry) {
    const auto rest = environmentVariable(variable);
    variables[variable] = rest ? fmt::format("{}:{}", entry, *rest) : entry;
  };
  const auto setDefault = [&](const char* variable, const std::string& value) {
    if (!environmentVariable(variable)) variables[variable] = value;
  };

  const ExecutableTraits traits = inspectExecutable(program);
  if (traits.hasStaticRuntime && traits.isStripped) {
    throw InputError(fmt::format(
        "'{}' has NVIDIA's static CUDA runtime built in, and no symbols by which to replace it. Rebuild it without "
        "stripping, with `nvcc -cudart shared` or with `warpscope cc`, or give its sources to `warpscope run`",
        program));
  }
  prepend("LD_LIBRARY_PATH", installation::libraryFolder());
  variables["OCL_ICD_VENDORS"] = installation::libraryFolder() + "/vendors/";
  // NVIDIA's NVTX header passes its ranges on to this library.
  setDefault("NVTX_INJECTION64_PATH", installation::libraryFolder() + "/libwarpscope.so");
  setDefault("KOKKOS_TOOLS_LIBS", installation::libraryFolder() + "/libwarpscope.so");
  // Its calls of MPI must come before the MPI library's, in whatever order the program was linked.
  const bool comesFirst = traits.hasStaticRuntime || (traits.usesMpi && !traits.hasSanitizer);
  if (comesFirst) prepend("LD_PRELOAD", "libwarpscope.so");
  // The others open the simulator too late for its hooks to come before the C library.
  if (!traits.isOurs && !comesFirst && !traits.hasSanitizer) prepend("LD_PRELOAD", hooksLibrary());
  // An auditing library leaves a sanitizer too little thread-local storage.
  if (!traits.isOurs && !traits.hasSanitizer) prepend("LD_AUDIT", installation::libraryFolder() + "/redirect.so");

  // What a client compiles at run time must be PTX, and must not mix with the machine code in its usual cache.
  prepend("PATH", installation::standInToolkit() + "/bin");
  setDefault("CUPY_CACHE_DIR", installation::cacheFolder() + "/cupy");
  mkdir((installation::cacheFolder() + "/pycuda").c_str(), S_IRWXU);
  setDefault("PYCUDA_CACHE_DIR", installation::cacheFolder() + "/pycuda");
  setDefault("NUMBA_CACHE_DIR", installation::cacheFolder() + "/numba");
  setDefault("OCCA_CACHE_DIR", installation::cacheFolder() + "/occa");
  setDefault("OCCA_OPENCL_C_VERSION", "1.2");  // It asks any device for 2.0.
  if (traits.usesAdaptiveCpp) {
    prepend("LD_PRELOAD", "libwarpscope-keep-lines.so");
    setDefault("ACPP_APPDB_DIR", installation::cacheFolder() + "/adaptivecpp");
    setDefault("ACPP_VISIBILITY_MASK", "cuda");  // Its default queue may take the CPU or the OpenCL platform.
  }
  // CuPy would find the toolkit by the first nvcc on PATH, which is now warpscope's.
  if (!traits.isOurs && !environmentVariable("CUDA_PATH")) {
    if (const auto home = installation::toolkitHome()) variables["CUDA_PATH"] = *home;
  }
  prepend("PYTHONPATH", installation::dataFolder() + "/python");
  return variables;
}

}  // namespace warpscope
