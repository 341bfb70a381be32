#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "frontend/toolchain/cuda/compile_options.hpp"

namespace warpscope {

struct SourceFile {
  std::string path, text;
};

/// A source and those of the user's headers that it may include, found without running the preprocessor.
std::vector<SourceFile> readWithHeaders(const std::string& source, const CompileOptions& options);

/// The prerequisites in a rule that `-MD` wrote.
Words parseDependencyRule(std::string_view rule);

/// The reverse. With `phonyHeaders`, each prerequisite but the first also gets an empty rule, as with `-MP`.
std::string formatDependencyRule(const std::string& target, const Words& prerequisites, bool phonyHeaders);

}  // namespace warpscope
