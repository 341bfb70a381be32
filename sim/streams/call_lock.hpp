#pragma once

#include <functional>
#include <mutex>

namespace warpscope::streams {

/// Whoever holds it is doing the simulator's work, and not the program's.
class CallLock {
 public:
  /// Called by the thread that holds the lock, first and last. Either may be empty.
  struct Hooks {
    std::function<void()> locked, unlocking;
  };

  explicit CallLock(Hooks hooks) : hooks_(std::move(hooks)) {}

  void lock() {
    mutex_.lock();
    if (hooks_.locked) hooks_.locked();
  }

  bool try_lock() {  // NOLINT(readability-identifier-naming): std::unique_lock calls it.
    if (!mutex_.try_lock()) return false;
    if (hooks_.locked) hooks_.locked();
    return true;
  }

  void unlock() {
    if (hooks_.unlocking) hooks_.unlocking();
    mutex_.unlock();
  }

 private:
  std::mutex mutex_;
  const Hooks hooks_;
};

}  // namespace warpscope::streams
