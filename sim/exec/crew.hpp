#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace warpscope {

/// Starts a thread that takes none of the program's signals.
std::thread startBackgroundThread(std::function<void()> body);
/// Whether the calling thread is one of those, and how many of them there are.
bool isBackgroundThread() noexcept;
unsigned backgroundThreadCount();

/// Host threads that help with a launch.
class Crew {
 public:
  explicit Crew(unsigned helpers) : size_(helpers) {}
  ~Crew();

  /// Calls `work` on this thread, and on each of up to `helpers` others that wakes before that call returns.
  /// So a short launch waits for nobody. `work` must not throw.
  void share(const std::function<void()>& work, uint64_t helpers);

 private:
  void help();

  const unsigned size_;
  std::mutex mutex_;
  std::condition_variable hasWork_, allDone_;
  const std::function<void()>* work_ = nullptr;
  unsigned vacancies_ = 0, busy_ = 0;
  bool dismissed_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace warpscope
