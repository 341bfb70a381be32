#pragma once

#include "sim/ptx/parser/target.hpp"
#include "sim/ptx/program.hpp"

namespace warpscope::ptx {

/// A kernel's parameters or shared variables, or the program's constants, for which ptxas finds no room.
struct Oversize {
  std::string why;
  const Function* kernel = nullptr;
};

std::optional<Oversize> findOversize(const Program& program, const Target& target);

}  // namespace warpscope::ptx
