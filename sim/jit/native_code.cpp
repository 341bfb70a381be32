#include "sim/jit/native_code.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/LLJITUtils.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <map>
#include <mutex>
#include <set>
#include <stdexcept>

namespace warpscope::jit {
namespace {

/// PTX has been optimised already. What is left is to put its registers into the host's, and to tidy up the checks.
constexpr const char* kPasses =
    "function(sroa,early-cse),cgscc(inline),function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,"
    "lower-expect,simplifycfg,loop-mssa(licm),loop(loop-unroll-full),instsimplify,simplifycfg,adce),globaldce";
constexpr const char* kFewestPasses = "function(sroa,lower-expect)";

std::string digestOf(std::string_view bytes) {
  return to_string(boost::uuids::name_generator_sha1(boost::uuids::uuid{})(bytes.data(), bytes.size()));
}

std::string takeText(char* text) {
  std::string copy = text;
  LLVMDisposeMessage(text);
  return copy;
}

std::string takeBytes(LLVMMemoryBufferRef buffer) {
  std::string copy(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
  LLVMDisposeMemoryBuffer(buffer);
  return copy;
}

void check(LLVMErrorRef error) {
  if (error != nullptr) throw std::logic_error(fmt::format("LLVM failed: {}", LLVMGetErrorMessage(error)));
}

class Backend {
 public:
  Backend() {
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    check(LLVMOrcCreateLLJIT(&jit_, nullptr));
    // This fails if the program has loaded us privately, and then gdb cannot see kernels.
    if (LLVMErrorRef error = LLVMOrcLLJITEnableDebugSupport(jit_)) LLVMConsumeError(error);
    triple_ = LLVMOrcLLJITGetTripleString(jit_);
    // Where the processor lacks an instruction, LLVM calls these. The program may have loaded us privately.
    for (const char* library : {"libm.so.6", "libgcc_s.so.1"}) dlopen(library, RTLD_NOW | RTLD_GLOBAL);
  }

  void* load(Ir& ir, LLVMValueRef entry, bool optimize, const CodeCache& cache) {
    const std::lock_guard lock(mutex_);
    const std::string bitcode = takeBytes(LLVMWriteBitcodeToMemoryBuffer(ir.module()));
    const std::string key = digestOf(cpu_ + features_ + (optimize ? kPasses : kFewestPasses) + bitcode);
    if (const auto known = entries_.find(key); known != entries_.end()) return known->second;

    const std::string symbol = "kernel." + key;
    const auto compileNamed = [&] {
      LLVMSetValueName2(entry, symbol.data(), symbol.size());
      return compile(ir.module(), optimize);
    };
    const std::string object = cache ? cache(symbol, compileNamed) : compileNamed();
    for (const auto& [name, address] : ir.hostSymbols()) define(name, address);
    check(LLVMOrcLLJITAddObjectFile(jit_, LLVMOrcLLJITGetMainJITDylib(jit_),
                                    LLVMCreateMemoryBufferWithMemoryRangeCopy(object.data(), object.size(), "")));
    LLVMOrcExecutorAddress address = 0;
    check(LLVMOrcLLJITLookup(jit_, &address, symbol.c_str()));
    return entries_[key] = reinterpret_cast<void*>(address);
  }

 private:
  std::string compile(LLVMModuleRef module, bool optimize) const {
    char* message = nullptr;
    LLVMTargetRef target = nullptr;
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &message) ||
        LLVMGetTargetFromTriple(triple_.c_str(), &target, &message)) {
      throw std::logic_error("LLVM refused a kernel: " + takeText(message));
    }
    LLVMDisposeMessage(message);
    LLVMTargetMachineRef machine = LLVMCreateTargetMachine(target, triple_.c_str(), cpu_.c_str(), features_.c_str(),
                                                           optimize ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone,
                                                           LLVMRelocPIC, LLVMCodeModelSmall);
    LLVMSetTarget(module, triple_.c_str());
    LLVMSetDataLayout(module, LLVMOrcLLJITGetDataLayoutStr(jit_));

    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    check(LLVMRunPasses(module, optimize ? kPasses : kFewestPasses, machine, options));
    LLVMDisposePassBuilderOptions(options);

    LLVMMemoryBufferRef object = nullptr;
    const bool failed = LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &message, &object);
    LLVMDisposeTargetMachine(machine);
    if (failed) throw std::logic_error("LLVM could not compile a kernel: " + takeText(message));
    return takeBytes(object);
  }

  void define(const std::string& name, void* address) {
    if (!defined_.insert(name).second) return;
    LLVMOrcCSymbolMapPair symbol{LLVMOrcLLJITMangleAndIntern(jit_, name.c_str()),
                                 {reinterpret_cast<uintptr_t>(address), {LLVMJITSymbolGenericFlagsExported, 0}}};
    check(LLVMOrcJITDylibDefine(LLVMOrcLLJITGetMainJITDylib(jit_), LLVMOrcAbsoluteSymbols(&symbol, 1)));
  }

  std::mutex mutex_;
  LLVMOrcLLJITRef jit_ = nullptr;
  std::string triple_, cpu_ = takeText(LLVMGetHostCPUName()), features_ = takeText(LLVMGetHostCPUFeatures());
  std::set<std::string> defined_;
  std::map<std::string, void*> entries_;
};

}  // namespace

void* loadNativeCode(Ir& ir, LLVMValueRef entry, bool optimize, const CodeCache& cache) {
  // Never destroyed: a program's static destructors may still launch kernels.
  static auto* const backend = new Backend;
  return backend->load(ir, entry, optimize, cache);
}

}  // namespace warpscope::jit
