#include "sim/jit/compiler.hpp"

#include <algorithm>

#include "sim/jit/function_compiler.hpp"
#include "sim/jit/native_code.hpp"

namespace warpscope::jit {
namespace {

/// Beyond this, LLVM's full code generator takes longer than most launches.
constexpr size_t kHugeKernel = 60'000;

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

}  // namespace

CompiledKernel compileKernel(const ptx::KernelPlan& plan, const Services& services, const CompileOptions& options) {
  Ir ir;
  Compilation compilation{ir, plan, services, options.logging};
  size_t instructions = 0;
  for (const ptx::FunctionPlan& function : plan.functions) {
    compilation.functions.push_back(declare(ir, *function.source));
    instructions += function.body.size();
  }
  if (options.forDebugger) compilation.debugInfo.emplace(ir);
  for (uint32_t index = 0; index < plan.functions.size(); ++index) FunctionCompiler(compilation, index).compile();
  compilation.debugInfo.reset();

  const bool quickly = options.forDebugger || instructions > kHugeKernel;
  void* const entry = loadNativeCode(ir, compilation.functions.front(), !quickly, options.cache);
  const bool stops = std::ranges::any_of(plan.segments, &ptx::Segment::stops);
  return {reinterpret_cast<KernelEntry>(entry), stops ? compilation.waitingBytes : 0};
}

}  // namespace warpscope::jit
