#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/exec/launch.hpp"

namespace warpscope {

/// The array that an access is about, in the user's terms.
struct ArrayView {
  ptx::Space space = ptx::Space::Global;
  std::string name;         ///< Of the variable or the kernel argument; empty if unknown.
  DeviceAddress start = 0;  ///< In the same form as the address that was asked about.
  size_t size = 0;
  int64_t pointerOffset = 0;  ///< Where the kernel argument points, from which indices count.
  uint32_t elementBytes = 1;
  std::vector<uint32_t> extents;
  Memory::Handle allocation;  ///< In global and constant memory.
  Terms say;

  /// Such as "shared array `tile`", or "an allocation of 4000 bytes".
  std::string description() const;
  /// Such as "`tile[3][7]`", or "element 12 of an allocation of 4000 bytes".
  std::string elementAt(DeviceAddress address) const;
  int64_t indexOf(DeviceAddress address) const;
  /// "allocated here", if the host's source line is known.
  std::optional<FindingLocation> allocatedAt(const Launch& launch) const;
};

/// The array that `address`, of an access at `site` in `space`, lies in or strayed from. This is for reports, and slow.
std::optional<ArrayView> findArray(const Launch& launch, const ptx::Site& site, ptx::Space space,
                                   DeviceAddress address);

/// The pointer argument's value or the global variable's address that `site` starts from, if that is known.
std::optional<DeviceAddress> originAddress(const Launch& launch, const ptx::Site& site);

/// A kernel parameter's name in the source, or else "argument 2". `position` counts from 1.
std::string nameOfArgument(const ptx::Variable& parameter, size_t position);

}  // namespace warpscope
