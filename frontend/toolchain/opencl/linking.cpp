// Joins programs with each other, and with the built-in functions.

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Linker/Linker.h>

#include "frontend/toolchain/opencl/lowering.hpp"
#include "frontend/toolchain/opencl/workspace.hpp"

namespace warpscope::opencl {
namespace {

using namespace llvm;

std::string bitcodeOf(const llvm::Module& module) {
  std::string bitcode;
  raw_string_ostream out(bitcode);
  WriteBitcodeToFile(module, out);
  return bitcode;
}

/// A line of the log for each symbol that is used, and that neither the module nor the simulator defines.
std::string undefinedSymbols(const llvm::Module& module) {
  std::string log;
  for (const GlobalValue& value : module.global_values()) {
    const StringRef name = value.getName();
    const bool isProvided =
        name.starts_with("llvm.") || name.starts_with("__nv_") || name.starts_with("__warpscope_") || name == "vprintf";
    if (value.isDeclaration() && !value.use_empty() && !isProvided) {
      log += "error: '" + demangle(name) + "' is used but never defined\n";
    }
  }
  return log;
}

/// LLVM's back end would crash on a name that is not ASCII.
void keepNamesToAscii(llvm::Module& module) {
  for (GlobalValue& value : module.global_values()) {
    const std::string name = value.getName().str();
    if (const auto* function = dyn_cast<Function>(&value); function && isKernel(*function) && ptxName(name) != name) {
      throw BuildFailure{"error: the name of the kernel '" + name + "' must be ASCII\n"};
    }
    value.setName(ptxName(name));
  }
}

/// Only kernels are called from outside. Functions without lines are built-in, and count on their caller's line.
void makePrivate(llvm::Module& module) {
  for (Function& function : module) {
    function.removeFnAttr("target-cpu");
    function.removeFnAttr("target-features");
    if (function.isDeclaration() || isKernel(function)) continue;
    function.setLinkage(GlobalValue::InternalLinkage);
    if (function.getSubprogram() != nullptr) continue;
    function.removeFnAttr(Attribute::OptimizeNone);
    function.removeFnAttr(Attribute::NoInline);
    function.addFnAttr(Attribute::AlwaysInline);
  }
  for (GlobalVariable& variable : module.globals()) {
    if (variable.isDeclaration() || variable.hasAppendingLinkage()) continue;
    variable.setLinkage(GlobalValue::InternalLinkage);
    // Clang names a kernel's variables "kernel.name", which is no name in PTX.
    if (const auto [scope, name] = variable.getName().split('.'); !scope.empty() && !name.empty()) {
      variable.setName((scope + "_$_" + name).str());
    }
  }
}

}  // namespace

Binary linkBinaries(const std::vector<const Binary*>& parts, Binary::Type type) {
  Workspace workspace;
  Binary linked{.type = type};
  ModulePointer whole;
  for (const Binary* part : parts) {
    ModulePointer module = workspace.read(part->bitcode);
    if (whole) {
      workspace.link(*whole, std::move(module), Linker::None);
    } else {
      whole = std::move(module);
    }
    linked.optimize &= part->optimize;
    linked.sources.insert(linked.sources.end(), part->sources.begin(), part->sources.end());
  }
  linked.bitcode = bitcodeOf(*whole);
  return linked;
}

std::string lowerForPtx(const std::string& bitcode, const std::vector<std::string>& libraries) {
  Workspace workspace;
  const ModulePointer module = workspace.read(bitcode);
  lowerPrintf(*module);
  lowerBarriers(*module);
  splitUnalignedCharLoads(*module);
  for (const std::string& library : libraries) {
    if (!undefinedSymbols(*module).empty()) workspace.link(*module, workspace.open(library), Linker::LinkOnlyNeeded);
  }
  if (std::string log = undefinedSymbols(*module); !log.empty()) throw BuildFailure{std::move(log)};
  keepNamesToAscii(*module);
  makePrivate(*module);
  lowerKernels(*module);
  module->setTargetTriple(kPtxTarget);
  return bitcodeOf(*module);
}

}  // namespace warpscope::opencl
