#pragma once

#include <map>
#include <optional>

#include "sim/base/mapping.hpp"
#include "sim/memory/address_map.hpp"

namespace warpscope {

/// Hands out device addresses from a range that nothing else uses, so that the host faults on touching it.
///
/// Each allocation goes into the middle of one of the widest gaps that earlier ones left: the first thousand lie 32 GiB
/// apart, further than a 32-bit index into an array of floats reaches. Addresses come round again only after millions.
class Arena {
 public:
  Arena();

  bool holds(DeviceAddress address) const { return address - start_ < size_; }

  /// Empty if no gap is wide enough.
  std::optional<DeviceAddress> take(size_t size);
  void giveBack(DeviceAddress base) { taken_.erase(base); }

  /// Lets the host use these addresses too. False if it has no room.
  static bool open(DeviceAddress base, size_t size);
  static void close(DeviceAddress base, size_t size);

 private:
  Mapping reservation_;
  DeviceAddress start_;
  uint64_t size_;
  uint64_t attempts_ = 0;
  std::map<DeviceAddress, DeviceAddress> taken_;  ///< From start to end.
};

}  // namespace warpscope
