#include <execinfo.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "frontend/session/ending.hpp"
#include "sim/streams/signal_context.hpp"

namespace warpscope {
namespace {

constexpr std::array kCrashes{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
constexpr std::array kInterrupts{SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGPIPE,
                                 SIGALRM, SIGXCPU, SIGXFSZ, SIGUSR1, SIGUSR2};

std::array<struct sigaction, NSIG> earlierActions;

void recordCrash(Crash& crash, int signal, const siginfo_t* info, const void* context) {
  crash.signal = signal;
  if (isInterrupt(signal)) return;
  if (info->si_code > 0) crash.address = reinterpret_cast<DeviceAddress>(info->si_addr);
  crash.depth = backtrace(crash.frames.data(), static_cast<int>(crash.frames.size()));
  crash.instruction = streams::instructionOf(context);
  const bool isAtData = signal == SIGSEGV && info->si_code > 0 && info->si_addr != crash.instruction;
  crash.wrote = isAtData && streams::faultingInstruction(context).writes;
}

/// A handler of the program's own may pass a signal on to the one that it replaced, which it takes to be harmless.
bool isStillOurs(int signal, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction current{};
  return sigaction(signal, nullptr, &current) == 0 && current.sa_sigaction == handler;
}

void onSignal(int signal, siginfo_t* info, void* context) {
  const int savedErrno = errno;
  if (isInterrupt(signal) && !isStillOurs(signal, onSignal)) return;
  if (!isReportingProcess() || (ending->done && !ending->requested)) return dieBy(signal);
  if (!ending->requested.exchange(true)) {
    recordCrash(ending->crash, signal, info, context);
    sem_post(&ending->request);
  }
  // An interrupted thread goes on, since it may have a launch to wind up.
  if (!isInterrupt(signal)) {
    waitForReport();
    sigaction(signal, &earlierActions[signal], nullptr);
    // A fault happens again on return, now with its own details for an earlier handler.
    if (info->si_code <= 0 || signal == SIGTRAP) raise(signal);
  }
  errno = savedErrno;
}

/// Lets the handler run after the calling thread has overflowed its stack.
void provideSignalStack() {
  static std::array<std::byte, 1 << 16> bytes;
  stack_t stack{};
  if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
  stack = {.ss_sp = bytes.data(), .ss_flags = 0, .ss_size = bytes.size()};
  sigaltstack(&stack, nullptr);
}

}  // namespace

bool isInterrupt(int signal) { return std::ranges::find(kInterrupts, signal) != kInterrupts.end(); }

void dieBy(int signal) {
  sigaction(signal, &earlierActions[signal], nullptr);
  kill(getpid(), signal);
}

void catchFatalSignals() {
  backtrace(ending->crash.frames.data(), 1);  // The first call loads a library, which a handler must not do.
  provideSignalStack();
  struct sigaction action{};
  action.sa_sigaction = onSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  for (const int signal : kCrashes) sigaction(signal, &action, &earlierActions[signal]);
  for (const int signal : kInterrupts) {
    sigaction(signal, nullptr, &earlierActions[signal]);
    if (earlierActions[signal].sa_handler == SIG_DFL) sigaction(signal, &action, nullptr);
  }
}

}  // namespace warpscope
