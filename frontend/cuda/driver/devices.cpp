#include <cstdio>
#include <cstring>

#include "frontend/cuda/driver/context.hpp"

namespace warpscope::cuda {
namespace {

/// The few attributes that the runtime lacks tell of abilities that are not simulated.
int attributeOf(CUdevice index, CUdevice_attribute attribute) {
  const Device& device = deviceAt(index);
  require(attribute > 0 && attribute < CU_DEVICE_ATTRIBUTE_MAX, "the attribute is not a CUdevice_attribute");
  if (attribute == CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED ||
      attribute == CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED)
    return 1;
  // Compression changes no value, so such memory is like any other here.
  if (attribute == CU_DEVICE_ATTRIBUTE_GENERIC_COMPRESSION_SUPPORTED) return device.profile->computeMajor >= 8 ? 1 : 0;
  return deviceAttribute(device, same<cudaDeviceAttr>(attribute)).value_or(0);
}

CUdevprop propertiesOf(CUdevice device) {
  const auto ask = [&](CUdevice_attribute attribute) { return attributeOf(device, attribute); };
  return {ask(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
          {ask(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X), ask(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
           ask(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)},
          {ask(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X), ask(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
           ask(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)},
          ask(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
          ask(CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY),
          ask(CU_DEVICE_ATTRIBUTE_WARP_SIZE),
          ask(CU_DEVICE_ATTRIBUTE_MAX_PITCH),
          ask(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK),
          ask(CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
          ask(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT)};
}

}  // namespace

extern "C" {

CUresult cuDriverGetVersion(int* version) {
  return atAnyTime([&] { out(version) = CUDA_VERSION; });
}

CUresult cuDeviceGetCount(int* count) {
  return afterInit([&] { cudaGetDeviceCount(count); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return afterInit([&] { out(device) = deviceAt(ordinal).ordinal; });
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  return afterInit([&] {
    require(size > 0, "the buffer is empty");
    std::snprintf(&out(name), size, "%s", deviceAt(device).profile->productName.c_str());
  });
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  return afterInit([&] {
    cudaDeviceProp properties{};
    cudaGetDeviceProperties(&properties, device);
    out(uuid) = properties.uuid;
  });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  return afterInit([&] { out(bytes) = deviceAt(device).profile->globalMemoryBytes; });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return afterInit([&] { out(value) = attributeOf(device, attribute); });
}

CUresult cuDeviceGetProperties(CUdevprop* properties, CUdevice device) {
  return afterInit([&] { out(properties) = propertiesOf(device); });
}

CUresult cuDeviceComputeCapability(int* major, int* minor, CUdevice device) {
  return afterInit([&] {
    out(major) = attributeOf(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    out(minor) = attributeOf(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  });
}

CUresult cuDeviceGetPCIBusId(char* text, int size, CUdevice device) {
  return afterInit([&] { cudaDeviceGetPCIBusId(text, size, device); });
}

CUresult cuDeviceGetByPCIBusId(CUdevice* device, const char* text) {
  return afterInit([&] { cudaDeviceGetByPCIBusId(device, text); });
}

CUresult cuDeviceCanAccessPeer(int* can, CUdevice device, CUdevice peer) {
  return afterInit([&] { cudaDeviceCanAccessPeer(can, device, peer); });
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  return inContext([&] { cudaDeviceSetLimit(same<cudaLimit>(limit), value); });
}

CUresult cuCtxGetLimit(size_t* value, CUlimit limit) {
  return inContext([&] { cudaDeviceGetLimit(value, same<cudaLimit>(limit)); });
}

CUresult cuCtxSetCacheConfig(CUfunc_cache preference) {
  return inContext([&] { cudaDeviceSetCacheConfig(same<cudaFuncCache>(preference)); });
}

CUresult cuCtxGetCacheConfig(CUfunc_cache* preference) {
  return inContext([&] { out(preference) = same<CUfunc_cache>(currentDevice().cachePreference); });
}

CUresult cuCtxSetSharedMemConfig(CUsharedconfig banks) {
  return inContext([&] { cudaDeviceSetSharedMemConfig(same<cudaSharedMemConfig>(banks)); });
}

CUresult cuCtxGetSharedMemConfig(CUsharedconfig* banks) {
  return inContext([&] { out(banks) = same<CUsharedconfig>(currentDevice().bankWidth); });
}

CUresult cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  return inContext([&] { cudaDeviceGetStreamPriorityRange(least, greatest); });
}

CUresult cuCtxResetPersistingL2Cache() {
  return inContext([] { cudaCtxResetPersistingL2Cache(); });
}

// Every launch is measured, so these two have nothing to change.
CUresult cuProfilerStart() {
  return inContext([] {});
}
CUresult cuProfilerStop() {
  return inContext([] {});
}

}  // extern "C"
}  // namespace warpscope::cuda
