#pragma once

#include <string>

#include "frontend/system/process.hpp"
#include "frontend/toolchain/cache/build_cache.hpp"
#include "frontend/toolchain/cuda/compile_options.hpp"

/// The steps of a build. When a tool fails, its own words go to stderr and the step throws InputError.
namespace warpscope {

enum class Product { Object, Ptx, PreprocessedSource };

/// This and `link` replace whatever is at `output`, and may leave a part of a file there if they fail.
BuildResult compile(const Source& source, Product product, const std::string& output, const CompileOptions& options);

/// `inputs` are objects, archives and -l and -L flags, in order. warpscope's library is added.
BuildResult link(const Words& inputs, const std::string& output, const CompileOptions& options);

/// The command that `link` runs.
Words linkCommand(const Words& inputs, const std::string& output, const CompileOptions& options);

/// The compiler and all the flags that `compile` would give it, in any of its passes.
Words compilerWords(const Source& source, const CompileOptions& options);

/// Shows a failed tool's words, and throws InputError with `what` and any advice that they suggest.
[[noreturn]] void failBuild(const std::string& diagnostics, const std::string& what);

}  // namespace warpscope
