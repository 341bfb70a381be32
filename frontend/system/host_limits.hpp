#pragma once

#include <exception>
#include <string>

namespace warpscope {

/// "`ulimit -v` allows 4 GiB of address space", and likewise for each limit on memory that is set. Empty if none is.
std::string memoryLimitsText();

/// Whether the host ran out of memory or threads, which is no fault of the input and no bug.
bool isExhaustion(const std::exception& error);

/// The error's own message, or for an exhaustion one that says what ran out and which limits are set.
std::string explainFailure(const std::exception& error);

/// Throws `InputError` if the limits are so low that a compiler or the simulator could only crash. Under a higher
/// limit, it makes the process spare its address space.
void requireRoomToWork();

}  // namespace warpscope
