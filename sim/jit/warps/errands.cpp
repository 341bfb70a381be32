// What a warp's code leaves to the host in the middle of a segment: memory accesses, math, and the texture unit.

#include <algorithm>

#include "sim/jit/warps/warp_lowering.hpp"
#include "sim/math/math_library.hpp"

namespace warpscope::jit {
namespace {

bool mayShareGroup(const ptx::Site& a, const ptx::Site& b) {
  return a.role == b.role && a.logEntry == b.logEntry && a.space == b.space && a.bytes == b.bytes &&
         a.instruction->vectorSize() == b.instruction->vectorSize();
}

/// A group that is read in place takes no site further away than this, which bounds the size of its stand-in.
constexpr int64_t kWidestInPlace = 16 << 10;

}  // namespace

/// Gives the errand that makes the access. Where it can, that is an earlier one with the same base, so that the host
/// checks an unrolled loop's addresses only once.
size_t WarpLowering::addAccess(const ptx::Site& site, Value base) {
  const bool loads = site.role == ptx::Role::Load;
  const auto groupOf = [&](size_t errand) -> AccessGroup& { return layout_.groups[groupOfErrand_.at(errand)]; };
  const auto open = std::ranges::find_if(openErrands_, [&](size_t errand) {
    const ptx::Site& first = plan.sites[groupOf(errand).sites.front()];
    return mayShareGroup(first, site) &&
           (!groupOf(errand).inPlace || std::abs(site.offset - first.offset) <= kWidestInPlace);
  });
  if (open != openErrands_.end()) {
    groupOf(*open).sites.push_back(site.index);
    return *open;
  }

  const AddressForm form = formOfAddress(ir, *piece_, base, site.space == ptx::Space::Shared);
  const auto group = static_cast<uint32_t>(layout_.groups.size());
  layout_.groups.push_back({{site.index}, form.index, form.scale, layOutInPlace(site, form)});
  const auto build = [this, form, group, loads](const std::vector<Value>& inputs, Value results) {
    const Value slot = ir.offset(ir.loadInvariant(ir.pointerType(), ir.offset(warp_, offsetof(WarpState, slots))),
                                 group * AccessSlot::kBytes);
    const Value choice = haveNewSteps(form.indices, inputs.front()).resized(64) * sizeof(AccessSlot::Access);
    ir.callThrough(ir.load(ir.pointerType(), ir.offset(slot, choice)),
                   {slot, warp_, loads ? results : inputs.back(), form.origin, inputs.front(), form.bias});
  };
  const size_t errand = piece_->add({.onlyReads = loads, .inputs = {{form.indices}}, .build = build});
  if (!loads) piece_->errand(errand).inputs.emplace_back();
  groupOfErrand_[errand] = group;
  std::erase_if(openErrands_, [&](size_t other) { return !loads || !piece_->errand(other).onlyReads; });
  openErrands_.push_back(errand);
  return errand;
}

std::optional<AccessGroup::InPlace> WarpLowering::layOutInPlace(const ptx::Site& site, const AddressForm& form) const {
  // In local memory, lanes with the same address have bytes of their own.
  const bool isCommon =
      site.space == ptx::Space::Global || site.space == ptx::Space::Shared || site.space == ptx::Space::Constant;
  const int64_t elementBytes = site.instruction->type().bytes();
  if (site.role != ptx::Role::Load || !isCommon || elementBytes > 8 || site.offset != static_cast<int32_t>(site.offset))
    return std::nullopt;

  std::optional<int64_t> step = 0;
  if (form.indices.isVector()) {
    const auto model = modelOfRow_.find(form.indices.get());
    step = model != modelOfRow_.end() ? facts_.lanes.stripSteps[model->second] : std::nullopt;
  }
  if (!step || *step < 0 || *step > StripLayout::kLongestStep * elementBytes / form.scale) return std::nullopt;
  const auto bytes = static_cast<uint32_t>(*step * form.scale);
  if (bytes % site.bytes != 0) return std::nullopt;
  return AccessGroup::InPlace{bytes, site.offset, site.offset};
}

/// One comparison serves all of the piece's accesses that have these indices, which lie in `row`.
Value WarpLowering::haveNewSteps(Value indices, Value row) {
  if (!indices.isVector() || modelOfRow_.contains(indices.get())) return ir.integer(1, 0);
  Value& areNew = newSteps_[indices.get()];
  if (areNew) return areNew;

  const uint32_t rowBytes = Piece::bytesOfRow(ir, indices.type());
  const Value lastSteps = ir.offset(warpField<void*>(offsetof(WarpState, lastSteps)),
                                    std::exchange(layout_.stepBytes, layout_.stepBytes + rowBytes));
  // An idle lane may hold anything, but what is compared must be what is kept.
  const auto fromRow = [&](LLVMTypeRef type, uint32_t offset) {
    return ir.wrap(LLVMBuildFreeze(ir.builder(), ir.load(type, ir.offset(row, offset)).get(), ""));
  };
  const Value first = fromRow(indices.type(), 0);
  Value changes = indices.constant(0);
  for (uint32_t offset = 0; offset < rowBytes; offset += rowBytes / kWarpSize * kStripLanes) {
    const Value steps = fromRow(indices.wholeType(), offset) - first, place = ir.offset(lastSteps, offset);
    changes = (steps ^ ir.load(steps.wholeType(), place)) | changes;
    ir.store(steps, place);
  }
  const Value all =
      ir.wrap(LLVMBuildBitCast(ir.builder(), changes.get(), ir.integerType(indices.bits() * kStripLanes), ""));
  return areNew = all.compare(LLVMIntNE, 0);
}

std::vector<Value> WarpLowering::load(const ptx::Site& site, Value base) {
  const size_t errand = addAccess(site, base);
  std::vector<Value> values(site.instruction->vectorSize());
  LLVMTypeRef type = ir.typeOf(site.instruction->type());
  AccessGroup& group = layout_.groups[groupOfErrand_.at(errand)];
  if (!group.inPlace) {
    for (Value& value : values) value = piece_->addResult(errand, type);
    return values;
  }
  const int64_t bytes = site.instruction->type().bytes(), step = group.inPlace->step;
  for (int64_t offset = site.offset; Value & value : values) {
    // Neighbouring members of a struct come from the same vectors, which start where the group's first site does.
    const int64_t past = step == 0 ? 0 : ((offset - plan.sites[group.sites.front()].offset) % step + step) % step;
    const int64_t start = past % bytes == 0 ? offset - past : offset;
    value = piece_->addResultInPlace(
        errand, type, {start, static_cast<uint32_t>(step / bytes), static_cast<uint32_t>((offset - start) / bytes)});
    group.inPlace->low = std::min(group.inPlace->low, start);
    group.inPlace->end = std::max(group.inPlace->end, start + std::max(step * kStripLanes, bytes));
    offset += bytes;
  }
  return values;
}

void WarpLowering::store(const ptx::Site& site, Value base, const std::vector<Value>& values) {
  std::vector<Value>& data = piece_->errand(addAccess(site, base)).inputs.back();
  data.insert(data.end(), values.begin(), values.end());
}

/// A parameter whose address is taken lies in the frame. Stores `stored` at `place` there, or else loads from it.
Value WarpLowering::moveInFrame(uint32_t place, LLVMTypeRef type, Value stored) {
  const uint32_t bytes = Piece::bytesOfRow(ir, type) / kWarpSize;
  if (guard_ || place + bytes > function.frameBytes) throw UnsupportedForm{};
  const auto build = [this, place, bytes](const std::vector<Value>& inputs, Value results) {
    ir.callHost("moveInFrame", services_.moveInFrame,
                {warp_, ir.i32(function.frameBytes - place), ir.i32(bytes), inputs.empty() ? results : inputs.front(),
                 ir.i32(inputs.size())});
  };
  const size_t errand = piece_->add({.build = build});
  openErrands_.clear();
  if (!stored) return piece_->addResult(errand, type);
  piece_->errand(errand).inputs = {{stored}};
  return stored;
}

void WarpLowering::checkDefined(const ptx::Site& site, Value undefinedSince) {
  const auto build = [this, &site](const std::vector<Value>& inputs, Value /*results*/) {
    ir.callHost("checkDefined", services_.checkDefined, {warp_, inputs.front(), ir.i32(site.index)});
  };
  // It follows its store, so that it leaves out the lanes that faulted there.
  piece_->add({.inputs = {{undefinedSince}}, .build = build});
}

Value WarpLowering::callMath(const MathFunction& callee, LLVMTypeRef result, const std::vector<Value>& arguments) {
  if (callee.forWarp == nullptr || std::ranges::none_of(arguments, &Value::isVector)) {
    return Lowering::callMath(callee, result, arguments);
  }
  Piece::Errand errand{.onlyReads = true};
  for (const Value& argument : arguments) errand.inputs.push_back({argument});
  errand.build = [this, &callee](std::vector<Value> inputs, Value results) {
    inputs.insert(inputs.begin(), {results, warpField<LaneMask>(offsetof(WarpState, running.lanes))});
    ir.callHost("warp." + std::string(callee.name), reinterpret_cast<void*>(callee.forWarp), ir.typeOf<void>(), inputs);
  };
  // A store of this result cannot join one that runs before it.
  std::erase_if(openErrands_, [&](size_t other) { return !piece_->errand(other).onlyReads; });
  return piece_->addResult(piece_->add(std::move(errand)), result);
}

Value WarpLowering::placeOfLane(Value row, LLVMTypeRef type) const {
  return ir.offset(row, oneLane_->lane * (Piece::bytesOfRow(ir, type) / kWarpSize));
}

/// Runs the instruction's handler on scalars, in a loop over the active lanes.
void WarpLowering::lowerLaneByLane(const ptx::Instruction& instruction) {
  Piece::Errand errand;
  std::vector<uint32_t> sources, destinations;
  instruction.forEachRead([&](uint32_t index) {
    sources.push_back(index);
    errand.inputs.push_back({registers.get(index)});
  });
  instruction.forEachWritten([&](uint32_t index) { destinations.push_back(index); });

  errand.build = [this, &instruction, sources, destinations](const std::vector<Value>& inputs, Value results) {
    OneLane lane{.instruction = &instruction};
    for (size_t i = 0; i < sources.size(); ++i) lane.sources[sources[i]] = inputs[i];
    for (const uint32_t index : destinations) {
      lane.destinations[index] = results;
      results = ir.offset(results, Piece::bytesOfRow(ir, registers.typeOf(index)));
    }
    ir.forEachBit(warpField<LaneMask>(offsetof(WarpState, running.lanes)), [&](Value number) {
      lane.lane = number;
      lane.done = ir.newBlock();
      oneLane_ = lane;
      Emitter e(*this, ir, instruction);
      ir.when(instruction.guard ? e.read(*instruction.guard, ptx::kPred) : ir.integer(1, 1),
              [&] { Lowering::runHandler(e); });
      ir.jump(lane.done);
      ir.moveTo(lane.done);
      oneLane_.reset();
    });
  };
  const size_t index = piece_->add(std::move(errand));
  openErrands_.clear();
  for (const uint32_t destination : destinations) {
    registers.set(destination, piece_->addResult(index, registers.typeOf(destination)));
  }
}

void WarpLowering::fail(Failure failure) {
  if (!oneLane_) throw UnsupportedForm{};
  ir.callHost("failLane", services_.fail,
              {warp_, oneLane_->lane, ir.i32(static_cast<uint32_t>(failure)), ir.i32(segment_->index),
               ir.i32(oneLane_->instruction - segment_->instructions.data())});
  ir.jump(oneLane_->done);
  ir.moveTo(ir.newBlock());
}

}  // namespace warpscope::jit
