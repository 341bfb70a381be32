#pragma once

#include <string>

namespace llvm {
class BasicBlock;
class DominatorTree;
class SCEV;
class ScalarEvolution;
class Value;
}  // namespace llvm

namespace warpscope::passes {

/// Writes what an integer is in one block, in terms of the thread's position, the kernel's arguments and the rounds of
/// loops. sim/analysis/objects/formula.hpp has the form of the text.
class FormulaWriter {
 public:
  FormulaWriter(llvm::ScalarEvolution& evolution, llvm::DominatorTree& dominators, const llvm::BasicBlock& block);

  std::string formulaOf(const llvm::SCEV* value);
  /// Empty unless the pointer or the integer is a kernel's argument, or a member of one.
  std::string argumentThatIs(const llvm::Value& value) const;

  /// Whether all of a formula is known for each thread.
  static bool isExact(const std::string& formula);

 private:
  std::string write(const llvm::SCEV* value);
  std::string writeOperation(const llvm::SCEV* value);
  std::string writeSeries(const llvm::SCEV* value);
  std::string writeOpaque(llvm::Value& value);

  llvm::ScalarEvolution& evolution_;
  llvm::DominatorTree& dominators_;
  const llvm::BasicBlock& block_;
  unsigned termsLeft_ = 0;
};

}  // namespace warpscope::passes
