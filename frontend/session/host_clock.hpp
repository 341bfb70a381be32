#pragma once

#include "sim/streams/call_lock.hpp"
#include "sim/streams/timeline.hpp"

namespace warpscope {

/// Lets the timeline hear of the program's sleeps. If `simulated`, the program's clocks also stand still while the
/// call lock is held, and then move on by the time that the card would have kept the host.
streams::CallLock::Hooks hostClockHooks(Timeline& timeline, bool simulated);

}  // namespace warpscope
