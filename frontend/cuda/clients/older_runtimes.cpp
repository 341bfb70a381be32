// Where CUDA 12's runtime differs from 13's.

#include "frontend/cuda/clients/cuda12.hpp"

#include <algorithm>
#include <cstring>

#include "frontend/cuda/runtime/call.hpp"

namespace warpscope::cuda {
namespace {

/// These took fewer parameters under their plain names. Their last version is the one that CUDA 13 kept.
constexpr std::pair<std::string_view, std::string_view> kRevisedCalls[] = {
    {"cudaMemAdvise", "_v2"},
    {"cudaMemPrefetchAsync", "_v2"},
    {"cudaGraphAddDependencies", "_v2"},
    {"cudaGraphRemoveDependencies", "_v2"},
    {"cudaGraphAddNode", "_v2"},
    {"cudaGraphGetEdges", "_v2"},
    {"cudaGraphNodeGetDependencies", "_v2"},
    {"cudaGraphNodeGetDependentNodes", "_v2"},
    {"cudaStreamUpdateCaptureDependencies", "_v2"},
    {"cudaStreamGetCaptureInfo", "_v3"},
};

cudaMemLocation locationOfDevice(int device) {
  return {device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
}

/// CUDA 12's cudaDeviceProp is 13's with eight more fields, each of which warpscope's has at its end.
void writeOldProperties(const cudaDeviceProp& properties, std::byte* to) {
  size_t read = 0, written = 0;
  const auto copyUpTo = [&](size_t offset) {
    std::memcpy(to + written, reinterpret_cast<const std::byte*>(&properties) + read, offset - read);
    written += offset - read;
    read = offset;
  };
  const auto insert = [&](int value) {
    std::memcpy(to + written, &value, sizeof value);
    written += sizeof value;
  };
  const auto realign = [&](size_t offset) {
    read = offset;
    written = (written + alignof(size_t) - 1) / alignof(size_t) * alignof(size_t);
  };
#define AT(field) offsetof(cudaDeviceProp, field)
#define INSERT_AFTER(earlier, field) copyUpTo(AT(earlier) + sizeof properties.earlier), insert(properties.field)
#define REALIGN_AFTER(earlier, field) copyUpTo(AT(earlier) + sizeof properties.earlier), realign(AT(field))
  INSERT_AFTER(maxGridSize, clockRate);
  realign(AT(totalConstMem));
  INSERT_AFTER(texturePitchAlignment, deviceOverlap);
  INSERT_AFTER(multiProcessorCount, kernelExecTimeoutEnabled);
  INSERT_AFTER(canMapHostMemory, computeMode);
  INSERT_AFTER(maxTexture1DMipmap, maxTexture1DLinear);
  REALIGN_AFTER(maxSurfaceCubemapLayered, surfaceAlignment);
  INSERT_AFTER(unifiedAddressing, memoryClockRate);
  REALIGN_AFTER(localL1CacheSupported, sharedMemPerMultiprocessor);
  INSERT_AFTER(hostNativeAtomicSupported, singleToDoublePrecisionPerfRatio);
  INSERT_AFTER(cooperativeLaunch, cooperativeMultiDeviceLaunch);
  realign(AT(sharedMemPerBlockOptin));
  copyUpTo(AT(deviceNumaConfig));
#undef REALIGN_AFTER
#undef INSERT_AFTER
#undef AT
}

}  // namespace

std::string nameForCuda12(const std::string& call) {
  if (call == "cudaEventElapsedTime_v2") return "cudaEventElapsedTime";
  // These fill in structures that have changed.
  if (call == "cudaGetDeviceProperties" || call == "cudaPointerGetAttributes" || call.ends_with("ObjectResourceDesc"))
    return call + "_cuda12";
  for (const auto& [plain, version] : kRevisedCalls) {
    if (!call.starts_with(plain)) continue;
    const std::string_view suffix = std::string_view(call).substr(plain.size());
    if (suffix.starts_with(version)) return std::string(plain).append(suffix.substr(version.size()));
    if (suffix.empty() || suffix.starts_with('_')) return call + "_cuda12";
  }
  return call;
}

extern "C" {

cudaError_t cudaGetDeviceProperties_v2(void* result, int device) {
  return serveDespiteFault([&] {
    cudaDeviceProp properties{};
    cudaGetDeviceProperties(&properties, device);
    writeOldProperties(properties, &out(static_cast<std::byte*>(result)));
  });
}

cudaError_t cudaPointerGetAttributes_cuda12(void* result, const void* pointer) {
  return serve([&] {
    cudaPointerAttributes attributes{};
    cudaPointerGetAttributes(&attributes, pointer);
    std::memcpy(&out(static_cast<std::byte*>(result)), &attributes, offsetof(cudaPointerAttributes, reserved));
  });
}

cudaError_t cudaMemAdvise_cuda12(const void* pointer, size_t size, cudaMemoryAdvise advice, int device) {
  return serve([&] { cudaMemAdvise(pointer, size, advice, locationOfDevice(device)); });
}

cudaError_t cudaMemPrefetchAsync_cuda12(const void* pointer, size_t size, int device, cudaStream_t stream) {
  return serve([&] { cudaMemPrefetchAsync(pointer, size, locationOfDevice(device), 0, stream); });
}

}  // extern "C"
}  // namespace warpscope::cuda
