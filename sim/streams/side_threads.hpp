#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

namespace warpscope::streams {

/// What a background thread sleeps on has pages of its own. The system could not read it in a page that is guarded
/// because a buffer of the program's lies there too.
inline constexpr size_t kOwnPages = 4096;

/// Lets one thread go on when another says so.
class Baton {
 public:
  void pass();
  void take();

 private:
  std::mutex mutex_;
  std::condition_variable passed_;
  bool isThere_ = false;
};

/// Threads for work that may have to wait while the program goes on. Each job has one to itself.
class SideThreads {
 public:
  SideThreads() = default;
  SideThreads(const SideThreads&) = delete;
  SideThreads& operator=(const SideThreads&) = delete;

  /// The threads never end, so this object must never be destroyed.
  void start(std::function<void()> job);

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable hasJob_;
  std::deque<std::function<void()>> jobs_;
  size_t idle_ = 0;
};

/// How many threads the program itself has.
unsigned programThreadCount();

}  // namespace warpscope::streams
