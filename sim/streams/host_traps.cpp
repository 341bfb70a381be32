#include "sim/streams/host_traps.hpp"

#include <execinfo.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

#include "sim/base/debugger.hpp"
#include "sim/exec/crew.hpp"
#include "sim/streams/host_guard.hpp"
#include "sim/streams/signal_context.hpp"

namespace warpscope::streams {
namespace {

const uint64_t kPageBytes = getpagesize();

#ifdef __x86_64__
constexpr bool kCanBorrow = true;
#else
constexpr bool kCanBorrow = false;  // A copy of a system call cannot be stepped as that of a load is.
#endif

/// None of this is on the heap or the stack, whose pages may be the protected ones.
struct Borrowing {
  std::array<AddressRange, 16> pages;
  size_t count = 0;
  std::atomic<bool> isActive = false, isClosed = false;
  volatile char dispatch = SYSCALL_DISPATCH_FILTER_ALLOW;  ///< Linux reads this at each of the thread's system calls.

  bool holds(uint64_t address) const {
    return std::any_of(pages.begin(), pages.begin() + count,
                       [&](AddressRange range) { return address >= range.begin && address < range.end; });
  }

  /// False if they were open already.
  bool open() {
    dispatch = SYSCALL_DISPATCH_FILTER_ALLOW;
    if (!isClosed) return false;
    for (size_t i = 0; i < count; ++i) pages[i].protect(PROT_READ | PROT_WRITE);
    // Only now, since those calls may fault on the stack.
    isClosed = false;
    return true;
  }
} borrowing;

/// What the handlers that were there before ours get.
std::array<struct sigaction, NSIG> earlierActions, firstActions;

/// The pages that are open for the one instruction that this thread is executing.
struct Step {
  std::array<AddressRange, 4> pages;
  size_t count = 0;
  bool isUnderWay = false, closesBorrowed = false;
};
thread_local Step step;

/// The program's `errno` outlives a signal.
struct SavedError {
  int value = errno;
  ~SavedError() { errno = value; }
};

bool isReadable(uint64_t address) {
  return madvise(reinterpret_cast<void*>(address - address % kPageBytes), kPageBytes, MADV_POPULATE_READ) == 0;
}

void setStepping(void* context, bool steps) {
  steps ? startStep(context) : endStep(context);
  step.isUnderWay = steps;
}

Touch touchAt(uint64_t address, void* context) {
  const HostInstruction instruction = faultingInstruction(context);
  // An access that began in the page before faults at this page's first byte, and its end is then unknown.
  const bool beganEarlier = address % kPageBytes == 0 && !instruction.repeats && isReadable(address - 1);
  const uint64_t bytes = beganEarlier ? 1 : instruction.bytes;
  return {address, {address, address + bytes}, instruction.writes, instruction.isAtomic, instructionOf(context)};
}

/// Only a handler may call this: it has a stack of its own, and the thread's may be among the pages.
void closeBorrowed() {
  if (!borrowing.isActive) return;
  borrowing.isClosed = true;
  for (size_t i = 0; i < borrowing.count; ++i) borrowing.pages[i].protect(PROT_NONE);
  borrowing.dispatch = SYSCALL_DISPATCH_FILTER_BLOCK;
}

/// Whether the thread can take our signals even when its stack is protected.
bool canTakeSignals() {
  sigset_t blocked;
  pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
  stack_t stack{};
  return sigaltstack(nullptr, &stack) == 0 && stack.ss_flags == 0 && sigismember(&blocked, SIGSYS) == 0 &&
         sigismember(&blocked, SIGSEGV) == 0 && sigismember(&blocked, SIGTRAP) == 0;
}

bool startDispatch() {
  // The return from a handler is a system call too, which must go straight through.
  constexpr unsigned long kRestorerBytes = 16;
  struct sigaction action{};
  sigaction(SIGSYS, nullptr, &action);
  return prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, action.sa_restorer, kRestorerBytes,
               &borrowing.dispatch) == 0;
}

/// The calls after which we go on guarding. Any other may start a thread or block our signals.
[[maybe_unused]] bool isPlainCall(long number) {
  constexpr std::array<long, 16> kPlain{
      SYS_read,      SYS_write,  SYS_pread64,         SYS_pwrite64, SYS_fstat, SYS_newfstatat,
      SYS_brk,       SYS_lseek,  SYS_clock_nanosleep, SYS_ioctl,    SYS_futex, SYS_clock_gettime,
      SYS_getrandom, SYS_openat, SYS_nanosleep,       SYS_close};
  return std::ranges::count(kPlain, number) != 0;
}

}  // namespace

AddressRange AddressRange::outerPages() const noexcept {
  return {begin / kPageBytes * kPageBytes, (end + kPageBytes - 1) / kPageBytes * kPageBytes};
}

AddressRange AddressRange::innerPages() const noexcept {
  return {(begin + kPageBytes - 1) / kPageBytes * kPageBytes, end / kPageBytes * kPageBytes};
}

void AddressRange::protect(int protection) const noexcept {
  if (!empty()) mprotect(reinterpret_cast<void*>(begin), size(), protection);
}

void SpinLock::lock() noexcept {
  for (const void* nobody = nullptr; !holder_.compare_exchange_strong(nobody, &step); nobody = nullptr) sched_yield();
}

bool SpinLock::isHeldHere() const noexcept { return holder_ == &step; }

bool HostTraps::areAvailable() {
  static const bool available = [] {
    void* frame = nullptr;
    backtrace(&frame, 1);  // The first call loads a library, which a handler must not do.
    return !isBeingDebugged();
  }();
  return available;
}

void HostTraps::install() noexcept {
  using Handler = void (*)(int, siginfo_t*, void*);
  for (const auto& [signal, handler] : {std::pair<int, Handler>{SIGSEGV, onFault}, {SIGTRAP, onStep}}) {
    struct sigaction action{}, earlier{};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    sigaction(signal, &action, &earlier);
    if (earlier.sa_sigaction == handler) continue;
    earlierActions[signal] = earlier;
    if (firstActions[signal].sa_sigaction == nullptr) firstActions[signal] = earlier;
  }
}

/// The earlier handler takes our place, and gets the fault when it happens again. If it gives the signal back to us, as
/// one that the program installed after ours does, the first handler of all is next.
void HostTraps::passOn(int signal, siginfo_t* info, void* /*context*/) {
  stopBorrowing();
  HostGuard::instance().giveUp();
  const struct sigaction earlier = std::exchange(earlierActions[signal], firstActions[signal]);
  sigaction(signal, &earlier, nullptr);
  if (info->si_code <= 0 || signal != SIGSEGV) raise(signal);
}

void HostTraps::onFault(int signal, siginfo_t* info, void* context) {
  const bool wasClosed = borrowing.open();
  const SavedError error;
  const auto address = reinterpret_cast<uint64_t>(info->si_addr);
  // An instruction may touch a second page.
  const bool wasStepping = step.isUnderWay;
  if (wasStepping) endStep(context);
  const bool isBorrowed = borrowing.holds(address) && (wasClosed || isBackgroundThread());
  // Only the borrowing thread may close the pages again.
  if (isBackgroundThread()) borrowing.isActive = false;

  using Verdict = HostGuard::Verdict;
  HostGuard& guard = HostGuard::instance();
  const bool mayBeOurs = info->si_code == SEGV_ACCERR && guard.hasEverGuarded(address);
  const Verdict verdict = mayBeOurs ? guard.onFault(touchAt(address, context), isBorrowed) : Verdict::NotOurs;
  if (verdict == Verdict::NotOurs) return passOn(signal, info, context);
  if (verdict == Verdict::Retry) {
    if (isBorrowed) borrowing.isActive = false;
    if (wasClosed) closeBorrowed();
    if (wasStepping) startStep(context);
    return;
  }
  if (!isBorrowed && step.count < step.pages.size())
    step.pages[step.count++] = AddressRange{address, address + 1}.outerPages();
  step.closesBorrowed |= wasClosed;
  setStepping(context, true);
}

void HostTraps::onStep(int signal, siginfo_t* info, void* context) {
  if (!step.isUnderWay) return passOn(signal, info, context);
  const SavedError error;
  setStepping(context, false);
  const Step done = std::exchange(step, {});
  for (size_t i = 0; i < done.count; ++i) HostGuard::instance().onStepped(done.pages[i]);
  if (done.closesBorrowed) closeBorrowed();
}

void HostTraps::onSystemCall([[maybe_unused]] int signal, [[maybe_unused]] siginfo_t* info,
                             [[maybe_unused]] void* context) {
#ifdef __x86_64__
  constexpr int kByUserDispatch = 2, kSystemCallBytes = 2;
  borrowing.open();
  if (info->si_code != kByUserDispatch) return passOn(signal, info, context);
  const SavedError error;
  greg_t* const registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  const long number = info->si_syscall;
  // The thread makes the call again, which now goes through.
  registers[REG_RIP] -= kSystemCallBytes;
  registers[REG_RAX] = number;

  if (!isPlainCall(number)) return stopBorrowing();
  step.closesBorrowed = true;
  setStepping(context, true);
#endif
}

void HostTraps::borrow(std::span<const AddressRange> pages) {
  if (!kCanBorrow || !canTakeSignals()) return;
  install();
  struct sigaction action{}, earlier{};
  action.sa_sigaction = onSystemCall;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSYS, &action, &earlier);
  if (earlier.sa_sigaction != onSystemCall) earlierActions[SIGSYS] = earlier;
  if (!startDispatch()) return;
  borrowing.count = std::min(pages.size(), borrowing.pages.size());
  std::copy_n(pages.begin(), borrowing.count, borrowing.pages.begin());
  borrowing.isActive = true;
  // The handler of the trap closes the pages. It has a stack of its own, and this thread's may be among them.
  step.closesBorrowed = step.isUnderWay = true;
  raise(SIGTRAP);
}

void HostTraps::stopBorrowing() noexcept {
  if (borrowing.isActive.exchange(false)) borrowing.open();
}

HostTraps::Pause::Pause() noexcept : wasActive_(borrowing.isActive && !isBackgroundThread()) {
  if (wasActive_) stopBorrowing();
}

HostTraps::Pause::~Pause() {
  if (!wasActive_) return;
  borrowing.isActive = step.closesBorrowed = step.isUnderWay = true;
  raise(SIGTRAP);
}

}  // namespace warpscope::streams
