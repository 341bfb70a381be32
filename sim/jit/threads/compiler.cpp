#include "sim/jit/threads/compiler.hpp"

#include "sim/jit/native_code.hpp"
#include "sim/jit/threads/function_compiler.hpp"

namespace warpscope::jit {
namespace {

/// The time that LLVM's full code generator takes grows faster than a function's length. Beyond this many instructions
/// it would take longer than most launches.
constexpr size_t kLongKernel = 800;

/// A kernel takes its thread. A device function also takes its callers' loop state, and a pointer for each result and
/// each parameter.
LLVMValueRef declare(Ir& ir, const ptx::Function& function) {
  std::vector<LLVMTypeRef> types{ir.pointerType()};
  if (!function.isKernel) {
    types.push_back(ir.integerType(64));
    types.insert(types.end(), function.results.size() + function.parameters.size(), ir.pointerType());
  }
  const std::string name = "gpu." + function.symbol;
  LLVMValueRef declared =
      LLVMAddFunction(ir.module(), name.c_str(), LLVMFunctionType(ir.typeOf<void>(), types.data(), types.size(), 0));
  ir.addAttribute(declared, "nounwind");
  if (!function.isKernel) LLVMSetLinkage(declared, LLVMInternalLinkage);
  return declared;
}

ThreadEntry compileAll(Compilation& compilation, const CompileOptions& options) {
  Ir& ir = compilation.ir;
  const ptx::KernelPlan& plan = compilation.plan;
  size_t instructions = 0;
  for (const ptx::FunctionPlan& function : plan.functions) {
    compilation.functions.push_back(declare(ir, *function.source));
    instructions += function.body.size();
  }
  if (options.forDebugger) compilation.debugInfo.emplace(ir, plan);
  for (uint32_t index = 0; index < plan.functions.size(); ++index) {
    const RegisterUses uses(plan.functions[index], options.tracksUndefined);
    FunctionCompiler(compilation, index, uses).compile();
  }
  compilation.debugInfo.reset();

  const bool quickly = options.forDebugger || compilation.slots != nullptr || instructions > kLongKernel;
  return reinterpret_cast<ThreadEntry>(loadNativeCode(ir, compilation.functions.front(), !quickly, options.cache));
}

}  // namespace

ThreadEntry compileForThreads(const ptx::KernelPlan& plan, const ThreadServices& services,
                              const CompileOptions& options) {
  Ir ir;
  Compilation compilation{ir, plan, services};
  return compileAll(compilation, options);
}

ThreadEntry compileForSteps(const ptx::KernelPlan& plan, const ThreadServices& services, const CodeCache& cache,
                            const ptx::SourceVariables& variables, const ValueSlots& slots) {
  Ir ir;
  Compilation compilation{.ir = ir, .plan = plan, .services = services, .variables = &variables, .slots = &slots};
  return compileAll(compilation, {.cache = cache});
}

}  // namespace warpscope::jit
