#pragma once

#include <unordered_map>

#include "sim/ptx/parser/syntax.hpp"
#include "sim/ptx/parser/target.hpp"
#include "sim/ptx/program.hpp"

namespace warpscope::ptx {

/// Refuses the instructions of a unit that ptxas would refuse, though the simulator could make sense of them.
class InstructionJudge {
 public:
  Target target;

  /// `instruction` has been decoded, and may be unsupported.
  std::optional<std::string> faultIn(const Instruction& instruction, const Function& function);

 private:
  std::unordered_map<std::string_view, Syntax> syntaxes_;  ///< By spelling, of which a unit has few.
};

}  // namespace warpscope::ptx
