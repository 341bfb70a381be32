#pragma once

#include <map>
#include <optional>
#include <vector>

#include "sim/jit/abi.hpp"
#include "sim/jit/debug_info.hpp"
#include "sim/jit/emitter.hpp"
#include "sim/jit/parking.hpp"
#include "sim/jit/registers.hpp"

namespace warpscope::jit {

/// What the functions of one kernel share while they are compiled.
struct Compilation {
  Ir& ir;
  const ptx::KernelPlan& plan;
  const Services& services;
  Logging logging;
  std::vector<LLVMValueRef> functions;  ///< In the plan's order.
  std::optional<DebugInfo> debugInfo;
  uint32_t waitingBytes = sizeof(Operands);  ///< As in `CompiledKernel`.
};

/// Builds one function, segment by segment. Handlers that do more than compute reach the thread's state through it.
class FunctionCompiler {
 public:
  FunctionCompiler(Compilation& shared, uint32_t index);
  void compile();

  Compilation& compilation;
  Ir& ir;
  const ptx::KernelPlan& plan;
  const ptx::FunctionPlan& function;

  Registers& registers() { return *registers_; }
  const ptx::Segment& segment() const { return *segment_; }
  const ptx::Site& siteOf(const ptx::Instruction& instruction) const {
    return plan.sites[function.siteOf[&instruction - function.body.data()]];
  }

  Value thread() const { return thread_; }
  /// A field, by its offset, that does not change while the thread runs.
  template <typename T>
  Value threadField(size_t offset) const {
    return ir.loadInvariant(ir.typeOf<T>(), ir.offset(thread_, offset));
  }
  template <typename T>
  Value blockField(size_t offset) const {
    return ir.loadInvariant(ir.typeOf<T>(), ir.offset(block_, offset));
  }
  /// Builds a value that is the same for the whole block. Where threads share a fiber, only the first computes it.
  Value perBlock(const std::function<Value()>& build) const { return sharesFiber_ ? ir.atEntry(build) : build(); }

  Value localMemory() const { return ir.load(ir.pointerType(), ir.offset(thread_, offsetof(Thread, local))); }

  /// A variable's address in its own state space.
  Value addressOf(uint32_t variable);
  /// Where a parameter's bytes are: the function's own, or one that it passes in a call.
  Value bytesOfParameter(uint32_t variable);
  /// Where a variable of this function's frame is; nothing for any other.
  Value bytesInFrame(uint32_t variable);

  /// The first log entry of the current segment.
  Value log() const { return ir.load(ir.pointerType(), log_); }
  void logEntry(uint32_t entry, Value value) const;
  /// Logs a site's base register, unless an earlier site of the segment did.
  void logBase(const ptx::Site& site, Value base);
  /// Ends the current segment's log entries, with the way that the thread goes if it has a choice.
  void finishEntries(Value choice = {});

  /// A field of this thread's `Operands`.
  Value request(size_t offset) const { return ir.offset(request_, offset); }
  /// Lets the warp execute the current instruction, and goes on when it has. The thread may park in between, so no
  /// `Value` from before a barrier, a collective or an ordered access may be used after it.
  void stop();
  /// A hash of what decides how the loops around the current instruction go on, in this function and its callers.
  Value loopState();

  void call(uint32_t callee, const std::vector<Value>& arguments);
  void leave();
  /// Ends the thread. Code after this is never reached.
  void fail(Failure failure);
  LLVMBasicBlockRef blockOf(uint32_t segment) const { return blocks_[segment - function.firstSegment]; }
  /// Starts a block that nothing leads to, after a jump.
  void startUnreachable() const { ir.moveTo(ir.newBlock()); }

 private:
  void enter();
  void bindParameters();
  void pushFrame();
  void compileSegment(const ptx::Segment& segment);
  void compileInstruction(const ptx::Instruction& instruction);
  void saveLog() const;
  void restoreLog() const;

  // handover.cpp
  void resumeOrStart();
  void park(const Parking::Place& place);
  /// Calls `move` with each variable that stands for one of `registers`, and the place where a parked thread keeps it.
  void forEachParked(std::span<const uint32_t> registers, const std::function<void(LLVMTypeRef, Value, Value)>& move);
  void passFiberOn(uint32_t stop);
  void giveWay(uint32_t stop);
  void announce(uint32_t stop) const;
  Value topOfColumn() const;
  void openLog() const;
  Value queueField(size_t offset) const;
  Value lane() const { return (threadField<uint32_t>(offsetof(Thread, index)) & (kWarpSize - 1)).resized(64); }
  Value contextOf(Value thread) const { return ir.offset(thread, offsetof(Thread, context)); }

  LLVMValueRef native_;
  std::optional<Registers> registers_;
  std::vector<LLVMBasicBlockRef> blocks_;
  std::map<uint32_t, Value> parameters_;
  std::vector<bool> checksLog_;
  Parking parking_;
  std::map<LLVMValueRef, uint32_t> parkedOffsets_;  ///< By variable.
  LLVMValueRef resumption_ = nullptr;               ///< The switch on where a thread has parked.
  bool sharesFiber_;
  LLVMBasicBlockRef start_ = nullptr;
  Value idleRounds_, block_, nextThread_, thread_, log_, logTop_, request_, frame_;

  const ptx::Segment* segment_ = nullptr;
  const ptx::Instruction* instruction_ = nullptr;
  uint32_t loggedBases_ = 0;
  bool entriesFinished_ = false;
};

/// The value of a special register, such as "%tid.x".
Value readSpecialRegister(FunctionCompiler& function, std::string_view name);

}  // namespace warpscope::jit
