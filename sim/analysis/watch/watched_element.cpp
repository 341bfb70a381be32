#include "sim/analysis/watch/watched_element.hpp"

#include <utility>

namespace warpscope {

void WatchedElement::add(WatchedWrite write, uint64_t order, uint64_t omitted) {
  count += omitted + 1;
  const bool isFirstNan = findNan(*target.type, value) && !std::exchange(hasHadNan, true);
  if (std::exchange(lastIsSpare_, count > Watch::kMostWrites && !isFirstNan)) entries.pop_back();
  if (write.value.empty()) write.value = text();
  entries.push_back({order, count, std::move(write), isFirstNan});
}

}  // namespace warpscope
