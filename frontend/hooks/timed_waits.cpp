// A program works out a deadline from its own clocks, and the kernel takes it for a time on the real ones.

#include <linux/futex.h>
#include <mqueue.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <threads.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdarg>
#include <ctime>
#include <limits>

#include "frontend/hooks/clocks.hpp"
#include "frontend/hooks/next_definition.hpp"

namespace warpscope::hooks {
namespace {

/// One that is not valid, or so late that it means never, stays as it is.
timespec onRealClock(timespec deadline, Nanoseconds lead) {
  constexpr time_t kNever = std::numeric_limits<Nanoseconds>::max() / kSecond / 2;
  if (deadline.tv_sec <= 0 || deadline.tv_sec > kNever || deadline.tv_nsec < 0 || deadline.tv_nsec >= kSecond)
    return deadline;
  const Nanoseconds time = std::max<Nanoseconds>(deadline.tv_sec * kSecond + deadline.tv_nsec - lead, 1);
  return {time / kSecond, time % kSecond};
}

/// `wait` takes the real deadline, and returns `timedOut` once that has come; -1 there means with errno ETIMEDOUT.
template <typename Wait>
auto waitUntil(const timespec* deadline, int timedOut, const Wait& wait) {
  if (deadline == nullptr) return wait(deadline);
  TimedWait timing;
  const timespec real = onRealClock(*deadline, timing.lead());
  const auto result = wait(&real);
  if (result == timedOut && (timedOut != -1 || errno == ETIMEDOUT)) timing.timedOut();
  return result;
}

template <typename Sleep>
auto sleepBy(const Sleep& sleep) {
  TimedWait timing;
  timing.timedOut();
  return sleep();
}

itimerspec onRealClock(itimerspec setting, bool isDeadline) {
  if (isDeadline) setting.it_value = onRealClock(setting.it_value, TimedWait().lead());
  return setting;
}

}  // namespace
}  // namespace warpscope::hooks

using namespace warpscope::hooks;

// Calls the next `function` with these arguments, and then the real deadline.
#define WAIT_UNTIL(timedOut, function, ...) \
  waitUntil(deadline, timedOut, [&](const timespec* real) { return NEXT(function)(__VA_ARGS__, real); })

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's own names are reserved.
extern "C" {

int nanosleep(const timespec* duration, timespec* left) {
  return sleepBy([&] { return NEXT(nanosleep)(duration, left); });
}

int usleep(useconds_t duration) {
  return sleepBy([&] { return NEXT(usleep)(duration); });
}

unsigned sleep(unsigned duration) {
  return sleepBy([&] { return NEXT(sleep)(duration); });
}

int thrd_sleep(const timespec* duration, timespec* left) {
  return sleepBy([&] { return NEXT(thrd_sleep)(duration, left); });
}

int clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* left) {
  const auto sleep = [&](const timespec* real) { return NEXT(clock_nanosleep)(clock, flags, real, left); };
  if (clock < 0 || clock == CLOCK_PROCESS_CPUTIME_ID) return sleep(time);
  return (flags & TIMER_ABSTIME) != 0 ? waitUntil(time, 0, sleep) : sleepBy([&] { return sleep(time); });
}

int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* deadline) {
  // On x86-64 there is an older function of this name too, for another kind of condition variable.
  const auto next = nextDefinition<pthread_cond_timedwait>("pthread_cond_timedwait", "GLIBC_2.3.2");
  return waitUntil(deadline, ETIMEDOUT, [&](const timespec* real) { return next(condition, mutex, real); });
}

int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                           const timespec* deadline) {
  return WAIT_UNTIL(ETIMEDOUT, pthread_cond_clockwait, condition, mutex, clock);
}

int pthread_mutex_timedlock(pthread_mutex_t* mutex, const timespec* deadline) noexcept {
  return WAIT_UNTIL(ETIMEDOUT, pthread_mutex_timedlock, mutex);
}

int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock, const timespec* deadline) noexcept {
  return WAIT_UNTIL(ETIMEDOUT, pthread_mutex_clocklock, mutex, clock);
}

int pthread_rwlock_timedrdlock(pthread_rwlock_t* lock, const timespec* deadline) noexcept {
  return WAIT_UNTIL(ETIMEDOUT, pthread_rwlock_timedrdlock, lock);
}

int pthread_rwlock_timedwrlock(pthread_rwlock_t* lock, const timespec* deadline) noexcept {
  return WAIT_UNTIL(ETIMEDOUT, pthread_rwlock_timedwrlock, lock);
}

int pthread_rwlock_clockrdlock(pthread_rwlock_t* lock, clockid_t clock, const timespec* deadline) noexcept {
  return WAIT_UNTIL(ETIMEDOUT, pthread_rwlock_clockrdlock, lock, clock);
}

int pthread_rwlock_clockwrlock(pthread_rwlock_t* lock, clockid_t clock, const timespec* deadline) noexcept {
  return WAIT_UNTIL(ETIMEDOUT, pthread_rwlock_clockwrlock, lock, clock);
}

int pthread_timedjoin_np(pthread_t thread, void** result, const timespec* deadline) {
  return WAIT_UNTIL(ETIMEDOUT, pthread_timedjoin_np, thread, result);
}

int pthread_clockjoin_np(pthread_t thread, void** result, clockid_t clock, const timespec* deadline) {
  return WAIT_UNTIL(ETIMEDOUT, pthread_clockjoin_np, thread, result, clock);
}

int sem_timedwait(sem_t* semaphore, const timespec* deadline) { return WAIT_UNTIL(-1, sem_timedwait, semaphore); }

int sem_clockwait(sem_t* semaphore, clockid_t clock, const timespec* deadline) {
  return WAIT_UNTIL(-1, sem_clockwait, semaphore, clock);
}

int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* deadline) {
  return WAIT_UNTIL(thrd_timedout, cnd_timedwait, condition, mutex);
}

int mtx_timedlock(mtx_t* mutex, const timespec* deadline) { return WAIT_UNTIL(thrd_timedout, mtx_timedlock, mutex); }

int mq_timedsend(mqd_t queue, const char* message, size_t size, unsigned priority, const timespec* deadline) {
  return WAIT_UNTIL(-1, mq_timedsend, queue, message, size, priority);
}

ssize_t mq_timedreceive(mqd_t queue, char* message, size_t size, unsigned* priority, const timespec* deadline) {
  return WAIT_UNTIL(-1, mq_timedreceive, queue, message, size, priority);
}

int timerfd_settime(int timer, int flags, const itimerspec* setting, itimerspec* previous) noexcept {
  const itimerspec real = onRealClock(*setting, (flags & TFD_TIMER_ABSTIME) != 0);
  return NEXT(timerfd_settime)(timer, flags, &real, previous);
}

int timer_settime(timer_t timer, int flags, const itimerspec* setting, itimerspec* previous) noexcept {
  const itimerspec real = onRealClock(*setting, (flags & TIMER_ABSTIME) != 0);
  return nextDefinition<timer_settime>("timer_settime", "GLIBC_2.34")(timer, flags, &real, previous);
}

// The futures and semaphores of C++ wait through this.
long syscall(long number, ...) noexcept {
  std::array<long, 6> words{};
  va_list list;
  va_start(list, number);
  for (long& word : words) word = va_arg(list, long);
  va_end(list);
  const auto call = [&](const timespec* fourth) {
    return NEXT(syscall)(number, words[0], words[1], words[2], fourth, words[4], words[5]);
  };
  const auto* fourth = reinterpret_cast<const timespec*>(words[3]);
  const bool hasDeadline = number == SYS_futex && (static_cast<int>(words[1]) & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET;
  return hasDeadline ? waitUntil(fourth, -1, call) : call(fourth);
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
