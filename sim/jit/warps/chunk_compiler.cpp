#include "sim/jit/warps/chunk_compiler.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "sim/jit/instructions/calls.hpp"

namespace warpscope::jit {

using Ending = ptx::Segment::Ending;

ChunkCompiler::ChunkCompiler(Ir& builder, WarpCompilation& compilation, const ptx::FunctionPlan& lowered,
                             const FunctionFacts& facts, LLVMValueRef native)
    : WarpLowering(builder, compilation.plan, lowered, facts, compilation.services, compilation.layout, native),
      compilation_(compilation),
      native_(native) {}

std::vector<uint32_t> ChunkCompiler::compile(std::span<const Stretch> stretches) {
  ir.moveTo(LLVMAppendBasicBlockInContext(ir.context(), native_, ""));
  LLVMBasicBlockRef nowhere = ir.newBlock();
  dispatch_ = LLVMBuildSwitch(ir.builder(), LLVMGetParam(native_, 2), nowhere, 0);
  ir.moveTo(nowhere);
  LLVMBuildUnreachable(ir.builder());

  for (const Stretch& stretch : stretches) addEntry(stretch.entry, blocks_[stretch.entry] = ir.newBlock());
  if (stretches.front().entry == WarpEntries::startOf(function.firstSegment)) {
    segment_ = &plan.segments[function.firstSegment];
    if (!facts_.lanes.models.empty()) compileSetUp();
    compilePrologue();
  }
  for (const Stretch& stretch : stretches) compileStretch(stretch);
  return entries_;
}

void ChunkCompiler::addEntry(uint32_t entry, LLVMBasicBlockRef block) {
  entries_.push_back(entry);
  LLVMAddCase(dispatch_, ir.i32(entry).get(), block);
}

void ChunkCompiler::compileSetUp() {
  ir.moveTo(ir.newBlock());
  addEntry(compilation_.entries.setUp(), ir.currentBlock());
  workspaceBytes_ = sizeof(Workspace);
  startPiece({});
  lowerSetUp();
  finishPiece(true, [](uint32_t /*index*/) { return false; });
  giveBack(0);
}

void ChunkCompiler::compilePrologue() {
  ir.moveTo(ir.newBlock());
  addEntry(compilation_.entries.prologueOf(segment_->function), ir.currentBlock());
  workspaceBytes_ = sizeof(Workspace);
  startPiece({});
  std::set<uint32_t> needed;
  facts_.liveness.forEachRegister(facts_.liveness.liveInto(0), [&](uint32_t index) {
    needed.insert(index);
    // A uniform register of a device function may be in use by lanes on another path, and is never read unwritten.
    if (!function.source->isKernel && facts_.kinds[index].uniform) return;
    registers.set(index, ir.wrap(LLVMConstNull(registers.typeOf(index))));
    registers.setUndefined(index, ir.i32(0));
  });
  if (!function.source->isKernel) {
    Emitter e(*this, ir, function.body.front());
    for (size_t position = function.source->results.size(); const ptx::Operand& formal : function.source->parameters) {
      takeCallOperand(e, formal, compilation_.callStride * position++);
    }
    if (plan.mayWait) keepLoopStateOfCallers(handedBack(offsetof(Operands, loopStates), 64));
  }
  finishPiece(true, [&](uint32_t index) { return needed.contains(index); });
  function.source->isKernel ? ir.jump(blockOf(WarpEntries::startOf(0))) : giveBack(0);
}

void ChunkCompiler::compileStretch(const Stretch& stretch) {
  segment_ = stretch.segment;
  const bool isFirst = stretch.entry == WarpEntries::startOf(segment_->index);
  workspaceBytes_ = isFirst ? sizeof(Workspace) : compilation_.segmentsWorkspace;
  taken_ = {};
  hasStopped_ = false;
  ir.moveTo(blocks_.at(stretch.entry));
  startPiece(stretch.instructions);
  for (const ptx::Instruction& instruction : stretch.instructions) lowerWithGuard(instruction);

  if (hasStopped_) {
    finishPiece(true, [&](uint32_t index) { return isLiveAfterSegment(index); });
    giveBack(0);
  } else if (stretch.nextEntry == ptx::kNone) {
    endSegment();
  } else {
    std::set<uint32_t> needed;
    for (const ptx::Instruction* later = &stretch.instructions.back() + 1; later <= &segment_->last(); ++later) {
      forEachNeeded(plan, *segment_, *later, [&](uint32_t index) { needed.insert(index); });
    }
    finishPiece(false, [&](uint32_t index) { return needed.contains(index) || isLiveAfterSegment(index); });
    compilation_.segmentsWorkspace = workspaceBytes_;
    ir.jump(blockOf(stretch.nextEntry));
  }
}

bool ChunkCompiler::isLiveAfterSegment(uint32_t index) const {
  return facts_.liveness.isLiveAfter(segment_->index - function.firstSegment, index);
}

void ChunkCompiler::stop() {
  const ptx::Instruction& last = segment_->last();
  // Any other instruction that reads the clock would go on with the values that it read before the stop.
  const bool onlyMoves = last.opcode == ptx::Opcode::Mov || last.opcode == ptx::Opcode::Cvt;
  if (hasStopped_ || (last.readsClock() && (!onlyMoves || last.operands.size() != 2))) throw UnsupportedForm{};
  endSegment();
  hasStopped_ = true;
  ir.moveTo(ir.newBlock());
  // Lanes that have no use for the results need not come back for them.
  bool needsResults = last.opcode == ptx::Opcode::Call;
  last.forEachWritten([&](uint32_t index) { needsResults |= isLiveAfterSegment(index); });
  if (needsResults) addEntry(compilation_.entries.resultsOf(segment_->index), ir.currentBlock());
  startPiece({});
}

void ChunkCompiler::transferControl(Emitter& e) {
  switch (e.instruction.opcode) {
    case ptx::Opcode::Bra:
      if (e.instruction.guard) taken_ = e.read(*e.instruction.guard, ptx::kPred);
      return;
    case ptx::Opcode::Brx: return handIn(offsetof(Operands, predicates), e.read(0, ptx::kU32));
    case ptx::Opcode::Call: return makeCall(e);
    case ptx::Opcode::Ret:
      for (size_t position = 0; const ptx::Operand& result : function.source->results) {
        handInCallOperand(e, result, compilation_.callStride * position++);
      }
      return;
    default: return;
  }
}

// Arguments and results pass through the operands, and the warp model takes the lanes to the callee and back.
void ChunkCompiler::makeCall(Emitter& e) {
  if (segment_->ending == Ending::IndirectCall) {
    handIn(offsetof(Operands, predicates), chosenCallee(e));
  } else if (!suitsCall(e, *plan.functions[plan.segments[segment_->targets.front()].function].source)) {
    throw UnsupportedForm{};
  }
  const std::vector<ptx::Operand>& results = e.operand(0).parts;
  for (size_t position = results.size(); const ptx::Operand& argument : e.operand(2).parts) {
    handInCallOperand(e, argument, compilation_.callStride * position++);
  }
  if (plan.mayWait) handIn(offsetof(Operands, loopStates), loopState() + (segment_->index + 1));
  stop();
  for (size_t i = 0; i < results.size(); ++i) takeCallOperand(e, results[i], compilation_.callStride * i);
}

void ChunkCompiler::endSegment() {
  const Value placeOfTaken = taken_ && taken_.isVector() ? piece_->lanesWhere(taken_) : Value();
  finishPiece(true, [&](uint32_t index) { return isLiveAfterSegment(index); });

  // An access may have ended some lanes.
  const Value lanes = warpField<LaneMask>(offsetof(WarpState, running.lanes));
  Value returns = noteRun(lanes);
  const uint32_t ended = WarpEntries::kEnded + segment_->index;
  if (segment_->ending != Ending::Continue && segment_->ending != Ending::Branch) return giveBack(ended);

  Value taken;
  if (taken_) taken = lanes & (placeOfTaken ? ir.load(lanes.type(), placeOfTaken) : taken_.resized(32, true));
  if (placeOfTaken) returns = returns | (taken.compare(LLVMIntNE, 0) & taken.compare(LLVMIntNE, lanes));
  ir.rarely(returns, [&] {
    if (taken) ir.store(taken, ir.offset(warp_, offsetof(WarpState, taken)));
    giveBack(ended);
    ir.moveTo(ir.newBlock());
  });
  if (!taken) return ir.jump(arrivalAt(segment_->next));
  LLVMBasicBlockRef target = arrivalAt(segment_->targets.front());
  ir.branch(taken.compare(LLVMIntNE, 0), target, arrivalAt(segment_->next));
}

Value ChunkCompiler::noteRun(Value lanes) {
  const bool notes = compilation_.services.counts || segment_->jumpsBack;
  if (!notes && segment_->siteCount == 0 && std::ranges::none_of(segment_->instructions, ptx::usesTextureUnit)) {
    return ir.integer(1, 0);
  }
  const Value place = ir.offset(workspace_, offsetof(Workspace, next));
  Value next = ir.load(ir.pointerType(), place);
  if (compilation_.services.counts) {
    static_assert(offsetof(SegmentRun, warp) - offsetof(SegmentRun, partedAt) ==
                  offsetof(WarpState, index) - offsetof(WarpState, partedAt));
    ir.store(ir.i32(segment_->index), ir.offset(next, offsetof(SegmentRun, segment)));
    ir.store(lanes, ir.offset(next, offsetof(SegmentRun, lanes)));
    ir.store(warpField<uint64_t>(offsetof(WarpState, partedAt)), ir.offset(next, offsetof(SegmentRun, partedAt)));
  }
  if (notes) ir.store(next = ir.offset(next, sizeof(SegmentRun)), place);
  return next.compare(LLVMIntUGE, ir.load(ir.pointerType(), ir.offset(workspace_, offsetof(Workspace, limit))));
}

LLVMBasicBlockRef ChunkCompiler::arrivalAt(uint32_t segment) {
  const uint32_t entry = WarpEntries::startOf(segment);
  if (!compilation_.isMeetingPlace[segment] || !blocks_.contains(entry)) return blockOf(entry);
  LLVMBasicBlockRef& arrival = arrivals_[segment];
  if (arrival != nullptr) return arrival;
  LLVMBasicBlockRef current = ir.currentBlock(), pause = ir.newBlock();
  ir.moveTo(pause);
  giveBack(entry);
  ir.moveTo(arrival = ir.newBlock());
  const Value pauseAt = warpField<uint32_t>(offsetof(WarpState, pauseAt));
  ir.branch(ir.unlikely(pauseAt.compare(LLVMIntEQ, segment) | pauseAt.compare(LLVMIntEQ, WarpState::kEveryMeeting)),
            pause, blocks_.at(entry));
  ir.moveTo(current);
  return arrival;
}

/// The way to an entry of another chunk is through the warp model.
LLVMBasicBlockRef ChunkCompiler::blockOf(uint32_t entry) {
  if (const auto own = blocks_.find(entry); own != blocks_.end()) return own->second;
  LLVMBasicBlockRef current = ir.currentBlock(), leaving = ir.newBlock();
  ir.moveTo(leaving);
  giveBack(entry);
  ir.moveTo(current);
  return leaving;
}

}  // namespace warpscope::jit
