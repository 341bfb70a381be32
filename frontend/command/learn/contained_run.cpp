#include "frontend/command/learn/contained_run.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <chrono>
#include <csignal>
#include <cstring>

#include "frontend/command/learn/usage.hpp"
#include "frontend/system/files.hpp"
#include "sim/base/error.hpp"

namespace warpscope::learn {
namespace {

constexpr rlim_t kMaxFileBytes = rlim_t{256} << 20;
constexpr size_t kKeptOutputBytes = 8 << 10;
constexpr int kCannotStart = 127;

void redirect(int stream, const std::string& path, int flags) {
  const Descriptor file(open(path.c_str(), flags, 0600));
  dup2(file.number(), stream);
}

void lowerLimit(int resource, rlim_t most) {
  const rlimit limit{most, most};
  setrlimit(resource, &limit);
}

/// Leads a session of its own, so that one signal reaches all that the command starts.
[[noreturn]] void supervise(const Command& command, const TemporaryFolder& scratch) {
  setsid();
  closefrom(STDERR_FILENO + 1);  // Another thread may have another student's file open.
  std::signal(SIGTERM, [](int /*signal*/) { kill(0, SIGKILL); });
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  lowerLimit(RLIMIT_FSIZE, kMaxFileBytes);
  lowerLimit(RLIMIT_CORE, 0);
  // If memory runs out, the kernel should end the answer and not the checker.
  Descriptor(open("/proc/self/oom_score_adj", O_WRONLY)).writeAll("1000");
  redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
  redirect(STDOUT_FILENO, scratch.file("out"), O_WRONLY | O_CREAT);
  redirect(STDERR_FILENO, scratch.file("err"), O_WRONLY | O_CREAT);
  try {
    _exit(runProcess(command).status);
  } catch (const InputError& error) {
    Descriptor(STDERR_FILENO).writeAll(error.what());
    _exit(kCannotStart);
  }
}

/// Returns when the process has ended or must be stopped. Leaves it unreaped, so that its id cannot pass to another.
ContainedResult watch(pid_t process, double seconds, const std::optional<Quota>& quota) {
  constexpr unsigned kPollsForEachAudit = 50;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  ContainedResult result;
  for (unsigned poll = 1; !result.timedOut && result.excess.empty(); ++poll) {
    siginfo_t info{};
    if (waitid(P_PID, process, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0) break;
    result.timedOut = std::chrono::steady_clock::now() > deadline;
    if (quota && poll % kPollsForEachAudit == 0) result.excess = excessOf(process, *quota);
    usleep(2000);
  }
  return result;
}

std::string startOfFile(const std::string& path) {
  std::string text(kKeptOutputBytes, '\0');
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK));
  text.resize(std::max<ssize_t>(0, read(file.number(), text.data(), text.size())));
  return text;
}

}  // namespace

ContainedResult runContained(Command command, double seconds, const std::optional<Quota>& quota) {
  const TemporaryFolder scratch;
  command.captureOutput = false;
  command.environment["TMPDIR"] = scratch.path();  // What is killed cannot tidy up.
  const pid_t leader = fork();
  if (leader < 0) throw InputError(fmt::format("cannot start a process: {}", std::strerror(errno)));
  if (leader == 0) supervise(command, scratch);

  ContainedResult result = watch(leader, seconds, quota);
  kill(leader, SIGKILL);
  kill(-leader, SIGKILL);
  int status = 0;
  waitpid(leader, &status, 0);
  result.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  result.signal = result.status > 128 && result.status < 128 + NSIG ? result.status - 128 : 0;
  result.out = startOfFile(scratch.file("out"));
  result.err = startOfFile(scratch.file("err"));
  return result;
}

}  // namespace warpscope::learn
