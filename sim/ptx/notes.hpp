#pragma once

#include <optional>
#include <string_view>

#include "sim/ptx/kernel_plan.hpp"

namespace warpscope::ptx {

/// Where the instruction's spelling stands in the text. Empty if it does not point there.
std::optional<size_t> offsetInUnit(const Instruction& instruction, std::string_view unitText);

/// What follows `//@warpscope KIND ` on the instruction's line, where warpscope's compiler has left such a comment.
std::optional<std::string_view> noteOn(const Instruction& instruction, std::string_view unitText,
                                       std::string_view kind);

inline std::string_view unitTextOf(const KernelPlan& plan, const FunctionPlan& function) {
  return plan.program->units[function.source->unit].text;
}

}  // namespace warpscope::ptx
