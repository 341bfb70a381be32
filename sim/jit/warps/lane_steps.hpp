#pragma once

#include <optional>
#include <vector>

#include "sim/ptx/register_kinds.hpp"

namespace warpscope::jit {

/// How a register's value goes from lane to lane, where that is the same all through a launch.
///
/// In `i = blockIdx.x * blockDim.x + threadIdx.x` the lanes differ just as they do in `threadIdx.x`, whatever the
/// block. So a warp keeps only the first lane's `i`, computes with that scalar, and takes the rest from a row that it
/// made when it was set up. An access through `i` then has the same pattern every time, and need not look at any lane.
struct LaneSteps {
  /// The register whose row, as the set-up computed it, has these steps. None if they may change, or all lanes agree.
  uint32_t model = ptx::kNone;
  /// The value itself depends on nothing but the thread's position, the launch's shape and its arguments.
  bool isFixed = false;

  /// If not 0, the register has 64 bits, and is a scalar plus this multiple of an index of 32 bits with those steps.
  /// Such an index may wrap around within a warp, so the warp keeps the first lane's index too.
  int64_t scale = 0;
  bool isSigned = false;

  bool operator==(const LaneSteps&) const = default;
};

struct LaneStepFacts {
  /// `stripsLieInRows` is as in `CompileOptions`.
  LaneStepFacts(const ptx::KernelPlan& plan, const ptx::FunctionPlan& function, const ptx::Liveness& liveness,
                const std::vector<ptx::RegisterKind>& kinds, bool stripsLieInRows);

  /// Whether the set-up has computed all that there is to know of the register.
  bool isFixedRow(uint32_t index) const { return steps[index].isFixed && steps[index].model == index; }

  // By register.
  std::vector<LaneSteps> steps;
  /// Of a model: what is added from one lane of a strip to the next, if that is a known number.
  std::vector<std::optional<int64_t>> stripSteps;

  std::vector<const ptx::Instruction*> setUp;  ///< These compute the models' rows, in this order.
  std::vector<uint32_t> models;                ///< Those whose rows the rest of the code may read.
};

}  // namespace warpscope::jit
