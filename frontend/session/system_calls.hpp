#pragma once

namespace warpscope {

/// Makes the C library's calls for input and output work on guarded memory, where they would fail with EFAULT.
/// False if the library cannot be changed, so that nothing may be guarded.
bool announceSystemCalls();

}  // namespace warpscope
