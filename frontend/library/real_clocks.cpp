// The simulator's timeouts need the real time on all its threads. The linker sends its calls of these functions here,
// and those of the program stay as they are.

#include <pthread.h>

#include <chrono>
#include <ctime>

#include "frontend/hooks/clocks.hpp"

// NOLINTBEGIN(readability-identifier-naming): the linker chooses the names.
#define WITH_REAL_CLOCKS(Result, name, parameters, arguments) \
  extern "C" Result __real_##name parameters;                 \
  extern "C" Result __wrap_##name parameters {                \
    const warpscope::hooks::RealClocks real;                  \
    return __real_##name arguments;                           \
  }

// This is std::chrono::steady_clock::now, whose result is a count in a register.
WITH_REAL_CLOCKS(std::chrono::steady_clock::rep, _ZNSt6chrono3_V212steady_clock3nowEv, (), ())
WITH_REAL_CLOCKS(int, clock_gettime, (clockid_t clock, timespec* time), (clock, time))
WITH_REAL_CLOCKS(int, nanosleep, (const timespec* duration, timespec* left), (duration, left))
WITH_REAL_CLOCKS(int, pthread_cond_clockwait,
                 (pthread_cond_t * condition, pthread_mutex_t* mutex, clockid_t clock, const timespec* deadline),
                 (condition, mutex, clock, deadline))
// NOLINTEND(readability-identifier-naming)
