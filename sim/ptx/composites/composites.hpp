#pragma once

#include <string>

#include "sim/ptx/program.hpp"

// A composite instruction is defined by PTX of simpler ones, which the parser puts in its place. So its accesses are
// checked and counted like any others.
//
// In that text `$1` is the instruction's operand 1, and `$1_0` is that operand's first part. The text may use the
// registers %p0..7 (predicates), %h0..7, %r0..7 and %d0..7 (16, 32 and 64 bits), and the label `done` at its end.

namespace warpscope::ptx {

/// True for the table's composite rows, and for an atomic on a vector.
bool isComposite(const Instruction& instruction);

/// Empty if the instruction has a form that is not supported.
std::string definitionOf(const Instruction& instruction, const Function& function);

/// What a definition is made from.
struct Composite {
  const Instruction& instruction;
  const Function& function;

  bool has(std::string_view modifier) const { return instruction.has(modifier); }
  size_t operandCount() const { return instruction.operands.size(); }
  const Operand& operand(size_t index) const { return instruction.operands[index]; }
  /// ".shared", ".global", or nothing for generic addresses.
  std::string_view space() const;
  /// PTX that sets a 64-bit register to the address that an operand has in brackets.
  std::string takeAddress(std::string_view to, size_t index) const;
};

std::string defineAsyncCopy(const Composite& c);
std::string defineBulkCopy(const Composite& c);
std::string defineAsyncStore(const Composite& c);
std::string defineMbarrier(const Composite& c);
/// Tells the barrier at operand `barrier` that `bytes` have been copied.
std::string completeTransaction(std::string_view barrier, std::string_view bytes);
/// Runs `body` for each block of the cluster whose bit is set in the 16-bit `mask`, with its rank in %r7. Uses %r6 and
/// %p7.
std::string forEachTarget(std::string_view mask, std::string_view body);

std::string defineTensorCopy(const Composite& c);
std::string defineTensormapReplace(const Composite& c);
std::string defineTensormapCopy(const Composite& c);
std::string defineWgmma(const Composite& c);

std::string defineWmmaTransfer(const Composite& c);
std::string defineTileTransfer(const Composite& c);
std::string defineMovmatrix(const Composite& c);

}  // namespace warpscope::ptx
