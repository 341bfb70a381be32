#pragma once

#include "sim/jit/abi.hpp"
#include "sim/ptx/plan_facts.hpp"

namespace warpscope::jit {

/// A segment's probes have the last rows of words in a warp's `Operands`.
inline uint32_t firstProbeWordOf(const ptx::KernelPlan& plan) {
  struct Place {
    explicit Place(const ptx::KernelPlan& kernel) : word(operandWordsOf(kernel) - kernel.mostProbes) {}
    uint32_t word;
  };
  return ptx::factsOf<Place>(plan).word;
}

}  // namespace warpscope::jit
