#pragma once

#include <array>
#include <deque>
#include <vector>

#include "sim/device/lane_repeats.hpp"
#include "sim/exec/warps/pattern.hpp"

namespace warpscope {

/// Counts a gather's accesses to global memory at one site. Two are alike, and cost the same, if they have as many
/// lanes and as many sectors. The first of each kind is announced by itself, and later stands for all the others.
class GatherTally {
 public:
  explicit GatherTally(const ptx::Site& site) : site_(&site) {}

  /// Finds the kind of the access, and tells whether one like it has been announced in this block or a lower one.
  bool knows(const Pattern& pattern, uint64_t base, uint64_t block) {
    const LaneMask lanes = pattern.running.lanes;
    const LaneAddresses request{lanes, site_->bytes, pattern.distances.data(),
                                static_cast<int64_t>(base + site_->offset)};
    uint16_t& number = numbers_[laneCount(lanes) - 1][countUnits(request, kSectorBytes) - 1];
    if (number == 0) [[unlikely]] {
      kinds_.emplace_back();
      examples_.push_back({lanes, base, pattern.distances});
      number = kinds_.size();
    }
    latest_ = number - 1;
    return kinds_[latest_].lowestBlock <= block;
  }

  // For the access that `knows` was last asked about.
  void noteAnnounced(uint64_t block) { kinds_[latest_].lowestBlock = std::min(kinds_[latest_].lowestBlock, block); }
  void count(const Pattern& pattern, uint64_t base) {
    ++kinds_[latest_].repeats;
    const auto [low, high] = endsOf(pattern.running.lanes, base, pattern.distances);
    lowest_ = std::min(lowest_, low);
    highest_ = std::max(highest_, high);
  }
  void uncount() { --kinds_[latest_].repeats; }

  void announce(const Listeners& listeners) const {
    const WarpId anyWarp{.block = {UINT64_MAX}};
    for (size_t kind = 0; kind < kinds_.size(); ++kind) {
      if (kinds_[kind].repeats == 0) continue;
      const Example& example = examples_[kind];
      const auto [low, high] = endsOf(example.lanes, example.base, example.distances);
      const Access access{anyWarp, *site_, ptx::Space::Global, example.lanes, example.distances.data(), example.base};
      const Repeats repeats{kinds_[kind].repeats, static_cast<int64_t>(lowest_ - low),
                            static_cast<int64_t>(highest_ - high)};
      for (Listener* listener : listeners.accessTotals) listener->tallied(access, repeats);
    }
  }

 private:
  struct Example {
    LaneMask lanes;
    uint64_t base;
    jit::Row<uint64_t> distances;
  };

  /// The bases of the first and the last lane, the lower one first.
  static std::pair<uint64_t, uint64_t> endsOf(LaneMask lanes, uint64_t base, const jit::Row<uint64_t>& distances) {
    const uint64_t last = base + distances[std::bit_width(lanes) - 1];
    return {std::min(base, last), std::max(base, last)};
  }

  const ptx::Site* site_;
  std::array<std::array<uint16_t, kWarpSize>, kWarpSize> numbers_{};  ///< By lanes and sectors: a kind, plus one.
  std::vector<Pattern::Tally> kinds_;
  std::deque<Example> examples_;
  size_t latest_ = 0;
  uint64_t lowest_ = UINT64_MAX, highest_ = 0;
};

}  // namespace warpscope
