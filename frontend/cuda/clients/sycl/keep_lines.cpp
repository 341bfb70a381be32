// AdaptiveCpp strips a kernel of its source lines just before it makes PTX. `warpscope run` preloads this into its
// programs, where it takes the place of two functions of LLVM's. It calls only LLVM's C interface, so that it works
// with whichever version AdaptiveCpp has loaded.

#include <dlfcn.h>
#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/IRReader.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

// AdaptiveCpp opens LLVM for itself alone, so its functions are found only through the library that calls us.
#define OF_LLVM(name) reinterpret_cast<decltype(&(name))>(dlsym(caller, #name))

namespace {

LLVMMetadataRef functionAround(LLVMMetadataRef scope, LLVMContextRef context, void* caller) {
  while (OF_LLVM(LLVMGetMetadataKind)(scope) != LLVMDISubprogramMetadataKind) {
    LLVMValueRef fileAndScope[2];  // All that a block has.
    OF_LLVM(LLVMGetMDNodeOperands)(OF_LLVM(LLVMMetadataAsValue)(context, scope), fileAndScope);
    scope = OF_LLVM(LLVMValueAsMetadata)(fileAndScope[1]);
  }
  return scope;
}

/// The function of the source that all of this one's code was inlined from. Null if it has no lines.
LLVMMetadataRef sourceOf(LLVMValueRef function, void* caller) {
  for (auto* block = OF_LLVM(LLVMGetFirstBasicBlock)(function); block != nullptr;
       block = OF_LLVM(LLVMGetNextBasicBlock)(block)) {
    for (auto* at = OF_LLVM(LLVMGetFirstInstruction)(block); at != nullptr; at = OF_LLVM(LLVMGetNextInstruction)(at)) {
      LLVMMetadataRef scope = nullptr;
      for (auto* line = OF_LLVM(LLVMInstructionGetDebugLoc)(at); line != nullptr;
           line = OF_LLVM(LLVMDILocationGetInlinedAt)(line))
        scope = OF_LLVM(LLVMDILocationGetScope)(line);
      if (scope != nullptr)
        return functionAround(scope, OF_LLVM(LLVMGetTypeContext)(OF_LLVM(LLVMTypeOf)(function)), caller);
    }
  }
  return nullptr;
}

/// A copy that `context` owns. Functions that were compiled for the host ask for a description
/// of each call that they make, at which LLVM's PTX writer crashes. The C interface can change that only in the text.
LLVMModuleRef withoutCallDescriptions(LLVMModuleRef module, LLVMContextRef context, void* caller) {
  char* const printed = OF_LLVM(LLVMPrintModuleToString)(module);
  std::string text = printed;
  OF_LLVM(LLVMDisposeMessage)(printed);
  constexpr std::string_view kFlag = "DIFlagAllCallsDescribed";
  for (auto at = text.find(kFlag); at != std::string::npos; at = text.find(kFlag, at))
    text.replace(at, kFlag.size(), kFlag.size(), '0');
  LLVMModuleRef copy = nullptr;
  char* complaint = nullptr;
  OF_LLVM(LLVMParseIRInContext)(
      context, OF_LLVM(LLVMCreateMemoryBufferWithMemoryRangeCopy)(text.data(), text.size(), ""), &copy, &complaint);
  if (copy == nullptr) {
    std::fprintf(stderr, "warpscope: LLVM cannot read back the SYCL kernel that it wrote: %s\n", complaint);
    std::abort();
  }
  return copy;
}

}  // namespace

#define WRITE_BITCODE \
  "_ZN4llvm18WriteBitcodeToFileERKNS_6ModuleERNS_11raw_ostreamEbPKNS_18ModuleSummaryIndexEbPSt5arrayIjLm5EE"

bool stripDebugInfo(LLVMModuleRef module) asm("_ZN4llvm14StripDebugInfoERNS_6ModuleE");
void writeBitcode(LLVMModuleRef module, void* stream, bool keepsOrder, const void* index, bool makesHash,
                  void* hash) asm(WRITE_BITCODE);

bool stripDebugInfo(LLVMModuleRef /*module*/) { return false; }

/// A kernel is a wrapper that AdaptiveCpp has made, and its lines count only if it stands for a function of the source.
void writeBitcode(LLVMModuleRef module, void* stream, bool keepsOrder, const void* index, bool makesHash, void* hash) {
  Dl_info file{};
  dladdr(__builtin_return_address(0), &file);
  void* const caller = dlopen(file.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  for (auto* function = OF_LLVM(LLVMGetFirstFunction)(module); function != nullptr;
       function = OF_LLVM(LLVMGetNextFunction)(function)) {
    auto* const source = OF_LLVM(LLVMGetSubprogram)(function) == nullptr ? sourceOf(function, caller) : nullptr;
    if (source != nullptr) OF_LLVM(LLVMSetSubprogram)(function, source);
  }
  auto* const context = OF_LLVM(LLVMContextCreate)();
  reinterpret_cast<decltype(&writeBitcode)>(dlsym(caller, WRITE_BITCODE))(
      withoutCallDescriptions(module, context, caller), stream, keepsOrder, index, makesHash, hash);
  OF_LLVM(LLVMContextDispose)(context);
}
