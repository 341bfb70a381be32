#pragma once

#include "frontend/opencl/objects.hpp"

namespace warpscope::opencl {

/// An NDRange.
struct Range {
  cl_uint dimensions = 1;
  Size3 offset{}, global{1, 1, 1}, local{1, 1, 1};

  Dim3 block() const;
  Dim3 grid() const;
};

// These check the arguments of a call.
Range rangeFrom(cl_uint dimensions, const size_t* offset, const size_t* global);
/// Chooses one if `local` is null.
void setLocalSize(Range& range, const size_t* local, const KernelObject& kernel, cl_device_id device);

}  // namespace warpscope::opencl
