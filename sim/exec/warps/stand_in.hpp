#pragma once

#include <cstring>
#include <vector>

#include "sim/exec/warps/pattern.hpp"

namespace warpscope {

/// What a group that is read in place reads instead, when it cannot be let into the memory itself: at the end of an
/// array, or where a lane is out of bounds. Each lane's data is copied to where the code will look for it.
class StandIn {
 public:
  /// Sets the `StripPlaces`.
  void offer(const GroupFacts& group, std::byte* places) {
    layout_ = *group.inPlace;
    bytes_.resize(jit::kStrips * bytesPerStrip());
    for (unsigned strip = 0; strip < jit::kStrips; ++strip) {
      const uintptr_t place = reinterpret_cast<uintptr_t>(&bytes_[strip * bytesPerStrip()]) - layout_.low;
      std::memcpy(places + strip * sizeof place, &place, sizeof place);
    }
  }

  [[gnu::no_sanitize_thread]] void put(unsigned lane, int64_t siteOffset, const std::byte* data, size_t size) {
    std::byte* const strip = &bytes_[lane / jit::kStripLanes * bytesPerStrip()];
    std::byte* const place = strip + (siteOffset - layout_.low) + size_t{lane % jit::kStripLanes} * layout_.step;
    for (size_t at = 0; at < size; ++at) place[at] = data[at];
  }

 private:
  size_t bytesPerStrip() const { return layout_.end - layout_.low; }

  jit::AccessGroup::InPlace layout_{};
  std::vector<std::byte> bytes_;
};

}  // namespace warpscope
