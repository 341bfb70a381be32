// The C++ library and the optimiser both make math operations for which NVPTX has no instruction and no library.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "frontend/toolchain/passes/passes.hpp"
#include "sim/math/math_library.hpp"

namespace warpscope::passes {
namespace {

using namespace llvm;

/// A call of the simulator's function `name`, or null if it has none.
Value* callLibrary(IRBuilder<>& builder, const std::string& name, Type* result, ArrayRef<Value*> arguments) {
  const std::string symbol = "__nv_" + name;
  if (findMathFunction(symbol) == nullptr) return nullptr;
  SmallVector<Type*> parameters;
  for (const Value* argument : arguments) parameters.push_back(argument->getType());
  Module& module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(module.getOrInsertFunction(symbol, FunctionType::get(result, parameters, false)),
                            arguments);
}

/// Likewise, in the precision of the first argument.
Value* callInPrecision(IRBuilder<>& builder, StringRef name, ArrayRef<Value*> arguments) {
  Type* real = arguments[0]->getType();
  if (!real->isFloatTy() && !real->isDoubleTy()) return nullptr;
  return callLibrary(builder, name.str() + (real->isFloatTy() ? "f" : ""), real, arguments);
}

Value* replacementOfCall(IRBuilder<>& builder, CallInst& call) {
  const Function* callee = call.getCalledFunction();
  if (callee == nullptr || !callee->isDeclaration() || call.arg_empty()) return nullptr;
  const SmallVector<Value*> arguments(call.args());
  const auto roundToInteger = [&](Intrinsic::ID rounding) {
    return builder.CreateFPToSI(builder.CreateUnaryIntrinsic(rounding, arguments[0]), call.getType());
  };
  switch (const Intrinsic::ID intrinsic = callee->getIntrinsicID()) {
    case Intrinsic::not_intrinsic:
      if (!call.doesNotAccessMemory()) return nullptr;  // It is the program's own, from another file.
      return callLibrary(builder, callee->getName().str(), call.getType(), arguments);
    case Intrinsic::lround:
    case Intrinsic::llround: return roundToInteger(Intrinsic::round);
    case Intrinsic::lrint:
    case Intrinsic::llrint: return roundToInteger(Intrinsic::rint);
    case Intrinsic::powi:
      return callInPrecision(builder, "pow", {arguments[0], builder.CreateSIToFP(arguments[1], call.getType())});
    default: return callInPrecision(builder, Intrinsic::getBaseName(intrinsic).split('.').second, arguments);
  }
}

Value* replacementOf(Instruction& instruction) {
  IRBuilder<> builder(&instruction);
  // The back end would take a remainder by dividing, which is not exact.
  if (instruction.getOpcode() == Instruction::FRem) {
    return callInPrecision(builder, "fmod", {instruction.getOperand(0), instruction.getOperand(1)});
  }
  auto* call = dyn_cast<CallInst>(&instruction);
  return call != nullptr ? replacementOfCall(builder, *call) : nullptr;
}

}  // namespace

void callMathLibrary(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (Value* replacement = replacementOf(instruction)) {
      instruction.replaceAllUsesWith(replacement);
      instruction.eraseFromParent();
    }
  }
}

}  // namespace warpscope::passes
