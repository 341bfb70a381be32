#pragma once

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <span>

// What the guard needs from the processor and from Linux.

namespace warpscope::streams {

/// Addresses of the host's.
struct AddressRange {
  uint64_t begin = 0, end = 0;

  bool empty() const { return begin >= end; }
  uint64_t size() const { return empty() ? 0 : end - begin; }
  AddressRange operator&(AddressRange other) const { return {std::max(begin, other.begin), std::min(end, other.end)}; }
  bool operator==(const AddressRange&) const = default;

  AddressRange outerPages() const noexcept;
  AddressRange innerPages() const noexcept;
  void protect(int protection) const noexcept;
};

/// An access by host code.
struct Touch {
  uint64_t address = 0;  ///< The first byte that faulted.
  AddressRange range;    ///< As far as we know: the access may be wider.
  bool writes = false, isAtomic = false;
  const void* instruction = nullptr;
};

/// A lock that a signal handler may take.
class SpinLock {
 public:
  void lock() noexcept;
  void unlock() noexcept { holder_ = nullptr; }
  bool isHeldHere() const noexcept;

 private:
  std::atomic<const void*> holder_ = nullptr;
};

/// The signal handlers behind `HostGuard`.
///
/// A buffer on the heap or the stack shares its first and last pages with other data, which any system call may use.
/// Such pages are **borrowed**: they are protected only while the program has one thread, whose system calls Linux then
/// hands to us first (`PR_SET_SYSCALL_USER_DISPATCH`), so that we can lift the protection for each.
class HostTraps {
 public:
  /// False under a debugger, which would stop at every fault.
  static bool areAvailable();
  /// Puts our handlers before any that the program has installed, and which get the signals that are not ours.
  static void install() noexcept;

  /// Protects these pages and traps the calling thread's system calls, if it can, until `stopBorrowing`.
  static void borrow(std::span<const AddressRange> pages);
  static void stopBorrowing() noexcept;

  /// Lifts the protection of the borrowed pages while it lives, since our own data may lie in them.
  class Pause {
   public:
    Pause() noexcept;
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause();

   private:
    bool wasActive_;
  };

 private:
  static void onFault(int signal, siginfo_t* info, void* context);
  static void onStep(int signal, siginfo_t* info, void* context);
  static void onSystemCall(int signal, siginfo_t* info, void* context);
  static void passOn(int signal, siginfo_t* info, void* context);
};

}  // namespace warpscope::streams
