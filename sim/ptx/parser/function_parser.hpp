#pragma once

#include <map>
#include <vector>

#include "sim/ptx/parser/declarations.hpp"
#include "sim/ptx/parser/instruction_judge.hpp"
#include "sim/ptx/parser/lexer.hpp"
#include "sim/ptx/parser/line_table.hpp"
#include "sim/ptx/program.hpp"

namespace warpscope::ptx {

/// Reads one function's parameters and body, and resolves the names in them.
class FunctionParser {
 public:
  /// The definition of a composite instruction has no `judge`, since no assembler sees it.
  FunctionParser(Lexer& lexer, LineTable& lines, Program& program, Function& function,
                 InstructionJudge* judge = nullptr);

  /// A list in parentheses, if one follows.
  std::vector<Operand> parseParameters();
  void parseBody();

 private:
  /// `.reg .b32 %r<9>` declares nine names. Each gets a register when it is first used.
  struct RegisterRange {
    Type type;
    uint64_t count;
    std::optional<Space> space;  ///< For a range of variables, as in gcc's `.param .u64 %P<2>`.
  };
  struct LabelUse {
    size_t instruction, operand;
  };
  struct Scope {
    std::map<std::string_view, Operand> names, labels;
    std::map<std::string_view, RegisterRange> ranges;
    std::vector<LabelUse> labelUses;
  };

  void parseStatement();
  void parseDirective();
  void parseLabel(std::string_view name);
  void parseInstruction(Instruction instruction);
  void requireAssemblable(const Instruction& instruction) const;
  void expandComposite(Instruction composite);
  void closeScope();
  void resolveLabel(Operand& use, const Scope& scope);

  Operand declareRegister(const DeclaredType& declared);
  Operand declareVariable(Space space, const DeclaredType& declared);
  void declareRange(std::optional<Space> space, Type type);
  Operand addVariable(std::string_view name, Variable variable, Scope& scope);
  Operand newRegister(Type type);

  Operand parseOperand(unsigned depth = 0);
  Operand parseParts(Operand::Kind kind, std::string_view close, unsigned depth);
  Operand parseNamed();
  bool acceptMinusBeforeName();
  std::optional<Operand> lookUp(std::string_view name);

  Lexer& lexer_;
  LineTable& lines_;
  Program& program_;
  Function& function_;
  InstructionJudge* judge_;
  std::vector<Scope> scopes_{1};
};

}  // namespace warpscope::ptx
