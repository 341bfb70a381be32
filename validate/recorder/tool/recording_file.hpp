#pragma once

// The rule of frontend/system/output_file.hpp, for a recorder that builds by itself. An earlier recording stays until a
// whole one replaces it: it took a real device to make, and names its own sources, so it cannot pass for a new one.

#include <string>

#include "options.hpp"

namespace warpscope::recorder {

bool isStream(const std::string& path);

/// Throws unless the output is a stream, or a file that is new, empty, or a recording and no input.
void requirePlaceFor(const Options& options);

void saveRecording(const std::string& path, const std::string& content);

}  // namespace warpscope::recorder
