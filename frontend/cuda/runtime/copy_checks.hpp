#pragma once

#include "frontend/cuda/runtime/operations.hpp"
#include "sim/texture/texture.hpp"

namespace warpscope::cuda {

/// One side of a copy or a fill, checked. Sizes are in bytes.
struct Side {
  uint64_t address = 0;
  size_t rowPitch = 0, slicePitch = 0;
  Memory::Handle allocation;  ///< Null for an array, and for ordinary host memory.
  bool onDevice = false;
  const ImageLevel* image = nullptr;  ///< Of an array.

  uint64_t row(size_t y, size_t z) const { return address + y * rowPitch + z * slicePitch; }
  bool isPageable() const { return !onDevice && !allocation; }
  bool hostMayTouch() const { return allocation ? isHostVisible(*allocation) : !onDevice; }
};

struct Transfer {
  Side to, from;
  cudaExtent extent{};
};

inline bool isEmpty(cudaExtent extent) { return extent.width == 0 || extent.height == 0 || extent.depth == 0; }

// These find the bytes of work that is not empty, and fail as a card's runtime would.
Transfer resolve(const cudaMemcpy3DParms& copy);
Side filledSide(const Fill& fill);

/// Unlike the host's copies, a kernel's may use the device heap.
Copy makeKernelsCopy(void* to, const void* from, size_t size);

/// A copy that knows which calls wait for it.
Copy classify(const cudaMemcpy3DParms& parameters, const Transfer& transfer);

}  // namespace warpscope::cuda
