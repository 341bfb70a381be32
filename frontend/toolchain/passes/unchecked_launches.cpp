#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "frontend/toolchain/passes/passes.hpp"

namespace warpscope::passes {
namespace {

using namespace llvm;

/// The C function, or one of the header's static templates around it.
bool isLaunch(StringRef symbol) {
  if (symbol.consume_front("_ZL")) symbol = symbol.ltrim("0123456789");
  return symbol.starts_with("cudaLaunchKernel") || symbol.starts_with("cudaLaunchCooperativeKernel");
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
      const FunctionCallee mark =
          hostModule.getOrInsertFunction("__warpscopeResultIsDiscarded", Type::getVoidTy(hostModule.getContext()));
      CallInst::Create(mark, "", call->getIterator())->setDebugLoc(call->getDebugLoc());
    }
  }
}

}  // namespace warpscope::passes
