#include "sim/analysis/counters/describe_access.hpp"

#include <algorithm>

#include "sim/analysis/site_rules.hpp"
#include "sim/exec/array_view.hpp"

namespace warpscope {
namespace {

bool movesMatrix(const ptx::Instruction& instruction) {
  return instruction.partOf == ptx::Opcode::Ldmatrix || instruction.partOf == ptx::Opcode::Stmatrix;
}

/// The rows of a matrix start at multiples of 16 bytes, though each lane moves less of one.
uint32_t alignmentOf(const ptx::Site& site) {
  constexpr uint32_t kMatrixRowBytes = 16;
  const std::optional<ptx::Opcode> whole = site.instruction->partOf;
  const bool isWmma = whole == ptx::Opcode::WmmaLoad || whole == ptx::Opcode::WmmaStore;
  return isWmma || movesMatrix(*site.instruction) ? kMatrixRowBytes : site.bytes;
}

/// The most that any access needs which may go to the same shared array as `site`.
uint32_t alignmentOfArray(const ptx::KernelPlan& plan, const ptx::Site& site) {
  uint32_t alignment = alignmentOf(site);
  for (const ptx::Site& other : plan.sites) {
    const bool unknown = site.origin.variable == ptx::kNone || other.origin.variable == ptx::kNone;
    if (unknown ? other.space == ptx::Space::Shared : other.origin.variable == site.origin.variable)
      alignment = std::max(alignment, alignmentOf(other));
  }
  return alignment;
}

/// Unless the site's pointer has one known origin, each lane may have chosen another array.
std::vector<LaneArray> laneArraysOf(const Launch& launch, const ptx::Site& site, ptx::Space space,
                                    const LaneAddresses& request, const ArrayView& first) {
  std::vector<LaneArray> arrays;
  const auto add = [&](const ArrayView& array, LaneMask lanes) {
    const int64_t start = static_cast<int64_t>(array.start - first.start) + array.pointerOffset;
    if (start == 0 && array.name == first.name) return;
    const auto known = std::ranges::find(arrays, start, &LaneArray::start);
    if (known == arrays.end()) {
      arrays.push_back({lanes, array.name, array.extents, array.elementBytes, start});
    } else {
      known->lanes |= lanes;
    }
  };
  if (site.origin.variable != ptx::kNone) {
    add(first, request.lanes);
    return arrays;
  }
  for (const unsigned lane : LanesOf(request.lanes)) {
    add(findArray(launch, site, space, request.address(lane)).value_or(first), laneBit(lane));
  }
  return arrays;
}

}  // namespace

AccessSample describeAccess(const Launch& launch, const ptx::Site& site, ptx::Space space,
                            const LaneAddresses& request) {
  const DeviceAddress first = request.address(firstLane(request.lanes));
  const MemoryRules rules = rulesOf(site, space, launch.memoryRules);
  const unsigned period = std::max(kWavefrontBytes, bankLayoutOf(rules).rowBytes);
  const ArrayView array =
      findArray(launch, site, space, first).value_or(ArrayView{.start = first - first % period, .elementBytes = 0});
  AccessSample sample{.space = space == ptx::Space::Shared     ? AccessSample::Space::Shared
                               : space == ptx::Space::Constant ? AccessSample::Space::Constant
                                                               : AccessSample::Space::Global,
                      .operation = site.role == ptx::Role::Load    ? AccessSample::Operation::Load
                                   : site.role == ptx::Role::Store ? AccessSample::Operation::Store
                                                                   : AccessSample::Operation::Atomic,
                      .column = launch.locationOf(*site.instruction).column,
                      .array = array.name,
                      .extents = array.extents,
                      .elementBytes = array.elementBytes,
                      .bytes = request.bytes,
                      .lanes = request.lanes,
                      .arrayPhase = static_cast<uint32_t>(array.start % period),
                      .blockShape = launch.block,
                      .movesMatrix = movesMatrix(*site.instruction),
                      .callers = launch.plan.program->callersOf(*site.instruction),
                      .laneArrays = laneArraysOf(launch, site, space, request, array),
                      .rules = rules};
  if (space == ptx::Space::Shared) {
    if (const uint32_t needed = alignmentOfArray(launch.plan, site); needed > request.bytes) sample.alignment = needed;
  }
  for (const unsigned lane : LanesOf(request.lanes)) {
    sample.offsets[lane] = static_cast<int64_t>(request.address(lane) - array.start);
  }
  return sample;
}

}  // namespace warpscope
