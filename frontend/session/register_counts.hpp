#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "sim/report/occupancy.hpp"

namespace warpscope {

/// The registers that ptxas gives each thread of a kernel, on a card of this compute capability (90 for 9.0).
/// Empty without the toolkit, or if its ptxas does not know the card, refuses the PTX or outlasts a timeout that is not
/// 0. Results are cached on disk.
std::optional<RegisterUse> countRegisters(const std::string& ptx, const std::string& symbol, uint32_t computeCapability,
                                          double timeoutSeconds);

}  // namespace warpscope
