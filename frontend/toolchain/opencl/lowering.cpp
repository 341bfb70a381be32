#include "frontend/toolchain/opencl/lowering.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <algorithm>

namespace warpscope::opencl {
namespace {

using namespace llvm;

constexpr unsigned kSharedAddressSpace = 3;
constexpr std::array kHiddenParameters{"__warpscope_offset_x", "__warpscope_offset_y", "__warpscope_offset_z",
                                       "__warpscope_work_dim"};

/// The array of a `__local` parameter. Reports show the part after the last `_$_`.
std::string localSymbol(const std::string& kernel, const std::string& parameter, size_t index) {
  return kernel + "_$_" + std::to_string(index) + "_$_" + ptxName(parameter);
}

/// One kernel may call another, which then gets a copy that is a plain function.
void separateFromCallers(Function& kernel) {
  if (callsOf(&kernel).empty()) return;
  ValueToValueMapTy copies;
  Function* plain = CloneFunction(&kernel, copies);
  plain->setName(kernel.getName() + "_$_called");
  plain->setLinkage(GlobalValue::InternalLinkage);
  plain->setCallingConv(CallingConv::C);
  plain->removeFnAttr(Attribute::NoInline);
  for (CallInst* call : callsOf(&kernel)) {
    call->setCalledFunction(plain);
    call->setCallingConv(CallingConv::C);
  }
}

Constant* arrayFor(Argument& pointer, const Parameter& parameter) {
  Function& kernel = *pointer.getParent();
  const Align alignment = pointer.getParamAlign().valueOrOne();
  // Reports count in elements. A scalar or a vector is as large as its alignment.
  Type* element = structOf(parameter, *kernel.getParent());
  if (element == nullptr) element = FixedVectorType::get(Type::getInt8Ty(kernel.getContext()), alignment.value());
  auto* array = new GlobalVariable(*kernel.getParent(), ArrayType::get(element, 0), false, GlobalValue::ExternalLinkage,
                                   nullptr, localSymbol(kernel.getName().str(), parameter.name, pointer.getArgNo()),
                                   nullptr, GlobalValue::NotThreadLocal, kSharedAddressSpace);
  array->setAlignment(std::max(alignment, Align(16)));
  return array;
}

Function* withHiddenParameters(Function& kernel) {
  const Signature signature = signatureOf(kernel);
  SmallVector<Type*> types(kernel.getFunctionType()->params());
  types.append(kHiddenParameters.size(), Type::getInt64Ty(kernel.getContext()));
  Function* entry = Function::Create(FunctionType::get(kernel.getReturnType(), types, false),
                                     GlobalValue::ExternalLinkage, "", kernel.getParent());
  entry->setAttributes(kernel.getAttributes());
  entry->setSubprogram(kernel.getSubprogram());
  entry->splice(entry->begin(), &kernel);
  for (Argument& argument : kernel.args()) {
    const Parameter& parameter = signature.parameters[argument.getArgNo()];
    Value* replacement = entry->getArg(argument.getArgNo());
    replacement->setName(parameter.name);
    if (parameter.kind == Parameter::Kind::Local) replacement = arrayFor(argument, parameter);
    argument.replaceAllUsesWith(replacement);
  }
  entry->takeName(&kernel);
  // The annotation that marks it as a kernel follows.
  ValueAsMetadata::handleRAUW(&kernel, entry);
  kernel.eraseFromParent();
  return entry;
}

void inlineEverywhere(Function& function) {
  for (CallInst* call : callsOf(&function)) {
    InlineFunctionInfo info;
    if (call->getFunction() == &function || !InlineFunction(*call, info).isSuccess()) {
      throw BuildFailure{"error: '" + function.getName().str() + "' is recursive, which OpenCL C does not allow\n"};
    }
  }
  function.eraseFromParent();
}

/// Only a kernel can read its parameters, so each function that needs one moves into its callers.
void passHiddenParameter(llvm::Module& module, size_t index, const SmallPtrSetImpl<Function*>& kernels) {
  Function* marker = module.getFunction(kHiddenParameters.at(index));
  while (marker != nullptr && !marker->use_empty()) {
    auto* call = cast<CallInst>(marker->user_back());
    Function* caller = call->getFunction();
    if (kernels.contains(caller)) {
      call->replaceAllUsesWith(caller->getArg(caller->arg_size() - kHiddenParameters.size() + index));
      call->eraseFromParent();
    } else {
      inlineEverywhere(*caller);
    }
  }
}

/// The card's barrier fences all memory. An annotation tells the checks what the source's flags leave out, if it shows.
std::string barrierWithFlags(const Value& flags) {
  constexpr uint64_t kLocalFence = 1, kGlobalFence = 2;
  const auto* known = dyn_cast<ConstantInt>(&flags);
  std::string skipped;
  if (known != nullptr && (known->getZExtValue() & kLocalFence) == 0) skipped += " shared";
  if (known != nullptr && (known->getZExtValue() & kGlobalFence) == 0) skipped += " global";
  return "bar.sync 0;" + (skipped.empty() ? "" : " //@warpscope skips" + skipped);
}

}  // namespace

std::string ptxName(std::string name) {
  std::ranges::replace_if(name, [](char byte) { return !isASCII(byte); }, '_');
  return name;
}

std::vector<CallInst*> callsOf(Function* function) {
  std::vector<CallInst*> calls;
  if (function == nullptr) return calls;
  for (User* user : function->users()) {
    if (auto* call = dyn_cast<CallInst>(user)) calls.push_back(call);
  }
  return calls;
}

void lowerBarriers(llvm::Module& module) {
  for (CallInst* call : callsOf(module.getFunction("_Z7barrierj"))) {
    IRBuilder<> builder(call);
    CallInst* barrier = builder.CreateCall(InlineAsm::get(
        FunctionType::get(builder.getVoidTy(), false), barrierWithFlags(*call->getArgOperand(0)), "~{memory}", true));
    for (const auto attribute : {Attribute::Convergent, Attribute::NoMerge, Attribute::NoUnwind})
      barrier->addFnAttr(attribute);
    call->eraseFromParent();
  }
}

void splitUnalignedCharLoads(llvm::Module& module) {
  constexpr unsigned kChars = 16;
  Type* letter = Type::getInt8Ty(module.getContext());
  Type *whole = FixedVectorType::get(letter, kChars), *half = FixedVectorType::get(letter, kChars / 2);
  for (Function& function : module) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      auto* load = dyn_cast<LoadInst>(&instruction);
      if (load == nullptr || load->getType() != whole || load->getAlign() >= kChars) continue;
      IRBuilder<> builder(load);
      const auto part = [&](unsigned index) {
        Value* address = builder.CreateConstGEP1_32(half, load->getPointerOperand(), index);
        return builder.CreateAlignedLoad(half, address, load->getAlign(), load->isVolatile());
      };
      load->replaceAllUsesWith(concatenateVectors(builder, {part(0), part(1)}));
      load->eraseFromParent();
    }
  }
}

void lowerKernels(llvm::Module& module) {
  SmallVector<Function*> declared;
  for (Function& function : module) {
    if (isKernel(function)) declared.push_back(&function);
  }
  for (Function* kernel : declared) separateFromCallers(*kernel);
  SmallPtrSet<Function*, 8> kernels;
  for (Function* kernel : declared) kernels.insert(withHiddenParameters(*kernel));
  for (size_t index = 0; index < kHiddenParameters.size(); ++index) passHiddenParameter(module, index, kernels);
}

void sizeLocalParameter(std::string& ptx, const Signature& kernel, size_t index, size_t bytes) {
  const std::string name = ' ' + localSymbol(kernel.name, kernel.parameters[index].name, index) + '[';
  const size_t found = ptx.find(name + "];");
  if (found == std::string::npos) return;  // The kernel never uses it.
  ptx.insert(found + name.size(), std::to_string(bytes));
  constexpr std::string_view kExtern = ".extern ";
  ptx.erase(ptx.rfind(kExtern, found), kExtern.size());
}

}  // namespace warpscope::opencl
