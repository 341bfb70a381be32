#pragma once

#include <string>
#include <vector>

#include "frontend/toolchain/cuda/compile_options.hpp"

namespace warpscope {

/// The path of the object that `source` makes, from the cache if it is there. Throws InputError if the build fails.
std::string cachedObject(const Source& source, const CompileOptions& options);

/// The path of the program that `sources` make, built only as far as the cache lacks it. Warnings go to stderr.
/// `linkInputs` are further objects, archives and -l and -L flags. Throws InputError if the build fails.
std::string cachedProgram(const std::vector<Source>& sources, const Words& linkInputs, const CompileOptions& options);

}  // namespace warpscope
