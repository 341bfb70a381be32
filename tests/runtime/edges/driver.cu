// The driver API.
#include <string>

#include "probe.h"

int n;
unsigned flags;
size_t size;
void* p;
CUcontext context, other;
CUdeviceptr address, device;
CUmodule module;
CUfunction function;
char* plain;

CUresult load(const char* version, const char* target) {
  const std::string text = std::string(".version ") + version + "\n.target " + target +
                           "\n.address_size 64\n.visible .global .u32 g;\n.visible .entry k(.param .u64 p) { ret; }";
  return cuModuleLoadData(&module, text.c_str());
}

void contexts() {
  char text[64];
  SHOW(cuDriverGetVersion(&n), n > 0);
  ASK(cuDeviceGetCount(&n));
  ASK(cuCtxGetCurrent(&context));
  ASK(cuInit(1));
  ASK(cuInit(0));
  ASK(cuDeviceGet(&n, 64));
  ASK(cuDeviceGet(nullptr, 0));
  ASK(cuDeviceGetName(text, 64, 64));
  ASK(cuDeviceGetAttribute(&n, CUdevice_attribute(1000), 0));
  ASK(cuDeviceTotalMem(nullptr, 0));
  ASK(cuMemAlloc(&address, 4));
  ASK(cuMemFree(0));
  ASK(cuCtxSynchronize());
  ASK(cuCtxPopCurrent(&context));
  ASK(cuCtxPushCurrent(nullptr));
  ASK(cuCtxDestroy(nullptr));
  ASK(cuCtxGetFlags(&flags));
  ASK(cuCtxGetApiVersion(nullptr, &flags));
  ASK(cuDevicePrimaryCtxRelease(0));
  ASK(cuDevicePrimaryCtxRetain(&context, 64));
  ASK(cuDevicePrimaryCtxSetFlags(0, 3));
  ASK(cuDevicePrimaryCtxSetFlags(0, CU_CTX_MAP_HOST));
  ASK(cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_YIELD));
  SHOW(cuDevicePrimaryCtxGetState(0, &flags, &n), 10 * flags + n);
  ASK(cuCtxCreate(&context, nullptr, 3, 0));
  ASK(cuCtxCreate(&context, nullptr, 1 << 12, 0));
  ASK(cuCtxCreate(&context, nullptr, 0, 64));
  ASK(cuCtxCreate(nullptr, nullptr, 0, 0));
  ASK(cuCtxCreate(&context, nullptr, 0, 0));
  SHOW(cuCtxGetFlags(&flags), flags);
  ASK(cuCtxSetFlags(3));
  ASK(cuCtxEnablePeerAccess(context, 0));
  ASK(cuCtxEnablePeerAccess(nullptr, 0));
  ASK(cuCtxDisablePeerAccess(context));
  ASK(cuCtxSetLimit(CUlimit(99), 1));
  ASK(cuCtxSetCacheConfig(CUfunc_cache(9)));
  const char* name;
  ASK(cuGetErrorName(CUresult(12345), &name));
  ASK(cuGetProcAddress("cuNothing", &p, 13000, 0, nullptr));
  ASK(cuGetProcAddress("cuInit", &p, 99000, 0, nullptr));
  ASK(cuGetProcAddress("cuInit", &p, 13000, 64, nullptr));
}

CUresult copy2D(size_t x, size_t pitch, size_t width, size_t height, int type = CU_MEMORYTYPE_DEVICE) {
  CUDA_MEMCPY2D copy = {};
  copy.srcMemoryType = CU_MEMORYTYPE_HOST;
  copy.srcHost = plain;
  copy.srcPitch = 256;
  copy.dstMemoryType = CUmemorytype(type);
  copy.dstDevice = device;
  copy.dstXInBytes = x;
  copy.dstPitch = pitch;
  copy.WidthInBytes = width;
  copy.Height = height;
  return cuMemcpy2D(&copy);
}

void memory() {
  cuMemAlloc(&device, 4096);
  cuMemsetD8(device, 0, 4096);
  plain = pages(1 << 16);
  ASK(cuMemAlloc(&address, 0));
  ASK(cuMemAlloc(&address, SIZE_MAX));
  ASK(cuMemAllocManaged(&address, 0, CU_MEM_ATTACH_GLOBAL));
  ASK(cuMemAllocPitch(&address, &size, 4, 4, 2));
  ASK(cuMemAllocPitch(&address, &size, 0, 4, 4));
  ASK(cuMemAllocHost(&p, 0));
  ASK(cuMemAllocAsync(&address, 0, nullptr));
  ASK(cuMemHostAlloc(&p, 4, 8));
  ASK(cuMemFree(0));
  ASK(cuMemFree(device + 16));
  ASK(cuMemFreeHost(nullptr));
  ASK(cuMemGetInfo(nullptr, nullptr));
  ASK(cuMemGetAddressRange(&address, &size, 0));
  ASK(cuMemGetAddressRange(&address, &size, CUdeviceptr(plain)));
  SHOW(cuMemGetAddressRange(nullptr, &size, device + 100), size);
  ASK(cuPointerGetAttribute(&size, CUpointer_attribute(0), device));
  ASK(cuPointerGetAttribute(&size, CUpointer_attribute(99), device));
  ASK(cuPointerGetAttribute(nullptr, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, device));
  SHOW(cuPointerGetAttribute(&(n = 0), CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, device), n);
  SHOW(cuPointerGetAttribute(&(n = 0), CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE, device), n);
  SHOW(cuPointerGetAttribute(&(n = 0), CU_POINTER_ATTRIBUTE_ACCESS_FLAGS, device), n);
  SHOW(cuPointerGetAttribute(&p, CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, device), p == nullptr);
  CUpointer_attribute asked = CU_POINTER_ATTRIBUTE_HOST_POINTER;
  void* answers = &p;
  SHOW(cuPointerGetAttributes(1, &asked, &answers, device), p == nullptr);
  SHOW(cuPointerGetAttributes(1, &asked, &answers, CUdeviceptr(plain)), p == nullptr);
  ASK(cuPointerGetAttributes(0, &asked, &answers, device));
  ASK(cuMemcpyHtoD(0, nullptr, 0));
  ASK(cuMemcpyHtoD(device, plain, 4097));
  ASK(cuMemcpyHtoD(CUdeviceptr(plain), plain + 64, 4));
  ASK(cuMemcpyDtoD(device, CUdeviceptr(plain), 4));
  ASK(cuMemcpy(CUdeviceptr(plain), CUdeviceptr(plain) + 64, 4));
  ASK(cuMemcpyPeer(device, nullptr, device + 64, nullptr, 4));
  ASK(cuMemcpy2D(nullptr));
  ASK(copy2D(0, 0, 64, 1));
  ASK(copy2D(0, 0, 64, 2));
  ASK(copy2D(8, 0, 64, 2));
  ASK(copy2D(0, 32, 64, 1));
  ASK(copy2D(0, 32, 64, 2));
  ASK(copy2D(32, 64, 64, 1));
  ASK(copy2D(0, 64, 64, 2, 0));
  ASK(copy2D(0, 64, 0, 2, 0));
  ASK(cuMemsetD16(device + 1, 0, 4));
  ASK(cuMemsetD32(device + 2, 0, 4));
  ASK(cuMemsetD32(device + 2, 0, 0));
  ASK(cuMemsetD32(device, 0, 1025));
  ASK(cuMemsetD2D32(device, 66, 0, 4, 2));
  ASK(cuMemsetD2D32(device, 66, 0, 4, 1));
  ASK(cuMemsetD2D32(device, 8, 0, 4, 2));
  CUarray array;
  CUDA_ARRAY_DESCRIPTOR shape;
  ASK(cuArrayCreate(&array, &(shape = {0, 0, CU_AD_FORMAT_FLOAT, 1})));
  ASK(cuArrayCreate(&array, &(shape = {4, 4, CU_AD_FORMAT_FLOAT, 3})));
  ASK(cuArrayCreate(&array, &(shape = {4, 4, CUarray_format(0), 1})));
  ASK(cuArrayDestroy(nullptr));
  ASK(cuTexObjectDestroy(0));
}

CUresult launch(unsigned blocks, unsigned threads, unsigned shared = 0, CUstream stream = nullptr) {
  void* arguments[] = {&device};
  return cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, shared, stream, arguments, nullptr);
}
CUresult launchWithBuffer(size_t bytes) {
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, plain, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes, CU_LAUNCH_PARAM_END};
  return cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra);
}

void modules() {
  CUlinkState link;
  ASK(cuModuleLoad(&module, "no such file"));
  ASK(cuModuleLoad(&module, nullptr));
  ASK(cuModuleLoadData(&module, nullptr));
  ASK(cuModuleLoadData(&module, ""));
  ASK(cuModuleLoadData(&module, "neither PTX nor a binary"));
  ASK(load("9.0", "sm_90"));
  ASK(load("9.1", "sm_90"));
  ASK(load("8.0", "sm_90a"));
  ASK(load("8.6", "sm_100"));
  ASK(load("6.0", "sm_50"));
  ASK(load("8.0", "sm_75"));
  ASK(cuModuleUnload(nullptr));
  ASK(cuModuleGetFunction(&function, nullptr, "k"));
  ASK(cuModuleGetFunction(&function, module, nullptr));
  ASK(cuModuleGetFunction(&function, module, ""));
  ASK(cuModuleGetFunction(&function, module, "g"));
  ASK(cuModuleGetFunction(&function, module, "k"));
  ASK(cuModuleGetGlobal(&address, &size, module, "k"));
  ASK(cuModuleGetGlobal(nullptr, nullptr, module, "g"));
  ASK(cuLinkCreate(0, nullptr, nullptr, &link));
  ASK(cuLinkDestroy(nullptr));
  ASK(launch(0, 1));
  ASK(launch(1, 2048));
  ASK(launch(1, 1, 49153));
  ASK(cuLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
  ASK(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
  ASK(launchWithBuffer(8));
  ASK(launchWithBuffer(16));
  ASK(cuFuncGetAttribute(&n, CUfunction_attribute(99), function));
  ASK(cuFuncGetAttribute(&n, CU_FUNC_ATTRIBUTE_NUM_REGS, nullptr));
  ASK(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS, 8));
  ASK(cuStreamDestroy(nullptr));
  ASK(cuEventDestroy(nullptr));

  CUstream stream, ownStream;
  CUevent event, ownEvent;
  float milliseconds;
  cuStreamCreate(&stream, 0);
  cuEventCreate(&event, 0);
  cuEventRecord(event, stream);
  cuCtxSynchronize();
  ASK(cuCtxCreate(&other, nullptr, 0, 0));
  cuStreamCreate(&ownStream, 0);
  cuEventCreate(&ownEvent, 0);
  cuEventRecord(ownEvent, ownStream);
  cuCtxSynchronize();
  ASK(launch(1, 1));
  ASK(launch(1, 1, 0, stream));
  ASK(launch(1, 1, 0, ownStream));
  ASK(cuEventRecord(event, stream));
  ASK(cuEventRecord(event, nullptr));
  ASK(cuEventRecord(ownEvent, stream));
  ASK(cuStreamWaitEvent(ownStream, event, 0));
  ASK(cuStreamSynchronize(stream));
  ASK(cuEventElapsedTime(&milliseconds, event, ownEvent));
  ASK(cuMemcpyHtoD(device, plain, 4));
  ASK(cuMemsetD8(device, 0, 4));
  ASK(cuModuleGetGlobal(&address, &size, module, "g"));
  ASK(cuCtxEnablePeerAccess(context, 0));
  ASK(cuCtxDestroy(other));
}

constexpr size_t kPage = 2 << 20;
CUmemGenericAllocationHandle handle;
CUresult create(size_t bytes, int type = CU_MEM_ALLOCATION_TYPE_PINNED, int location = CU_MEM_LOCATION_TYPE_DEVICE, int id = 0) {
  CUmemAllocationProp wanted = {CUmemAllocationType(type)};
  wanted.location = {CUmemLocationType(location), id};
  return cuMemCreate(&handle, bytes, &wanted, 0);
}
CUresult allow(CUdeviceptr start, size_t bytes, int access, int id = 0) {
  const CUmemAccessDesc right{{CU_MEM_LOCATION_TYPE_DEVICE, id}, CUmemAccess_flags(access)};
  return cuMemSetAccess(start, bytes, &right, 1);
}

void virtualMemory() {
  ASK(cuMemAddressReserve(&address, 0, 0, 0, 0));
  ASK(cuMemAddressReserve(&address, 4096, 0, 0, 0));
  ASK(cuMemAddressReserve(&address, kPage, 3, 0, 0));
  ASK(cuMemAddressReserve(&address, kPage, 0, 1, 0));
  ASK(cuMemAddressReserve(&address, kPage, 0, 0, 1));
  ASK(cuMemAddressReserve(&address, 1ull << 38, 0, 0, 0));
  ASK(cuMemAddressFree(address, 1ull << 38));
  ASK(cuMemAddressReserve(&address, 4 * kPage, 0, 0, 0));
  ASK(create(0));
  ASK(create(4096));
  ASK(create(1ull << 40));
  ASK(create(kPage, 0));
  ASK(create(kPage, 1, 0));
  ASK(create(kPage, 1, 1, 64));
  ASK(create(2 * kPage));
  ASK(cuMemcpyHtoD(address, plain, 4));
  ASK(cuPointerGetAttribute(&n, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address));
  ASK(allow(address, kPage, 3));
  ASK(cuMemUnmap(address, kPage));
  ASK(cuMemMap(address, kPage, 0, handle, 0));
  ASK(cuMemUnmap(address, kPage));
  ASK(cuMemMap(address, kPage, kPage, handle, 0));
  ASK(cuMemMap(address, 4 * kPage, 0, handle, 0));
  ASK(cuMemMap(address + 4096, 2 * kPage, 0, handle, 0));
  ASK(cuMemMap(address, 2 * kPage, 0, 0, 0));
  ASK(cuMemMap(address, 2 * kPage, 0, handle, 0));
  ASK(cuMemMap(address, 2 * kPage, 0, handle, 0));
  ASK(cuMemcpyHtoD(address, plain, 4));
  ASK(allow(address, kPage, 3));
  ASK(allow(address, 3 * kPage, 3));
  ASK(allow(address, 2 * kPage, 2));
  ASK(allow(address, 2 * kPage, 3, 64));
  ASK(cuMemSetAccess(address, 2 * kPage, nullptr, 0));
  ASK(allow(address, 2 * kPage, CU_MEM_ACCESS_FLAGS_PROT_READWRITE));
  ASK(cuMemcpyHtoD(address, plain, 4));
  ASK(cuMemcpyHtoD(address + 2 * kPage - 2, plain, 4));
  SHOW(cuMemGetAddressRange(nullptr, &size, address + 100), size);
  SHOW(cuPointerGetAttribute(&size, CU_POINTER_ATTRIBUTE_RANGE_SIZE, address), size);
  ASK(cuMemFree(address + kPage));
  ASK(cuMemcpyDtoH(plain, address, 4));
  ASK(cuCtxSynchronize());
  ASK(cuMemUnmap(address, kPage));
  ASK(cuMemAddressFree(address, 4 * kPage));
  ASK(cuMemUnmap(address, 4 * kPage));
  ASK(cuMemUnmap(address, 2 * kPage));
  ASK(cuMemcpyDtoH(plain, address, 4));
  ASK(cuMemRelease(0));
  ASK(cuMemRelease(handle));
  ASK(cuMemAddressFree(address, kPage));
  ASK(cuMemAddressFree(address, 4 * kPage));
  ASK(cuMemAddressFree(0, 0));
}

int main() {
  contexts();
  memory();
  modules();
  virtualMemory();
}
