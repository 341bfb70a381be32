#include <llvm/ADT/SmallString.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>

#include "frontend/toolchain/passes/passes.hpp"

namespace warpscope::passes {
namespace {

using namespace llvm;

/// The innermost place in the user's source that `location` was inlined into, if that has a line.
DILocation* userLocation(DILocation* location) {
  while (location != nullptr && location->getInlinedAt() != nullptr && isLibraryCode(*location->getScope())) {
    location = location->getInlinedAt();
  }
  return location != nullptr && location->getLine() != 0 ? location : nullptr;
}

DILocation* lineOf(const Value* value) {
  const auto* instruction = dyn_cast_or_null<Instruction>(value);
  return instruction != nullptr ? userLocation(instruction->getDebugLoc().get()) : nullptr;
}

/// Where an address was worked out, or one of the addresses if the access serves two branches.
DILocation* lineOfAddress(const Value* address) {
  if (const auto* choice = dyn_cast_or_null<PHINode>(address)) return lineOf(choice->getIncomingValue(0));
  return lineOf(address);
}

/// The place that `noteLines` left on an access.
DILocation* notedLine(const Instruction& instruction, DISubprogram& source) {
  const MDNode* notes = instruction.getMetadata(LLVMContext::MD_annotation);
  const auto* note = notes != nullptr ? dyn_cast<MDTuple>(notes->getOperand(0)) : nullptr;
  if (note == nullptr || note->getNumOperands() != 4) return nullptr;
  const auto text = [&](unsigned index) { return cast<MDString>(note->getOperand(index))->getString(); };
  unsigned line = 0, column = 0;
  if (text(0).getAsInteger(10, line) || text(1).getAsInteger(10, column)) return nullptr;
  LLVMContext& context = source.getContext();
  return DILocation::get(context, line, column,
                         DILexicalBlockFile::get(context, &source, DIFile::get(context, text(2), text(3)), 0));
}

/// An instruction that was merged from two lines, or moved, has none. The code that it works with tells the most.
DILocation* borrowLine(const Instruction& instruction) {
  if (DILocation* found = lineOfAddress(getLoadStorePointerOperand(&instruction))) return found;
  for (const User* user : instruction.users()) {
    if (DILocation* found = lineOf(user)) return found;
  }
  for (const Value* operand : instruction.operands()) {
    if (DILocation* found = lineOf(operand)) return found;
  }
  for (const Instruction* before = &instruction; before != nullptr; before = before->getPrevNode()) {
    if (DILocation* found = lineOf(before)) return found;
  }
  for (const Instruction* after = &instruction; after != nullptr; after = after->getNextNode()) {
    if (DILocation* found = lineOf(after)) return found;
  }
  return nullptr;
}

/// LLVM leaves out of PTX where a function was inlined. So the user's calls travel in the name of a made-up file,
/// "FILE|inlined at|LINE COLUMN|FILE...", of which frontend/toolchain/cuda/inlined_calls.cpp makes PTX's own
/// directives.
DILocation* withCallers(DILocation* location) {
  std::string calls;
  for (const DILocation* call = userLocation(location->getInlinedAt());
       call != nullptr && !isLibraryCode(*call->getScope()); call = userLocation(call->getInlinedAt())) {
    calls += "|inlined at|" + std::to_string(call->getLine()) + ' ' + std::to_string(call->getColumn()) + '|' +
             pathOf(*call);
  }
  if (calls.empty()) return location;
  LLVMContext& context = location->getContext();
  DIFile* file = DIFile::get(context, pathOf(*location) + calls, "");
  return DILocation::get(context, location->getLine(), location->getColumn(),
                         DILexicalBlockFile::get(context, location->getScope(), file, 0), location->getInlinedAt());
}

}  // namespace

bool isLibraryCode(const DIScope& scope) {
  SmallString<256> path(scope.getFilename());
  if (!sys::path::is_absolute(path)) path = (scope.getDirectory() + "/" + scope.getFilename()).str();
  sys::path::remove_dots(path, true);
  const StringRef name = path;
  return name.contains("/include/warpscope/") || name.contains("/include/c++/") || name.contains("/lib/clang/") ||
         name.starts_with("/usr/include/");
}

std::string pathOf(const DILocation& location) {
  SmallString<256> path(sys::path::is_absolute(location.getFilename()) ? "" : location.getDirectory());
  sys::path::append(path, location.getFilename());
  return path.str().str();
}

void inlineLibraryCode(Module& module) {
  for (Function& function : module) {
    const DISubprogram* source = function.getSubprogram();
    if (source == nullptr || !isLibraryCode(*source)) continue;
    function.removeFnAttr(Attribute::NoInline);
    function.addFnAttr(Attribute::AlwaysInline);
  }
}

void noteLines(Function& function) {
  LLVMContext& context = function.getContext();
  for (Instruction& instruction : instructions(function)) {
    const DILocation* location = isa<LoadInst, StoreInst>(instruction) ? lineOf(&instruction) : nullptr;
    if (location == nullptr || isLibraryCode(*location->getScope())) continue;
    // An annotation is the only metadata of ours that moving an instruction leaves on it.
    Metadata* fields[] = {MDString::get(context, std::to_string(location->getLine())),
                          MDString::get(context, std::to_string(location->getColumn())),
                          MDString::get(context, location->getFilename()),
                          MDString::get(context, location->getDirectory())};
    instruction.setMetadata(LLVMContext::MD_annotation, MDTuple::get(context, {MDTuple::get(context, fields)}));
  }
}

void attributeToUserLines(Function& function) {
  DISubprogram* source = function.getSubprogram();
  if (source == nullptr) return;
  DILocation* previous = DILocation::get(function.getContext(), source->getLine(), 0, source);
  for (BasicBlock& block : function) {
    for (Instruction& instruction : block) {
      if (isa<PHINode, AllocaInst>(instruction)) continue;
      DILocation* location = lineOf(&instruction);
      if (location == nullptr) location = notedLine(instruction, *source);
      if (location == nullptr) location = borrowLine(instruction);
      if (location != nullptr) previous = location;
      instruction.setDebugLoc(previous);
    }
  }
  // Only now, since instructions borrow lines from one another.
  for (Instruction& instruction : instructions(function)) {
    if (DILocation* location = instruction.getDebugLoc().get()) instruction.setDebugLoc(withCallers(location));
  }
}

}  // namespace warpscope::passes
