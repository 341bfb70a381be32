#include "sim/jit/warps/warp_lowering.hpp"

#include <algorithm>
#include <cassert>

namespace warpscope::jit {

WarpLowering::WarpLowering(Ir& builder, const ptx::KernelPlan& kernel, const ptx::FunctionPlan& lowered,
                           const FunctionFacts& facts, const WarpServices& services, WarpLayout& layout,
                           LLVMValueRef native)
    : Lowering(builder, kernel, lowered, facts.uses),
      facts_(facts),
      layout_(layout),
      warp_(ir.wrap(LLVMGetParam(native, 0))),
      workspace_(ir.wrap(LLVMGetParam(native, 1))),
      services_(services) {}

void WarpLowering::startPiece(std::span<const ptx::Instruction> instructions) {
  instructions_ = instructions;
  piece_.emplace(ir, warp_, workspace_, workspaceBytes_);
}

void WarpLowering::lowerWithGuard(const ptx::Instruction& instruction) {
  leaveProbes(instruction);
  const bool writesRegister = instruction.hasDestination() && instruction.operands[0].is(ptx::Operand::Register);
  if (writesRegister && isStepped(instruction.operands[0].index)) return lowerForFirstLane(instruction);
  Emitter emitter(*this, ir, instruction);
  // The plan has turned the guards of all but computations into branches.
  const bool isGuarded = instruction.guard && instruction.opcode != ptx::Opcode::Bra;
  guard_ = isGuarded ? emitter.read(*instruction.guard, ptx::kPred) : Value();
  lower(emitter);
  guard_ = {};
}

void WarpLowering::runHandler(Emitter& e) {
  usesTextureUnit(e.instruction) ? lowerLaneByLane(e.instruction) : Lowering::runHandler(e);
}

void WarpLowering::finishPiece(bool endsSegment, const std::function<bool(uint32_t)>& isNeededLater) {
  for (const auto& [key, entry] : held_) {
    if (!entry.isWritten || !outlivesPiece(key, isNeededLater)) continue;
    if (const ptx::RegisterKind kind = kindOf(key); kind.uniform) {
      assert(!entry.value.isVector());
      ir.store(entry.value, ir.offset(warp_, layout_.homeOfScalar(key)));
    } else {
      piece_->write(layout_.homeOfRow(key, Piece::bytesOfRow(ir, entry.value.type())), entry.value, kind.contested);
    }
  }
  held_.clear();
  piece_->finish(endsSegment);
  piece_.reset();
  groupOfErrand_.clear();
  newSteps_.clear();
  steppedValues_.clear();
  modelRows_.clear();
  modelOfRow_.clear();
  openErrands_.clear();
  layout_.workspaceBytes = std::max(layout_.workspaceBytes, workspaceBytes_);
}

ptx::RegisterKind WarpLowering::kindOf(Key key) const {
  if (key.kind == Key::kIndex || (key.kind == Key::kCell && isStepped(key.number))) return {.uniform = true};
  const bool isCell = key.kind == Key::kCell && key.number < registers.cellCount();
  const uint32_t owner = isCell ? registers.ownerOf(key.number) : ptx::kNone;
  return owner == ptx::kNone ? ptx::RegisterKind{.uniform = false, .contested = true} : facts_.kinds[owner];
}

bool WarpLowering::outlivesPiece(Key key, const std::function<bool(uint32_t)>& isNeededLater) const {
  if (key.kind != Key::kParameter) {
    const uint32_t owner = key.number < registers.cellCount() ? registers.ownerOf(key.number) : ptx::kNone;
    return owner == ptx::kNone || isNeededLater(owner);
  }
  const auto uses = facts_.parameterUses.find(key.owner);
  return uses == facts_.parameterUses.end() || instructions_.empty() || uses->second.first < &instructions_.front() ||
         uses->second.second > &instructions_.back();
}

Value WarpLowering::held(Key key, LLVMTypeRef type) {
  Value& value = held_[key].value;
  if (value) return value;
  if (kindOf(key).uniform) return value = ir.load(type, ir.offset(warp_, layout_.homeOfScalar(key)));
  return value = piece_->read(layout_.homeOfRow(key, Piece::bytesOfRow(ir, type)), type);
}

void WarpLowering::hold(Key key, Value value) {
  if (guard_) value = ir.select(guard_, value, held(key, value.type()));
  held_[key] = {value, true};
}

Value WarpLowering::cell(uint32_t number, LLVMTypeRef type) {
  if (setUpValues_) return valueInSetUp(number);
  if (!oneLane_) return isStepped(number) ? steppedCell(number) : held(keyOf(number), type);
  return Piece::fromRow(ir.load(Piece::typeInRow(ir, type), placeOfLane(oneLane_->sources.at(number), type)), type);
}

void WarpLowering::setCell(uint32_t number, Value value) {
  if (setUpValues_) {
    (*setUpValues_)[number] = value;
    return;
  }
  if (!oneLane_) return hold(keyOf(number), value);
  ir.store(Piece::toRow(ir, value), placeOfLane(oneLane_->destinations.at(number), value.type()));
}

void WarpLowering::handIn(size_t offset, Value value) {
  if (!oneLane_) return piece_->write(WarpLayout::kOperands + offset, value, true);
  ir.store(value, placeOfLane(ir.offset(warp_, WarpLayout::kOperands + offset), value.type()));
}

Value WarpLowering::readParameter(uint32_t variable, uint32_t offset, unsigned bits) {
  if (plan.program->variables[variable].space != ptx::Space::Parameter) throw UnsupportedForm{};
  if (const auto ofKernel = plan.parameterOffsets.find(variable); ofKernel != plan.parameterOffsets.end()) {
    const Value parameters = blockField<void*>(offsetof(BlockContext, parameters));
    return ir.loadInvariant(ir.integerType(bits), ir.offset(parameters, ofKernel->second + offset));
  }
  if (const auto inFrame = function.frameOffsets.find(variable); inFrame != function.frameOffsets.end())
    return moveInFrame(inFrame->second + offset, ir.integerType(bits), {});
  return bitsInWords(offset, bits, [&](size_t word) {
    return held({Key::kParameter, variable, static_cast<uint32_t>(word)}, ir.integerType(32));
  });
}

void WarpLowering::writeParameter(uint32_t variable, uint32_t offset, Value value) {
  if (const auto inFrame = function.frameOffsets.find(variable); inFrame != function.frameOffsets.end()) {
    moveInFrame(inFrame->second + offset, value.type(), value);
    return;
  }
  const unsigned skipped = offset % sizeof(uint32_t) * 8;
  if (skipped + std::min(value.bits(), 32U) > 32) throw UnsupportedForm{};
  Key key{Key::kParameter, variable, offset / uint32_t{sizeof(uint32_t)}};
  for (Value word : wordsOf({&value, 1})) {
    if (value.bits() < 32) {
      word = word << skipped | (held(key, word.type()) & ~(((int64_t{1} << value.bits()) - 1) << skipped));
    }
    hold(key, word);
    ++key.number;
  }
}

Value WarpLowering::frame() {
  if (function.source->isKernel) return ir.i32(0);
  return warpField<uint32_t>(offsetof(WarpState, running.localBytesInUse)) - function.frameBytes;
}

// It has a cell of its own, after those of the registers.
Value WarpLowering::loopStateOfCallers() { return held(keyOf(registers.cellCount()), ir.integerType(64)); }

void WarpLowering::keepLoopStateOfCallers(Value state) { hold(keyOf(registers.cellCount()), state); }

}  // namespace warpscope::jit
