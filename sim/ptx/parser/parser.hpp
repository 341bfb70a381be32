#pragma once

#include <string>

#include "sim/ptx/parser/target.hpp"
#include "sim/ptx/program.hpp"

namespace warpscope::ptx {

/// Adds a translation unit to `program`, and links it with those before it.
/// Throws `MalformedPtx` where ptxas would refuse it. An instruction that is merely unknown parses.
Target parseUnit(Program& program, std::string text);

}  // namespace warpscope::ptx
