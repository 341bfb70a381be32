// Memory, symbols, streams, launches and threads. It needs two devices.
#include <cstring>
#include <thread>
#include <vector>

#include "expect.h"

__constant__ int table[4] = {1, 2, 3, 4};
__device__ int counter = 5;
__managed__ int shared = 7;

__global__ void add(int* values, int amount) { values[threadIdx.x] += amount + table[1]; }
__global__ void count() { atomicAdd(&counter, 1), atomicAdd(&shared, 1); }
__global__ void __launch_bounds__(64) bounded() {}

void copies() {
  int host[2][3][4], back[2][3][4] = {}, *device;
  for (int i = 0; i < 24; ++i) (&host[0][0][0])[i] = i;
  cudaPitchedPtr volume;
  const cudaExtent extent = make_cudaExtent(sizeof host[0][0], 3, 2);
  OK(cudaMalloc3D(&volume, extent));
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(host, extent.width, 4, 3), copy.dstPtr = volume;
  copy.extent = extent, copy.kind = cudaMemcpyDefault;
  OK(cudaMemcpy3D(&copy));
  OK(cudaMemset2D(volume.ptr, volume.pitch, 0xff, 4, 2));
  copy.dstPtr = copy.srcPtr, copy.dstPtr.ptr = back, copy.srcPtr = volume;
  OK(cudaMemcpy3D(&copy));
  EXPECT(back[0][1][0] == -1 && back[0][1][1] == 5 && back[1][2][3] == 23);
  OK(cudaFree(volume.ptr));

  OK(cudaMalloc(&device, 16));
  GIVES(cudaErrorInvalidValue, cudaMemcpy(host, device, 16, cudaMemcpyHostToDevice));  // swapped
  GIVES(cudaErrorInvalidValue, cudaMemcpy(device, host, 20, cudaMemcpyHostToDevice));  // too long
  cudaArray_t array;
  const cudaChannelFormatDesc channels = cudaCreateChannelDesc<int>();
  OK(cudaMallocArray(&array, &channels, 4));
  GIVES(cudaErrorInvalidValue, cudaMemcpy(array, host, 16, cudaMemcpyHostToDevice));  // no address
  OK(cudaFreeArray(array));
  GIVES(cudaErrorInvalidValue, cudaMemcpy(device, nullptr, 4, cudaMemcpyHostToDevice));
  GIVES(cudaErrorInvalidMemcpyDirection, cudaMemcpy(device, host, 4, cudaMemcpyKind(7)));
  GIVES(cudaErrorInvalidPitchValue, cudaMemcpy2D(device, 4, host, 8, 8, 2, cudaMemcpyHostToDevice));
  GIVES(cudaErrorInvalidValue, cudaMemset(host, 0, 4));
  GIVES(cudaErrorInvalidValue, cudaFreeHost(device));
  OK(cudaFree(device));
  GIVES(cudaErrorInvalidValue, cudaFree(device));  // twice
}

void allocations() {
  size_t before, after, total;
  int *pooled, *mapped;
  OK(cudaMemGetInfo(&before, &total));
  GIVES(cudaErrorMemoryAllocation, cudaMalloc(&pooled, total + 1));
  GIVES(cudaErrorInvalidValue, cudaMallocPitch(&pooled, &after, size_t(1) << 40, size_t(1) << 40));
  OK(cudaMallocAsync(&pooled, 1024, 0));
  OK(cudaMemGetInfo(&after, &total));
  EXPECT(after <= before - 1024);
  OK(cudaFreeAsync(pooled, 0));

  std::vector<int> own(32, 1);
  OK(cudaHostRegister(own.data(), 128, cudaHostRegisterMapped));
  GIVES(cudaErrorHostMemoryAlreadyRegistered, cudaHostRegister(own.data(), 4, 0));
  OK(cudaHostGetDevicePointer(&mapped, own.data(), 0));
  add<<<1, 32>>>(mapped, 10);
  OK(cudaDeviceSynchronize());
  EXPECT(own[31] == 13);
  cudaPointerAttributes attributes;
  OK(cudaPointerGetAttributes(&attributes, mapped + 3));
  EXPECT(attributes.type == cudaMemoryTypeHost);
  OK(cudaHostUnregister(own.data()));
}

void symbolsAndThreads() {
  int value = 0;
  EXPECT(shared == 7);
  GIVES(cudaErrorInvalidSymbol, cudaMemcpyToSymbol(value, &value, 4));
  GIVES(cudaErrorInvalidValue, cudaMemcpyToSymbol(table, &value, 4, 16));
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i)
    threads.emplace_back([] {
      EXPECT(cudaPeekAtLastError() == cudaSuccess);
      for (int round = 0; round < 10; ++round) count<<<1, 2, 0, cudaStreamPerThread>>>();
      OK(cudaStreamSynchronize(cudaStreamPerThread));
    });
  for (std::thread& thread : threads) thread.join();
  OK(cudaMemcpyFromSymbol(&value, counter, 4));
  EXPECT(value == 85 && shared == 87);

  OK(cudaSetDevice(1));
  count<<<1, 1>>>();
  OK(cudaMemcpyFromSymbol(&value, counter, 4));
  EXPECT(value == 6 && shared == 88);
  OK(cudaSetDevice(0));
}

void launches() {
  int *values, blocks, threads, calls = 0;
  OK(cudaMallocManaged(&values, 4));
  *values = 0;
  cudaStream_t stream;
  cudaEvent_t start, stop;
  OK(cudaStreamCreate(&stream));
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&stop));
  float milliseconds = 0;
  GIVES(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&milliseconds, start, stop));
  cudaLaunchConfig_t configuration = {1, 1, 0, stream};
  OK(cudaEventRecord(start, stream));
  OK(cudaLaunchKernelEx(&configuration, add, values, short(3)));
  OK(cudaEventRecord(stop, stream));
  OK(cudaLaunchHostFunc(stream, [](void* seen) { ++*static_cast<int*>(seen); }, &calls));
  OK(cudaStreamSynchronize(stream));
  OK(cudaEventElapsedTime(&milliseconds, start, stop));
  EXPECT(*values == 5 && calls == 1 && milliseconds > 0);
  OK(cudaStreamDestroy(stream));

  bounded<<<1, 65>>>();  // over its bound
  EXPECT(cudaGetLastError() != cudaSuccess);
  GIVES(cudaErrorCooperativeLaunchTooLarge, cudaLaunchCooperativeKernel(count, 100000, 256, nullptr));
  OK(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, add));
  EXPECT(blocks == 264 && threads == 1024);
  OK(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, bounded));
  EXPECT(threads == 64);
  OK(cudaFree(values));
}

int main() {
  copies();
  allocations();
  symbolsAndThreads();
  launches();
  puts("done");
}
