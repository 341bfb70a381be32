#include "sim/exec/executable.hpp"

#include "sim/exec/threads/fiber_thread.hpp"
#include "sim/exec/warps/vector_warp.hpp"
#include "sim/jit/threads/compiler.hpp"

namespace warpscope {

Executable::Executable(const ptx::KernelPlan& plan, Executor wanted, const jit::CompileOptions& options)
    : operandWords(jit::operandWordsOf(plan)), callStride(jit::callStrideOf(plan)), turnPlan(plan) {
  if (wanted == Executor::Threads) {
    reason = "this executor was asked for";
  } else if (options.forDebugger) {
    reason = "a debugger is attached, and steps through one thread at a time";
  } else if (auto built = jit::WarpCode::build(plan, warpServices(options.counts), options); built.index() == 0) {
    forWarps = std::make_unique<WarpProgram>(plan, std::get<0>(std::move(built)));
    reason = "it is the faster executor, and can take this kernel";
    return;
  } else {
    reason = "the warp executor cannot take this kernel: " + std::get<std::string>(built);
  }
  forThreads = jit::compileForThreads(plan, threadServices(), options);
}

Executable::~Executable() = default;

}  // namespace warpscope
