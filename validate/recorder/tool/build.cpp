#include "build.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <stdexcept>

namespace warpscope::recorder {
namespace {

bool hasFlag(const Options& options, const std::string& start) {
  return std::any_of(options.compilerFlags.begin(), options.compilerFlags.end(),
                     [&](const std::string& flag) { return flag.rfind(start, 0) == 0; });
}

/// From `marker` to the end of its line, or nothing.
std::string lineFrom(const std::string& text, const std::string& marker) {
  const size_t start = std::min(text.find(marker), text.size());
  return text.substr(start, text.find('\n', start) - start);
}

std::string versionLine(const std::string& compiler, const std::string& marker) {
  return lineFrom(runJob({{compiler, "--version"}}).out, marker);
}

/// Where the toolkit's headers and libraries are. nvcc is asked, since the one found may be a wrapper script.
std::string toolkitHome(const std::string& nvcc) {
  const std::string settings = runJob({{nvcc, "-v", "no-input"}}).err;
  const std::string top = lineFrom(settings, "TOP=");
  return top.empty() ? std::filesystem::path(nvcc).parent_path().parent_path().string() : top.substr(top.find('=') + 1);
}

std::string libraryFolder(const std::string& home) {
  return home + (std::filesystem::exists(home + "/lib64") ? "/lib64" : "/lib");
}

Words nvccCommand(const Options& options) {
  const auto nvcc = findToolkitProgram("nvcc");
  if (!nvcc) throw std::runtime_error("nvcc was not found; put it on PATH, or set CUDA_HOME");
  // The interposer cannot see into a runtime that is linked statically.
  Words command{*nvcc, "-cudart=shared", "-Xlinker=-rpath=" + libraryFolder(toolkitHome(*nvcc))};
  if (!hasFlag(options, "-arch") && !hasFlag(options, "-gencode") && !hasFlag(options, "--gpu-architecture")) {
    command.emplace_back("-arch=native");
  }
  return command;
}

Words hostCommand(const Options& options) {
  const bool isC = std::none_of(options.files.begin(), options.files.end(), [](const std::string& file) {
    return isSourceFile(file) && std::filesystem::path(file).extension() != ".c";
  });
  const char* chosen = std::getenv(isC ? "CC" : "CXX");
  const std::string name = chosen != nullptr && *chosen != '\0' ? chosen : isC ? "cc" : "c++";
  if (!findExecutable(name)) throw std::runtime_error("the compiler '" + name + "' was not found");
  Words command{name};
  // NVIDIA's toolkit has OpenCL's headers and loader where the system may have none.
  if (const auto nvcc = findToolkitProgram("nvcc")) {
    const std::string home = toolkitHome(*nvcc), libraries = libraryFolder(home);
    command.insert(command.end(), {"-idirafter", home + "/include", "-L" + libraries, "-Wl,-rpath," + libraries});
  }
  return command;
}

}  // namespace

std::string whyNoCudaDevice() {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
  const auto start = driver != nullptr ? reinterpret_cast<int (*)(unsigned)>(dlsym(driver, "cuInit")) : nullptr;
  if (start == nullptr) return "NVIDIA's driver (libcuda.so.1) is not installed";
  if (dlsym(driver, "__warpscopeBestBlockSize") != nullptr) return "libcuda.so.1 is the simulator's";
  const int error = start(0);
  return error == 0 ? "" : "NVIDIA's driver finds no GPU that it can use (cuInit gave " + std::to_string(error) + ")";
}

std::string buildForDevice(const Options& options, const std::string& program) {
  const bool isCuda = options.hasCudaSource();
  Words command = isCuda ? nvccCommand(options) : hostCommand(options);
  command.insert(command.end(), options.files.begin(), options.files.end());
  command.insert(command.end(), options.compilerFlags.begin(), options.compilerFlags.end());
  if (!isCuda) command.insert(command.end(), {"-pthread", "-lOpenCL", "-lm"});
  command.insert(command.end(), {"-o", program});
  if (const JobResult result = runJob({command}); result.status != 0) {
    std::fputs((result.out + result.err).c_str(), stderr);
    throw std::runtime_error("the program did not build for the device with " + command[0]);
  }
  return isCuda ? "nvcc " + versionLine(command[0], "release") : versionLine(command[0], "");
}

}  // namespace warpscope::recorder
