#include "frontend/session/process_end.hpp"

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "frontend/session/delivery.hpp"
#include "frontend/session/ending.hpp"
#include "frontend/session/options/own_status.hpp"
#include "sim/base/error.hpp"
#include "sim/exec/crew.hpp"

namespace warpscope {
namespace {

/// A crashed thread may hold a lock that the report needs. The process must end all the same.
constexpr unsigned kSecondsForReport = 20;

std::atomic<bool> forked = false;

/// A signal handler may do almost nothing, and `_exit` may be called from one. So a thread waits to do the rest.
void reportOnRequest() {
  while (sem_wait(&ending->request) != 0) continue;
  const Crash& crash = ending->crash;
  if (crash.signal == 0) {
    stopRunningLaunch(*watched);
  } else {
    watched->stopLaunches();
    // If the lock is taken, it is by the thread that crashed inside printf.
    const bool locked = ftrylockfile(stdout) == 0;
    if (locked || !isInterrupt(crash.signal)) fflush_unlocked(stdout);
    if (locked) funlockfile(stdout);
    watched->report().addFinding(describeCrash(crash, watched->memory()));
  }
  writeReport(*watched, false, true);
  ending->done = true;
  if (isInterrupt(crash.signal)) dieBy(crash.signal);
}

void startReporter() {
  sem_init(&ending->request, 0, 0);
  startBackgroundThread(reportOnRequest).detach();
}

int finishOrderly() {
  if (!isReportingProcess()) return 0;
  if (ending->requested) {
    waitForReport();
    if (ending->crash.signal != 0) dieBy(ending->crash.signal);
  }
  if (ending->done) return ending->status;
  Session& session = Session::instance();
  stopRunningLaunch(session);
  fflush(stdout);
  writeReport(session, true, true);
  ending->done = true;
  session.resumeLaunches();
  return ending->status;
}

void replaceExitStatus(int status, void* /*unused*/) {
  const int ours = finishOrderly();
  // The C library goes on with the handlers that remain, and flushes the streams.
  if (status == 0 && ours != 0) std::exit(ours);
}

// Exit handlers run in reverse order, so one that is registered this early runs after all of the program's.
__attribute__((constructor)) void onLoad() {
  ending = new Ending;
  on_exit(replaceExitStatus, nullptr);
  pthread_atfork([] { shareLedger(); }, nullptr, [] { forked = true; });
  try {
    // A program may crash before it first uses the GPU. `warpscope run` has removed the earlier reports itself.
    if (!isUnderRunCommand()) reportFilesFromEnvironment().prepare();
  } catch (const InputError& error) {
    printError(error);
    _exit(kUsageError);
  }
}

// That may be too late for the report, which needs LLVM: this runs before LLVM's own destructors.
__attribute__((destructor)) void onUnload() { finishOrderly(); }

}  // namespace

void writeReport(Session& session, bool programEnded, bool evenIfIdle) {
  const std::lock_guard lock(ending->reporting);
  if (ending->done) return;
  const Report report = session.finishReport(programEnded && !ending->hasReported);
  if ((evenIfIdle && !ending->hasReported) || !report.kernels.empty() || report.hasErrors()) {
    ending->status = std::max<int>(ending->status, deliverReport(report, session.options()));
    ending->hasReported = true;
  }
  if (ending->status == 0 && forksFoundErrors()) ending->status = kErrorsFound;
  if (ending->status == kErrorsFound && std::getenv(kOwnStatusVariable) != nullptr) ending->status = 0;
}

void stopRunningLaunch(Session& session) {
  if (!session.isLaunching()) return;
  session.stopLaunches();
  session.report().addFinding(
      {.kind = FindingKind::ProgramEnded,
       .severity = Severity::Note,
       .message = "the program ended while a kernel was running, so the rest of it is unchecked",
       .fix = "join the thread that launched it before the program ends"});
}

void waitForReport() {
  constexpr timespec kStep{0, 1'000'000};
  for (unsigned step = 0; step < 1000 * kSecondsForReport && !ending->done; ++step) nanosleep(&kStep, nullptr);
}

void watchForEnd(Session& session) {
  if (forked.exchange(false)) ending = new Ending;
  watched = &session;
  startReporter();
  catchFatalSignals();
  catchSuddenEnds();
}

void noticeFork() {
  if (!forked || !forked.exchange(false)) return;
  // What it inherited is its parent's to report.
  ending = new Ending{.hasReported = true};
  watched->report().clear();
  dropKeptErrors();
  startReporter();
}

}  // namespace warpscope
