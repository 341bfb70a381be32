#pragma once

// The source's variables, from the comments that warpscope's compiler leaves in PTX. Each begins with "//@source ".
//
//   type NUMBER KIND BYTES ELEMENT NAME       type 0 is void
//   member STRUCT OFFSET TYPE NAME
//   variable NUMBER TYPE ARGUMENT FIRST_LINE LAST_LINE NAME FUNCTION<tab>FILE
//   global SYMBOL TYPE
//   home VARIABLE SYMBOL OFFSET               it lies in that local variable or parameter
//   before VARIABLE OFFSET BYTES FORMULA      it gets this value ahead of the next instruction,
//   after VARIABLE OFFSET BYTES FORMULA       or behind the last one; BYTES is 0 for the whole variable
//
// A formula is in postfix order, such as "%r5 1 +". There is none for a value that the optimised code never computes.

#include <map>
#include <span>

#include "sim/ptx/source_types.hpp"

namespace warpscope::ptx {

struct SourceVariable {
  std::string name, function;
  std::string file;  ///< Without its folder.
  const SourceType* type = nullptr;
  uint32_t argument = 0;                 ///< From 1; 0 if it is none.
  uint32_t firstLine = 0, lastLine = 0;  ///< Its scope. Both are 0 for a kernel's argument.
};

struct FormulaTerm {
  enum class Kind : uint8_t { Register, Number, Operator, Signed, Unsigned, Float };

  Kind kind = Kind::Number;
  int64_t value = 0;      ///< A register's index, a number, or the bits that a conversion gives.
  std::string_view name;  ///< Of an operator.
};

/// A variable, or a part of one, gets a value.
struct Assignment {
  uint32_t variable = 0;
  uint32_t offset = 0, bytes = 0;
  bool isBefore = false;             ///< Its instruction.
  std::vector<FormulaTerm> formula;  ///< It leaves one value of at most 8 bytes, unless it is empty.
};

/// A variable that lies in local memory, or starts as a parameter.
struct Home {
  uint32_t variable = 0;
  uint32_t function = 0;  ///< In the plan.
  uint32_t storage = 0;   ///< Among the program's variables.
  uint32_t offset = 0;
};

/// Those of one kernel and its callees. PTX without the comments still has the kernel's arguments, if they have names.
class SourceVariables {
 public:
  explicit SourceVariables(const KernelPlan& plan);
  SourceVariables(const SourceVariables&) = delete;
  SourceVariables& operator=(const SourceVariables&) = delete;

  std::vector<SourceVariable> variables;
  std::vector<Home> homes;
  /// For the program's variables in shared, global and constant memory.
  std::map<uint32_t, const SourceType*> typesOfStorage;

  std::span<const Assignment> assignmentsAt(const Instruction& instruction) const;
  /// Those in scope at an instruction or at the calls that it is inlined at. Of several with one name, the innermost.
  std::vector<uint32_t> visibleAt(const Program& program, const Instruction& instruction) const;

 private:
  class Reader;

  std::deque<SourceType> types_;
  std::map<const Instruction*, std::vector<Assignment>> assignments_;
};

}  // namespace warpscope::ptx
