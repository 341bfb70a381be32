#pragma once

#include <array>
#include <memory>
#include <vector>

#include "sim/base/mapping.hpp"
#include "sim/jit/threads/abi.hpp"

namespace warpscope {

class Stepping;

using WarpLogs = jit::Row<std::array<uint64_t, jit::kLogCapacity>>;

/// The stacks and logs of the GPU threads that one host thread runs. The last one given back is the next one taken, so
/// it is still in the cache.
class ThreadMemory {
 public:
  ~ThreadMemory() { unmapStacks(); }

  Stepping* stepping = nullptr;  ///< If some of the threads run in step.

  /// Makes the stacks large enough for a kernel. None may be in use.
  void prepare(const ptx::KernelPlan& plan);
  /// Gives back the memory of the stacks, unless they are few.
  void trim();

  /// The native stack grows down from the place that this gives, and the thread's local memory up.
  std::byte* takeStack();
  void giveBack(std::byte* stack) { spareStacks_.push_back(stack); }
  size_t stackBytes() const { return stackBytes_; }

  std::unique_ptr<WarpLogs> takeLogs();
  void giveBack(std::unique_ptr<WarpLogs> logs) { spareLogs_.push_back(std::move(logs)); }

 private:
  void unmapStacks();

  size_t stackBytes_ = 0, localBytes_ = 0;
  std::vector<Mapping> slabs_;
  std::vector<std::byte*> spareStacks_;
  std::vector<std::unique_ptr<WarpLogs>> spareLogs_;
};

}  // namespace warpscope
