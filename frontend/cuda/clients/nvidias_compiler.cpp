#include <dlfcn.h>
#include <glob.h>

#include <algorithm>

#include "frontend/cuda/clients/run_time_compiler.hpp"
#include "frontend/system/files.hpp"
#include "frontend/system/installation.hpp"
#include "frontend/system/process.hpp"

namespace warpscope::nvrtc {
namespace {

/// Calls the function of NVIDIA's library that has the name and the type of one of ours.
#define NVIDIAS(function) reinterpret_cast<decltype(&(function))>(dlsym(library_, #function))

std::vector<const char*> pointersTo(const std::vector<std::string>& texts) {
  std::vector<const char*> pointers(texts.size());
  std::ranges::transform(texts, pointers.begin(), &std::string::c_str);
  return pointers;
}

class NvidiasCompiler final : public Compiler {
 public:
  explicit NvidiasCompiler(void* library) : library_(library) {}

  std::pair<int, int> version() const override {
    std::pair<int, int> numbers;
    NVIDIAS(nvrtcVersion)(&numbers.first, &numbers.second);
    return numbers;
  }

  std::vector<int> architectures() const override {
    int count = 0;
    NVIDIAS(nvrtcGetNumSupportedArchs)(&count);
    std::vector<int> numbers(count);
    NVIDIAS(nvrtcGetSupportedArchs)(numbers.data());
    return numbers;
  }

  nvrtcResult compile(Program& program, std::vector<std::string> options, Architecture architecture) const override {
    // A client that finds warpscope's nvcc takes the headers beside it for NVIDIA's.
    std::erase_if(options, [](const std::string& option) {
      return option.starts_with("-I") && isSameFile(option.substr(2), installation::cudaIncludeFolder());
    });
    architecture.number = std::max(architecture.number, architectures().front());
    options.push_back(architecture.option());
    if (std::ranges::count(options, "-G") + std::ranges::count(options, "--device-debug") == 0)
      options.emplace_back("-lineinfo");
    // The cache is in the driver, which it reaches by calls that NVIDIA has not published.
    if (version() >= std::pair(12, 9)) options.emplace_back("-no-cache");

    nvrtcProgram handle = nullptr;
    if (const nvrtcResult result = create(program, handle); result != NVRTC_SUCCESS) return result;
    const nvrtcResult result =
        NVIDIAS(nvrtcCompileProgram)(handle, static_cast<int>(options.size()), pointersTo(options).data());
    program.log = textOf(handle, NVIDIAS(nvrtcGetProgramLogSize), NVIDIAS(nvrtcGetProgramLog));
    if (result == NVRTC_SUCCESS) program.ptx = textOf(handle, NVIDIAS(nvrtcGetPTXSize), NVIDIAS(nvrtcGetPTX));
    for (auto& [expression, lowered] : program.loweredNames) {
      const char* name = nullptr;
      if (NVIDIAS(nvrtcGetLoweredName)(handle, expression.c_str(), &name) == NVRTC_SUCCESS) lowered = name;
    }
    NVIDIAS(nvrtcDestroyProgram)(&handle);
    return result;
  }

 private:
  nvrtcResult create(const Program& program, nvrtcProgram& handle) const {
    std::vector<const char*> names, texts;
    for (const auto& [name, text] : program.headers) {
      names.push_back(name.c_str());
      texts.push_back(text.c_str());
    }
    const nvrtcResult result = NVIDIAS(nvrtcCreateProgram)(&handle, program.source.c_str(), program.name.c_str(),
                                                           static_cast<int>(names.size()), texts.data(), names.data());
    for (const auto& entry : program.loweredNames) NVIDIAS(nvrtcAddNameExpression)(handle, entry.first.c_str());
    return result;
  }

  static std::string textOf(nvrtcProgram handle, auto getSize, auto getText) {
    size_t size = 0;
    getSize(handle, &size);
    std::string text(size + 1, '\0');
    getText(handle, text.data());
    return text.c_str();  // NOLINT(readability-redundant-string-cstr): it ends at its NUL.
  }

  void* library_;
};

#undef NVIDIAS

/// As patterns, in order.
std::vector<std::string> foldersWithNvrtc() {
  std::vector<std::string> folders;
  const auto prefix = environmentVariable("WARPSCOPE_PYTHON_PREFIX");
  if (prefix) folders = {*prefix + "/lib/python3*/site-packages/nvidia/*/lib", *prefix + "/lib"};
  if (const auto home = installation::toolkitHome()) {
    for (const char* folder : {"/lib", "/lib64", "/lib/*-linux-gnu"}) folders.push_back(*home + folder);
  }
  return folders;
}

}  // namespace

std::unique_ptr<Compiler> findNvidiasCompiler() {
  for (const std::string& folder : foldersWithNvrtc()) {
    glob_t found{};
    // The "/./" tells frontend/library/redirect.cpp that the real library is meant.
    const bool exists = glob((folder + "/./libnvrtc.so.1[2-9]").c_str(), 0, nullptr, &found) == 0;
    void* library = exists ? dlopen(found.gl_pathv[found.gl_pathc - 1], RTLD_LAZY | RTLD_DEEPBIND) : nullptr;
    globfree(&found);
    if (library != nullptr) return std::make_unique<NvidiasCompiler>(library);
  }
  return nullptr;
}

}  // namespace warpscope::nvrtc
