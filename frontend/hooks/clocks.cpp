#include "frontend/hooks/clocks.hpp"

#include <pthread.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>
#include <utility>

#include "frontend/hooks/next_definition.hpp"

namespace warpscope::hooks {
namespace {

constexpr Nanoseconds kMicrosecond = 1000;

Nanoseconds realTime(clockid_t clock) {
  static constinit std::atomic<int (*)(clockid_t, timespec*)> read = nullptr;
  if (read == nullptr) {
    // An allocator may read the clock from inside `dlsym`, which must not be entered again. That reading gets zero.
    static constinit thread_local bool isLookingUp = false;
    if (std::exchange(isLookingUp, true)) return 0;
    read = NEXT(clock_gettime);
  }
  timespec time{};
  read.load()(clock, &time);
  return time.tv_sec * kSecond + time.tv_nsec;
}

/// Any thread may read it, even in a signal handler, so its whole state is one word: while it runs, twice its lead over
/// the real clock, and while it stands, twice its time and one.
class StoppableClock {
 public:
  explicit constexpr StoppableClock(clockid_t real) : real_(real) {}

  Nanoseconds lead() const {
    const int64_t state = state_;
    return isStopped(state) ? (state >> 1) - realTime(real_) : state >> 1;
  }

  void stop() { state_ = 2 * (realTime(real_) + lead()) + 1; }
  void resume(Nanoseconds step) { state_ = 2 * (lead() + step); }
  void reset() { state_ = 0; }

 private:
  static bool isStopped(int64_t state) { return (state & 1) != 0; }

  clockid_t real_;
  std::atomic<int64_t> state_ = 0;
};

// A thread that waits for a card spins, so that time counts as processor time too.
constinit StoppableClock wallClock(CLOCK_MONOTONIC), processClock(CLOCK_PROCESS_CPUTIME_ID);

struct ThreadClocks {
  StoppableClock processor{CLOCK_THREAD_CPUTIME_ID};
  bool inSimulator = false;
  Nanoseconds madeUp = 0, asleep = 0;
  std::array<Nanoseconds, CLOCK_TAI + 1> latest{};  ///< By clock.
};
constinit thread_local ThreadClocks own;

/// A child has only the thread that forked, and its processor time starts from 0.
__attribute__((constructor)) void restartClocksAfterFork() {
  pthread_atfork(nullptr, nullptr, [] {
    wallClock.resume(0);
    processClock.reset();
    own.processor.reset();
    own.latest = {};
  });
}

Nanoseconds leadOf(clockid_t clock) {
  if (own.inSimulator) return 0;
  if (clock == CLOCK_PROCESS_CPUTIME_ID) return processClock.lead();
  return clock == CLOCK_THREAD_CPUTIME_ID ? own.processor.lead() : wallClock.lead() + own.madeUp;
}

Nanoseconds programTime(clockid_t clock) {
  if (own.inSimulator) return realTime(clock);
  // A thread that is held up between two readings would pair one with the wrong lead, so it reads again.
  constexpr Nanoseconds kSameLead = 50 * kMicrosecond;
  constexpr int kMostAttempts = 4;
  Nanoseconds time = 0;
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    const Nanoseconds before = leadOf(clock), real = realTime(clock), after = leadOf(clock);
    time = real + std::min(before, after);
    if (std::abs(before - after) < kSameLead) break;
  }
  // Two readings cannot be taken at one instant, which must not make time run backwards. A larger step is the
  // administrator's, who has set the date.
  Nanoseconds& latest = own.latest[clock];
  const bool wasSet = (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE) && latest - time > kSecond;
  return latest = wasSet ? time : std::max(latest, time);
}

timeval toTimeval(Nanoseconds time) { return {time / kSecond, time % kSecond / kMicrosecond}; }

}  // namespace

void stopClocks() {
  own.inSimulator = true;
  for (StoppableClock* clock : {&wallClock, &processClock, &own.processor}) clock->stop();
}

void resumeClocks(Nanoseconds waitedForCard) {
  for (StoppableClock* clock : {&own.processor, &processClock, &wallClock}) clock->resume(waitedForCard);
  own.inSimulator = false;
}

RealClocks::RealClocks() : wereReal_(std::exchange(own.inSimulator, true)) {}

RealClocks::~RealClocks() { own.inSimulator = wereReal_; }

Nanoseconds takeTimeAsleep() { return std::exchange(own.asleep, 0); }

TimedWait::TimedWait() : start_(realTime(CLOCK_MONOTONIC)), lead_(leadOf(CLOCK_MONOTONIC)) {}

TimedWait::~TimedWait() {
  if (own.inSimulator) return;
  if (timedOut_) own.madeUp += std::max<Nanoseconds>(lead_ - leadOf(CLOCK_MONOTONIC), 0);
  own.asleep += std::max<Nanoseconds>(realTime(CLOCK_MONOTONIC) + leadOf(CLOCK_MONOTONIC) - (start_ + lead_), 0);
}

}  // namespace warpscope::hooks

using namespace warpscope::hooks;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's own names are reserved.
extern "C" {

int clock_gettime(clockid_t clock, timespec* time) noexcept {
  // The others are those of other processes and threads, and of devices.
  const bool isKnown = clock >= 0 && (clock <= CLOCK_BOOTTIME || clock == CLOCK_TAI);
  if (!isKnown) return NEXT(clock_gettime)(clock, time);
  const Nanoseconds now = programTime(clock);
  *time = {now / kSecond, now % kSecond};
  return 0;
}

int timespec_get(timespec* time, int base) noexcept {
  return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0;
}

// The label avoids the header's promise that the first pointer is not null, which the C library does not hold to.
int getTimeOfDay(timeval* time, void* zone) noexcept asm("gettimeofday");
int getTimeOfDay(timeval* time, void* zone) noexcept {
  if (timeval unused{}; zone != nullptr) NEXT(gettimeofday)(&unused, zone);
  if (time != nullptr) *time = toTimeval(programTime(CLOCK_REALTIME));
  return 0;
}

time_t time(time_t* copy) noexcept {
  const time_t now = programTime(CLOCK_REALTIME) / kSecond;
  if (copy != nullptr) *copy = now;
  return now;
}

clock_t clock() noexcept { return programTime(CLOCK_PROCESS_CPUTIME_ID) / (kSecond / CLOCKS_PER_SEC); }

int getrusage(int who, rusage* usage) noexcept {
  const int status = NEXT(getrusage)(who, usage);
  const clockid_t clock = who == RUSAGE_THREAD ? CLOCK_THREAD_CPUTIME_ID : CLOCK_PROCESS_CPUTIME_ID;
  if (status != 0 || who == RUSAGE_CHILDREN || leadOf(clock) == 0) return status;
  // How the simulator's time divides between the two is not known.
  usage->ru_utime = toTimeval(programTime(clock));
  usage->ru_stime = {};
  return 0;
}

clock_t times(tms* usage) noexcept {
  const Nanoseconds tick = kSecond / sysconf(_SC_CLK_TCK);
  const clock_t now = NEXT(times)(usage);
  if (usage != nullptr && leadOf(CLOCK_PROCESS_CPUTIME_ID) != 0) {
    usage->tms_utime = programTime(CLOCK_PROCESS_CPUTIME_ID) / tick;
    usage->tms_stime = 0;
  }
  return now + leadOf(CLOCK_MONOTONIC) / tick;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
