#pragma once

#include "sim/jit/emitter.hpp"

// The results and arguments of calls. Each is a parameter variable, a register or a constant.

namespace warpscope::jit {

/// Hands in all of `operand`, from word `first` on.
void handInCallOperand(Emitter& e, const ptx::Operand& operand, size_t first);
/// Fills `operand` from the words that were handed back, from `first` on.
void takeCallOperand(Emitter& e, const ptx::Operand& operand, size_t first);

/// Whether `callee` stays within the results and arguments of the current call.
bool suitsCall(Emitter& e, const ptx::Function& callee);
/// For a call through a pointer, the callee's place among the segment's targets; -1 if it is none that suits the call.
Value chosenCallee(Emitter& e);

}  // namespace warpscope::jit
