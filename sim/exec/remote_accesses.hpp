#pragma once

#include <optional>

#include "sim/jit/abi.hpp"

// Accesses to the shared memory of another block in the cluster. No region holds their addresses, so both executors
// take them lane by lane, and a kernel without any pays nothing.

namespace warpscope {

/// Where such an access really goes. Null if it is invalid, or of another kind.
std::byte* resolveRemoteAccess(const jit::Thread& thread, const ptx::Site& site, DeviceAddress address);

/// As `reportInvalidAccess`. Nothing if the access is of another kind.
std::optional<bool> reportInvalidRemoteAccess(const jit::Thread& thread, const ptx::Site& site, DeviceAddress address);

}  // namespace warpscope
