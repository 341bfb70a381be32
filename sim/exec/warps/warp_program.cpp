#include "sim/exec/warps/warp_program.hpp"

namespace warpscope {
namespace {

/// An odd number of the widest accesses, so that the lanes' copies of a variable fall into different sets of the cache.
uint32_t laneStrideOf(const ptx::KernelPlan& plan) {
  return ((jit::localBytesOf(plan) + jit::kWidestAccess - 1) / jit::kWidestAccess | 1) * jit::kWidestAccess;
}

WarpProgram::Sequel sequelOf(const ptx::Segment& segment) {
  using Ending = ptx::Segment::Ending;
  using Sequel = WarpProgram::Sequel;
  if (segment.endsAtPlainBarrier) return Sequel::WaitsAtBarrier;
  if (segment.ending == Ending::Exit && segment.last().opcode == ptx::Opcode::Ret) return Sequel::Exits;
  const bool skips = segment.ending == Ending::Branch && !segment.leavesLoop && segment.join != ptx::kNone &&
                     (segment.next == segment.join || segment.targets.front() == segment.join);
  return skips ? Sequel::MaySkip : Sequel::Other;
}

}  // namespace

WarpProgram::WarpProgram(const ptx::KernelPlan& plan, std::unique_ptr<jit::WarpCode> compiled)
    : code(std::move(compiled)), memberships(plan.sites.size()), laneStride(laneStrideOf(plan)) {
  for (const ptx::Segment& segment : plan.segments) {
    sequels.push_back(sequelOf(segment));
  }
  for (const jit::AccessGroup& group : code->groups) {
    const auto index = static_cast<uint32_t>(groups.size());
    groups.emplace_back(plan, group, index);
    for (uint32_t offset = 0; const uint32_t site : group.sites) {
      memberships[site] = {index, offset, site == group.sites.back()};
      offset += plan.sites[site].bytes * kWarpSize;
    }
  }
}

}  // namespace warpscope
