// The ends of a process that run no exit handlers and raise no signal.

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <exception>

#include "frontend/session/delivery.hpp"
#include "frontend/session/ending.hpp"
#include "frontend/session/options/run_ledger.hpp"
#include "frontend/system/code_patch.hpp"
#include "frontend/system/host_limits.hpp"

namespace warpscope {
namespace {

std::terminate_handler earlierTerminate = nullptr;

/// Takes the place of `_exit`, in which `_Exit`, `quick_exit` and `exit` all end.
[[noreturn]] void exitAfterReport(int status) {
  if (isReportingProcess()) {
    if (!ending->done && !ending->requested.exchange(true)) sem_post(&ending->request);
    waitForReport();
    if (isInterrupt(ending->crash.signal)) dieBy(ending->crash.signal);
    if (status == 0) status = !ending->done && hasKeptErrors() ? kErrorsFound : ending->status.load();
  }
  for (;;) syscall(SYS_exit_group, status);
}

/// With no `warpscope run` to remember the errors, a shell stays behind. It adds them to the new program's report
/// through the ledger, and to its exit status.
void execUnderShell(const char* path, char* const* arguments, char* const* environment) {
  const int ledger = shareLedger();
  const std::string script =
      fmt::format(R"({}=/proc/$$/fd/{} "$@" && exit {})", RunLedger::kVariable, ledger, ending->status.load());
  const std::string program =
      std::string_view(path).find('/') == std::string_view::npos ? fmt::format("./{}", path) : path;
  std::vector<const char*> words{"sh", "-c", script.c_str(), "sh", program.c_str()};
  for (size_t i = 1; arguments[0] != nullptr && arguments[i] != nullptr; ++i) words.push_back(arguments[i]);
  words.push_back(nullptr);
  fcntl(ledger, F_SETFD, 0);
  syscall(SYS_execve, "/bin/sh", words.data(), environment);
}

/// Takes the place of `execve`, in which the other forms of `exec` end.
int execAfterReport(const char* path, char* const* arguments, char* const* environment) {
  // `execvp` tries each folder on PATH, and only the call that may succeed ends the program.
  struct stat status{};
  if (!isReportingProcess() || stat(path, &status) != 0 || !S_ISREG(status.st_mode) || access(path, X_OK) != 0) {
    return static_cast<int>(syscall(SYS_execve, path, arguments, environment));
  }
  stopRunningLaunch(*watched);
  shareLedger();
  writeReport(*watched, false, false);
  if (ending->status != 0 && !isUnderRunCommand()) execUnderShell(path, arguments, environment);
  const auto result = syscall(SYS_execve, path, arguments, environment);
  watched->resumeLaunches();
  return static_cast<int>(result);
}

/// The simulator's threads and fibers have no caller to tell when the host runs out of memory or threads.
void onTerminate() {
  try {
    if (std::current_exception() && watched->isLaunching()) throw;
  } catch (const std::exception& error) {
    if (isExhaustion(error)) {
      printError(error);
      _exit(kUsageError);
    }
  } catch (...) {  // NOLINT(bugprone-empty-catch): the earlier handler describes it.
  }
  earlierTerminate();
}

}  // namespace

void catchSuddenEnds() {
  earlierTerminate = std::set_terminate(onTerminate);
  redirectLibcFunction("_exit", reinterpret_cast<void*>(exitAfterReport));
  redirectLibcFunction("execve", reinterpret_cast<void*>(execAfterReport));
}

}  // namespace warpscope
