#include "frontend/command/cc/nvcc_stand_in.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontend/command/cc/outputs.hpp"
#include "frontend/system/embedded_source.hpp"
#include "frontend/system/files.hpp"
#include "frontend/system/host_limits.hpp"
#include "frontend/system/installation.hpp"
#include "frontend/toolchain/cuda/dependency_rule.hpp"
#include "frontend/toolchain/cuda/toolchain.hpp"
#include "sim/base/error.hpp"

namespace warpscope {
namespace {

using Goal = NvccCommandLine::Goal;

constexpr std::string_view kHelp = R"(Usage: warpscope cc [NVCC-FLAGS] FILE...

Stands in for nvcc. What it builds runs on the simulator by itself, and takes its options from WARPSCOPE_* variables.

  -o FILE  -c  -dc  -dlink  -lib  -shared  -ptx  -E  -run      what to make
  -I DIR  -D NAME  -U NAME  -include FILE  -std=c++17  -x cu    how to read the sources
  -O3  -g  -Xcompiler FLAGS  -ccbin PROGRAM                     host code
  -arch=sm_70  -gencode ...  -G  -rdc=true  -maxrregcount N     device code
  --use_fast_math  --fmad=false  --ftz=true                     arithmetic
  -l NAME  -L DIR  -Xlinker FLAGS                               linking
  -M  -MM  -MD  -MMD  -MP  -MF FILE  -MT TARGET                 dependency rules
  --compiler clang|nvcc                                         what compiles the CUDA sources
)";

/// Build systems know nvcc by the second line, and read its version from the third.
void printVersion() {
  fmt::print("warpscope {}, standing in for\nnvcc: NVIDIA (R) Cuda compiler driver\n", installation::version());
  fmt::print("Cuda compilation tools, release {0}.{1}, V{0}.{1}.{2}\n", kCudaMajorVersion, kCudaMinorVersion,
             kCudaBuildNumber);
}

/// CMake reads the toolkit's place, the default architecture and how to link from the output of `nvcc -v`.
void describeToolkit(const NvccCommandLine& line) {
  const std::string toolkit = installation::standInToolkit();
  fmt::print(stderr,
             "#$ TOP={0}\n#$ NVVMIR_LIBRARY_DIR={0}/nvvm/libdevice\n#$ INCLUDES=\"-I{0}/include\"\n"
             "#$ LIBRARIES=\"-L{0}/lib64\"\n#$ warpscope cc -arch compute_{1}\n#$ {2} \"-L{0}/lib64\" -lcudart\n",
             toolkit, line.options.architecture, line.options.hostCompiler.empty() ? "g++" : line.options.hostCompiler);
}

class StandIn {
 public:
  explicit StandIn(NvccCommandLine line) : line_(std::move(line)) {
    line_.options.colorDiagnostics = wantsColor();
    for (const std::string& input : line_.inputs) {
      if (const auto language = line_.languageOfInput(input)) sources_.push_back({input, *language});
    }
  }

  int run() {
    checkInputs();
    switch (line_.goal) {
      case Goal::Program: return makeProgram();
      case Goal::Archive: makeArchive(); break;
      case Goal::DeviceLink: makeEmptyObject(); break;
      default:
        for (const Source& source : sources_) translate(source);
    }
    return 0;
  }

 private:
  void checkInputs() const {
    const auto isFile = [](const std::string& input) { return !input.starts_with('-'); };
    if (std::ranges::none_of(line_.inputs, isFile)) throw InputError("no input files; see `warpscope cc --help`");
    for (const std::string& input : line_.inputs) {
      if (!isFile(input)) continue;
      if (!fileExists(input)) requireReadable(input);  // Says why.
      if (!line_.languageOfInput(input) && !isLinkInput(input)) {
        throw InputError(fmt::format("'{}' is not a source, an object or a library; -x cu compiles it as CUDA", input));
      }
    }
    const bool makesOneFile =
        line_.goal == Goal::Program || line_.goal == Goal::Archive || line_.goal == Goal::DeviceLink;
    if (!makesOneFile && !line_.output.empty() && sources_.size() > 1) {
      throw InputError("-o names one file, but there are several sources, and each would make its own");
    }
  }

  std::string outputOr(const std::string& name) const {
    if (!line_.output.empty()) return line_.output;
    return line_.outputFolder.empty() ? name : fmt::format("{}/{}", line_.outputFolder, name);
  }

  /// Refuses a wrong place before any work is done.
  OutputFile open(const std::string& path, OutputKind kind) const {
    OutputFile output(path, std::move(kind));
    output.requireNotAmong(line_.inputs);
    return output;
  }

  /// The rule that -MD asks for beside `target`, if it does.
  OutputFile openRuleBeside(const OutputFile& output, const std::string& target) const {
    if (!line_.dependencies.alongside) return {};
    const std::string beside = target.substr(0, target.rfind('/') + 1) + fileStem(target) + ".d";
    OutputFile rule = open(line_.dependencies.file.empty() ? beside : line_.dependencies.file, dependencyRuleKind());
    if (rule.path() == output.path() && !isStream(rule.path()))
      throw InputError(fmt::format("the dependency rule would overwrite '{}'; give it a file of its own", target));
    return rule;
  }

  /// Gives the files that were read. Only now are the headers known, which `output` must not be one of.
  Words finish(const BuildResult& result, const OutputFile& output) const {
    std::fputs(result.warnings.c_str(), stderr);
    output.requireNotAmong(result.dependencies);
    return result.dependencies;
  }

  void writeRule(Words files, const std::string& target, const OutputFile& output) const {
    output.requireNotAmong(files);
    const auto isSystemHeader = [](const std::string& file) {
      return file.starts_with("/usr/") || file.starts_with("/lib/") || file.starts_with(installation::includeFolder());
    };
    const auto& rule = line_.dependencies;
    if (!rule.systemHeaders) files.erase(std::remove_if(files.begin() + 1, files.end(), isSystemHeader), files.end());
    output.write(formatDependencyRule(rule.target.empty() ? target : rule.target, files, rule.phonyHeaders));
  }

  void translate(const Source& source) const {
    const std::string stem = fileStem(source.path), streamed = line_.output.empty() ? "-" : line_.output;
    switch (line_.goal) {
      case Goal::Objects: return compileTo(source, Product::Object, outputOr(stem + ".o"), binaryKind());
      case Goal::Ptx:
        if (source.language != Language::Cuda)
          throw InputError(fmt::format("'{}' is not a CUDA source, so it has no PTX", source.path));
        return compileTo(source, Product::Ptx, outputOr(stem + '.' + line_.ptxExtension), ptxKind());
      case Goal::Dependencies: {
        const std::string& named = line_.dependencies.file;
        const OutputFile rule = open(named.empty() ? streamed : named, dependencyRuleKind());
        return writeRule(finish(compile(source, Product::PreprocessedSource, draft_, line_.options), rule),
                         (line_.outputFolder.empty() ? "" : line_.outputFolder + '/') + stem + ".o", rule);
      }
      default: {
        const std::string name = source.path.substr(source.path.rfind('/') + 1);
        const std::string path = line_.goal == Goal::Preprocess ? streamed : outputOr(name + ".cpp.ii");
        const OutputFile output = open(path, preprocessedKind(path));
        finish(compile(source, Product::PreprocessedSource, draft_, line_.options), output);
        return output.write(readFile(draft_));
      }
    }
  }

  /// For these the host's compiler puts more files beside the object, and writes their paths into it.
  bool needsTrueObjectPath() const {
    return std::ranges::any_of(line_.options.hostFlags, [](const std::string& flag) {
      return flag.ends_with("-coverage") || flag.starts_with("-fprofile-") || flag == "-gsplit-dwarf";
    });
  }

  void compileTo(const Source& source, Product product, const std::string& path, OutputKind kind) const {
    const OutputFile output = open(path, std::move(kind)), rule = openRuleBeside(output, path);
    const bool isInPlace = product == Product::Object && needsTrueObjectPath() && !isStream(output.path());
    const Words files = finish(compile(source, product, isInPlace ? path : draft_, line_.options), output);
    writeRule(files, path, rule);
    if (isInPlace) return;
    // Clients that compile at run time ask for an image, and then delete the source.
    const bool isImage = product == Product::Ptx && line_.ptxExtension != "ptx" && !isStream(output.path());
    output.write(isImage ? withSource(readFile(draft_), source.path, readFile(source.path)) : readFile(draft_));
  }

  /// The inputs, with an object in place of each source.
  Words compiledInputs(const OutputFile& output, const std::string& target) const {
    const OutputFile rule = openRuleBeside(output, target);
    Words inputs = line_.inputs;
    unsigned count = 0;
    for (std::string& input : inputs) {
      const auto language = line_.languageOfInput(input);
      if (!language) continue;
      const Source source{input, *language};
      input = scratch_.file(fmt::format("{}-{}.o", fileStem(source.path), ++count));
      writeRule(finish(compile(source, Product::Object, input, line_.options), output), target, rule);
    }
    return inputs;
  }

  int makeProgram() const {
    const std::string path = outputOr("a.out");
    const OutputFile output = open(path, binaryKind());
    finish(link(compiledInputs(output, path), draft_, line_.options), output);
    output.write(readFile(draft_), true);
    if (!line_.runs) return 0;
    Words command{isStream(output.path()) ? draft_ : output.path()};
    append(command, line_.runArguments);
    return runProcess({.arguments = command, .captureOutput = false}).status;
  }

  void makeArchive() const {
    const std::string path = outputOr("a.a");
    const OutputFile output = open(path, binaryKind());
    Words command{"ar", "rcs", draft_};
    std::ranges::copy_if(compiledInputs(output, path), std::back_inserter(command),
                         [](auto& input) { return input[0] != '-'; });
    const ProcessResult result = runProcess({.arguments = command});
    if (!result.succeeded()) failBuild(result.err, fmt::format("'{}' could not be made", path));
    output.write(readFile(draft_));
  }

  /// The runtime links relocatable device code when the program starts, so this step has nothing to add.
  void makeEmptyObject() const {
    const OutputFile output = open(outputOr("a_dlink.o"), binaryKind());
    writeFileAtomically(scratch_.file("empty.c"), "typedef int empty;\n");
    compile({scratch_.file("empty.c"), Language::C}, Product::Object, draft_, {});
    output.write(readFile(draft_));
  }

  NvccCommandLine line_;
  std::vector<Source> sources_;
  TemporaryFolder scratch_;
  std::string draft_ = scratch_.file("draft");  ///< Tools write here, and only a whole result is put in its place.
};

}  // namespace

void printNotes(const NvccCommandLine& line) {
  const auto isCuda = [&](const std::string& input) { return line.languageOfInput(input) == Language::Cuda; };
  if (std::ranges::none_of(line.inputs, isCuda) || line.goal == Goal::Dependencies) return;
  if (line.options.oldestArchitecture != 0 && line.options.oldestArchitecture < kOldestToolkitArchitecture &&
      !line.quietAboutArchitecture) {
    fmt::print(stderr, "warpscope: note: sm_{} works here, but CUDA {} refuses anything older than sm_{}\n",
               line.options.oldestArchitecture, kCudaMajorVersion, kOldestToolkitArchitecture);
  }
  if (line.wantsResourceUsage) {
    fmt::print(stderr, "warpscope: note: each kernel's registers and shared memory are in the report of its run\n");
  }
}

int runAsNvcc(const Words& arguments) { return runNvccCommand(parseNvccCommandLine(arguments)); }

int runNvccCommand(NvccCommandLine line) {
  if (line.verbose) describeToolkit(line);
  if (line.goal == Goal::Version) {
    printVersion();
  } else if (line.goal == Goal::Help) {
    fmt::print("{}", kHelp);
  } else if (line.goal == Goal::Architectures) {
    for (const unsigned number : {50, 52, 60, 61, 70, 75, 80, 86, 89, 90}) fmt::print("compute_{}\n", number);
  } else {
    requireRoomToWork();
    printNotes(line);
    return StandIn(std::move(line)).run();
  }
  return 0;
}

std::string standInEnvironment() {
  const std::string toolkit = installation::standInToolkit();
  std::string commands;
  const auto set = [&](const char* variable, const std::string& value) {
    commands += fmt::format("export {}={}\n", variable, shellQuoted(value));
  };
  const auto prepend = [&](const char* variable, const std::string& folder) {
    commands += fmt::format("export {0}={1}\"${{{0}:+:${0}}}\"\n", variable, shellQuoted(folder));
  };
  prepend("PATH", toolkit + "/bin");
  prepend("CPATH", toolkit + "/include");
  prepend("LIBRARY_PATH", toolkit + "/lib64");
  prepend("LD_LIBRARY_PATH", installation::libraryFolder());
  set("OCL_ICD_VENDORS", installation::libraryFolder() + "/vendors/");
  prepend("CMAKE_PREFIX_PATH", installation::root());
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT"}) set(variable, toolkit);
  set("HIP_PLATFORM", "nvidia");
  set("KOKKOS_TOOLS_LIBS", installation::libraryFolder() + "/libwarpscope.so");
  set("CUDA_BIN_PATH", toolkit + "/bin");
  set("CUDACXX", toolkit + "/bin/nvcc");
  return commands;
}

}  // namespace warpscope
