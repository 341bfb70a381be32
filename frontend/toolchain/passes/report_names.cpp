#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "frontend/toolchain/passes/annotations.hpp"
#include "frontend/toolchain/passes/passes.hpp"

namespace warpscope::passes {
namespace {

using namespace llvm;

/// Pointers have no types in LLVM, so this goes by the smallest type that the kernel indexes the pointer with.
uint64_t pointeeBytes(const Argument& pointer, const DataLayout& layout) {
  uint64_t smallest = 0;
  for (const User* user : pointer.users()) {
    Type* type = nullptr;
    if (const auto* element = dyn_cast<GetElementPtrInst>(user)) type = element->getSourceElementType();
    if (getLoadStorePointerOperand(user) == &pointer) type = getLoadStoreType(const_cast<User*>(user));
    if (type == nullptr || !type->isSized()) continue;
    while (type->isArrayTy()) type = type->getArrayElementType();
    const uint64_t bytes = layout.getTypeAllocSize(type);
    if (smallest == 0 || bytes < smallest) smallest = bytes;
  }
  return smallest;
}

void describeParameters(const Function& kernel, raw_ostream& out) {
  for (const Argument& argument : kernel.args()) {
    if (argument.hasNoAliasAttr())
      out << "//@warpscope restrict " << kernel.getName() << ' ' << argument.getArgNo() << '\n';
    if (!argument.hasName()) continue;
    out << "//@warpscope parameter " << kernel.getName() << ' ' << argument.getArgNo() << ' '
        << argument.getName().split('.').first;
    const bool isPointer = argument.getType()->isPointerTy() && !argument.hasByValAttr();
    if (const uint64_t bytes = isPointer ? pointeeBytes(argument, kernel.getDataLayout()) : 0) out << ' ' << bytes;
    out << '\n';
  }
}

}  // namespace

void describeShape(Module& module, std::string_view symbol, Type& type) {
  std::string extents;
  Type* element = &type;
  for (; element->isArrayTy(); element = element->getArrayElementType()) {
    extents += ' ' + std::to_string(element->getArrayNumElements());
  }
  if (!element->isSized()) return;
  const uint64_t bytes = module.getDataLayout().getTypeAllocSize(element);
  module.appendModuleInlineAsm(("//@warpscope shape " + Twine(symbol) + " " + Twine(bytes) + extents).str());
}

void describeNames(Module& module) {
  std::string comments;
  raw_string_ostream out(comments);
  for (const Function* kernel : kernelsOf(module)) describeParameters(*kernel, out);
  for (const GlobalVariable& variable : module.globals()) {
    if (variable.getAddressSpace() == 0 || variable.getName().contains('.')) continue;
    describeShape(module, variable.getName(), *variable.getValueType());
  }
  if (!comments.empty()) module.appendModuleInlineAsm(comments);
}

}  // namespace warpscope::passes
