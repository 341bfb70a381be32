#pragma once

namespace warpscope {

/// An interest beside `Listener::kAccesses`. It lets an executor tell of an access as it makes it, which is quicker
/// than waiting for the segment's end. Loads may then come in another order than the code has, though never past a
/// store, and a lane may be among them that faults later in the segment.
inline constexpr unsigned kAccessesAtOnce = 1U << 17;

}  // namespace warpscope
