#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <regex>

#include "frontend/cuda/clients/run_time_compiler.hpp"
#include "frontend/system/files.hpp"
#include "frontend/system/installation.hpp"
#include "frontend/system/process.hpp"

namespace warpscope::nvrtc {
namespace {

/// The options that nvcc has not, or that change nothing here. The rest are spelled as nvcc's.
bool isOnlyNvrtcs(std::string_view option) {
  constexpr std::string_view kOptions[] = {"-default-device",
                                           "-device-as-default",
                                           "-builtin-",
                                           "-device-int128",
                                           "-no-source-include",
                                           "-minimal",
                                           "-no-cache",
                                           "-diag-",
                                           "-pch"};
  if (option.starts_with("--")) option.remove_prefix(1);
  return std::ranges::any_of(kOptions, [&](std::string_view start) { return option.starts_with(start); });
}

/// To nvcc these would also ask for an object in place of PTX.
std::string spelledForNvcc(const std::string& option) {
  if (option == "-dc" || option == "--device-c") return "-rdc=true";
  return option == "-dw" || option == "--device-w" ? "-rdc=false" : option;
}

/// NVRTC has no <stdint.h>, so programs define these two themselves, as `long long`. warpscope's headers have them as
/// `long`, so the program's get other names.
std::string ownIntegerTypes(const Program& program) {
  static const std::regex kDefinition(R"(long\s+long\s+(int\s+)?u?int64_t\s*;|int64_t\s*=\s*(\w+\s+)?long\s+long)");
  const auto defines = [](const std::string& text) { return std::regex_search(text, kDefinition); };
  if (!defines(program.source) && std::ranges::none_of(program.headers, [&](auto& it) { return defines(it.second); }))
    return {};
  return "typedef long long __own_int64_t;\ntypedef unsigned long long __own_uint64_t;\n"
         "#define int64_t __own_int64_t\n#define uint64_t __own_uint64_t\n#line 1\n";
}

std::string withoutFolder(std::string log, const TemporaryFolder& folder) {
  const std::string prefix = folder.file("");
  for (size_t at = 0; (at = log.find(prefix, at)) != std::string::npos;) log.erase(at, prefix.size());
  return log;
}

/// The compiler itself lowers a name, as the initial value of a variable.
std::string withNameVariables(const Program& program, bool deviceByDefault) {
  std::string text = ownIntegerTypes(program) + program.source + '\n';
  if (deviceByDefault) text = "#pragma clang force_cuda_host_device begin\n#line 1\n" + text;
  for (size_t index = 0; const auto& entry : program.loweredNames)
    text += fmt::format("__device__ const void* __lowered_{} = (const void*)({});\n", index++, entry.first);
  return deviceByDefault ? text + "#pragma clang force_cuda_host_device end\n" : text;
}

void readLoweredNames(Program& program) {
  for (size_t index = 0; auto& [expression, lowered] : program.loweredNames) {
    const std::string marker = fmt::format("__lowered_{} = ", index++);
    const size_t at = program.ptx.find(marker);
    if (at == std::string::npos) continue;
    lowered = program.ptx.substr(at + marker.size(), program.ptx.find(';', at) - at - marker.size());
    // A variable's address is written as generic(name).
    if (lowered.ends_with(')')) lowered = lowered.substr(lowered.find('(') + 1, lowered.size() - lowered.find('(') - 2);
  }
}

class ClangCompiler final : public Compiler {
 public:
  std::pair<int, int> version() const override { return {13, 0}; }
  std::vector<int> architectures() const override { return {50, 52, 60, 61, 70, 75, 80, 86, 89, 90}; }

  nvrtcResult compile(Program& program, std::vector<std::string> options, Architecture architecture) const override {
    const bool deviceByDefault = std::ranges::count(options, "-default-device") +
                                     std::ranges::count(options, "--device-as-default-execution-space") >
                                 0;
    std::erase_if(options, isOnlyNvrtcs);
    const TemporaryFolder folder, scratch;
    const std::string source = folder.file(std::filesystem::path(program.name).filename().string());
    writeFileAtomically(source, withNameVariables(program, deviceByDefault));
    writeHeaders(program, scratch.file("include"));

    Command command{.arguments = {installation::program(), "cc", "--compiler", "clang", "-x", "cu", "-ptx", source,
                                  "-o", scratch.file("ptx"), "-I", scratch.file("include"), "-I", ".",
                                  "-Wno-deprecated-gpu-targets", architecture.option()}};
    std::ranges::transform(options, std::back_inserter(command.arguments), spelledForNvcc);
    const ProcessResult result = runProcess(command);
    program.log = withoutFolder(result.err, folder);
    if (program.log.starts_with("warpscope: error: unknown option")) return NVRTC_ERROR_INVALID_OPTION;
    if (!result.succeeded()) return NVRTC_ERROR_COMPILATION;
    program.ptx = readFile(scratch.file("ptx"));
    readLoweredNames(program);
    return NVRTC_SUCCESS;
  }

 private:
  static void writeHeaders(const Program& program, const std::filesystem::path& folder) {
    for (const auto& [name, text] : program.headers) {
      const std::filesystem::path relative = std::filesystem::path(name).lexically_normal();
      // A name that leads out of the folder could overwrite the user's own file.
      if (relative.is_absolute() || relative.string().starts_with("..")) continue;
      std::filesystem::create_directories((folder / relative).parent_path());
      writeFileAtomically(folder / relative, text);
    }
  }
};

}  // namespace

std::unique_ptr<Compiler> makeClangCompiler() { return std::make_unique<ClangCompiler>(); }

}  // namespace warpscope::nvrtc
