#pragma once

#include <cstddef>
#include <cstdint>

#include "sim/memory/allocation.hpp"

// The generic address space. Allocations in global memory lie far above these windows.
//
//   1 TiB  shared memory     one slot of 4 MiB for each array, so that an overrun hits no neighbour
//   2 TiB  local memory      each thread's own
//   3 TiB  kernel parameters
//   4 TiB  functions         no memory: only the values of function pointers

namespace warpscope {

enum class Window : uint64_t { Shared = 1, Local, Parameters, Functions };

inline constexpr unsigned kWindowBits = 40;

constexpr DeviceAddress baseOf(Window window) { return static_cast<uint64_t>(window) << kWindowBits; }

/// A window reaches equally far both ways, so that an address that strayed below it is still recognised.
constexpr Window windowOf(DeviceAddress address) {
  return static_cast<Window>((address + (uint64_t{1} << (kWindowBits - 1))) >> kWindowBits);
}

constexpr bool isGlobal(DeviceAddress address) {
  return windowOf(address) < Window::Shared || windowOf(address) > Window::Functions;
}

inline constexpr unsigned kSharedSlotBits = 22;
inline constexpr unsigned kSharedSlots = 512;
inline constexpr uint32_t kHalfSharedSlot = 1U << (kSharedSlotBits - 1);

/// The shared address of an array that the card would put at `offset`. The low bits, and so the banks, are the card's.
constexpr uint32_t sharedAddress(uint32_t array, uint32_t offset) {
  return ((array + 1) << kSharedSlotBits) + kHalfSharedSlot + offset;
}
// Both take a shared address or its generic form.
constexpr uint32_t sharedOffsetOf(DeviceAddress address) { return address % kHalfSharedSlot; }
constexpr uint32_t sharedArrayOf(DeviceAddress address) {
  return (static_cast<uint32_t>(address) >> kSharedSlotBits) - 1;
}

// A block sees the shared arrays of the others in its cluster in higher slots, a group of them for each rank. That
// leaves room for only so many arrays in a kernel that maps addresses.
inline constexpr uint32_t kArraysPerRank = 28, kLargestCluster = 16;

/// What turns a shared address of a block's own, or its generic form, into that of the same place at `rank`.
constexpr uint32_t distanceToRank(uint32_t rank) { return (rank + 1) * kArraysPerRank << kSharedSlotBits; }
/// The rank of another block that an address points into. It is above `kLargestCluster` for any other address.
constexpr uint32_t remoteRankOf(DeviceAddress address) { return sharedArrayOf(address) / kArraysPerRank - 1; }

/// The first address in the local and the parameter space, which keeps null invalid.
inline constexpr uint32_t kFirstAddress = 1U << 24;

inline constexpr unsigned kFunctionSpacing = 16;
constexpr DeviceAddress functionAddress(uint32_t function) {
  return baseOf(Window::Functions) + uint64_t{function} * kFunctionSpacing;
}

/// One entry of a table that an address's high bits index. An access is valid if it lies within its entry.
struct Region {
  DeviceAddress base = 0;
  uint64_t size = 0;
  std::byte* bytes = nullptr;
  const Allocation* allocation = nullptr;

  /// Where `count` bytes at `address` really are; null unless they all lie in the region.
  std::byte* bytesAt(DeviceAddress address, size_t count) const {
    const uint64_t offset = address - base;
    return offset < size && count <= size - offset ? bytes + offset : nullptr;
  }
};

inline constexpr unsigned kGranuleBits = 24;
inline constexpr uint64_t kGranules = uint64_t{1} << (47 - kGranuleBits);

constexpr uint64_t granuleOf(DeviceAddress address) { return (address >> kGranuleBits) % kGranules; }

}  // namespace warpscope
