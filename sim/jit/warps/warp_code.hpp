#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <variant>

#include "sim/jit/compile_options.hpp"
#include "sim/jit/warps/abi.hpp"

namespace warpscope::jit {

class Ir;

/// A kernel's code for whole warps. Any thread may use it.
class WarpCode {
 public:
  /// Gives the code, or else says what the kernel has that only code for one thread can do.
  static std::variant<std::unique_ptr<WarpCode>, std::string> build(const ptx::KernelPlan& plan,
                                                                    const WarpServices& services,
                                                                    const CompileOptions& options);
  ~WarpCode();

  WarpEntries entries;
  uint32_t warpBytes = 0, workspaceBytes = 0, stepBytes = 0;
  std::vector<AccessGroup> groups;

  /// A stop that has no results has no entry for them.
  bool has(uint32_t entry) const { return chunkOf_[entry] != nullptr; }
  /// The function that has `entry`. LLVM compiles it when it is first asked for, and it stays until the process ends.
  WarpFunction functionAt(uint32_t entry) {
    const WarpFunction function = functions_[entry].load(std::memory_order_acquire);
    return function != nullptr ? function : compile(entry);
  }

 private:
  struct Chunk {
    WarpFunction function = nullptr;
    std::unique_ptr<Ir> ir;
  };

  WarpCode() = default;
  WarpFunction compile(uint32_t entry);

  CodeCache cache_;
  std::mutex mutex_;
  std::deque<Chunk> chunks_;
  // By entry.
  std::vector<Chunk*> chunkOf_;
  std::vector<std::atomic<WarpFunction>> functions_;
};

}  // namespace warpscope::jit
