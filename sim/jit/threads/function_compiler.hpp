#pragma once

#include <map>
#include <optional>
#include <vector>

#include "sim/jit/lowering.hpp"
#include "sim/jit/threads/abi.hpp"
#include "sim/jit/threads/debug_info.hpp"
#include "sim/jit/threads/value_slots.hpp"

namespace warpscope::jit {

/// What the functions of one kernel share while they are compiled.
struct Compilation {
  Ir& ir;
  const ptx::KernelPlan& plan;
  const ThreadServices& services;
  std::vector<LLVMValueRef> functions;  ///< In the plan's order.
  std::optional<DebugInfo> debugInfo;
  // For a thread that runs in step.
  const ptx::SourceVariables* variables = nullptr;
  const ValueSlots* slots = nullptr;
};

/// Builds one function for one thread, segment by segment. Branches and calls are native ones.
class FunctionCompiler final : public Lowering {
 public:
  FunctionCompiler(Compilation& shared, uint32_t index, const RegisterUses& uses);
  void compile();

  Compilation& compilation;

  Value cell(uint32_t number, LLVMTypeRef type) override { return ir.load(type, placeOfCell(number, type)); }
  void setCell(uint32_t number, Value value) override { ir.store(value, placeOfCell(number, value.type())); }

  Value block() override { return threadField<void*>(offsetof(Thread, block)); }
  Value warpIndex() override { return threadField<uint32_t>(offsetof(Thread, index)) / kWarpSize; }
  Value lane() override { return threadField<uint32_t>(offsetof(Thread, index)) & (kWarpSize - 1); }
  Value threadPosition(size_t axis) override {
    return threadField<uint32_t>(offsetof(ThreadState, tid) + axis * sizeof(uint32_t));
  }
  Value stackTop() override { return ir.offset(thread_, offsetof(Thread, localBytesInUse)); }

  Value readParameter(uint32_t variable, uint32_t offset, unsigned bits) override;
  void writeParameter(uint32_t variable, uint32_t offset, Value value) override;
  std::vector<Value> load(const ptx::Site& site, Value base) override;
  void store(const ptx::Site& site, Value base, const std::vector<Value>& values) override;
  void checkDefined(const ptx::Site& site, Value undefinedSince) override;

  void handIn(size_t offset, Value value) override;
  Value handedBack(size_t offset, unsigned bits) override {
    return ir.load(ir.integerType(bits), placeInOperands(offset, bits));
  }
  void stop() override;
  void transferControl(Emitter& e) override;
  void fail(Failure failure) override;

  Value thread() const { return thread_; }
  Value localMemory() const { return threadField<void*>(offsetof(Thread, local)); }
  /// Where a variable of this function's frame is; nothing for any other.
  Value bytesInFrame(uint32_t variable);
  /// The first log entry of the current segment.
  Value log() const { return ir.load(ir.pointerType(), log_); }

 private:
  /// A field, by its offset, that does not change while the thread runs.
  template <typename T>
  Value threadField(size_t offset) const {
    return ir.loadInvariant(ir.typeOf<T>(), ir.offset(thread_, offset));
  }
  Value frame() override { return frame_; }
  Value loopStateOfCallers() override;
  Value placeOfCell(uint32_t number, LLVMTypeRef type);
  Value placeInOperands(size_t offset, unsigned bits);
  /// Where a parameter's bytes are: the function's own, or one that it passes in a call.
  Value bytesOfParameter(uint32_t variable);
  /// Logs and checks a plain access.
  Value bytesOfAccess(const ptx::Site& site, Value base);

  void bindParameters();
  void pushFrame();
  void leave();
  void compileSegment(const ptx::Segment& segment);
  void compileInstruction(const ptx::Instruction& instruction);

  void logEntry(uint32_t entry, Value value) const;
  void keepProbe(uint32_t number, Value word) override;
  /// Ends the current segment's log entries, with the way that the thread goes if it has a choice.
  void finishEntries(Value choice = {});
  void saveLog() const;
  void restoreLog() const;
  void giveWay(uint32_t stop);

  // shown_values.cpp
  void describeToDebugger(DebugInfo& debugInfo);
  void showArrays(DebugInfo& debugInfo);
  void showVariables(DebugInfo& debugInfo);
  Value hostPointerTo(Value address);
  /// A place in the native frame that holds `pointer`.
  Value inFrame(Value pointer);
  /// Makes the host's of the pointers between two offsets in a variable's copy.
  void translatePointers(uint32_t variable, uint64_t first, uint64_t end);
  void updateCopy(const ptx::Assignment& assignment);
  void keep(uint32_t slot, Value value);
  /// Fills the slots of the current instruction's access, from that position on.
  void keepOfAccess(uint32_t position, std::span<const Value> values);
  /// Notes the current instruction as the one in which the thread ends.
  void keepPlace();
  /// Shows what changes before or after the current instruction.
  void showValues(bool isBefore);

  // control_flow.cpp
  void jumpTo(uint32_t segment) const;
  /// Logs `choice`, an index into the segment's targets, and runs `take` for that target.
  void chooseTarget(Value choice, const std::function<void(uint32_t)>& take);
  void makeCall(Emitter& e);
  void call(uint32_t callee, const std::vector<Value>& arguments);

  LLVMBasicBlockRef blockOf(uint32_t segment) const { return blocks_[segment - function.firstSegment]; }
  /// Starts a block that nothing leads to, after a jump.
  void startUnreachable() const { ir.moveTo(ir.newBlock()); }

  LLVMValueRef native_;
  Value thread_, idleRounds_, log_, frame_;
  std::vector<Value> cells_;
  std::vector<bool> mayBeReadFirst_;
  std::vector<LLVMBasicBlockRef> blocks_;
  std::map<uint32_t, Value> parameters_;
  /// A debugger reads a variable through `pointer`, which leads to `bytes` while the value is known.
  struct VariableCopy {
    Value bytes, pointer;
  };
  std::map<uint32_t, VariableCopy> copies_;

  const ptx::Instruction* instruction_;
  uint32_t loggedBases_ = 0;
  bool entriesFinished_ = false;
};

}  // namespace warpscope::jit
