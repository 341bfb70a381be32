#include "sim/analysis/races/touched_set.hpp"

namespace warpscope::races {

[[gnu::noinline]] TouchedSet::Page& TouchedSet::pageAt(uint64_t number) { return pages_[number]; }

bool TouchedSet::addAll(const TouchedSet& other) {
  uint64_t common = 0;
  for (const auto& [number, added] : other.pages_) {
    Page& page = pageAt(number);
    for (unsigned i = 0; i < kPageWords; ++i) {
      common |= page[i] & added[i];
      page[i] |= added[i];
    }
  }
  return common == 0;
}

void TouchedSet::removeAll(const TouchedSet& other) {
  for (const auto& [number, removed] : other.pages_) {
    Page& page = pageAt(number);
    for (unsigned i = 0; i < kPageWords; ++i) page[i] &= ~removed[i];
  }
}

void TouchedSet::clear() {
  pages_.clear();
  recent_.fill({});
}

}  // namespace warpscope::races
