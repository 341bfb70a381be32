#include "sim/jit/threads/function_compiler.hpp"

#include <algorithm>
#include <utility>

#include "sim/jit/threads/bounds_check.hpp"

namespace warpscope::jit {
namespace {

/// The arguments of a device function that come before its results and parameters.
constexpr unsigned kThreadArgument = 0, kLoopStateArgument = 1, kFixedArguments = 2;

/// The others are written before each read, within one segment. Most are, and LLVM is much quicker if they have no
/// starting value.
std::vector<bool> findThoseThatMayBeReadFirst(const ptx::KernelPlan& plan, const ptx::FunctionPlan& function) {
  std::vector<bool> found(function.source->registers.size());
  std::vector<uint32_t> writtenIn(found.size(), ptx::kNone);
  for (const ptx::Segment& segment : plan.segmentsOf(function)) {
    for (const ptx::Instruction& instruction : segment.instructions) {
      instruction.forEachRead(
          [&](uint32_t index) { found[index] = found[index] || writtenIn[index] != segment.index; });
      if (!instruction.guard) instruction.forEachWritten([&](uint32_t index) { writtenIn[index] = segment.index; });
    }
  }
  const auto mark = [&](uint32_t index) { found[index] = true; };
  for (const ptx::Operand& result : function.source->results) result.forEachRegister(mark);
  for (const std::vector<uint32_t>& state : function.loopState) std::ranges::for_each(state, mark);
  return found;
}

}  // namespace

FunctionCompiler::FunctionCompiler(Compilation& shared, uint32_t index, const RegisterUses& uses)
    : Lowering(shared.ir, shared.plan, shared.plan.functions[index], uses),
      compilation(shared),
      native_(shared.functions[index]),
      thread_(ir.wrap(LLVMGetParam(native_, kThreadArgument))),
      cells_(registers.cellCount()),
      mayBeReadFirst_(findThoseThatMayBeReadFirst(plan, function)),
      instruction_(&function.body.front()) {
  segment_ = &plan.segments[function.firstSegment];
}

void FunctionCompiler::compile() {
  if (compilation.debugInfo) LLVMSetCurrentDebugLocation2(ir.builder(), nullptr);
  ir.moveTo(LLVMAppendBasicBlockInContext(ir.context(), native_, ""));
  LLVMBasicBlockRef start = ir.newBlock();
  ir.jump(start);
  ir.moveTo(start);
  for (uint32_t i = 0; i < function.segmentCount; ++i) blocks_.push_back(ir.newBlock());
  frame_ = function.source->isKernel ? ir.i32(0) : ir.load(ir.integerType(32), stackTop());
  if (compilation.debugInfo) describeToDebugger(*compilation.debugInfo);
  log_ = ir.allocate(ir.pointerType());
  idleRounds_ = ir.allocate(ir.integerType(32));
  ir.store(ir.i32(0), idleRounds_);
  restoreLog();
  pushFrame();
  bindParameters();
  ir.jump(blocks_.front());
  for (const ptx::Segment& segment : plan.segmentsOf(function)) compileSegment(segment);
}

void FunctionCompiler::pushFrame() {
  const Value top = frame_ + function.frameBytes;
  if (plan.recursive && !function.source->isKernel) {
    const auto asNumber = [&](Value pointer) { return pointer.convert(LLVMPtrToInt, ir.integerType(64)); };
    const Value stackInUse = asNumber(localMemory()) - asNumber(ir.allocateBytes(1));
    ir.rarely(stackInUse.compare(LLVMIntUGT, kRecursionBytes) | top.compare(LLVMIntUGT, kRecursionBytes),
              [&] { fail(Failure::StackOverflow); });
  }
  ir.store(top, stackTop());
}

void FunctionCompiler::bindParameters() {
  if (function.source->isKernel) return;
  unsigned argument = kFixedArguments;
  for (const auto* list : {&function.source->results, &function.source->parameters}) {
    for (const ptx::Operand& parameter : *list) {
      const Value bytes = ir.wrap(LLVMGetParam(native_, argument++));
      if (parameter.is(ptx::Operand::Register)) {
        registers.set(parameter.index, ir.load(registers.typeOf(parameter.index), bytes));
      } else if (const Value copy = bytesInFrame(parameter.index)) {
        ir.copy(copy, bytes, plan.program->variables[parameter.index].size);
      } else {
        parameters_[parameter.index] = bytes;
      }
    }
  }
}

void FunctionCompiler::leave() {
  finishEntries();
  saveLog();
  if (!function.source->isKernel) {
    unsigned argument = kFixedArguments;
    for (const ptx::Operand& result : function.source->results) {
      const Value bytes = ir.wrap(LLVMGetParam(native_, argument++));
      if (result.is(ptx::Operand::Register)) {
        ir.store(registers.get(result.index), bytes);
      } else if (const Value copy = bytesInFrame(result.index)) {
        ir.copy(bytes, copy, plan.program->variables[result.index].size);
      }
    }
    ir.store(frame_, stackTop());
  }
  LLVMBuildRetVoid(ir.builder());
  startUnreachable();
}

void FunctionCompiler::compileSegment(const ptx::Segment& segment) {
  segment_ = &segment;
  instruction_ = &segment.instructions.front();
  loggedBases_ = 0;
  entriesFinished_ = false;
  ir.moveTo(blockOf(segment.index));
  // A debugger that stops at the segment's first line must find its variables up to date.
  if (compilation.debugInfo) compilation.debugInfo->moveTo(SourceLocation());
  if (compilation.slots != nullptr) {
    giveWay(ThreadState::kRunnable);
    keep(ValueSlots::kFault, ir.i32(0));
  }

  if (segment.isIdleLoop) {
    // Twice through would prove it, were there not several such loops in a function.
    const Value rounds = ir.load(ir.integerType(32), idleRounds_) + 1;
    ir.store(rounds, idleRounds_);
    ir.rarely(rounds.compare(LLVMIntUGT, function.segmentCount), [&] { fail(Failure::IdleLoop); });
  }
  if (logEntriesOf(segment) != 0 && compilation.slots == nullptr) {
    const Value limit = ir.load(ir.pointerType(), ir.offset(thread_, offsetof(ThreadState, logLimit)));
    ir.rarely(log().compare(LLVMIntUGE, limit), [&] { giveWay(ThreadState::kRunnable); });
  }
  for (const ptx::Instruction& instruction : segment.instructions) compileInstruction(instruction);
  finishEntries();
  if (segment.next == ptx::kNone) {
    LLVMBuildUnreachable(ir.builder());
  } else {
    ir.jump(blockOf(segment.next));
  }
}

void FunctionCompiler::compileInstruction(const ptx::Instruction& instruction) {
  instruction_ = &instruction;
  showValues(true);
  if (compilation.debugInfo) compilation.debugInfo->moveTo(instruction);
  leaveProbes(instruction);
  Emitter emitter(*this, ir, instruction);
  const auto lowerOrFail = [&] {
    try {
      lower(emitter);
    } catch (const UnsupportedForm&) {
      fail(Failure::Unsupported);
    }
  };
  if (instruction.guard && instruction.opcode != ptx::Opcode::Bra) {
    ir.when(emitter.read(*instruction.guard, ptx::kPred), lowerOrFail);
  } else {
    lowerOrFail();
  }
  showValues(false);
}

Value FunctionCompiler::placeOfCell(uint32_t number, LLVMTypeRef type) {
  Value& place = cells_[number];
  if (place) return place;
  place = ir.allocate(type);
  if (number >= mayBeReadFirst_.size() || mayBeReadFirst_[number]) {
    ir.atEntry([&] { return ir.store(ir.wrap(LLVMConstNull(type)), place); });
  }
  return place;
}

Value FunctionCompiler::loopStateOfCallers() { return ir.wrap(LLVMGetParam(native_, kLoopStateArgument)); }

Value FunctionCompiler::bytesInFrame(uint32_t variable) {
  const auto offset = function.frameOffsets.find(variable);
  if (offset == function.frameOffsets.end()) return {};
  return ir.offset(localMemory(), frame_ + offset->second);
}

Value FunctionCompiler::bytesOfParameter(uint32_t variable) {
  const ptx::Variable& declared = plan.program->variables[variable];
  if (declared.space != ptx::Space::Parameter || declared.size > kRecursionBytes) throw UnsupportedForm{};
  if (const auto offset = plan.parameterOffsets.find(variable); offset != plan.parameterOffsets.end()) {
    return ir.offset(blockField<void*>(offsetof(BlockContext, parameters)), offset->second);
  }
  if (const Value inFrame = bytesInFrame(variable)) return inFrame;
  Value& bytes = parameters_[variable];
  if (!bytes) bytes = ir.allocateBytes(declared.size + kParameterPadding);
  return bytes;
}

Value FunctionCompiler::readParameter(uint32_t variable, uint32_t offset, unsigned bits) {
  return ir.load(ir.integerType(bits), ir.offset(bytesOfParameter(variable), offset));
}

void FunctionCompiler::writeParameter(uint32_t variable, uint32_t offset, Value value) {
  ir.store(value, ir.offset(bytesOfParameter(variable), offset));
}

Value FunctionCompiler::bytesOfAccess(const ptx::Site& site, Value base) {
  if (site.space == ptx::Space::Shared) base = base.resized(32).resized(64, true);  // As `Site::wrapped` says.
  // Accesses of a segment that have the same base register share an entry.
  if (site.logEntry >= loggedBases_) {
    logEntry(site.logEntry, base);
    loggedBases_ = site.logEntry + 1;
  }
  const Value address = base + site.offset;
  if (compilation.slots == nullptr) return checkedBytes(*this, site, address);
  if (site.space <= ptx::Space::Shared) giveWay(ThreadState::kAmidSegment);
  keepOfAccess(0, {&address, 1});
  keepPlace();
  const Value bytes = checkedBytes(*this, site, address);
  keep(ValueSlots::kFault, ir.i32(0));
  return bytes;
}

std::vector<Value> FunctionCompiler::load(const ptx::Site& site, Value base) {
  const ptx::Type type = site.instruction->type();
  const Value bytes = bytesOfAccess(site, base);
  std::vector<Value> values(site.instruction->vectorSize());
  for (size_t i = 0; i < values.size(); ++i) values[i] = ir.load(ir.typeOf(type), ir.offset(bytes, i * type.bytes()));
  if (compilation.slots != nullptr) keepOfAccess(1, wordsOf(values));
  return values;
}

void FunctionCompiler::store(const ptx::Site& site, Value base, const std::vector<Value>& values) {
  if (compilation.slots != nullptr) keepOfAccess(1, wordsOf(values));
  const Value bytes = bytesOfAccess(site, base);
  for (size_t i = 0; i < values.size(); ++i) {
    ir.store(values[i], ir.offset(bytes, i * site.instruction->type().bytes()));
  }
  if (site.valueEntry == ptx::kNone) return;
  Value digest = ir.i32(0);
  for (const Value& word : wordsOf(values)) digest = digest * kDigestFactor + word;
  logEntry(segment_->addressEntries + site.valueEntry, digest);
}

void FunctionCompiler::checkDefined(const ptx::Site& site, Value undefinedSince) {
  ir.rarely(undefinedSince.compare(LLVMIntNE, 0), [&] {
    ir.callHost("threadUsesUndefined", compilation.services.useUndefined,
                {thread_, undefinedSince, ir.i32(site.index)});
  });
}

void FunctionCompiler::handIn(size_t offset, Value value) {
  ir.store(value, placeInOperands(offset, value.bits()));
  if (compilation.slots == nullptr || compilation.slots->of(*segment_, *instruction_).access == ptx::kNone) return;
  if (offset == offsetof(Operands, bases)) {
    const ptx::Site& site = siteOf(*instruction_);
    const Value address =
        (site.space == ptx::Space::Shared ? value.resized(32).resized(64, true) : value) + site.offset;
    keepOfAccess(0, {&address, 1});
  } else if (offset >= Operands::offsetOfWord(0)) {
    keepOfAccess(1 + (offset - Operands::offsetOfWord(0)) / sizeof(Row<>), {&value, 1});
  }
}

Value FunctionCompiler::placeInOperands(size_t offset, unsigned bits) {
  return ir.offset(threadField<void*>(offsetof(ThreadState, operands)),
                   lane() * (bits / 8) + static_cast<int64_t>(offset));
}

void FunctionCompiler::logEntry(uint32_t entry, Value value) const {
  ir.store(value.resized(64), ir.offset(log(), entry * sizeof(uint64_t)));
}

void FunctionCompiler::keepProbe(uint32_t number, Value word) {
  logEntry(segment_->addressEntries + segment_->valueEntries - segment_->probeCount + number, word);
}

void FunctionCompiler::finishEntries(Value choice) {
  const uint32_t entries = logEntriesOf(*segment_);
  if (std::exchange(entriesFinished_, true) || entries == 0) return;
  if (choice) logEntry(entries - 1, choice);
  ir.store(ir.offset(log(), entries * sizeof(uint64_t)), log_);
}

void FunctionCompiler::saveLog() const { ir.store(log(), ir.offset(thread_, offsetof(ThreadState, log))); }

void FunctionCompiler::restoreLog() const {
  ir.store(ir.load(ir.pointerType(), ir.offset(thread_, offsetof(ThreadState, log))), log_);
}

void FunctionCompiler::giveWay(uint32_t stop) {
  saveLog();
  ir.callHost("giveWay", compilation.services.giveWay, {thread_, ir.i32(stop)});
  restoreLog();
}

void FunctionCompiler::stop() {
  finishEntries();
  giveWay(segment_->index);
}

void FunctionCompiler::call(uint32_t callee, const std::vector<Value>& arguments) {
  std::vector<Value> all{thread_, loopState() + (segment_->index + 1)};
  all.insert(all.end(), arguments.begin(), arguments.end());
  saveLog();
  ir.call(compilation.functions[callee], all);
  restoreLog();
}

void FunctionCompiler::fail(Failure failure) {
  if (compilation.slots != nullptr && failure != Failure::None && failure != Failure::Trap) keepPlace();
  saveLog();
  const Value call = ir.callHost("failThread", compilation.services.fail,
                                 {thread_, ir.i32(static_cast<uint32_t>(failure)), ir.i32(segment_->index),
                                  ir.i32(instruction_ - segment_->instructions.data())});
  ir.addAttribute(call.get(), "cold");
  LLVMBuildUnreachable(ir.builder());
  startUnreachable();
}

}  // namespace warpscope::jit
