#pragma once

#include <optional>
#include <string>

#include "sim/base/error.hpp"
#include "sim/ptx/kernel_plan.hpp"
#include "sim/ptx/parser/parser.hpp"
#include "sim/ptx/register_estimate.hpp"

namespace warpscope::test {

/// Parses any text, and plans each kernel in it. Gives the parser's error, if there is one.
inline std::optional<std::string> parseAndPlan(std::string text) {
  ptx::Program program;
  try {
    ptx::parseUnit(program, std::move(text));
  } catch (const InputError& error) {
    return error.what();
  }
  for (uint32_t index = 0; index < program.functions.size(); ++index) {
    if (!program.functions[index].isKernel || !program.functions[index].defined) continue;
    try {
      ptx::estimateRegisters(ptx::planKernel(program, index));
    } catch (const InputError&) {
      continue;  // Well formed, but past one of the simulator's limits.
    }
  }
  return std::nullopt;
}

/// The line that a parser's error names; 0 if it names none.
inline size_t lineNamedIn(const std::string& error) {
  constexpr std::string_view kStart = "malformed PTX at line ";
  return error.starts_with(kStart) ? std::stoul(error.substr(kStart.size())) : 0;
}

}  // namespace warpscope::test
