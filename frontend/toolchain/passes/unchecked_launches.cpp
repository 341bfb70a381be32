#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "frontend/toolchain/passes/passes.hpp"

namespace warpscope::passes {
namespace {

using namespace llvm;

/// The C function, or one of the header's static templates around it.
bool isLaunch(StringRef symbol) {
  if (symbol.consume_front("_ZL")) symbol = symbol.ltrim("0123456789");
  return symbol.starts_with("cudaLaunchKernel") || symbol.starts_with("cudaLaunchCooperativeKernel");
}

/// The symbol is weak, since a Makefile may link with NVIDIA's runtime, which gives way to warpscope's only later.
void markBefore(CallBase& launch) {
  IRBuilder<> builder(&launch);
  auto* const mark = cast<Function>(
      launch.getModule()->getOrInsertFunction("__warpscopeResultIsDiscarded", builder.getVoidTy()).getCallee());
  mark->setLinkage(GlobalValue::ExternalWeakLinkage);
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateIsNotNull(mark), launch.getIterator(), false));
  builder.CreateCall(mark);
}

}  // namespace

void markUncheckedLaunches(Module& hostModule) {
  for (Function& function : hostModule) {
    if (!isLaunch(function.getName()) || !function.getReturnType()->isIntegerTy()) continue;
    for (User* user : function.users()) {
      auto* call = dyn_cast<CallBase>(user);
      // A stub's launch comes from <<<...>>>, which the runtime knows already.
      if (call == nullptr || call->getCalledFunction() != &function || !call->use_empty() ||
          call->getFunction()->getName().contains("__device_stub__"))
        continue;
      markBefore(*call);
    }
  }
}

}  // namespace warpscope::passes
