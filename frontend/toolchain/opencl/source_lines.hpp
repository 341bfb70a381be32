#pragma once

#include "frontend/toolchain/opencl/compiler.hpp"

// A program hands OpenCL a string. `#line` directives make logs and reports name the file that it was read from.

namespace warpscope::opencl {

/// The text, with directives that give its lines `source.name`.
std::string withOwnLines(const SourceText& source);

/// The same, but a part that is a whole file gets that file's name and lines, and so does a text that a
/// host's source spells out. `places` are as for `compileSource`.
std::string withLinesOfFile(const SourceText& source, const std::vector<std::string>& places);

}  // namespace warpscope::opencl
