#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpscope {

/// One `path:line:column: error: message` of clang's, or one such note.
struct Diagnostic {
  std::string path;
  unsigned line = 0, column = 0;  ///< From 1. The column counts bytes.
  std::string message;
};

struct CompileError : Diagnostic {
  std::vector<Diagnostic> notes;
};

/// Reads what clang printed, in colour or not.
std::vector<CompileError> parseCompileErrors(std::string_view output);

}  // namespace warpscope
