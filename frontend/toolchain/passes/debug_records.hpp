#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringRef.h>

#include <string>
#include <utility>
#include <vector>

namespace llvm {
class DICompositeType;
class DILocalScope;
class DILocalVariable;
class DIType;
class Function;
}  // namespace llvm

namespace warpscope::passes {

/// The variables of a function that lie in memory, each with its PTX symbol, or with its number among the parameters.
std::vector<std::pair<const llvm::DILocalVariable*, llvm::StringRef>> homesIn(const llvm::Function& function);

/// Numbers the types and variables that notes refer to, and describes them.
class SourceCatalog {
 public:
  /// Learns from a function's lines how far the scopes in it reach.
  void measureScopes(const llvm::Function& function);

  unsigned numberOf(const llvm::DIType* type);
  unsigned numberOf(const llvm::DILocalVariable& variable);

  /// The notes that describe all that has a number.
  std::vector<std::string> entries();

 private:
  void describe(const llvm::DIType& type, unsigned number);
  void describeArray(const llvm::DICompositeType& array, unsigned number);
  void describeMembers(const llvm::DICompositeType& record, unsigned number, uint64_t offset);

  std::vector<std::string> entries_;
  unsigned typeCount_ = 0;
  llvm::DenseMap<const llvm::DIType*, unsigned> types_;
  llvm::DenseMap<const llvm::DILocalVariable*, unsigned> numbers_;
  std::vector<const llvm::DILocalVariable*> variables_;
  llvm::DenseMap<const llvm::DILocalScope*, unsigned> lastLines_;
};

}  // namespace warpscope::passes
