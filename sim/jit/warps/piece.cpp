#include "sim/jit/warps/piece.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "sim/jit/warps/abi.hpp"

namespace warpscope::jit {

Piece::Piece(Ir& ir, Value warp, Value workspace, uint32_t& workspaceBytes)
    : ir_(ir),
      warp_(warp),
      workspace_(workspace),
      lanes_(ir.load(ir.integerType(32), ir.offset(warp, offsetof(WarpState, running.lanes)))),
      workspaceBytes_(workspaceBytes),
      draft_(ir.currentBlock()) {
  ir.activeLanes = ir.load(LLVMVectorType(ir.integerType(1), kStripLanes), warp);
}

LLVMTypeRef Piece::typeInRow(const Ir& ir, LLVMTypeRef type) {
  if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind) return type;
  const unsigned bits = LLVMGetIntTypeWidth(type);
  return ir.integerType(bits == 1 ? 32 : std::max(8U, std::bit_ceil(bits)));
}

uint32_t Piece::bytesOfRow(const Ir& ir, LLVMTypeRef type) {
  return ir.wrap(LLVMGetPoison(typeInRow(ir, type))).bits() / 8 * kWarpSize;
}

Value Piece::toRow(const Ir& ir, Value value) {
  return value.isFloat() ? value : value.resized(LLVMGetIntTypeWidth(typeInRow(ir, value.type())), true);
}

Value Piece::fromRow(Value value, LLVMTypeRef type) {
  if (value.type() == type) return value;
  const unsigned bits = LLVMGetIntTypeWidth(type);
  return bits == 1 ? value.compare(LLVMIntSLT, 0) : value.resized(bits);
}

Value Piece::placeholder(LLVMTypeRef type, Source source) {
  const Value value = ir_.load(LLVMVectorType(type, kStripLanes), warp_);
  rows_[value.get()] = source;
  return value;
}

Value Piece::read(uint32_t offset, LLVMTypeRef type) { return placeholder(type, {{true, offset}}); }

void Piece::write(uint32_t offset, Value value, bool sparesIdleLanes) {
  value = toRow(ir_, value.spread(kStripLanes));
  writes_[offset] = sparesIdleLanes ? ir_.select(ir_.activeLanes, value, read(offset, value.type())) : value;
}

size_t Piece::add(Errand errand) {
  errands_.push_back({std::move(errand)});
  return errands_.size() - 1;
}

Value Piece::addResult(size_t index, LLVMTypeRef type) {
  uint32_t& bytes = errand(index).resultBytes;
  return placeholder(type, {{false, std::exchange(bytes, bytes + bytesOfRow(ir_, type))}, index});
}

Value Piece::addResultInPlace(size_t index, LLVMTypeRef type, StripLayout layout) {
  errand(index).resultBytes = sizeof(StripPlaces);
  errands_[index].isReadInPlace = true;
  return placeholder(type, {{}, index, layout});
}

Value Piece::lanesWhere(Value condition) {
  condition_ = condition;
  conditionLanes_ = ir_.allocate(ir_.integerType(32));
  ir_.store(ir_.i32(0), conditionLanes_);
  return conditionLanes_;
}

bool Piece::isDraft(LLVMValueRef value) const {
  return LLVMIsAInstruction(value) != nullptr && LLVMGetInstructionParent(value) == draft_ &&
         ir_.wrap(value).isVector();
}

int Piece::earliestLoop(LLVMValueRef value) {
  if (!isDraft(value) || value == ir_.activeLanes.get()) return -1;
  if (const auto row = rows_.find(value); row != rows_.end()) {
    return row->second.errand == SIZE_MAX ? 0 : errands_[row->second.errand].stage + 1;
  }
  if (const auto known = earliest_.find(value); known != earliest_.end()) return known->second;
  int earliest = -1;
  for (int i = 0; i < LLVMGetNumOperands(value); ++i)
    earliest = std::max(earliest, earliestLoop(LLVMGetOperand(value, i)));
  return earliest_[value] = earliest;
}

/// Each errand runs as soon as it can. Gives the last stage.
int Piece::planErrands() {
  int last = 0, lastWriting = 0;
  std::vector<Planned*> inPlace;
  for (Planned& planned : errands_) {
    planned.stage = planned.errand.onlyReads ? lastWriting : last;
    for (const std::vector<Value>& list : planned.errand.inputs) {
      for (const Value& value : list) planned.stage = std::max(planned.stage, earliestLoop(value.get()));
    }
    if (planned.isReadInPlace) inPlace.push_back(&planned);
    if (!planned.errand.onlyReads) {
      // A loop has to come between, and read them.
      for (const Planned* load : inPlace) planned.stage = std::max(planned.stage, load->stage + 1);
      for (Planned* load : std::exchange(inPlace, {})) load->overwrittenAfter = planned.stage;
    }
    planned.results = reserve(planned.errand.resultBytes);
    last = std::max(last, planned.stage);
    if (!planned.errand.onlyReads) lastWriting = planned.stage;
  }
  for (const auto& [offset, value] : writes_) last = std::max(last, earliestLoop(value.get()));
  return condition_ ? std::max(last, earliestLoop(condition_.get())) : last;
}

void Piece::finish(bool endsSegment) {
  for (Planned& planned : errands_) {
    for (std::vector<Value>& list : planned.errand.inputs) {
      for (Value& value : list) value = value.spread(kStripLanes);
    }
  }
  const int last = planErrands();
  tail_ = ir_.newBlock();
  ir_.jump(tail_);
  for (int stage = 0; stage <= last; ++stage) runStage(stage, stage == last, endsSegment);
  ir_.moveTo(tail_);
  // In a short loop, going round would take a good part of the time.
  constexpr size_t kMostValuesUnrolled = 32;
  for (const auto& [stage, loop] : loops_) {
    ir_.setUnrolling(LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(loop.end)),
                     loop.copies.size() <= kMostValuesUnrolled);
  }

  for (LLVMValueRef instruction = LLVMGetLastInstruction(draft_); instruction != nullptr;) {
    LLVMValueRef current = std::exchange(instruction, LLVMGetPreviousInstruction(instruction));
    if (isDraft(current)) LLVMInstructionEraseFromParent(current);
  }
  ir_.activeLanes = {};
}

// A value is computed in the first loop that needs it, so few have to wait in memory for a later one.
void Piece::runStage(int stage, bool isLast, bool endsSegment) {
  std::vector<std::pair<const Planned*, std::vector<Place>>> due;
  for (const Planned& planned : errands_) {
    if (planned.stage != stage) continue;
    due.emplace_back().first = &planned;
    for (const std::vector<Value>& list : planned.errand.inputs) {
      const auto row = list.size() == 1 ? rows_.find(list.front().get()) : rows_.end();
      const bool lasts = row == rows_.end() || !writes_.contains(row->second.place.offset);
      const bool mayUseWarp = planned.errand.onlyReads ? lasts || !isLast : lasts && endsSegment;
      due.back().second.push_back(placeOfInputs(stage, list, mayUseWarp));
    }
  }
  if (isLast) {
    if (condition_) {
      const Value holds = computeIn(stage, condition_.get());
      const Value bits = ir_.wrap(LLVMBuildBitCast(ir_.builder(), holds.get(), ir_.integerType(kStripLanes), ""));
      const Value earlier = ir_.load(ir_.integerType(32), conditionLanes_);
      ir_.store(earlier | bits.resized(32) << loopAt(stage).firstLane.resized(32), conditionLanes_);
    }
    // All are computed before any is stored, since they may read the rows that they replace.
    for (const auto& [offset, value] : writes_) computeIn(stage, value.get());
    for (const auto& [offset, value] : writes_) storeIn(stage, {true, offset}, computeIn(stage, value.get()));
  }

  // A later loop may yet ask this one for a value that is about to be overwritten.
  if (!isLast && std::ranges::count(errands_, stage, &Planned::overwrittenAfter) != 0) loopAt(stage);

  ir_.moveTo(tail_);
  for (const auto& [planned, places] : due) {
    std::vector<Value> inputs(places.size());
    std::ranges::transform(places, inputs.begin(), [&](Place place) { return pointerTo(place); });
    planned->errand.build(inputs, pointerTo({false, planned->results}));
  }
  tail_ = ir_.currentBlock();
}

Piece::Place Piece::placeOfInputs(int stage, const std::vector<Value>& values, bool mayUseWarp) {
  if (values.size() == 1) {
    LLVMValueRef value = values.front().get();
    if (LLVMIsNull(value) && bytesOfRow(ir_, values.front().type()) <= sizeof(Workspace::zeros)) {
      return {false, offsetof(Workspace, zeros)};
    }
    if (const auto kept = kept_.find(value); kept != kept_.end()) return kept->second;
    const auto row = rows_.find(value);
    if (isRow(values.front()) && (mayUseWarp || !row->second.place.inWarp)) return placeOf(row->second);
  }
  const Place first{false, workspaceBytes_};
  std::vector<Place> places;
  places.reserve(values.size());
  for (const Value& value : values) places.push_back({false, reserve(bytesOfRow(ir_, value.type()))});
  for (size_t i = 0; i < values.size(); ++i) {
    storeIn(stage, places[i], computeIn(stage, values[i].get()));
    kept_.try_emplace(values[i].get(), places[i]);
  }
  return first;
}

/// Also moves the builder to the end of the loop's body.
Piece::Loop& Piece::loopAt(int stage) {
  Loop& loop = loops_[stage];
  if (loop.end == nullptr) {
    LLVMBasicBlockRef blocks[] = {tail_, ir_.newBlock()};
    ir_.moveTo(tail_);
    ir_.jump(blocks[1]);
    ir_.moveTo(blocks[1]);
    loop.firstLane = ir_.wrap(LLVMBuildPhi(ir_.builder(), ir_.integerType(64), ""));
    const Value next = loop.firstLane + kStripLanes;
    LLVMValueRef firstLanes[] = {ir_.i64(0).get(), next.get()};
    LLVMAddIncoming(loop.firstLane.get(), firstLanes, blocks, 2);
    tail_ = ir_.newBlock();
    ir_.branch(next.compare(LLVMIntNE, kWarpSize), blocks[1], tail_);
    loop.end = next.get();
  }
  LLVMPositionBuilderBefore(ir_.builder(), loop.end);
  return loop;
}

Value Piece::computeIn(int stage, LLVMValueRef value) {
  Loop& loop = loopAt(stage);
  if (!isDraft(value)) return ir_.wrap(value);
  if (const auto known = loop.copies.find(value); known != loop.copies.end()) return known->second;
  const Value copy = copyInto(stage, value);
  return loop.copies[value] = copy;
}

Value Piece::copyInto(int stage, LLVMValueRef value) {
  LLVMTypeRef type = ir_.wrap(value).type();
  const auto loadFrom = [&](Place place) {
    const Value strip = stripOf(stage, place, type);
    return fromRow(ir_.load(LLVMVectorType(typeInRow(ir_, type), kStripLanes), strip), type);
  };
  if (value == ir_.activeLanes.get()) {
    std::array<LLVMValueRef, kStripLanes> bits;
    for (unsigned lane = 0; lane < kStripLanes; ++lane) bits[lane] = ir_.i32(laneBit(lane)).get();
    const Value own = ir_.wrap(LLVMConstVector(bits.data(), bits.size()));
    return (own & lanes_ >> loopAt(stage).firstLane.resized(32)).compare(LLVMIntEQ, own);
  }
  if (const auto row = rows_.find(value); row != rows_.end()) {
    if (!row->second.inPlace) return loadFrom(placeOf(row->second));
    const int lastChance = errands_[row->second.errand].overwrittenAfter;
    if (stage <= lastChance) return loadInPlace(stage, row->second, type);
    computeIn(lastChance, value);
    computedIn_[value] = lastChance;
  }

  if (const auto earlier = computedIn_.find(value); earlier != computedIn_.end() && earliestLoop(value) >= 0) {
    if (!kept_.contains(value)) {
      kept_[value] = {false, reserve(bytesOfRow(ir_, type))};
      storeIn(earlier->second, kept_[value], loops_[earlier->second].copies.at(value));
    }
    return loadFrom(kept_[value]);
  }
  LLVMValueRef copy = LLVMInstructionClone(value);
  for (int i = 0; i < LLVMGetNumOperands(value); ++i) {
    LLVMSetOperand(copy, i, computeIn(stage, LLVMGetOperand(value, i)).get());
  }
  loopAt(stage);
  LLVMInsertIntoBuilder(ir_.builder(), copy);
  computedIn_[value] = stage;
  return ir_.wrap(copy);
}

Value Piece::loadInPlace(int stage, const Source& source, LLVMTypeRef type) {
  static_assert(sizeof(uintptr_t) == kStripLanes, "the number of a strip's first lane is the offset of its place");
  Loop& loop = loopAt(stage);
  if (!loop.loaders.contains(source.errand)) {
    const Value place = ir_.offset(pointerTo(placeOf(source)), loop.firstLane);
    loop.loaders.try_emplace(source.errand, ir_, ir_.load(ir_.pointerType(), place));
  }
  return loop.loaders.at(source.errand).load(type, *source.inPlace);
}

void Piece::storeIn(int stage, Place place, Value value) {
  const Value strip = stripOf(stage, place, value.type());
  ir_.store(toRow(ir_, value), strip);
}

Value Piece::stripOf(int stage, Place place, LLVMTypeRef type) {
  const Value firstLane = loopAt(stage).firstLane;
  const Value memory = place.inWarp ? warp_ : workspace_;
  return ir_.offset(ir_.offset(memory, firstLane * (bytesOfRow(ir_, type) / kWarpSize)), place.offset);
}

Piece::Place Piece::placeOf(const Source& source) const {
  if (source.errand == SIZE_MAX) return source.place;
  return {false, errands_[source.errand].results + source.place.offset};
}

uint32_t Piece::reserve(uint32_t bytes) { return std::exchange(workspaceBytes_, workspaceBytes_ + bytes); }

}  // namespace warpscope::jit
