#include "sim/streams/side_threads.hpp"

#include <sys/stat.h>

#include "sim/exec/crew.hpp"

namespace warpscope::streams {

void Baton::pass() {
  // Under the lock, since the thread that takes the baton may destroy it at once.
  const std::lock_guard lock(mutex_);
  isThere_ = true;
  passed_.notify_one();
}

void Baton::take() {
  std::unique_lock lock(mutex_);
  passed_.wait(lock, [&] { return isThere_; });
  isThere_ = false;
}

void SideThreads::start(std::function<void()> job) {
  const std::lock_guard lock(mutex_);
  jobs_.push_back(std::move(job));
  if (jobs_.size() > idle_) startBackgroundThread([this] { serve(); }).detach();
  hasJob_.notify_one();
}

void SideThreads::serve() {
  std::unique_lock lock(mutex_);
  for (;;) {
    ++idle_;
    hasJob_.wait(lock, [&] { return !jobs_.empty(); });
    --idle_;
    std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    job();
    job = nullptr;
    lock.lock();
  }
}

unsigned programThreadCount() {
  // The folder has a link from each thread's, from itself and from its parent.
  constexpr unsigned kOtherLinks = 2, kUnknown = 2;
  struct stat tasks{};
  if (stat("/proc/self/task", &tasks) != 0 || tasks.st_nlink <= kOtherLinks + backgroundThreadCount()) return kUnknown;
  return tasks.st_nlink - kOtherLinks - backgroundThreadCount();
}

}  // namespace warpscope::streams
