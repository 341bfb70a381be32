#pragma once

#include <vector>

#include "sim/exec/launch.hpp"

namespace warpscope {

/// What a kernel's code shows about whether its launches can be reused, and whether that would pay.
class ReuseFacts {
 public:
  explicit ReuseFacts(const ptx::KernelPlan& plan);

  /// No two kernels of a process have the same, even if one was unloaded before the other was loaded.
  uint64_t serial() const { return serial_; }

  /// False if the launch may see more than its arguments and the memory that it accesses, or is surely short.
  bool isCandidate(const Launch& launch) const;

  /// For a launch that nothing counts: roughly how many instructions its warps execute.
  uint64_t guessInstructions(const Launch& launch) const;

  /// A digest of a few words of each array that the launch may read. It is evidence of a repeat, and never proof.
  uint64_t sampleInputs(const Launch& launch) const;

  /// A launch of fewer warp instructions is over before it could be looked up.
  static constexpr uint64_t kFewestInstructions = 20'000;

 private:
  uint64_t serial_, length_ = 0;
  bool seesOnlyMemory_ = true, loops_ = false;
  std::vector<ptx::Origin> inputs_;
};

}  // namespace warpscope
