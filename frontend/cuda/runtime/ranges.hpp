#pragma once

#include <string>
#include <vector>

namespace warpscope::cuda {

/// The names of the NVTX ranges that are open on this thread, in the order of their opening.
std::vector<std::string> openRanges();

}  // namespace warpscope::cuda
