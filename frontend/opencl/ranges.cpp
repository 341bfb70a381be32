#include "frontend/opencl/ranges.hpp"

#include <algorithm>

#include "sim/base/text.hpp"

namespace warpscope::opencl {
namespace {

Dim3 narrowed(Size3 size) {
  require(std::ranges::max(size) <= UINT32_MAX, CL_INVALID_GLOBAL_WORK_SIZE,
          "there are more than 2^32 work-groups along one dimension");
  return {static_cast<uint32_t>(size[0]), static_cast<uint32_t>(size[1]), static_cast<uint32_t>(size[2])};
}

/// The largest divisor of `size` up to `limit`; a multiple of `unit` if there is one.
size_t largestDivisor(size_t size, size_t limit, size_t unit) {
  if (size % unit != 0 || limit < unit) unit = 1;
  size_t divisor = std::min(size, limit) / unit * unit;
  while (size % divisor != 0) divisor -= unit;
  return divisor;
}

/// For a null local size: up to 256 work-items, with whole warps along x where the global size allows.
Size3 chooseLocalSize(const Range& range, Size3 limit, size_t maxGroupSize) {
  size_t room = std::min<size_t>(256, maxGroupSize);
  if (range.global[1] * range.global[2] >= room / kWarpSize) limit[0] = kWarpSize;
  Size3 local{};
  for (size_t axis = 0; axis < local.size(); ++axis) {
    local[axis] = largestDivisor(range.global[axis], std::min(room, limit[axis]), axis == 0 ? kWarpSize : 1);
    room /= local[axis];
  }
  return local;
}

}  // namespace

Dim3 Range::block() const { return narrowed(local); }

Dim3 Range::grid() const { return narrowed({global[0] / local[0], global[1] / local[1], global[2] / local[2]}); }

Range rangeFrom(cl_uint dimensions, const size_t* offset, const size_t* global) {
  require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION, "`work_dim` is {}, not 1, 2 or 3", dimensions);
  require(global != nullptr, CL_INVALID_GLOBAL_WORK_SIZE, "`global_work_size` is null");
  Range range{dimensions};
  for (size_t axis = 0; axis < dimensions; ++axis) {
    range.global[axis] = global[axis];
    if (offset != nullptr) range.offset[axis] = offset[axis];
    require(range.offset[axis] <= SIZE_MAX - global[axis], CL_INVALID_GLOBAL_OFFSET,
            "the global offset and size of dimension {} add up to more than a size_t holds", axis);
  }
  return range;
}

void setLocalSize(Range& range, const size_t* local, const KernelObject& kernel, cl_device_id device) {
  const DeviceProfile& card = profileOf(device);
  const Size3 limit{card.maxBlock.x, card.maxBlock.y, card.maxBlock.z}, required = kernel.signature.requiredSize;
  const size_t maxGroupSize = kernel.maxGroupSize(device);
  if (local == nullptr) {
    range.local = chooseLocalSize(range, limit, maxGroupSize);
  } else {
    std::copy_n(local, range.dimensions, range.local.begin());
  }
  require(required[0] == 0 || (local != nullptr && range.local == required), CL_INVALID_WORK_GROUP_SIZE,
          "`{}` was compiled for a local size of {}x{}x{}, and must be given that", kernel.signature.name, required[0],
          required[1], required[2]);
  size_t groupSize = 1;
  for (size_t axis = 0; axis < range.dimensions; ++axis) {
    require(range.local[axis] != 0 && range.global[axis] % range.local[axis] == 0, CL_INVALID_WORK_GROUP_SIZE,
            "the global size {} of dimension {} is not a multiple of the local size {}; round it up, and let the "
            "kernel skip the extra work-items",
            range.global[axis], axis, range.local[axis]);
    if (__builtin_mul_overflow(groupSize, range.local[axis], &groupSize)) groupSize = SIZE_MAX;
  }
  require(groupSize <= maxGroupSize, CL_INVALID_WORK_GROUP_SIZE,
          "a work-group has {} work-items, and the {} allows `{}` at most {}", grouped(groupSize), card.name,
          kernel.signature.name, grouped(maxGroupSize));
  for (size_t axis = 0; axis < range.dimensions; ++axis) {
    require(range.local[axis] <= limit[axis], CL_INVALID_WORK_ITEM_SIZE,
            "the local size of dimension {} is {}, and the {} allows {}", axis, range.local[axis], card.name,
            limit[axis]);
  }
}

}  // namespace warpscope::opencl
