#include "frontend/toolchain/opencl/workspace.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/MemoryBuffer.h>

#include "frontend/toolchain/opencl/compiler.hpp"

namespace warpscope::opencl {
namespace {

using namespace llvm;

void addToLog(const DiagnosticInfo* diagnostic, void* log) {
  if (diagnostic->getSeverity() != DS_Error) return;
  raw_string_ostream out(*static_cast<std::string*>(log));
  DiagnosticPrinterRawOStream printer(out);
  diagnostic->print(printer << "error: ");
  out << '\n';
}

ModulePointer take(Expected<ModulePointer> module) {
  if (!module) throw BuildFailure{"error: " + toString(module.takeError()) + '\n'};
  return std::move(*module);
}

}  // namespace

Workspace::Workspace() { context_.setDiagnosticHandlerCallBack(addToLog, &log_); }

ModulePointer Workspace::read(const std::string& bitcode) {
  return take(parseBitcodeFile({bitcode, "program"}, context_));
}

ModulePointer Workspace::open(const std::string& path) {
  auto file = MemoryBuffer::getFile(path);
  if (!file) throw BuildFailure{"error: cannot read '" + path + "': " + file.getError().message() + '\n'};
  return take(getOwningLazyBitcodeModule(std::move(*file), context_));
}

void Workspace::link(llvm::Module& into, ModulePointer part, unsigned flags) {
  if (Linker::linkModules(into, std::move(part), flags)) throw BuildFailure{log_};
}

}  // namespace warpscope::opencl
