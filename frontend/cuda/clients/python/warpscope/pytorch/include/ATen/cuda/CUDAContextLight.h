#pragma once

#include <ATen/cuda/Exceptions.h>
#include <c10/core/Allocator.h>
#include <c10/cuda/CUDAStream.h>
#include <cublas_v2.h>

#include <map>

namespace at::cuda {

using namespace c10::cuda;

inline int64_t getNumGPUs() { return device_count(); }
inline bool is_available() { return device_count() > 0; }
inline c10::Allocator* getCUDADeviceAllocator() { return c10::GetAllocator(c10::kCUDA); }

inline cudaDeviceProp* getDeviceProperties(c10::DeviceIndex device) {
  thread_local std::map<c10::DeviceIndex, cudaDeviceProp> known;
  if (device < 0) device = current_device();
  const auto [entry, isNew] = known.try_emplace(device);
  if (isNew) C10_CUDA_CHECK(cudaGetDeviceProperties(&entry->second, device));
  return &entry->second;
}
inline cudaDeviceProp* getCurrentDeviceProperties() { return getDeviceProperties(current_device()); }
inline int warp_size() { return getCurrentDeviceProperties()->warpSize; }

inline cublasHandle_t getCurrentCUDABlasHandle() {
  thread_local std::map<c10::DeviceIndex, cublasHandle_t> handles;
  cublasHandle_t& handle = handles[current_device()];
  if (handle == nullptr) TORCH_CUDABLAS_CHECK(cublasCreate(&handle));
  TORCH_CUDABLAS_CHECK(cublasSetStream(handle, getCurrentCUDAStream()));
  return handle;
}

}  // namespace at::cuda
