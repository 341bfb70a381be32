/* Before CUDA 13 these took a device number, and a program needed only cuda_runtime_api.h for them. */
#pragma once

#if defined(__cplusplus) && !defined(WARPSCOPE_BUILDING_RUNTIME)
extern "C++" {
namespace __warpscope {
inline cudaMemLocation locationOf(int device) {
  const cudaMemLocation location = {device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice,
                                    device};
  return location;
}
}  // namespace __warpscope

WARPSCOPE_WRAPPER cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t size, int device,
                                                   cudaStream_t stream = 0) {
  __warpscopeNoteLegacy("cudaMemPrefetchAsync with a device number", "a cudaMemLocation and flags");
  return ::cudaMemPrefetchAsync(pointer, size, __warpscope::locationOf(device), 0, stream);
}

WARPSCOPE_WRAPPER cudaError_t cudaMemAdvise(const void* pointer, size_t size, cudaMemoryAdvise advice, int device) {
  __warpscopeNoteLegacy("cudaMemAdvise with a device number", "a cudaMemLocation");
  return ::cudaMemAdvise(pointer, size, advice, __warpscope::locationOf(device));
}
}
#endif
