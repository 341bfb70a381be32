#include "frontend/session/options/visible_devices.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <sstream>

namespace warpscope {

std::optional<std::vector<size_t>> visibleDevices(size_t count) {
  const char* list = std::getenv("CUDA_VISIBLE_DEVICES");
  std::vector<size_t> shown(list == nullptr ? count : 0);
  std::iota(shown.begin(), shown.end(), 0);
  std::istringstream entries(list == nullptr ? "" : list);
  for (std::string entry; std::getline(entries, entry, ',');) {
    // A cluster names its real cards by their ids. Each stands for the next simulated one.
    size_t index = shown.size();
    const bool isId = entry.starts_with("GPU-") || entry.starts_with("MIG-");
    if ((!isId && !(std::istringstream(entry) >> index)) || index >= count) break;
    if (std::ranges::count(shown, index) != 0) return std::nullopt;
    shown.push_back(index);
  }
  return shown;
}

}  // namespace warpscope
