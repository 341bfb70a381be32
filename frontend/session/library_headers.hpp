#pragma once

#include <string>

namespace warpscope {

/// Whether a source is a header of the system, a compiler, NVIDIA's toolkit or warpscope, and so not the user's.
bool isLibraryHeader(const std::string& path);

}  // namespace warpscope
