#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Instructions.h>

#include <string>

namespace llvm {
class LazyValueInfo;
class LoopInfo;
class ScalarEvolution;
}  // namespace llvm

// Finding an index that leaves its row or its struct member, and yet stays inside the variable or the allocation.
//
// These passes add no instruction, so the optimiser and the back end do what they would do without them. Before
// optimisation, each address that the source wrote as a subscript gets a name that says so. Afterwards, each access
// through such an address gets a note with formulas for its index and for the array's start, unless the index is known
// to be in range. sim/analysis/objects/subscript_notes.hpp has the form of a note.

namespace warpscope::passes {

/// One `[i]` of the source, into an array that is only a part of something.
struct Subscript {
  uint64_t extent = 0, elementBytes = 0;
  std::string kind;  ///< "member", "row", "first-row" for `a[0][i]`, or "array".
  std::string name;  ///< May be empty.
};

void nameSubscripts(llvm::Function& function);

/// The subscripts that an address was named for, innermost first. Pointer arithmetic ends the list.
llvm::SmallVector<Subscript> subscriptsOf(const llvm::Value& address);

/// Keeps the optimiser from folding the subscript's index into its address.
void hideIndex(llvm::GetElementPtrInst& subscript);
/// What `hideIndex` has hidden, or else the index itself.
llvm::Value& revealed(llvm::Value& index);

struct FunctionAnalyses {
  llvm::ScalarEvolution& evolution;
  llvm::LazyValueInfo& ranges;
  llvm::DominatorTree& dominators;
};

bool hasSubscripts(const llvm::Function& function);
/// Must follow `attributeToUserLines`, since a note travels in the name of its access's file.
void noteSubscripts(llvm::Function& function, const FunctionAnalyses& analyses);

}  // namespace warpscope::passes
