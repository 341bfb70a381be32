// Devices, limits, streams and events.
#include "probe.h"

__global__ void idle() {}
__device__ void* allocated;
__global__ void allocate(bool really) {
  if (really) allocated = malloc(16);
}
__global__ void say(bool really) {
  if (really) printf("\n");
}
__device__ int counter = 5;

int n;
unsigned flags;
size_t size;
float milliseconds;

void devices() {
  cudaDeviceProp properties;
  char text[32] = "";
  ASK(cudaGetDeviceCount(nullptr));
  ASK(cudaGetDevice(nullptr));
  ASK(cudaSetDevice(-1));
  ASK(cudaSetDevice(64));
  ASK(cudaInitDevice(64, 0, 0));
  ASK(cudaInitDevice(0, 0, 2));
  ASK(cudaInitDevice(0, 1 << 12, cudaInitDeviceFlagsAreValid));
  ASK(cudaGetDeviceProperties(nullptr, 0));
  ASK(cudaGetDeviceProperties(&properties, 64));
  ASK(cudaChooseDevice(&n, nullptr));
  ASK(cudaDeviceGetAttribute(nullptr, cudaDevAttrWarpSize, 0));
  ASK(cudaDeviceGetAttribute(&n, cudaDeviceAttr(0), 0));
  ASK(cudaDeviceGetAttribute(&n, cudaDeviceAttr(1000), 0));
  ASK(cudaDeviceGetAttribute(&n, cudaDevAttrWarpSize, 64));
  ASK(cudaDeviceGetPCIBusId(text, 0, 0));
  ASK(cudaDeviceGetPCIBusId(text, 4, 0));
  ASK(cudaDeviceGetPCIBusId(nullptr, 32, 0));
  SHOW(cudaDeviceGetPCIBusId(text, 32, 0), strlen(text));
  text[10] = 0;
  ASK(cudaDeviceGetByPCIBusId(&n, text));
  ASK(cudaDeviceGetByPCIBusId(&n, "0000:ff:1f.0"));
  ASK(cudaDeviceGetByPCIBusId(&n, "card"));
  ASK(cudaDeviceGetByPCIBusId(&n, ""));
  ASK(cudaDeviceGetByPCIBusId(&n, nullptr));
  SHOW(cudaGetDeviceFlags(&flags), flags);
  ASK(cudaGetDeviceFlags(nullptr));
  ASK(cudaSetDeviceFlags(1 << 12));
  ASK(cudaSetDeviceFlags(0x20));
  ASK(cudaSetDeviceFlags(0x40));
  ASK(cudaSetDeviceFlags(0x80));
  ASK(cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceScheduleBlockingSync));
  ASK(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync | cudaDeviceLmemResizeToMax));
  SHOW(cudaGetDeviceFlags(&flags), flags);
  ASK(cudaDeviceSetCacheConfig(cudaFuncCache(4)));
  ASK(cudaDeviceGetCacheConfig(nullptr));
  ASK(cudaDeviceSetSharedMemConfig(cudaSharedMemConfig(3)));
  SHOW(cudaDeviceGetStreamPriorityRange(nullptr, &n), n);
  SHOW(cudaDeviceCanAccessPeer(&n, 0, 0), n);
  ASK(cudaDeviceCanAccessPeer(&n, 0, 64));
  ASK(cudaDeviceEnablePeerAccess(0, 0));
  ASK(cudaDeviceEnablePeerAccess(64, 0));
  ASK(cudaDeviceEnablePeerAccess(0, 1));
  ASK(cudaDeviceDisablePeerAccess(0));
  ASK(cudaDeviceDisablePeerAccess(64));
  ASK(cudaDeviceGetP2PAttribute(&n, cudaDevP2PAttrAccessSupported, 0, 0));
  ASK(cudaDriverGetVersion(nullptr));
  ASK(cudaRuntimeGetVersion(nullptr));
}

#define SET_AND_SHOW(limit, value)       \
  ASK(cudaDeviceSetLimit(limit, value)); \
  SHOW(cudaDeviceGetLimit(&size, limit), size)

void limits() {
  SHOW(cudaDeviceGetLimit(&size, cudaLimitStackSize), size);
  SHOW(cudaDeviceGetLimit(&size, cudaLimitMallocHeapSize), size);
  SHOW(cudaDeviceGetLimit(&size, cudaLimitPrintfFifoSize), size);
  ASK(cudaDeviceGetLimit(&size, cudaLimitDevRuntimeSyncDepth));
  SHOW(cudaDeviceGetLimit(&size, cudaLimitDevRuntimePendingLaunchCount), size);
  SHOW(cudaDeviceGetLimit(&size, cudaLimitMaxL2FetchGranularity), size);
  ASK(cudaDeviceGetLimit(&size, cudaLimit(99)));
  ASK(cudaDeviceGetLimit(nullptr, cudaLimitStackSize));
  ASK(cudaDeviceSetLimit(cudaLimit(99), 1));
  SET_AND_SHOW(cudaLimitStackSize, 0);
  SET_AND_SHOW(cudaLimitStackSize, 1001);
  SET_AND_SHOW(cudaLimitStackSize, 512 << 10);
  SET_AND_SHOW(cudaLimitStackSize, 1 << 20);
  SET_AND_SHOW(cudaLimitStackSize, 2048);
  SET_AND_SHOW(cudaLimitMallocHeapSize, 0);
  SET_AND_SHOW(cudaLimitMallocHeapSize, 1000);
  SET_AND_SHOW(cudaLimitMallocHeapSize, 10000001);
  SET_AND_SHOW(cudaLimitMallocHeapSize, 16 << 20);
  SET_AND_SHOW(cudaLimitPrintfFifoSize, 0);
  SET_AND_SHOW(cudaLimitPrintfFifoSize, 1000);
  SET_AND_SHOW(cudaLimitPrintfFifoSize, 10000001);
  SET_AND_SHOW(cudaLimitPrintfFifoSize, 1 << 20);
  SET_AND_SHOW(cudaLimitDevRuntimePendingLaunchCount, 0);
  SET_AND_SHOW(cudaLimitDevRuntimePendingLaunchCount, 4097);
  SET_AND_SHOW(cudaLimitMaxL2FetchGranularity, 0);
  SET_AND_SHOW(cudaLimitMaxL2FetchGranularity, 33);
  SET_AND_SHOW(cudaLimitMaxL2FetchGranularity, 128);
  SET_AND_SHOW(cudaLimitMaxL2FetchGranularity, 129);
  SET_AND_SHOW(cudaLimitPersistingL2CacheSize, 0);
  SET_AND_SHOW(cudaLimitPersistingL2CacheSize, 1 << 30);
  ASK((idle<<<1, 1>>>(), cudaDeviceSynchronize()));
  ASK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 24 << 20));
  ASK(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 2 << 20));
  ASK((allocate<<<1, 1>>>(false), cudaDeviceSynchronize()));
  ASK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 24 << 20));
  ASK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
  ASK(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 3 << 20));
  ASK((say<<<1, 1>>>(false), cudaDeviceSynchronize()));
  ASK(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 3 << 20));
  ASK(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 4 << 20));
  ASK(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
}

void streamsAndEvents() {
  cudaStream_t stream;
  cudaEvent_t event, unused, untimed;
  ASK(cudaStreamCreate(nullptr));
  ASK(cudaStreamCreateWithFlags(&stream, 2));
  ASK(cudaStreamCreateWithPriority(&stream, 0, -100));
  SHOW(cudaStreamGetPriority(stream, &n), n);
  ASK(cudaStreamGetPriority(stream, nullptr));
  SHOW(cudaStreamGetFlags(cudaStreamPerThread, &flags), flags);
  ASK(cudaStreamDestroy(nullptr));
  ASK(cudaStreamDestroy(cudaStreamLegacy));
  ASK(cudaStreamDestroy(cudaStreamPerThread));
  ASK(cudaStreamAddCallback(stream, nullptr, nullptr, 0));
  ASK(cudaLaunchHostFunc(stream, nullptr, nullptr));
  cudaLaunchAttributeValue value = {};
  ASK(cudaStreamSetAttribute(stream, cudaLaunchAttributeID(99), &value));
  ASK(cudaStreamGetAttribute(stream, cudaLaunchAttributeID(99), &value));
  ASK(cudaStreamSetAttribute(stream, cudaLaunchAttributeCooperative, &value));
  ASK(cudaStreamSetAttribute(stream, cudaLaunchAttributeAccessPolicyWindow, &value));
  ASK(cudaStreamSetAttribute(stream, cudaLaunchAttributeSynchronizationPolicy, &value));
  SHOW(cudaStreamGetAttribute(stream, cudaLaunchAttributePriority, &value), value.priority);
  value = {};
  ASK((value.accessPolicyWindow.hitRatio = 2, cudaStreamSetAttribute(stream, cudaLaunchAttributeAccessPolicyWindow, &value)));
  value = {};
  ASK((value.accessPolicyWindow.num_bytes = 1 << 30, cudaStreamSetAttribute(stream, cudaLaunchAttributeAccessPolicyWindow, &value)));
  ASK(cudaEventCreate(nullptr));
  ASK(cudaEventCreateWithFlags(&event, 8));
  cudaEventCreate(&event);
  cudaEventCreate(&unused);
  cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
  cudaEventRecord(event);
  cudaEventRecord(untimed);
  cudaDeviceSynchronize();
  ASK(cudaEventQuery(unused));
  ASK(cudaEventSynchronize(unused));
  ASK(cudaStreamWaitEvent(stream, unused));
  ASK(cudaStreamWaitEvent(stream, event, cudaEventWaitExternal));
  ASK(cudaStreamWaitEvent(stream, nullptr));
  ASK(cudaEventRecord(nullptr));
  ASK(cudaEventQuery(nullptr));
  ASK(cudaEventSynchronize(nullptr));
  ASK(cudaEventDestroy(nullptr));
  ASK(cudaEventElapsedTime(nullptr, event, event));
  ASK(cudaEventElapsedTime(&milliseconds, event, unused));
  ASK(cudaEventElapsedTime(&milliseconds, event, untimed));
  ASK(cudaEventElapsedTime(&milliseconds, event, nullptr));
  cudaIpcEventHandle_t shared;
  ASK(cudaIpcGetEventHandle(&shared, event));
}

void reset() {
  void *plain, *pinned, *pooled, *registered = pages(4096);
  cudaMalloc(&plain, 64);
  cudaMallocHost(&pinned, 64);
  cudaMallocAsync(&pooled, 64, 0);
  cudaHostRegister(registered, 4096, 0);
  cudaMemPool_t pool, after;
  cudaDeviceGetDefaultMemPool(&pool, 0);
  cudaGraph_t graph;
  cudaGraphCreate(&graph, 0);
  cudaMemcpyToSymbol(counter, &(n = 6), sizeof n);
  cudaDeviceSynchronize();
  ASK(cudaDeviceReset());
  SHOW(cudaDeviceGetLimit(&size, cudaLimitStackSize), size);
  SHOW(cudaGetDeviceFlags(&flags), flags);
  ASK(cudaFree(plain));
  ASK(cudaFreeHost(pinned));
  ASK(cudaHostUnregister(registered));
  ASK(cudaMemset(pooled, 0, 64));
  ASK(cudaFreeAsync(pooled, 0));
  SHOW(cudaDeviceGetDefaultMemPool(&after, 0), after == pool);
  ASK(cudaGraphDestroy(graph));
  SHOW(cudaMemcpyFromSymbol(&n, counter, sizeof n), n);
  ASK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
}

int main() {
  devices();
  limits();
  streamsAndEvents();
  reset();
}
