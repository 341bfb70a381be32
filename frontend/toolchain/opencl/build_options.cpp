#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <span>

#include "frontend/toolchain/opencl/compiler.hpp"
#include "sim/base/error.hpp"

namespace warpscope::opencl {
namespace {

constexpr std::string_view kMathOptions[] = {"-cl-denorms-are-zero", "-cl-no-signed-zeros", "-cl-finite-math-only",
                                             "-cl-unsafe-math-optimizations", "-cl-fast-relaxed-math"};
constexpr std::string_view kCompilerOptions[] = {"-cl-single-precision-constant",
                                                 "-cl-fp32-correctly-rounded-divide-sqrt",
                                                 "-cl-mad-enable",
                                                 "-cl-std=CL1.0",
                                                 "-cl-std=CL1.1",
                                                 "-cl-std=CL1.2",
                                                 "-w"};
/// These ask for what is always done, or for what changes no result.
constexpr std::string_view kIdleOptions[] = {
    "-cl-kernel-arg-info", "-cl-strict-aliasing", "-cl-uniform-work-group-size", "-g", "-O0", "-O1", "-O2", "-O3"};

bool isAmong(std::string_view word, std::span<const std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// Splits at white space outside quotes. A backslash keeps a quote or a space.
std::vector<std::string> splitWords(std::string_view text) {
  std::vector<std::string> words(1);
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i, 2) == "\\\"" || text.substr(i, 2) == "\\ ") {
      words.back() += text[++i];
    } else if (text[i] == '"') {
      quoted = !quoted;
    } else if (quoted || std::isspace(static_cast<unsigned char>(text[i])) == 0) {
      words.back() += text[i];
    } else {
      words.emplace_back();
    }
  }
  if (quoted) throw InputError("the options have a quote that is never closed");
  std::erase(words, "");
  return words;
}

}  // namespace

BuildOptions parseCompilerOptions(std::string_view text) {
  BuildOptions options;
  const std::vector<std::string> words = splitWords(text);
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const bool takesValue = word.starts_with("-D") || word.starts_with("-U") || word.starts_with("-I");
    const bool isWarning = word.starts_with("-W") && word.find(',') == std::string::npos;
    if (takesValue && word.size() == 2) {
      if (++i == words.size()) throw InputError(fmt::format("the option `{}` needs a value", word));
      options.clangFlags.push_back(word + words[i]);
    } else if (word == "-cl-denorms-are-zero") {
      options.clangFlags.insert(options.clangFlags.end(), {"-Xclang", "-fdenormal-fp-math-f32=preserve-sign"});
    } else if (takesValue || isWarning || isAmong(word, kMathOptions) || isAmong(word, kCompilerOptions)) {
      options.clangFlags.push_back(word);
    } else if (word == "-cl-opt-disable") {
      options.optimize = false;
    } else if (word == "-cl-std=CL2.0" || word == "-cl-std=CL3.0") {
      // Khronos' C++ bindings ask any device for 2.0.
      options.warning = fmt::format("warning: `{}` is ignored: the device has OpenCL C 1.2\n", word);
    } else if (word.starts_with("-cl-std=")) {
      throw InputError(fmt::format("`{}` is not supported: the device has OpenCL C 1.2", word));
    } else if (!isAmong(word, kIdleOptions) && !word.starts_with("-cl-nv-")) {
      throw InputError(fmt::format("`{}` is not an option of the OpenCL compiler", word));
    }
  }
  return options;
}

BuildOptions parseLinkerOptions(std::string_view text) {
  BuildOptions options;
  const std::vector<std::string> words = splitWords(text);
  options.createLibrary = std::ranges::find(words, "-create-library") != words.end();
  for (const std::string& word : words) {
    if (word == "-enable-link-options") {
      if (!options.createLibrary) throw InputError("`-enable-link-options` needs `-create-library`");
    } else if (word != "-create-library" && !isAmong(word, kMathOptions) && !isAmong(word, kIdleOptions)) {
      throw InputError(fmt::format("`{}` is not an option of the OpenCL linker", word));
    }
  }
  return options;
}

}  // namespace warpscope::opencl
