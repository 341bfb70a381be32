#include "sim/analysis/counters/describe_access.hpp"

#include "sim/exec/array_view.hpp"

namespace warpscope {

AccessSample describeAccess(const Launch& launch, const ptx::Site& site, ptx::Space space,
                            const LaneAddresses& request) {
  const DeviceAddress first = request.address(firstLane(request.lanes));
  const ArrayView array = findArray(launch, site, space, first)
                              .value_or(ArrayView{.start = first - first % kWavefrontBytes, .elementBytes = 0});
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
                      .arrayPhase = static_cast<uint32_t>(array.start % kWavefrontBytes),
                      .blockShape = launch.block};
  for (const unsigned lane : LanesOf(request.lanes)) {
    sample.offsets[lane] = static_cast<int64_t>(request.address(lane) - array.start);
  }
  return sample;
}

}  // namespace warpscope
