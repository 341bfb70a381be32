#include "frontend/session/host_clock.hpp"

#include <algorithm>
#include <cmath>

#include "frontend/hooks/clocks.hpp"

namespace warpscope {

streams::CallLock::Hooks hostClockHooks(Timeline& timeline, bool simulated) {
  thread_local Timeline::Seconds lockedAt = 0, unlockedAt = 0;
  const auto locked = [&timeline, simulated] {
    if (simulated) hooks::stopClocks();
    lockedAt = timeline.cardSeconds();
    // Other threads may have moved the timeline on during the same sleep.
    const Timeline::Seconds asleep = static_cast<double>(hooks::takeTimeAsleep()) / hooks::kSecond;
    timeline.addHostTime(std::max(0.0, asleep - (timeline.hostTime() - unlockedAt)));
  };
  const auto unlocking = [&timeline, simulated] {
    unlockedAt = timeline.hostTime();
    if (simulated) hooks::resumeClocks(std::llround((timeline.cardSeconds() - lockedAt) * hooks::kSecond));
  };
  return {locked, unlocking};
}

}  // namespace warpscope
