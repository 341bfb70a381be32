#pragma once

#include "sim/jit/abi.hpp"

namespace warpscope {

/// The array, or other memory, that `thread` may access around `address` at this site. Empty if there is none.
Region regionOfAccess(const jit::Thread& thread, const ptx::Site& site, DeviceAddress address);

/// Where an access really goes. Null if it is invalid.
std::byte* resolveAccess(const jit::Thread& thread, const ptx::Site& site, DeviceAddress address);

/// Reports an invalid access, and tells whether it ends the thread. A card misses one that lands in nearby memory.
bool reportInvalidAccess(const jit::Thread& thread, const ptx::Site& site, DeviceAddress address);

/// Listeners only count accesses to local memory, so they hear of invalid ones too.
inline bool isLocal(const ptx::Site& site, DeviceAddress address) {
  return site.space == ptx::Space::Local || (site.space == ptx::Space::Generic && windowOf(address) == Window::Local);
}

}  // namespace warpscope
