#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "frontend/toolchain/opencl/lowering.hpp"

namespace warpscope::opencl {
namespace {

using namespace llvm;

/// "%5v2hlf" becomes "%5f,%5f".
std::string withoutVectors(StringRef format) {
  std::string result;
  for (size_t start = 0; (start = format.find('%')) != StringRef::npos;) {
    const size_t modifiers = std::min(format.find_first_not_of("-+ #0123456789.", start + 1), format.size());
    const StringRef head = format.slice(start, modifiers);
    result += format.take_front(start);
    format = format.drop_front(modifiers);
    unsigned count = 1;
    if (format.consume_front("v") && !format.consumeInteger(10, count)) format.consume_front("hl");
    const StringRef tail = format.take_front(std::min(format.find_first_not_of("hl"), format.size()) + 1);
    for (unsigned i = 0; i < std::min(count, 16U); ++i) result += ((i == 0 ? "" : ",") + head + tail).str();
    format = format.drop_front(tail.size());
  }
  return result + format.str();
}

/// The arguments as C would promote them, with vectors taken apart.
SmallVector<Value*> printedValues(IRBuilder<>& builder, CallInst& call) {
  SmallVector<Value*> values;
  for (Value* argument : drop_begin(call.args())) {
    const auto* vector = dyn_cast<FixedVectorType>(argument->getType());
    for (unsigned i = 0; i < (vector != nullptr ? vector->getNumElements() : 1); ++i) {
      Value* value = vector != nullptr ? builder.CreateExtractElement(argument, i) : argument;
      const Type* type = value->getType();
      if (type->isFloatingPointTy()) value = builder.CreateFPExt(value, builder.getDoubleTy());
      if (type->isIntegerTy(8) || type->isIntegerTy(16)) value = builder.CreateSExt(value, builder.getInt32Ty());
      if (type->isPointerTy()) value = builder.CreateAddrSpaceCast(value, builder.getPtrTy());
      values.push_back(value);
    }
  }
  return values;
}

/// Programs often print a size_t with %d. Left as it is, it would shift every argument after it.
void fitIntegers(IRBuilder<>& builder, StringRef format, MutableArrayRef<Value*> values) {
  for (size_t start = 0; !values.empty() && (start = format.find('%')) != StringRef::npos;) {
    const size_t last = format.find_first_not_of("-+ #0123456789.hljzt", start + 1);
    if (last == StringRef::npos || format[last] == '*') return;
    const char conversion = format[last];
    const bool isWide = format.slice(start, last).find_first_of("ljzt") != StringRef::npos;
    format = format.drop_front(last + 1);
    if (conversion == '%') continue;
    if (Value*& value = values.front(); value->getType()->isIntegerTy() && StringRef("cdiouxX").contains(conversion)) {
      value = builder.CreateIntCast(value, builder.getIntNTy(isWide ? 64 : 32), conversion == 'd' || conversion == 'i');
    }
    values = values.drop_front();
  }
}

Value* packOnStack(IRBuilder<>& builder, ArrayRef<Value*> values) {
  if (values.empty()) return ConstantPointerNull::get(builder.getPtrTy());
  SmallVector<Type*> types;
  for (const Value* value : values) types.push_back(value->getType());
  StructType* layout = StructType::get(builder.getContext(), types);
  BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  Value* pack = IRBuilder<>(&entry, entry.begin()).CreateAlloca(layout);
  for (unsigned i = 0; i < values.size(); ++i) builder.CreateStore(values[i], builder.CreateStructGEP(layout, pack, i));
  return pack;
}

}  // namespace

void lowerPrintf(llvm::Module& module) {
  for (CallInst* call : callsOf(module.getFunction("printf"))) {
    IRBuilder<> builder(call);
    Value* format = call->getArgOperand(0);
    SmallVector<Value*> values = printedValues(builder, *call);
    if (StringRef text; getConstantStringInfo(format, text)) {
      const std::string plain = withoutVectors(text);
      fitIntegers(builder, plain, values);
      format = builder.CreateGlobalString(plain, ".format", format->getType()->getPointerAddressSpace());
    }
    const FunctionCallee print =
        module.getOrInsertFunction("vprintf", builder.getInt32Ty(), builder.getPtrTy(), builder.getPtrTy());
    Value* count = builder.CreateCall(
        print, {builder.CreateAddrSpaceCast(format, builder.getPtrTy()), packOnStack(builder, values)});
    // OpenCL's gives 0 or -1.
    call->replaceAllUsesWith(builder.CreateAShr(count, 31));
    call->eraseFromParent();
  }
}

}  // namespace warpscope::opencl
