#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>

namespace warpscope::races {

/// A set of numbered places in memory: a bitmap, of which only the pages in use exist.
class TouchedSet {
 public:
  /// Adds the place `first + i` for each bit `i`. False if one of them was there already.
  [[gnu::always_inline]] bool add(uint64_t first, uint64_t bits) {
    const unsigned shift = first % kWordBits;
    const uint64_t beyond = bits >> 1 >> (kWordBits - 1 - shift);
    const bool wereNew = addToWord(first / kWordBits, bits << shift);
    return (beyond == 0 || addToWord(first / kWordBits + 1, beyond)) && wereNew;
  }
  /// Adds another set's places. False if the two have one in common.
  bool addAll(const TouchedSet& other);
  void removeAll(const TouchedSet& other);

  size_t bytesInUse() const { return pages_.size() * sizeof(Page); }
  void clear();

  static constexpr unsigned kWordBits = 64;

 private:
  static constexpr unsigned kPageWords = 256, kRecentBits = 7;
  using Page = std::array<uint64_t, kPageWords>;
  struct Recent {
    uint64_t number = UINT64_MAX;
    Page* page = nullptr;
  };

  [[gnu::always_inline]] bool addToWord(uint64_t index, uint64_t bits) {
    const uint64_t number = index / kPageWords;
    Recent& recent = recent_[number * 0x9E3779B97F4A7C15 >> (64 - kRecentBits)];
    if (recent.number != number) [[unlikely]]
      recent = {number, &pageAt(number)};
    uint64_t& word = (*recent.page)[index % kPageWords];
    const bool wereNew = (word & bits) == 0;
    word |= bits;
    return wereNew;
  }
  Page& pageAt(uint64_t number);

  std::unordered_map<uint64_t, Page> pages_;
  std::array<Recent, 1U << kRecentBits> recent_;
};

}  // namespace warpscope::races
