#pragma once

#include <string_view>

#include "sim/memory/allocation.hpp"

// The places outside kernels at which a value arrives that was computed from unwritten memory.

namespace warpscope {

/// The call at `site` takes these bytes where they cannot be followed. `what` completes "the value ...".
/// Gives whether any of them holds such a value.
bool handOverBytes(const Allocation& allocation, DeviceAddress address, size_t size, HostSite site,
                   std::string_view what);

/// The same for a copy to the host. It also warns of the bytes that kernels have left out of a result, and of memory
/// that nothing has written at all.
void handBytesToHost(const Allocation& allocation, DeviceAddress address, size_t size, HostSite site);

/// From the call at `site` on, kernels may read the allocation through a texture, which keeps no origins.
void handOverToTexture(const Allocation& allocation, HostSite site);

/// A test takes all that is in memory for the result of the launches that it has observed.
void handResultsToTest();

}  // namespace warpscope
