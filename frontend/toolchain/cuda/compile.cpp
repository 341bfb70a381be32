#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdio>

#include "frontend/system/files.hpp"
#include "frontend/system/installation.hpp"
#include "frontend/toolchain/cuda/compiler_flags.hpp"
#include "frontend/toolchain/cuda/nvidia_libraries.hpp"
#include "frontend/toolchain/cuda/ptx_finishing.hpp"
#include "frontend/toolchain/cuda/toolchain.hpp"
#include "frontend/toolchain/cuda/translated_sources.hpp"
#include "sim/base/error.hpp"

namespace warpscope {
namespace {

/// A relocatable object of nvcc's calls a function with a name of its own, which the device link would define. Here the
/// runtime links device code, so the name is cut off to that of the runtime's function.
void registerWithoutDeviceLink(const std::string& object) {
  constexpr std::string_view kStem = "__cudaRegisterLinkedBinary_";
  std::string bytes = tryReadFile(object).value_or("");
  if (bytes.find(kStem) == std::string::npos) return;
  for (size_t at = 0; (at = bytes.find(kStem, at)) != std::string::npos;) bytes[at + kStem.size() - 1] = '\0';
  writeFileAtomically(object, bytes);
}

/// Whether `ptx` calls a function with a mangled name that it does not define. Library functions have plain names.
bool lacksCppFunction(std::string_view ptx) {
  for (size_t at = 0; (at = ptx.find("\n.extern .func", at)) != std::string_view::npos; ++at) {
    if (ptx.substr(at, ptx.find('\n', at + 1) - at).find(" _Z") != std::string_view::npos) return true;
  }
  return false;
}

/// One source on its way to one product.
class Compilation {
 public:
  Compilation(const Source& source, Product product, const std::string& output, const CompileOptions& options)
      : source_(source), product_(product), output_(output), options_(options) {}

  BuildResult run() {
    const ProcessResult result = source_.language != Language::Cuda
                                     ? withOneTool(hostCommand(source_.language, options_))
                                 : options_.compiler == CudaCompiler::Nvcc ? withOneTool(nvccCommand(options_))
                                                                           : withClang();
    if (!result.succeeded()) failBuild(result.err + result.out, fmt::format("'{}' did not compile", source_.path));
    const bool byNvcc = source_.language == Language::Cuda && options_.compiler == CudaCompiler::Nvcc;
    if (byNvcc && product_ == Product::Object) registerWithoutDeviceLink(output_);
    return {result.err, dependencies()};
  }

 private:
  /// Finishes a command line. `pass` names its dependency file.
  Command command(Words words, const Words& mode, const std::string& output, std::string_view pass) const {
    append(words, mode);
    append(words, {"-MD", "-MT", "target", "-MF", scratch_.file(pass), "-o", output,
                   source_.path.starts_with('-') ? "./" + source_.path : source_.path});
    return {.arguments = std::move(words), .environment = compilerEnvironment(options_)};
  }

  ProcessResult withOneTool(const Words& tool) const {
    const char* mode = product_ == Product::Object ? "-c" : product_ == Product::Ptx ? "-ptx" : "-E";
    return runProcess(command(tool, {mode}, output_, "host"));
  }

  ProcessResult withClang() const {
    if (!fileExists(passPlugin())) throw InputError(fmt::format("the installation lacks '{}'", passPlugin()));
    // One error can hide another, so mending takes a few attempts.
    constexpr unsigned kMaxRepairs = 12;
    TranslatedSources sources(readWithHeaders(source_.path, options_));
    for (unsigned repairs = 0;; ++repairs) {
      const Words translations = sources.writeCopies(scratch_);
      std::string ptx;
      ProcessResult result = bothPasses(translations, ptx);
      if (repairs == kMaxRepairs) return result;
      if (!result.succeeded() && sources.repair(result.err)) continue;
      const bool mayOverload = result.succeeded() ? !options_.relocatable && lacksCppFunction(ptx)
                                                  : result.err.find("__host__ function") != std::string::npos;
      if (!mayOverload || !sources.repair(overloadsBySide(translations))) return result;
    }
  }

  /// Names, as errors, the declarations that differ only in `__device__`. Clang takes them for two functions, of which
  /// one is never defined.
  std::string overloadsBySide(const Words& translations) const {
    Words device = clangDeviceCommand(options_);
    append(device, translations);
    std::erase(device, "-w");
    return runProcess(command(device, {"-fsyntax-only", "-Werror=nvcc-compat", "-ferror-limit=0"}, "-", "device")).err;
  }

  ProcessResult bothPasses(const Words& translations, std::string& ptx) const {
    Words device = clangDeviceCommand(options_), host = clangHostCommand(options_);
    append(device, translations);
    append(host, translations);
    if (product_ == Product::PreprocessedSource) return runProcess(command(device, {"-E"}, output_, "device"));

    // Clang reads the PTX only at the very end of the host pass, so both passes run at once with a pipe between.
    std::optional<Process> hostPass;
    if (product_ == Product::Object) {
      Command waiting =
          command(host, {"-c", "-Xclang", "-fcuda-include-gpubinary", "-Xclang", "/dev/stdin"}, output_, "host");
      waiting.awaitsInput = true;
      hostPass.emplace(waiting);
    }
    ProcessResult devicePass = runProcess(command(device, {"-S"}, "-", "device"));
    ptx = finishPtx(std::exchange(devicePass.out, {}), options_);
    if (!devicePass.succeeded()) return devicePass;
    if (!hostPass) {
      writeFileAtomically(output_, ptx);
      return devicePass;
    }
    hostPass->send(ptx + '\0');  // Clang embeds just these bytes, and the runtime needs to find their end.
    ProcessResult result = hostPass->wait();
    // The two passes mostly repeat each other's warnings.
    if (result.succeeded() && devicePass.err.size() > result.err.size()) result.err = devicePass.err;
    return result;
  }

  Words dependencies() const {
    Words paths{source_.path};
    for (const char* pass : {"device", "host"}) {
      for (std::string& path : parseDependencyRule(tryReadFile(scratch_.file(pass)).value_or(""))) {
        const bool isNew = !path.starts_with(scratch_.path()) && std::ranges::find(paths, path) == paths.end();
        if (isNew) paths.push_back(std::move(path));
      }
    }
    return paths;
  }

  const Source& source_;
  Product product_;
  const std::string& output_;
  const CompileOptions& options_;
  TemporaryFolder scratch_;
};

}  // namespace

BuildResult compile(const Source& source, Product product, const std::string& output, const CompileOptions& options) {
  readFile(source.path);  // Names a missing or unreadable source in one line.
  struct stat status{};
  const bool isLink = lstat(output.c_str(), &status) == 0 && S_ISLNK(status.st_mode);
  if (!isLink) return Compilation(source, product, output, options).run();

  // Clang would put its file in the place of the link, even of /dev/stdout.
  const TemporaryFolder scratch;
  BuildResult result = Compilation(source, product, scratch.file("output"), options).run();
  writeFileAtomically(output, readFile(scratch.file("output")));
  return result;
}

std::string toolchainIdentity(const Source& source, const CompileOptions& options) {
  Words words;
  if (source.language != Language::Cuda) {
    words = hostCommand(source.language, options);
  } else if (options.compiler == CudaCompiler::Nvcc) {
    words = nvccCommand(options);
  } else {
    words = clangDeviceCommand(options);
    append(words, clangHostCommand(options));
    words.push_back(std::to_string(options.maxRegisters));
  }
  for (const char* variable :
       {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"}) {
    words.push_back(environmentVariable(variable).value_or(""));
  }
  std::string identity = toolStamp(words[0]) + toolStamp(passPlugin()) + toolStamp(installation::program());
  for (const std::string& word : words) identity += word + '\0';
  return identity;
}

void failBuild(const std::string& diagnostics, const std::string& what) {
  std::fputs(diagnostics.c_str(), stderr);
  const auto advice = adviceOnMissingLibrary(diagnostics);
  throw InputError(advice ? fmt::format("{}. {}", what, *advice) : what);
}

}  // namespace warpscope
