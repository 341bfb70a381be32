#pragma once

#include <nvrtc.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace warpscope::nvrtc {

struct Program {
  std::string source, name;
  std::map<std::string, std::string> headers;       ///< By the name that includes each.
  std::map<std::string, std::string> loweredNames;  ///< By expression. Compiling fills them in.
  std::string log, ptx;
  bool compiled = false;
};

struct Architecture {
  int number = 75;
  std::string suffix;  ///< The "a" of sm_90a.

  std::string option() const { return "-arch=compute_" + std::to_string(number) + suffix; }
};

/// What stands behind warpscope's NVRTC. Whatever the options ask for, it makes PTX with source lines.
class Compiler {
 public:
  virtual ~Compiler() = default;

  virtual std::pair<int, int> version() const = 0;
  virtual std::vector<int> architectures() const = 0;
  /// `options` name no architecture, and no kind of output.
  virtual nvrtcResult compile(Program& program, std::vector<std::string> options, Architecture architecture) const = 0;
};

/// NVIDIA's own library, from the program's environment or the toolkit. Null if there is none.
std::unique_ptr<Compiler> findNvidiasCompiler();

/// `warpscope cc`, with warpscope's headers.
std::unique_ptr<Compiler> makeClangCompiler();

}  // namespace warpscope::nvrtc
