#pragma once

#include <optional>
#include <string>

#include "frontend/toolchain/cuda/compile_options.hpp"

namespace warpscope {

/// What a command line in nvcc's language asks for.
struct NvccCommandLine {
  enum class Goal {
    Program,
    Objects,
    Ptx,
    Preprocess,
    PreprocessToFile,
    Dependencies,
    DeviceLink,
    Archive,
    Version,
    Help,
    Architectures
  };

  struct DependencyRule {
    bool alongside = false;  ///< Written while compiling, as with -MD.
    bool systemHeaders = true, phonyHeaders = false;
    std::string file, target;
  };

  Goal goal = Goal::Program;
  CompileOptions options;
  Words inputs;  ///< Files, and -l, -L and other linker flags, in order.
  std::optional<Language> forcedLanguage;
  std::string output, outputFolder;
  std::string ptxExtension = "ptx";
  DependencyRule dependencies;
  unsigned newestArchitecture = 0;  ///< Of those named; 0 if none was.
  bool verbose = false, wantsResourceUsage = false, quietAboutArchitecture = false;
  bool forwardsUnknownFlags = false;
  bool runs = false;
  Words runArguments;

  /// The language of an input, if it is a source.
  std::optional<Language> languageOfInput(const std::string& input) const;
};

/// Throws InputError, naming the flag, for one that is unknown or has a bad value.
NvccCommandLine parseNvccCommandLine(const Words& words);

}  // namespace warpscope
