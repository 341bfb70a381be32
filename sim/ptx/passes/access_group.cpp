#include "sim/ptx/passes/access_group.hpp"

#include <algorithm>
#include <bit>

namespace warpscope::ptx {

bool AccessGroup::holds(const Candidate& load) const {
  return !load.address.terms.contains(kNone) && std::ranges::any_of(accesses_, [&](const Candidate& other) {
    return other.address.terms == load.address.terms && other.address.constant == load.address.constant &&
           other.site->bytes == load.site->bytes;
  });
}

bool AccessGroup::mayOverlap(const Candidate& store) const {
  return std::ranges::any_of(accesses_, [&](const Candidate& other) {
    const uint32_t distance = store.address.constant - other.address.constant;
    return other.address.terms != store.address.terms || distance < other.site->bytes || -distance < store.site->bytes;
  });
}

bool AccessGroup::dependsOn(uint32_t registerIndex) const {
  return std::ranges::any_of(accesses_,
                             [&](const Candidate& access) { return access.address.terms.contains(registerIndex); });
}

void AccessGroup::merge() {
  for (const uint32_t width : {16, 8, 4}) mergeWindows(width);
  accesses_.clear();
}

/// Merges the accesses that fill windows of `width` bytes, and removes them.
void AccessGroup::mergeWindows(uint32_t width) {
  constexpr uint32_t kNarrowestMerged = 2, kMostMerged = 4;
  std::map<std::pair<std::map<uint32_t, uint32_t>, uint32_t>, std::vector<Candidate*>> windows;
  for (Candidate& access : accesses_) {
    const uint32_t bytes = access.site->bytes;
    if (bytes < kNarrowestMerged || bytes >= width || bytes * kMostMerged < width || access.lowBits.modulus < width)
      continue;
    windows[{access.address.terms, access.address.constant - access.lowBits.remainder % width}].push_back(&access);
  }
  for (const auto& [start, accesses] : windows) {
    uint32_t covered = 0;
    for (const Candidate* access : accesses) {
      covered |= ((1U << access->site->bytes) - 1) << access->lowBits.remainder % width;
    }
    // A load may fetch a fourth word that nothing uses.
    const Candidate& first = *accesses.front();
    const uint32_t needed = first.site->role == Role::Load && width == 16 ? 12 : width;
    if (static_cast<uint32_t>(std::popcount(covered)) < needed) continue;

    for (const Candidate* access : accesses) access->site->cardBytes = 0;
    first.site->cardBytes = width;
    first.site->cardOffset -= first.lowBits.remainder % width;
  }
  std::erase_if(accesses_, [](const Candidate& access) { return access.site->cardBytes != access.site->bytes; });
}

}  // namespace warpscope::ptx
