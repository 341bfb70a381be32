#pragma once

#include <memory>
#include <string>

#include "sim/exec/turn_plan.hpp"
#include "sim/jit/compile_options.hpp"
#include "sim/jit/threads/abi.hpp"
#include "sim/report/executor.hpp"

namespace warpscope {

struct WarpProgram;

/// A kernel, compiled for one of the executors.
struct Executable {
  Executable(const ptx::KernelPlan& plan, Executor wanted, const jit::CompileOptions& options);
  ~Executable();

  // One of these is null.
  std::unique_ptr<WarpProgram> forWarps;
  jit::ThreadEntry forThreads = nullptr;
  std::string reason;  ///< Why that executor runs the kernel.

  uint32_t operandWords, callStride;
  TurnPlan turnPlan;
};

}  // namespace warpscope
