#pragma once

#include <atomic>
#include <mutex>

#include "frontend/journal/journal.hpp"
#include "sim/gpu.hpp"

namespace warpscope {

/// Notes in a journal what the front ends do to the memory and the GPUs.
class JournalKeeper {
 public:
  JournalKeeper(std::string path, Memory& memory);

  /// While it lives, the GPU does the work of the last entry, and what that does to memory is not noted.
  class Work {
   public:
    explicit Work(std::atomic<unsigned>& depth) : depth_(depth) { ++depth_; }
    Work(const Work&) = delete;
    Work& operator=(const Work&) = delete;
    ~Work() { --depth_; }

   private:
    std::atomic<unsigned>& depth_;
  };
  std::unique_ptr<Work> startLoading(const ModuleSource& source);
  std::unique_ptr<Work> startLaunch(const Kernel& kernel, const LaunchRequest& request);

  void save();

 private:
  void note(JournalEntry entry);

  std::string path_;
  std::mutex mutex_;
  Journal journal_;
  std::atomic<unsigned> depth_ = 0;
};

}  // namespace warpscope
