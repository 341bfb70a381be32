#include "sim/analysis/initialization/local_bytes.hpp"

#include <algorithm>

#include "sim/exec/lanes_where.hpp"

namespace warpscope {
namespace {

/// Calls `visit(offset, lanes)` for all lanes at once if they use the same element of their arrays, as they mostly do.
template <typename Visit>
void forEachLocalOffset(const Access& access, Visit visit) {
  const unsigned first = firstLane(access.lanes);
  uint64_t differences = 0;
  forEachLane(access.lanes, [&](unsigned lane) { differences |= access.bases[lane] ^ access.bases[first]; });
  if (differences == 0) return visit(localOffsetOf(access.address(first)), access.lanes);
  for (const unsigned lane : LanesOf(access.lanes)) visit(localOffsetOf(access.address(lane)), laneBit(lane));
}

}  // namespace

LocalFacts::LocalFacts(const ptx::KernelPlan& plan) {
  constexpr std::string_view kOnlyReading[] = {"vprintf", "__assertfail", "malloc", "free"};
  bool movesStack = false;
  for (const ptx::Segment& segment : plan.segments) {
    if (segment.ending == ptx::Segment::Ending::SystemCall &&
        std::ranges::count(kOnlyReading, plan.program->functions[segment.last().operands[1].index].symbol) == 0)
      return;
    movesStack |= std::ranges::count(segment.instructions, ptx::Opcode::Alloca, &ptx::Instruction::opcode) != 0;
  }
  const auto hasFrame = [](const ptx::FunctionPlan& function) { return function.frameBytes != 0; };
  hasCalledFrames = !movesStack && std::ranges::any_of(std::span(plan.functions).subspan(1), hasFrame);
  knownBytes = hasCalledFrames ? jit::localBytesOf(plan) : plan.functions.front().frameBytes;
}

void LocalBytes::reset(const ptx::KernelPlan& plan, const LocalFacts& facts) {
  knownBytes_ = facts.knownBytes;
  if (firstWritten_ < endOfWritten_) std::fill(written_.data() + firstWritten_, written_.data() + endOfWritten_, 0);
  firstWritten_ = SIZE_MAX;
  endOfWritten_ = firstComplete_ = endOfComplete_ = 0;
  bytesInUse_.fill(plan.functions.front().frameBytes);
}

LaneMask LocalBytes::suspectLanesOf(const Access& access) const {
  const unsigned elementBytes = access.site.instruction->type().bytes();
  LaneMask suspects = 0;
  forEachLocalOffset(access, [&](size_t offset, LaneMask lanes) {
    for (unsigned at = 0; at < access.site.bytes; at += elementBytes) suspects |= lanes & ~writersOf(offset + at);
  });
  return suspects;
}

uint64_t LocalBytes::writtenAt(const Access& access, unsigned lane) const {
  const size_t offset = localOffsetOf(access.address(lane));
  uint64_t bits = 0;
  for (unsigned byte = 0; byte < access.site.bytes; ++byte)
    bits |= uint64_t{hasLane(writersOf(offset + byte), lane)} << byte;
  return bits;
}

void LocalBytes::markWritten(const Access& access) {
  forEachLocalOffset(access, [&](size_t offset, LaneMask lanes) {
    const bool completes = lanes == access.warp.lanes && (lanes & ~writersOf(offset)) != 0;
    markWritten(offset, access.site.bytes, lanes);
    if (completes) findCompleteRange(offset, lanes);
  });
}

void LocalBytes::findCompleteRange(size_t offset, LaneMask lanes) {
  const auto isComplete = [&](size_t at) { return at < written_.size() && (lanes & ~written_[at]) == 0; };
  const bool hasRange = firstComplete_ != endOfComplete_;
  size_t first = offset, end = offset;
  while (isComplete(first - 1)) first = hasRange && first == endOfComplete_ ? firstComplete_ : first - 1;
  while (isComplete(end)) end = hasRange && end == firstComplete_ ? endOfComplete_ : end + 1;
  firstComplete_ = first;
  endOfComplete_ = end;
}

void LocalBytes::markWritten(size_t offset, size_t bytes, LaneMask lanes) {
  const size_t end = offset + bytes;
  if (end > knownBytes_) return;
  if (end > written_.size()) written_.resize(end);
  firstWritten_ = std::min(firstWritten_, offset);
  endOfWritten_ = std::max(endOfWritten_, end);
  for (LaneMask& writers : std::span(written_).subspan(offset, bytes)) writers |= lanes;
}

void LocalBytes::enter(const ptx::KernelPlan& plan, const ptx::FunctionPlan& function, LaneMask lanes) {
  while (lanes != 0) {
    const size_t frame = bytesInUse_[firstLane(lanes)];
    const LaneMask alike = lanesWhere(lanes, [&](unsigned lane) { return bytesInUse_[lane] == frame; });
    for (size_t at = frame; at < std::min(frame + function.frameBytes, endOfWritten_); ++at) written_[at] &= ~alike;
    endOfComplete_ = std::min(endOfComplete_, frame);
    firstComplete_ = std::min(firstComplete_, endOfComplete_);
    // The call itself fills the parameters that lie in the frame.
    for (const auto& [index, offset] : function.frameOffsets) {
      const ptx::Variable& variable = plan.program->variables[index];
      if (variable.space == ptx::Space::Parameter) markWritten(frame + offset, variable.size, alike);
    }
    forEachLane(alike, [&](unsigned lane) { bytesInUse_[lane] += function.frameBytes; });
    lanes &= ~alike;
  }
}

void LocalBytes::leave(const ptx::FunctionPlan& function, LaneMask lanes) {
  forEachLane(lanes, [&](unsigned lane) { bytesInUse_[lane] -= function.frameBytes; });
}

}  // namespace warpscope
