#pragma once

#include "sim/analysis/analysis.hpp"
#include "sim/module.hpp"
#include "sim/streams/ledger.hpp"

// A programmatic dependent launch may start while the kernel before it still runs. Here it starts after that kernel's
// end, and what its threads do before they have waited is compared with that kernel's footprint.

namespace warpscope::streams {

/// For `Command::readsAfterTrigger`.
std::optional<std::vector<const SourceLocation*>> readsAfterTrigger(const Kernel& kernel);

/// Adds that check to the analysis of the command's footprint, which may be null.
std::unique_ptr<Analysis> checkEarlyStart(const Launch& launch, const Command& command, const Ledger& ledger,
                                          std::unique_ptr<Analysis> footprint);

}  // namespace warpscope::streams
