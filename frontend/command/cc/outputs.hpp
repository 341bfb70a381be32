#pragma once

#include "frontend/system/output_file.hpp"

/// What `warpscope cc` writes. Each replaces only a file of its own kind, and so never a source or a header.
namespace warpscope {

/// A program, an object or a library.
OutputKind binaryKind();
OutputKind ptxKind();
/// Without its line markers, only the name in `path` tells such a file from a source.
OutputKind preprocessedKind(const std::string& path);
OutputKind dependencyRuleKind();

}  // namespace warpscope
