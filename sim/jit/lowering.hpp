#pragma once

#include <span>
#include <vector>

#include "sim/jit/abi.hpp"
#include "sim/jit/emitter.hpp"
#include "sim/jit/registers.hpp"

namespace warpscope {
struct MathFunction;
}

namespace warpscope::jit {

/// Turns one function's instructions into LLVM's. The handlers are written once, against this class. They get scalars
/// when the code is for one thread, and a mix of scalars and vectors when it is for a warp.
class Lowering {
 public:
  Lowering(Ir& builder, const ptx::KernelPlan& kernel, const ptx::FunctionPlan& lowered, const RegisterUses& uses)
      : ir(builder), plan(kernel), function(lowered), registers(*this, uses) {}
  virtual ~Lowering() = default;

  Ir& ir;
  const ptx::KernelPlan& plan;
  const ptx::FunctionPlan& function;
  Registers registers;

  const ptx::Segment& segment() const { return *segment_; }
  const ptx::Site& siteOf(const ptx::Instruction& instruction) const {
    return plan.sites[function.siteOf[&instruction - function.body.data()]];
  }

  /// A cell holds a register, or something that goes along with registers. `Registers` numbers them.
  virtual Value cell(uint32_t number, LLVMTypeRef type) = 0;
  virtual void setCell(uint32_t number, Value value) = 0;

  // Where the code runs.
  virtual Value block() = 0;  ///< The `BlockContext*`.
  template <typename T>
  Value blockField(size_t offset) {
    return ir.loadInvariant(ir.typeOf<T>(), ir.offset(block(), offset));
  }
  virtual Value warpIndex() = 0;
  virtual Value lane() = 0;
  virtual Value threadPosition(size_t axis) = 0;

  /// A variable's address in its own state space.
  Value addressOf(uint32_t variable);
  /// Where `Thread::localBytesInUse` is, for code that moves it.
  virtual Value stackTop() = 0;

  // A parameter of this device function, or one that the function passes in a call.
  virtual Value readParameter(uint32_t variable, uint32_t offset, unsigned bits) = 0;
  virtual void writeParameter(uint32_t variable, uint32_t offset, Value value) = 0;

  // Plain accesses at `base` plus the site's offset, with a value for each element.
  virtual std::vector<Value> load(const ptx::Site& site, Value base) = 0;
  virtual void store(const ptx::Site& site, Value base, const std::vector<Value>& values) = 0;
  /// Reports the lanes that store what a shuffle read from an absent lane.
  virtual void checkDefined(const ptx::Site& site, Value undefinedSince) = 0;

  /// Leaves the value of one of the instruction's probes for the checks, if it has that probe and they are on.
  void leaveProbe(const ptx::Instruction& instruction, uint32_t operand, Value value);

  /// Calls a function of the math library.
  virtual Value callMath(const MathFunction& callee, LLVMTypeRef result, const std::vector<Value>& arguments);

  // The row of `Operands` that lies at `offset`.
  virtual void handIn(size_t offset, Value value) = 0;
  virtual Value handedBack(size_t offset, unsigned bits) = 0;
  /// Hands in the bits of `values`, one after another, from word `first` on.
  void handInWords(size_t first, std::span<const Value> values);
  /// The `bits` bits that lie `offset` bytes into the words.
  Value handedBackWords(size_t offset, unsigned bits);
  /// Lets the warp execute the current instruction, and goes on when it has. No earlier `Value` may be used after it.
  virtual void stop() = 0;

  /// A hash of what decides how the loops around the current instruction go on, in this function and its callers.
  Value loopState();

  /// A branch, a return, an exit, or a call of a function that the program defines.
  virtual void transferControl(Emitter& e) = 0;
  /// Ends the thread. Code after this is never reached.
  virtual void fail(Failure failure) = 0;

 protected:
  /// Runs the instruction's handler, whatever its guard says. Throws `UnsupportedForm`.
  void lower(Emitter& e);
  virtual void runHandler(Emitter& e);
  /// Those of the instruction's operands.
  void leaveProbes(const ptx::Instruction& instruction);
  /// `number` counts within the segment, and `word` has 32 bits.
  virtual void keepProbe(uint32_t number, Value word);

  /// Where this function's frame starts in local memory.
  virtual Value frame() = 0;
  virtual Value loopStateOfCallers() = 0;

  const ptx::Segment* segment_ = nullptr;
};

/// The bits of `values`, one after another, in 32-bit words.
std::vector<Value> wordsOf(std::span<const Value> values);
/// The integer of `bits` bits that lies `offset` bytes into a sequence of 32-bit words.
Value bitsInWords(size_t offset, unsigned bits, const std::function<Value(size_t)>& word);

/// The value of a special register, such as "%tid.x".
Value readSpecialRegister(Lowering& function, std::string_view name);

}  // namespace warpscope::jit
