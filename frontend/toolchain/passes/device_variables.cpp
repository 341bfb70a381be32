#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

#include "frontend/toolchain/passes/annotations.hpp"
#include "frontend/toolchain/passes/passes.hpp"

namespace warpscope::passes {
namespace {

using namespace llvm;

/// What host_defines.h gives to `__managed__`: an annotation on the device, and a section on the host.
constexpr StringRef kManagedMark = "warpscope.managed";

SmallVector<GlobalVariable*> managedVariables(Module& module) {
  SmallVector<GlobalVariable*> found;
  const GlobalVariable* annotations = module.getNamedGlobal("llvm.global.annotations");
  if (annotations == nullptr) return found;
  for (const Value* entry : annotations->getInitializer()->operand_values()) {
    auto* variable = dyn_cast<GlobalVariable>(cast<User>(entry)->getOperand(0)->stripPointerCasts());
    if (variable != nullptr && isMark(*cast<User>(entry)->getOperand(1), kManagedMark)) found.push_back(variable);
  }
  return found;
}

CallInst* registrationOf(GlobalVariable& variable) {
  for (User* user : variable.users()) {
    auto* call = dyn_cast<CallInst>(user);
    if (call != nullptr && call->getCalledOperand()->getName() == "__cudaRegisterVar") return call;
  }
  return nullptr;
}

/// `void* address() { if (!slot) __cudaInitModule(handle); return slot; }`, which is what nvcc's code does.
void defineAddressFunction(Function& function, GlobalVariable& slot) {
  Module& module = *function.getParent();
  IRBuilder<> builder(module.getContext());
  PointerType* pointer = builder.getPtrTy();
  const auto newBlock = [&] { return BasicBlock::Create(module.getContext(), "", &function); };
  BasicBlock *entry = newBlock(), *load = newBlock(), *done = newBlock();
  builder.SetInsertPoint(entry);
  builder.CreateCondBr(builder.CreateIsNull(builder.CreateLoad(pointer, &slot)), load, done);
  builder.SetInsertPoint(load);
  builder.CreateCall(module.getOrInsertFunction("__cudaInitModule", builder.getInt8Ty(), pointer),
                     builder.CreateLoad(pointer, module.getNamedGlobal("__cuda_gpubin_handle")));
  builder.CreateBr(done);
  builder.SetInsertPoint(done);
  builder.CreateRet(builder.CreateLoad(pointer, &slot));
}

/// Has the runtime leave the variable's address in a new slot.
GlobalVariable& registerAsManaged(GlobalVariable& variable, CallInst& registration) {
  Module& module = *variable.getParent();
  auto* pointer = PointerType::getUnqual(module.getContext());
  auto* slot = cast<GlobalVariable>(module.getOrInsertGlobal((variable.getName() + ".slot").str(), pointer));
  slot->setLinkage(GlobalValue::InternalLinkage);
  slot->setInitializer(ConstantPointerNull::get(pointer));
  registration.setCalledFunction(
      module.getOrInsertFunction("__cudaRegisterManagedVar", registration.getFunctionType()));
  registration.setArgOperand(1, slot);
  return *slot;
}

void redirect(GlobalVariable& variable) {
  auto* type = FunctionType::get(PointerType::getUnqual(variable.getContext()), false);
  auto* address = Function::Create(type, variable.getLinkage(), variable.getName() + ".address", variable.getParent());
  if (CallInst* registration = registrationOf(variable)) {
    defineAddressFunction(*address, registerAsManaged(variable, *registration));
  }
  convertUsersOfConstantsToInstructions({&variable}, nullptr, false);
  for (Use& use : make_early_inc_range(variable.uses())) {
    auto* user = dyn_cast<Instruction>(use.getUser());
    if (user == nullptr) continue;
    // Nothing may stand in front of a phi.
    BasicBlock& entry = user->getFunction()->getEntryBlock();
    auto* choice = dyn_cast<PHINode>(user);
    use.set(IRBuilder<>(choice != nullptr ? entry.getTerminator() : user).CreateCall(address));
  }
}

}  // namespace

void markManagedVariables(Module& deviceModule) {
  LLVMContext& context = deviceModule.getContext();
  for (GlobalVariable* variable : managedVariables(deviceModule)) {
    Metadata* fields[] = {ValueAsMetadata::get(variable), MDString::get(context, "managed"),
                          ValueAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), 1))};
    deviceModule.getOrInsertNamedMetadata("nvvm.annotations")->addOperand(MDNode::get(context, fields));
  }
}

void exportDeviceVariables(Module& hostModule) {
  for (GlobalVariable& variable : hostModule.globals()) {
    // The mangled name of a static variable has an L, and that of one in an unnamed namespace says so.
    const StringRef name = variable.getName();
    const bool isPrivate = name.starts_with("_ZL") || name.starts_with("_ZZ") || name.contains("_GLOBAL__N");
    // The text of a variable's name is passed to its registration too, and has no name of its own.
    if (isPrivate || name.empty() || registrationOf(variable) == nullptr) continue;
    variable.setLinkage(GlobalValue::WeakAnyLinkage);
    variable.setDSOLocal(false);  // A shared library could not be linked otherwise.
  }
}

void redirectManagedVariables(Module& hostModule) {
  for (GlobalVariable& variable : hostModule.globals()) {
    if (variable.getSection() != kManagedMark) continue;
    variable.setSection("");
    if (variable.isDeclaration() || registrationOf(variable) != nullptr) redirect(variable);
  }
}

}  // namespace warpscope::passes
