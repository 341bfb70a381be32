#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "frontend/system/files.hpp"
#include "frontend/system/installation.hpp"
#include "frontend/toolchain/cuda/compiler_flags.hpp"
#include "frontend/toolchain/cuda/nvidia_libraries.hpp"
#include "frontend/toolchain/cuda/toolchain.hpp"

namespace warpscope {
namespace {

/// `cudart`, for `-lcudart` and for `/usr/local/cuda/lib64/libcudart.so.13` alike.
std::string_view libraryName(std::string_view input) {
  if (input.starts_with("-l")) return input.substr(2);
  const std::string_view file = input.substr(input.rfind('/') + 1);
  const bool isLibrary =
      file.starts_with("lib") && (file.ends_with(".a") || file.find(".so") != std::string_view::npos);
  return isLibrary && !input.starts_with('-') ? file.substr(3, file.find('.') - 3) : std::string_view();
}

/// Makefiles often name a closed library that the program never calls. If it does, the linker says which function.
bool isLeftOut(const std::string& input) {
  if (input.starts_with("-L")) return isToolkitFolder(input.substr(2));
  return isProvidedLibrary(libraryName(input)) || closedLibrary(libraryName(input));
}

Words linker(const CompileOptions& options) {
  const auto chosen = findProgram(options.hostCompiler);
  // A wrapper such as mpicxx adds libraries of its own.
  if (chosen && options.hostCompiler.find("mpi") != std::string::npos) return {*chosen};
  Words command{installation::clang(), "--driver-mode=g++", "-Qunused-arguments", "-Wno-unknown-warning-option",
                "-Wno-ignored-optimization-argument"};
  const auto lld = findProgram(std::filesystem::canonical(command.front()).replace_filename("ld.lld").string());
  if (lld) command.push_back("--ld-path=" + *lld);
#ifdef WARPSCOPE_SANITIZE
  command.emplace_back("-fsanitize=" WARPSCOPE_SANITIZE);
#endif
  append(command, openMpLinkFlags(options));
  return command;
}

/// The user's own objects and libraries.
Words filesRead(const Words& inputs) {
  Words files;
  for (const std::string& input : inputs) {
    if (!input.starts_with('-') && fileExists(input)) files.push_back(input);
    if (!input.starts_with("-l") || isLeftOut(input)) continue;
    for (const std::string& folder : inputs) {
      for (const char* extension : {"a", "so"}) {
        const std::string file = fmt::format("{}/lib{}.{}", folder.substr(std::min<size_t>(2, folder.size())),
                                             libraryName(input), extension);
        if (folder.starts_with("-L") && fileExists(file)) files.push_back(file);
      }
    }
  }
  return files;
}

/// Makefiles for nvcc link OpenMP as `-lgomp`, but clang's objects call LLVM's runtime, which serves GCC's too.
bool needsLlvmOpenMp(const Words& inputs) {
  return std::ranges::count(inputs, "-lgomp") != 0 &&
         std::ranges::any_of(filesRead(inputs), [](const std::string& file) {
           return readFile(file).find("__kmpc_") != std::string::npos;
         });
}

}  // namespace

Words linkCommand(const Words& inputs, const std::string& output, const CompileOptions& options) {
  if (needsLlvmOpenMp(inputs)) {
    Words others = inputs;
    std::erase(others, "-lgomp");
    CompileOptions withOpenMp = options;
    withOpenMp.hostFlags.emplace_back("-fopenmp");
    return linkCommand(others, output, withOpenMp);
  }
  Words command = linker(options);
  append(command, options.hostFlags);
  append(command, {"-o", output});
  std::ranges::copy_if(inputs, std::back_inserter(command), [](const std::string& input) { return !isLeftOut(input); });
  append(command, {"-L" + installation::libraryFolder(), "-lwarpscope", "-pthread", "-Xlinker", "-rpath", "-Xlinker",
                   installation::libraryFolder()});
  return command;
}

BuildResult link(const Words& inputs, const std::string& output, const CompileOptions& options) {
  const ProcessResult result = runProcess({.arguments = linkCommand(inputs, output, options)});
  if (!result.succeeded()) failBuild(result.err, "the program did not link");
  return {result.err, filesRead(inputs)};
}

}  // namespace warpscope
