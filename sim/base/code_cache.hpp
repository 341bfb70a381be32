#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace warpscope {

/// Returns the bytes that were kept under `key`. If there are none it calls `compile`, and may keep the result for
/// later runs.
using CodeCache = std::function<std::string(std::string_view key, const std::function<std::string()>& compile)>;

}  // namespace warpscope
