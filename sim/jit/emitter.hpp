#pragma once

#include <string_view>
#include <vector>

#include "sim/base/error.hpp"
#include "sim/jit/ir.hpp"
#include "sim/ptx/program.hpp"

namespace warpscope::jit {

/// Thrown by a handler for a form of its instruction that it does not know. A thread that gets there ends with an
/// `unsupported` finding.
struct UnsupportedForm {};

class Lowering;

/// What an instruction's handler works with. Its guard has been dealt with already.
///
/// A value of an integer type is an LLVM integer of that width; `.f32` and `.f64` are float and double; a predicate is
/// i1; and the 16-bit floats and the packed types are integers that hold their bits. Any of them may be a vector, so a
/// handler that computes chooses with `Ir::select`, and never with a branch.
class Emitter {
 public:
  Emitter(Lowering& function, Ir& builder, const ptx::Instruction& current)
      : ir(builder), instruction(current), function_(function) {}

  Ir& ir;
  const ptx::Instruction& instruction;

  bool has(std::string_view modifier) const { return instruction.has(modifier); }
  /// The `index`th type in the instruction's name. This and `operand` throw `UnsupportedForm` if there is none.
  ptx::Type type(size_t index = 0) const;
  const ptx::Operand& operand(size_t index) const;

  /// Reads a register, a constant, a special register or an address as `type`. A wider register is cut short.
  Value read(const ptx::Operand& source, ptx::Type type);
  Value read(size_t index, ptx::Type type) { return read(operand(index), type); }
  Value read(size_t index) { return read(index, type()); }

  /// Writes a value of `type` to a register or a sink. A wider register is filled according to the type's sign.
  void write(const ptx::Operand& destination, Value value, ptx::Type type);
  void write(Value value, ptx::Type type) { write(operand(0), value, type); }
  void write(Value value) { write(value, type()); }

  /// The carry flag, an i1.
  Value carry();
  void setCarry(Value value);

  /// False if the result goes only into float arithmetic and comparisons, to which one NaN is as good as another.
  bool resultBitsAreSeen() const;

  Lowering& function() { return function_; }

 private:
  Lowering& function_;
};

// One handler for each row of the instruction table.
#define INSTRUCTION(name, ...) void lower##name(Emitter& e);
#include "sim/ptx/instructions.inc"
#undef INSTRUCTION

}  // namespace warpscope::jit
