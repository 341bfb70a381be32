#pragma once

#include "frontend/cuda/runtime/state.hpp"
#include "sim/texture/texture.hpp"

namespace warpscope::cuda {

/// A CUDA array, or one level of a mipmapped one. Kernels reach it only through textures and surfaces.
struct Array {
  Device* device = nullptr;
  cudaChannelFormatDesc channels{};
  TexelFormat format;
  cudaExtent extent{};  ///< As the program gave it, with 0 for a dimension that it lacks.
  unsigned flags = 0;
  ImageLevel image;
  std::shared_ptr<void> storage;
  HostSite site = nullptr;
  bool isMipmapLevel = false;

  uint64_t bytes() const { return image.rowPitch * image.height * image.slices; }
};

bool isArrayHandle(void* pointer);
Array& arrayFor(cudaArray_const_t handle);
const std::vector<cudaArray_t>& levelsOf(cudaMipmappedArray_const_t handle);

/// For the calls that measure an array's rows in bytes.
size_t texelsIn(cudaArray_const_t array, size_t bytes);

TexelFormat texelFormatOf(const cudaChannelFormatDesc& channels);

/// Unbinds the textures and surfaces that read an `Array` or an `Allocation`, so that a later use is a finding.
void unbindTexturesOf(const void* owner);

void releaseTextures(const Device& device);
void releaseArrays(const Device& device);
void reportLeakedArrays();

}  // namespace warpscope::cuda
