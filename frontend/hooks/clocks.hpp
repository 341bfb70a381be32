#pragma once

// The clocks that the program reads. They stand still while the simulator works, and then move on by the time that a
// card would have kept the host waiting. The thread that is in the simulator reads the real ones.

#include <cstdint>

namespace warpscope::hooks {

using Nanoseconds = int64_t;
inline constexpr Nanoseconds kSecond = 1'000'000'000;

// One thread at a time may be between these two.
void stopClocks();
void resumeClocks(Nanoseconds waitedForCard);

/// While it lives, the calling thread reads the real clocks, and its waits are not the program's.
class RealClocks {
 public:
  RealClocks();
  ~RealClocks();
  RealClocks(const RealClocks&) = delete;
  RealClocks& operator=(const RealClocks&) = delete;

 private:
  bool wereReal_;
};

/// How long the calling thread has been in sleeps and timed waits since it last asked.
Nanoseconds takeTimeAsleep();

/// One sleep or timed wait. It lasts as long as it would without the simulator, so that it ends even while a kernel
/// never does. If the clocks stood still meanwhile, the waiting thread's alone are moved on to make up for that.
class TimedWait {
 public:
  TimedWait();
  ~TimedWait();
  TimedWait(const TimedWait&) = delete;
  TimedWait& operator=(const TimedWait&) = delete;

  /// How far the program's clocks were ahead of the real ones when the wait began.
  Nanoseconds lead() const { return lead_; }
  void timedOut() { timedOut_ = true; }

 private:
  Nanoseconds start_, lead_;
  bool timedOut_ = false;
};

}  // namespace warpscope::hooks
