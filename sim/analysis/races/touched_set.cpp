#include "sim/analysis/races/touched_set.hpp"

namespace warpscope::races {

[[gnu::noinline]] TouchedSet::Page& TouchedSet::pageAt(uint64_t number) { return pages_[number]; }

bool TouchedSet::addIfApart(const TouchedSet& other) {
  for (const auto& [number, added] : other.pages_) {
    Page& page = pageAt(number);
    uint64_t common = 0;
    for (unsigned i = 0; i < kPageWords; ++i) {
      common |= page[i] & added[i];
      page[i] |= added[i];
    }
    if (common != 0) return false;
  }
  return true;
}

void TouchedSet::clear() {
  pages_.clear();
  recent_.fill({});
}

}  // namespace warpscope::races
