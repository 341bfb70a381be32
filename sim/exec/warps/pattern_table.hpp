#pragma once

#include <array>
#include <deque>
#include <utility>
#include <vector>

#include "sim/exec/warps/pattern.hpp"

namespace warpscope {

/// The patterns that one host thread's warps have used more than once in a launch, by their hashes.
class PatternTable {
 public:
  /// Calls `fits` with each pattern of that hash, and gives the first that it accepts.
  template <typename Fits>
  Pattern* find(uint64_t hash, Fits fits) const {
    for (size_t at = slotOf(hash); slots_[at].pattern != nullptr; at = (at + 1) % kSlots) {
      if (slots_[at].hash == hash && fits(*slots_[at].pattern)) return slots_[at].pattern;
    }
    return nullptr;
  }

  /// Whether a pattern that was not found deserves a place: it has been missed before. A gather's seldom has.
  bool welcomes(uint64_t hash) { return std::exchange(missed_[slotOf(hash)], hash) == hash && !isFull(); }
  Pattern& add(uint64_t hash, const Pattern& pattern);

  bool isFull() const { return used_.size() == kMostPatterns; }
  /// Forgets all patterns, and calls `visit` with each first.
  template <typename Visit>
  void clear(Visit visit) {
    for (const size_t slot : used_) visit(*std::exchange(slots_[slot].pattern, nullptr));
    used_.clear();
  }

  /// Room for a pattern of the group that is not in the table.
  Pattern& looseFor(uint32_t group) {
    if (group >= loose_.size()) loose_.resize(group + 1);
    return loose_[group];
  }

 private:
  static constexpr unsigned kSlotBits = 12;
  static constexpr size_t kSlots = size_t{1} << kSlotBits, kMostPatterns = kSlots / 2;
  static size_t slotOf(uint64_t hash) { return hash * 0x9E3779B97F4A7C15 >> (64 - kSlotBits); }

  struct Slot {
    uint64_t hash = 0;
    Pattern* pattern = nullptr;
  };
  std::array<Slot, kSlots> slots_{};
  std::array<uint64_t, kSlots> missed_{};
  std::vector<size_t> used_;
  std::deque<Pattern> patterns_, loose_;
};

inline Pattern& PatternTable::add(uint64_t hash, const Pattern& pattern) {
  if (used_.size() == patterns_.size()) patterns_.emplace_back();
  size_t at = slotOf(hash);
  while (slots_[at].pattern != nullptr) at = (at + 1) % kSlots;
  slots_[at] = {hash, &(patterns_[used_.size()] = pattern)};
  used_.push_back(at);
  return *slots_[at].pattern;
}

}  // namespace warpscope
