// The registers whose lanes differ in the same way all through a launch (lane_steps.hpp). A warp holds such a register
// as its value in the first lane, and its instructions are lowered for that lane alone.

#include <algorithm>

#include "sim/jit/warps/warp_lowering.hpp"

namespace warpscope::jit {

bool WarpLowering::isStepped(uint32_t cell) const {
  return cell < facts_.lanes.steps.size() && facts_.lanes.steps[cell].model != ptx::kNone;
}

void WarpLowering::lowerSetUp() {
  setUpValues_.emplace();
  for (const ptx::Instruction* instruction : facts_.lanes.setUp) {
    Emitter emitter(*this, ir, *instruction);
    lower(emitter);
  }
  for (const uint32_t model : facts_.lanes.models) piece_->write(homeOfModel(model), setUpValues_->at(model), false);
  setUpValues_.reset();
}

/// Only the steps of what is not fixed matter here, and a value that all lanes share adds nothing to those.
Value WarpLowering::valueInSetUp(uint32_t index) const {
  const LaneSteps& steps = facts_.lanes.steps[index];
  if (!steps.isFixed && steps.model == ptx::kNone) return ir.wrap(LLVMConstNull(registers.typeOf(index)));
  return setUpValues_->at(steps.isFixed ? index : steps.model);
}

void WarpLowering::lowerForFirstLane(const ptx::Instruction& instruction) {
  const uint32_t destination = instruction.operands[0].index;
  if (facts_.lanes.isFixedRow(destination)) return;
  isForFirstLane_ = true;
  if (facts_.lanes.steps[destination].scale != 0) {
    // Just one source differs between lanes.
    instruction.forEachRead([&](uint32_t source) {
      if (isStepped(source)) hold({Key::kIndex, function.index, destination}, firstIndexOf(source));
    });
  }
  Emitter emitter(*this, ir, instruction);
  lower(emitter);
  isForFirstLane_ = false;
  steppedValues_.erase(destination);
}

Value WarpLowering::steppedCell(uint32_t index) {
  if (isForFirstLane_) return valueInFirstLane(index);
  Value& value = steppedValues_[index];
  if (!value) value = valueInEachLane(index);
  return value;
}

Value WarpLowering::valueInFirstLane(uint32_t index) {
  LLVMTypeRef type = registers.typeOf(index);
  if (!facts_.lanes.isFixedRow(index)) return held(keyOf(index), type);
  return Piece::fromRow(ir.loadInvariant(Piece::typeInRow(ir, type), ir.offset(warp_, homeOfModel(index))), type);
}

Value WarpLowering::firstIndexOf(uint32_t index) {
  if (facts_.lanes.steps[index].scale == 0) return valueInFirstLane(index);
  return held({Key::kIndex, function.index, index}, ir.integerType(32));
}

/// It has the form that `formOfAddress` takes apart again, down to the model's row.
Value WarpLowering::valueInEachLane(uint32_t index) {
  const LaneSteps& steps = facts_.lanes.steps[index];
  Value& row = modelRows_[steps.model];
  if (!row) {
    row = piece_->read(homeOfModel(steps.model), registers.typeOf(steps.model));
    modelOfRow_[row.get()] = steps.model;
  }
  if (facts_.lanes.isFixedRow(index)) return row;

  const Value first = firstIndexOf(index);
  const Value indices = row + (first - ir.loadInvariant(first.type(), ir.offset(warp_, homeOfModel(steps.model))));
  if (steps.scale == 0) return indices;
  const auto scaled = [&](Value value) { return value.resized(64, steps.isSigned) * steps.scale; };
  return scaled(indices) + (valueInFirstLane(index) - scaled(first));
}

uint32_t WarpLowering::homeOfModel(uint32_t model) {
  return layout_.homeOfRow({Key::kModel, function.index, model}, Piece::bytesOfRow(ir, registers.typeOf(model)));
}

Value WarpLowering::readFixedRow(uint32_t offset, LLVMTypeRef type) {
  return isForFirstLane_ ? ir.loadInvariant(type, ir.offset(warp_, offset)) : piece_->read(offset, type);
}

}  // namespace warpscope::jit
