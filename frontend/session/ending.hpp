#pragma once

// What the files that watch for the end of the process share. Others need only process_end.hpp.

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <mutex>

#include "frontend/session/crash.hpp"
#include "frontend/session/session.hpp"

namespace warpscope {

/// How far one process has got with its end. The child of a fork gets a new one.
struct Ending {
  pid_t process = getpid();
  bool hasReported = false;  ///< Then a further report is written only if it has something to say.
  std::mutex reporting;
  std::atomic<bool> requested = false, done = false;
  std::atomic<int> status = 0;  ///< That replaces the program's 0.
  Crash crash;                  ///< Its signal is 0 for `_exit`.
  sem_t request{};
};

inline Ending* ending = nullptr;
inline Session* watched = nullptr;

/// False in a child that has not used the GPU, and in the child of a vfork, which shares its parent's memory.
inline bool isReportingProcess() { return getpid() == ending->process; }

/// Writes what has happened since the last report.
void writeReport(Session& session, bool programEnded, bool evenIfIdle);
/// A card, too, abandons a kernel when its process ends.
void stopRunningLaunch(Session& session);
/// Waits a while for the thread that `Ending::request` wakes. A signal handler may call it.
void waitForReport();

// fatal_signals.cpp
void catchFatalSignals();
bool isInterrupt(int signal);
void dieBy(int signal);

// sudden_ends.cpp
void catchSuddenEnds();

}  // namespace warpscope
