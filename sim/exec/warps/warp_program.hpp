#pragma once

#include <memory>
#include <vector>

#include "sim/exec/warps/pattern.hpp"
#include "sim/jit/warps/warp_code.hpp"

namespace warpscope {

/// A kernel's code for warps, with what the executor works out from it once.
struct WarpProgram {
  WarpProgram(const ptx::KernelPlan& plan, std::unique_ptr<jit::WarpCode> compiled);

  /// Where a plain access is among its group's.
  struct Membership {
    uint32_t group = ptx::kNone;
    uint32_t dataOffset = 0;  ///< Of its rows.
    bool isLast = false;
  };

  /// What a warp whose lanes are together does after a segment, without the warp model.
  enum class Sequel : uint8_t {
    WaitsAtBarrier,
    Exits,
    MaySkip,  ///< One way from its branch goes straight to the join.
    Other,
  };

  std::unique_ptr<jit::WarpCode> code;
  std::vector<Sequel> sequels;  ///< By segment.
  std::vector<GroupFacts> groups;
  std::vector<Membership> memberships;  ///< By site.
  uint32_t laneStride;                  ///< From one lane's local memory to the next one's.
};

}  // namespace warpscope
