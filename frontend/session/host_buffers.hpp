#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string_view>

#include "sim/memory/allocation.hpp"

namespace warpscope {

enum class HostUse {
  Read,
  Write,
  Keep,  ///< For later reads and writes.
};

/// Reports `out-of-bounds` if the call would use bytes past the end of the program's own buffer at `address`, as far
/// as that end can be known. Gives how many of the bytes it may use without harm. It needs the session's call lock.
uint64_t checkHostBuffer(uint64_t address, uint64_t bytes, HostUse use, std::string_view call,
                         const std::function<HostSite()>& site);

/// The largest part of a box of bytes, rows and slices that is still a box, and lies in its first `usable` bytes.
std::array<size_t, 3> boxWithin(uint64_t usable, std::array<size_t, 3> extent, size_t rowPitch, size_t slicePitch);

/// Whether every page of a range of host addresses exists.
bool isMapped(uint64_t address, uint64_t size);

}  // namespace warpscope
