#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <sstream>

#include "frontend/system/files.hpp"
#include "frontend/toolchain/cuda/compiler_flags.hpp"
#include "frontend/toolchain/cuda/dependency_rule.hpp"
#include "frontend/toolchain/cuda/nvidia_libraries.hpp"
#include "frontend/toolchain/cuda/ptx_finishing.hpp"
#include "frontend/toolchain/cuda/ptx_judging.hpp"
#include "frontend/toolchain/cuda/toolchain.hpp"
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

  /// What the dialect plugin left in its files with this suffix, for both passes.
  std::string fromPlugin(std::string_view suffix) const {
    const auto read = [&](const char* pass) { return tryReadFile(scratch_.file(pass).append(suffix)).value_or(""); };
    return read("device-edits") + read("host-edits");
  }

  ProcessResult withClang() const {
    for (const std::string& plugin : {passPlugin(), dialectPlugin()}) {
      if (!fileExists(plugin)) throw InputError(fmt::format("the installation lacks '{}'", plugin));
    }
    // One error can hide another, so the plugin may need a few attempts to find all of its edits.
    constexpr unsigned kMostAttempts = 16;
    for (unsigned attempt = 1;; ++attempt) {
      const std::string edits = fromPlugin("");
      ProcessResult result = bothPasses();
      if (fromPlugin("") != edits && attempt < kMostAttempts) continue;
      std::istringstream notes(result.succeeded() ? fromPlugin(".notes") : "");
      for (std::string note; std::getline(notes, note);) {
        // The two passes may name different places for one kind.
        if (result.err.find(note.substr(note.rfind(':') + 1)) == std::string::npos) result.err += note + '\n';
      }
      return result;
    }
  }

  ProcessResult bothPasses() const {
    Words device = clangDeviceCommand(options_), host = clangHostCommand(options_);
    if (product_ == Product::PreprocessedSource) return runProcess(command(device, {"-E"}, output_, "device"));
    append(device, dialectFlags(scratch_.file("device-edits")));
    append(host, dialectFlags(scratch_.file("host-edits")));

    // Clang reads the PTX only at the very end of the host pass, so both passes run at once with a pipe between.
    std::optional<Process> hostPass;
    if (product_ == Product::Object) {
      Command waiting =
          command(host, {"-c", "-Xclang", "-fcuda-include-gpubinary", "-Xclang", "/dev/stdin"}, output_, "host");
      waiting.awaitsInput = true;
      hostPass.emplace(waiting);
    }
    ProcessResult devicePass = runProcess(command(device, {"-S"}, "-", "device"));
    const std::string ptx = finishPtx(std::exchange(devicePass.out, {}), options_);
    const PtxVerdict verdict = devicePass.succeeded() ? judgePtx(ptx, source_, options_) : PtxVerdict();
    const auto judged = [&](ProcessResult result) {
      result.err += verdict.diagnostics;
      if (verdict.isRefused) result.status = 1;
      return result;
    };
    if (!hostPass) {
      if (devicePass.succeeded()) writeFileAtomically(output_, ptx);
      return judged(devicePass);
    }
    hostPass->send(ptx + '\0');  // Clang embeds just these bytes, and the runtime needs to find their end.
    ProcessResult result = hostPass->wait();
    if (!devicePass.succeeded()) return devicePass;
    // The two passes mostly repeat each other's warnings.
    if (result.succeeded() && devicePass.err.size() > result.err.size()) result.err = devicePass.err;
    return judged(result);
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
  requireReadable(source.path, kMaxSourceFileBytes);
  return Compilation(source, product, output, options).run();
}

Words compilerWords(const Source& source, const CompileOptions& options) {
  if (source.language != Language::Cuda) return hostCommand(source.language, options);
  if (options.compiler == CudaCompiler::Nvcc) return nvccCommand(options);
  Words words = clangDeviceCommand(options);
  append(words, clangHostCommand(options));
  words.push_back(fmt::format("-maxrregcount={}", options.maxRegisters));
  words.push_back(std::to_string(options.oldestArchitecture));
  return words;
}

void failBuild(const std::string& diagnostics, const std::string& what) {
  std::fputs(diagnostics.c_str(), stderr);
  const auto advice = adviceOnMissingLibrary(diagnostics);
  throw InputError(advice ? fmt::format("{}. {}", what, *advice) : what);
}

}  // namespace warpscope
