#pragma once

#include "sim/streams/host_instruction.hpp"

// The state of a thread that a signal has stopped, on x86-64 and on 64-bit Arm. `context` is a handler's third
// argument.

namespace warpscope::streams {

void* instructionOf(const void* context) noexcept;

/// For a fault at a data address.
HostInstruction faultingInstruction(const void* context) noexcept;

/// Makes the thread execute one load or store and then get SIGTRAP.
void startStep(void* context) noexcept;
/// For that signal, and for a fault on the way to it.
void endStep(void* context) noexcept;

}  // namespace warpscope::streams
