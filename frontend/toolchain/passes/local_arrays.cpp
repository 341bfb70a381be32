#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>

#include "frontend/toolchain/passes/passes.hpp"

namespace warpscope::passes {
namespace {

using namespace llvm;

constexpr unsigned kLocalAddressSpace = 5;

/// Mangled like a static variable of a function, so that reports show the name from the source.
std::string symbolFor(const AllocaInst& array, unsigned serial) {
  StringRef name = array.getName().take_while([](char c) { return isAlnum(c) || c == '_'; });
  const std::string scope = "local" + std::to_string(serial);
  if (name.empty() || isDigit(name[0])) return "__" + scope;
  return formatv("_ZZ{0}{1}vE{2}{3}", scope.size(), scope, name.size(), name);
}

void declareInPtx(AllocaInst& array, const std::string& symbol) {
  const uint64_t bytes = array.getAllocationSize(array.getDataLayout())->getFixedValue();
  // nvcc aligns an array for the vectors that it may be cast to.
  const uint64_t alignment = std::max(array.getAlign().value(), std::min<uint64_t>(16, bit_floor(bytes)));
  const std::string code = formatv(".local .align {0} .b8 {1}[{2}];\n\tmov.u64 $0, {1};", alignment, symbol, bytes);
  IRBuilder<> builder(&array);
  auto* type = FunctionType::get(builder.getPtrTy(kLocalAddressSpace), false);
  // Its side effect keeps the declaration from being moved or repeated.
  CallInst* address = builder.CreateCall(InlineAsm::get(type, code, "=l", true));
  address->addRetAttr(Attribute::getWithAlignment(array.getContext(), array.getAlign()));
  for (User* user : make_early_inc_range(array.users())) {
    if (cast<Instruction>(user)->isLifetimeStartOrEnd()) cast<Instruction>(user)->eraseFromParent();
  }
  array.replaceAllUsesWith(builder.CreateAddrSpaceCast(address, array.getType()));
  array.eraseFromParent();
}

}  // namespace

void separateLocalArrays(Module& module) {
  SmallVector<AllocaInst*> arrays;
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      auto* local = dyn_cast<AllocaInst>(&instruction);
      const bool isArray = local != nullptr && local->isStaticAlloca() && local->getAllocatedType()->isArrayTy();
      if (isArray && !local->getAllocationSize(module.getDataLayout())->isZero()) arrays.push_back(local);
    }
  }
  for (const auto [serial, array] : enumerate(arrays)) {
    const std::string symbol = symbolFor(*array, serial);
    describeShape(module, symbol, *array->getAllocatedType());
    noteHome(*array, symbol);
    declareInPtx(*array, symbol);
  }
}

}  // namespace warpscope::passes
