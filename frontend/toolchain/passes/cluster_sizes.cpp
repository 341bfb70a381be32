#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include "frontend/toolchain/passes/annotations.hpp"
#include "frontend/toolchain/passes/passes.hpp"

namespace warpscope::passes {

using namespace llvm;

void describeClusters(Module& module) {
  const GlobalVariable* annotations = module.getNamedGlobal("llvm.global.annotations");
  if (annotations == nullptr) return;
  for (const Value* value : annotations->getInitializer()->operand_values()) {
    // An entry has what is annotated, the mark, a file, a line, and the further arguments.
    const auto* entry = cast<User>(value);
    if (!isMark(*entry->getOperand(1), "warpscope.cluster")) continue;
    std::string comment = ("//@warpscope cluster " + entry->getOperand(0)->stripPointerCasts()->getName()).str();
    const auto* sizes = dyn_cast<GlobalVariable>(entry->getOperand(4)->stripPointerCasts());
    for (unsigned axis = 0; sizes != nullptr && axis < 3; ++axis) {
      const auto* size = dyn_cast_or_null<ConstantInt>(sizes->getInitializer()->getAggregateElement(axis));
      comment += ' ' + std::to_string(size != nullptr ? size->getZExtValue() : 1);
    }
    module.appendModuleInlineAsm(sizes != nullptr ? comment : comment + " 0");
  }
}

}  // namespace warpscope::passes
