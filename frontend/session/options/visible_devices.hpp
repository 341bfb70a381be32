#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace warpscope {

/// Which of `count` devices the variable CUDA_VISIBLE_DEVICES shows now, in its order. As with NVIDIA's driver, its
/// list ends before the first entry that names no device. Gives nothing if it names one twice.
std::optional<std::vector<size_t>> visibleDevices(size_t count);

}  // namespace warpscope
