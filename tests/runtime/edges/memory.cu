// Allocations, registered and managed memory, and pools.
#include "probe.h"

__device__ int variable[4];
__managed__ int managedVariable[4];
__global__ void take(void** pointer) { *pointer = malloc(64); }

void* p;
char *device, *pinned, *managed, *plain;
int n;
unsigned flags;
size_t size;
cudaStream_t stream;
const cudaMemLocation gpu{cudaMemLocationTypeDevice, 0}, cpu{cudaMemLocationTypeHost, 0}, nowhere{}, absent{cudaMemLocationTypeDevice, 64};

void allocations() {
  cudaPitchedPtr volume;
  ASK(cudaMalloc((void**)nullptr, 4));
  ASK(cudaMalloc((void**)nullptr, 0));
  SHOW(cudaMalloc(&(p = &n), 0), p == nullptr);
  SHOW(cudaMalloc(&(p = &n), SIZE_MAX), p == nullptr);
  SHOW(cudaMalloc(&(p = &n), 1ull << 40), p == nullptr);
  SHOW(cudaMallocPitch(&p, &size, 0, 4), size);
  SHOW(cudaMallocPitch(&p, &size, 4, 0), size);
  SHOW(cudaMallocPitch(&p, &size, 513, 2), size);
  ASK(cudaMallocPitch(&p, nullptr, 4, 4));
  ASK(cudaMallocPitch(&p, &size, 1ull << 40, 1));
  ASK(cudaMallocPitch(&p, &size, 1 << 30, 1 << 30));
  ASK(cudaMallocPitch(&p, &size, 512, 1ull << 60));
  ASK(cudaMalloc3D(nullptr, {4, 4, 4}));
  SHOW(cudaMalloc3D(&volume, {4, 4, 0}), volume.pitch);
  SHOW(cudaMalloc3D(&volume, {100, 4, 2}), volume.xsize);
  ASK(cudaMallocManaged(&p, 4, 0));
  ASK(cudaMallocManaged(&p, 0, 0));
  ASK(cudaMallocManaged(&p, 4, cudaMemAttachSingle));
  ASK(cudaMallocManaged((void**)nullptr, 4));
  SHOW(cudaMallocHost(&(p = &n), 0), p == nullptr);
  ASK(cudaMallocHost(&p, SIZE_MAX));
  ASK(cudaMallocHost((void**)nullptr, 4));
  ASK(cudaHostAlloc(&p, 4, 8));
  ASK(cudaFree(device + 16));
  ASK(cudaFree(plain));
  ASK(cudaFree(pinned));
  ASK((cudaGetSymbolAddress(&p, variable), cudaFree(p)));
  ASK((cudaMalloc(&p, 4), cudaFree(p), cudaFree(p)));
  ASK(cudaFreeHost(nullptr));
  ASK(cudaFreeHost(plain));
  ASK(cudaFreeHost(device));
  ASK((cudaMallocManaged(&p, 4), cudaFreeHost(p)));
  ASK((cudaMallocHost(&p, 64), cudaFreeHost((char*)p + 16)));
  ASK(cudaMemGetInfo(nullptr, nullptr));
}

void registration() {
  char* host = pages(1 << 16);
  ASK(cudaHostRegister(nullptr, 4096, 0));
  ASK(cudaHostRegister(host, 0, 0));
  ASK(cudaHostRegister(device, 4096, 0));
  ASK(cudaHostRegister(pinned, 4096, 0));
  ASK(cudaHostRegister(managed, 4096, 0));
  ASK(cudaHostRegister(pages(4096, PROT_NONE), 4096, 0));
  ASK(cudaHostRegister(pages(4096, PROT_READ), 4096, cudaHostRegisterReadOnly));
  ASK(cudaHostRegister(host + 100, 100, cudaHostRegisterPortable));
  ASK(cudaHostRegister(host + 100, 100, 0));
  ASK(cudaHostRegister(host + 150, 100, 0));
  ASK(cudaHostRegister(host + 1000, 100, 0));
  SHOW(cudaHostGetFlags(&flags, host + 100), flags);
  SHOW(cudaHostGetDevicePointer(&p, host + 150, 0), p == host + 150);
  ASK(cudaHostGetDevicePointer(&p, host + 300, 0));
  ASK(cudaMemcpy(device, host + 100, 200, cudaMemcpyHostToDevice));
  ASK(cudaMemcpy(device, host, 150, cudaMemcpyHostToDevice));
  ASK(cudaMemcpy(device, host, 300, cudaMemcpyHostToDevice));
  ASK(cudaFreeHost(host + 100));
  ASK(cudaFree(host + 100));
  ASK(cudaHostUnregister(host + 150));
  ASK(cudaHostUnregister(host + 100));
  ASK(cudaHostUnregister(host + 8192));
  ASK(cudaHostUnregister(nullptr));
  ASK(cudaHostUnregister(pinned));
  ASK(cudaHostUnregister(device));
  ASK(cudaHostGetDevicePointer(&p, plain, 0));
  ASK(cudaHostGetDevicePointer(&p, device, 0));
  ASK(cudaHostGetDevicePointer(&p, managed, 0));
  ASK(cudaHostGetDevicePointer(&p, pinned, 1));
  ASK(cudaHostGetDevicePointer((void**)nullptr, pinned, 0));
  SHOW(cudaHostGetFlags(&flags, pinned), flags);
  SHOW((cudaHostAlloc(&p, 4, 5), cudaHostGetFlags(&flags, p)), flags);
  ASK(cudaHostGetFlags(&flags, plain));
  ASK(cudaHostGetFlags(&flags, managed));
  ASK(cudaHostGetFlags(&flags, device));
}

void pointers() {
  cudaPointerAttributes is;
  ASK(cudaPointerGetAttributes(nullptr, device));
  SHOW(cudaPointerGetAttributes(&is, nullptr), is.type);
  SHOW(cudaPointerGetAttributes(&is, device + 5), is.hostPointer == nullptr);
  SHOW(cudaPointerGetAttributes(&is, pinned + 5), is.devicePointer == pinned + 5);
  SHOW(cudaPointerGetAttributes(&is, managed), is.type);
  SHOW(cudaPointerGetAttributes(&is, managedVariable), is.type);
  SHOW((cudaGetSymbolAddress(&p, variable), cudaPointerGetAttributes(&is, p)), is.type);
  void** slot = (void**)pinned;
  take<<<1, 1>>>(slot);
  cudaDeviceSynchronize();
  void* heap = *slot;
  SHOW(cudaPointerGetAttributes(&is, heap), is.type);
  ASK(cudaMemcpy(heap, plain, 4, cudaMemcpyHostToDevice));
  ASK(cudaMemcpy(device, heap, 4, cudaMemcpyDeviceToDevice));
  ASK(cudaMemcpyAsync(pinned, heap, 4, cudaMemcpyDeviceToHost));
  ASK(cudaFree(heap));
  cudaIpcMemHandle_t handle = {};
  ASK(cudaIpcOpenMemHandle(&p, handle, cudaIpcMemLazyEnablePeerAccess));
  ASK(cudaIpcGetMemHandle(&handle, plain));
  ASK(cudaIpcGetMemHandle(&handle, managed));
  ASK(cudaIpcGetMemHandle(&handle, device + 16));
  ASK(cudaIpcCloseMemHandle(device));
}

void hints() {
  int list[4];
  ASK(cudaMemPrefetchAsync(device, 64, gpu, 0, stream));
  ASK(cudaMemPrefetchAsync(plain, 64, gpu, 0, stream));
  ASK(cudaMemPrefetchAsync(pinned, 64, gpu, 0, stream));
  ASK(cudaMemPrefetchAsync(managed, 1 << 30, gpu, 0, stream));
  ASK(cudaMemPrefetchAsync(managed, 64, gpu, 1, stream));
  ASK(cudaMemPrefetchAsync(managed, 64, nowhere, 0, stream));
  ASK(cudaMemPrefetchAsync(managed, 64, absent, 0, stream));
  ASK(cudaMemPrefetchAsync(managed + 1, 64, gpu, 0, stream));
  cudaStreamSynchronize(stream);
  SHOW(cudaMemRangeGetAttribute(&n, 4, cudaMemRangeAttributeLastPrefetchLocation, managed, 4096), n);
  SHOW(cudaMemRangeGetAttribute(&n, 4, cudaMemRangeAttributeLastPrefetchLocation, managed, 8192), n);
  ASK(cudaMemAdvise(managed, 0, cudaMemAdviseSetReadMostly, gpu));
  ASK(cudaMemAdvise(device, 64, cudaMemAdviseSetReadMostly, gpu));
  ASK(cudaMemAdvise(managed, 64, cudaMemoryAdvise(9), gpu));
  ASK(cudaMemAdvise(managed, 64, cudaMemAdviseSetReadMostly, nowhere));
  ASK(cudaMemAdvise(managed, 64, cudaMemAdviseSetReadMostly, absent));
  ASK(cudaMemAdvise(managed, 64, cudaMemAdviseSetPreferredLocation, absent));
  ASK(cudaMemAdvise(managed, 64, cudaMemAdviseSetAccessedBy, nowhere));
  ASK(cudaMemAdvise(managed + 100, 64, cudaMemAdviseSetReadMostly, gpu));
  SHOW(cudaMemRangeGetAttribute(&n, 4, cudaMemRangeAttributeReadMostly, managed + 4000, 96), n);
  SHOW(cudaMemRangeGetAttribute(&n, 4, cudaMemRangeAttributeReadMostly, managed, 4097), n);
  ASK(cudaMemAdvise(managed, 8192, cudaMemAdviseSetPreferredLocation, cpu));
  SHOW(cudaMemRangeGetAttribute(&n, 4, cudaMemRangeAttributePreferredLocation, managed, 8192), n);
  SHOW(cudaMemRangeGetAttribute(&n, 4, cudaMemRangeAttributePreferredLocation, managed, 8193), n);
  SHOW(cudaMemRangeGetAttribute(&n, 4, cudaMemRangeAttributePreferredLocationType, managed, 64), n);
  ASK(cudaMemAdvise(managed, 4096, cudaMemAdviseSetAccessedBy, gpu));
  SHOW(cudaMemRangeGetAttribute(list, 16, cudaMemRangeAttributeAccessedBy, managed, 4096), 10 * list[0] + list[1]);
  SHOW(cudaMemRangeGetAttribute(list, 16, cudaMemRangeAttributeAccessedBy, managed, 8192), list[0]);
  ASK(cudaMemRangeGetAttribute(list, 6, cudaMemRangeAttributeAccessedBy, managed, 64));
  ASK(cudaMemRangeGetAttribute(list, 8, cudaMemRangeAttributeReadMostly, managed, 64));
  ASK(cudaMemRangeGetAttribute(list, 4, cudaMemRangeAttributeReadMostly, managed, 0));
  ASK(cudaMemRangeGetAttribute(list, 4, cudaMemRangeAttributeReadMostly, device, 64));
  ASK(cudaMemRangeGetAttribute(list, 4, cudaMemRangeAttribute(99), managed, 64));
  ASK(cudaMemAdvise(managedVariable, 16, cudaMemAdviseSetReadMostly, gpu));
  SHOW(cudaMemRangeGetAttribute(&n, 4, cudaMemRangeAttributeReadMostly, managedVariable, 16), n);
  ASK(cudaStreamAttachMemAsync(stream, device));
  ASK(cudaStreamAttachMemAsync(stream, managed + 16));
  ASK(cudaStreamAttachMemAsync(stream, managed, 64));
  ASK(cudaStreamAttachMemAsync(stream, managed, 1 << 16));
  ASK(cudaStreamAttachMemAsync(stream, managed, 0, 3));
  ASK(cudaStreamAttachMemAsync(cudaStreamPerThread, managed));
  ASK(cudaStreamAttachMemAsync(0, managed, 0, cudaMemAttachGlobal));
}

cudaMemPool_t pool;
cudaError_t createPool(int type, cudaMemLocation location, int handles = 0, size_t most = 0) {
  cudaMemPoolProps wanted = {cudaMemAllocationType(type), cudaMemAllocationHandleType(handles), location};
  wanted.maxSize = most;
  return cudaMemPoolCreate(&pool, &wanted);
}

void pools() {
  uint64_t value;
  SHOW(cudaMallocAsync(&(p = &n), 0, stream), p == nullptr);
  ASK(cudaMallocAsync((void**)nullptr, 4, stream));
  ASK(cudaMallocAsync(&p, 1ull << 40, stream));
  ASK(cudaMallocAsync(&p, SIZE_MAX, stream));
  ASK(cudaFreeAsync(nullptr, stream));
  ASK(cudaFreeAsync(plain, stream));
  ASK(cudaFreeAsync(pinned, stream));
  ASK((cudaMalloc(&p, 4), cudaFreeAsync(p, stream)));
  ASK((cudaMallocManaged(&p, 4), cudaFreeAsync(p, stream)));
  ASK((cudaMallocAsync(&p, 64, stream), cudaFreeAsync((char*)p + 16, stream)));
  ASK((cudaMallocAsync(&p, 64, stream), cudaFree(p)));
  ASK(cudaMallocFromPoolAsync(&p, 4, nullptr, stream));
  ASK(cudaMemPoolCreate(&pool, nullptr));
  ASK(createPool(0, gpu));
  ASK(createPool(1, nowhere));
  ASK(createPool(1, absent));
  ASK(createPool(1, gpu, 2));
  ASK(createPool(1, gpu, 64));
  ASK(createPool(1, gpu, 0, 1000));
  ASK(cudaMallocFromPoolAsync(&p, 2000, pool, stream));
  ASK(cudaMallocFromPoolAsync(&p, 30 << 20, pool, stream));
  ASK(cudaMallocFromPoolAsync(&p, 64 << 20, pool, stream));
  ASK(createPool(1, gpu));
  ASK(cudaMallocFromPoolAsync(&p, 1000, pool, stream));
  SHOW(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &value), value);
  SHOW(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &value), value);
  SHOW(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &value), value);
  ASK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &(value = 0)));
  SHOW(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &value), value);
  ASK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReservedMemHigh, &(value = 1)));
  ASK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &(value = 0)));
  ASK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttr(99), &value));
  ASK(cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowOpportunistic, &(n = 7)));
  SHOW(cudaMemPoolGetAttribute(pool, cudaMemPoolReuseAllowOpportunistic, &n), n);
  ASK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, nullptr));
  cudaMemAccessDesc access{gpu, cudaMemAccessFlagsProtNone};
  ASK(cudaMemPoolSetAccess(pool, &access, 1));
  ASK(cudaMemPoolSetAccess(pool, nullptr, 0));
  ASK(cudaMemPoolSetAccess(pool, &(access = {absent, cudaMemAccessFlagsProtReadWrite}), 1));
  ASK(cudaMemPoolSetAccess(pool, &(access = {cpu, cudaMemAccessFlagsProtReadWrite}), 1));
  ASK(cudaMemPoolExportToShareableHandle(&n, pool, cudaMemHandleTypePosixFileDescriptor, 0));
  ASK(cudaMemPoolDestroy(pool));
  ASK(cudaFreeAsync(p, stream));
  ASK(cudaMemPoolDestroy(nullptr));
  ASK(cudaMemPoolTrimTo(nullptr, 0));
  ASK((cudaDeviceGetDefaultMemPool(&pool, 0), cudaMemPoolDestroy(pool)));
  ASK(cudaDeviceGetDefaultMemPool(&pool, 64));
  ASK(cudaDeviceGetMemPool(&pool, 64));
  ASK(cudaDeviceSetMemPool(64, pool));
  ASK(cudaDeviceSetMemPool(0, nullptr));
}

int main() {
  cudaMalloc(&device, 1 << 16);
  cudaMallocHost(&pinned, 1 << 16);
  cudaMallocManaged(&managed, 1 << 16);
  plain = pages(1 << 16);
  cudaStreamCreate(&stream);
  allocations();
  registration();
  pointers();
  hints();
  pools();
}
