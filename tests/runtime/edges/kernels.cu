// Launches, kernels' attributes and occupancy.
#include "probe.h"

__global__ void idle() {}
__global__ void takes(int) {}
__global__ void __launch_bounds__(64) bounded() {}
__global__ void staged(int* out) {
  __shared__ int tile[1024];
  tile[threadIdx.x] = 1;
  __syncthreads();
  if (out) *out = tile[0];
}
__global__ void deep(int* out, int i) {
  volatile char stack[600 << 10];
  stack[i] = 1;
  *out = stack[i];
}
__device__ int variable;
void onHost() {}

int n, m;
size_t size;
const void* const nothing = nullptr;
void* noArguments[2];

cudaError_t launchWith(int id, int a, int b = 0, int c = 0, int blocks = 4) {
  cudaLaunchAttribute attribute = {cudaLaunchAttributeID(id)};
  const int words[] = {a, b, c};
  memcpy(&attribute.val, words, sizeof words);
  const cudaLaunchConfig_t configuration{dim3(blocks), dim3(32), 0, nullptr, &attribute, 1};
  return cudaLaunchKernelExC(&configuration, (void*)idle, nullptr);
}

void launches() {
  ASK(cudaLaunchKernel(nothing, 1, 1, nullptr, 0, 0));
  ASK(cudaLaunchKernel((void*)onHost, 1, 1, nullptr, 0, 0));
  ASK(cudaLaunchKernel((void*)&variable, 1, 1, nullptr, 0, 0));
  ASK(cudaLaunchKernel((void*)takes, 1, 1, nullptr, 0, 0));
  ASK((idle<<<1, 1, 49152>>>(), cudaGetLastError()));
  ASK((idle<<<1, 1, 49153>>>(), cudaGetLastError()));
  ASK((staged<<<1, 1, 45057>>>(nullptr), cudaGetLastError()));
  ASK((bounded<<<1, 65>>>(), cudaGetLastError()));
  ASK((deep<<<1, 1>>>(nullptr, 0), cudaGetLastError()));
  ASK(cudaLaunchCooperativeKernel((void*)idle, 100000, 32, nullptr, 0, 0));
  ASK(launchWith(99, 0));
  ASK(launchWith(cudaLaunchAttributeIgnore, 1));
  ASK(launchWith(cudaLaunchAttributeCooperative, 1, 0, 0, 100000));
  ASK(launchWith(cudaLaunchAttributeSynchronizationPolicy, 1));
  ASK(launchWith(cudaLaunchAttributePriority, -100));
  ASK(launchWith(cudaLaunchAttributeClusterDimension, 0, 0, 0));
  ASK(launchWith(cudaLaunchAttributeClusterDimension, 1, 0, 0));
  ASK(launchWith(cudaLaunchAttributeClusterDimension, 1, 1, 1));
  ASK(launchWith(cudaLaunchAttributeClusterDimension, 3, 1, 1));
  ASK(launchWith(cudaLaunchAttributeClusterDimension, 16, 1, 1, 16));
  ASK(launchWith(cudaLaunchAttributeClusterSchedulingPolicyPreference, 9));
  ASK(launchWith(cudaLaunchAttributeProgrammaticStreamSerialization, 1));
  ASK(launchWith(cudaLaunchAttributeMemSyncDomain, 9));
  ASK(launchWith(cudaLaunchAttributePreferredSharedMemoryCarveout, 101));
  ASK(cudaDeviceSynchronize());
}

void attributes() {
  cudaFuncAttributes is;
  const char* name;
  ASK(cudaFuncGetAttributes(nullptr, idle));
  ASK(cudaFuncGetAttributes(&is, nothing));
  ASK(cudaFuncGetAttributes(&is, onHost));
  SHOW(cudaFuncGetAttributes(&is, bounded), is.maxThreadsPerBlock);
  SHOW(cudaFuncGetAttributes(&is, staged), is.maxDynamicSharedSizeBytes);
  SHOW(cudaFuncGetAttributes(&is, staged), is.preferredShmemCarveout);
  ASK(cudaFuncSetAttribute(onHost, cudaFuncAttributeMaxDynamicSharedMemorySize, 0));
  ASK(cudaFuncSetAttribute(staged, cudaFuncAttributeMaxDynamicSharedMemorySize, -1));
  ASK(cudaFuncSetAttribute(staged, cudaFuncAttributeMaxDynamicSharedMemorySize, 228353));
  ASK(cudaFuncSetAttribute(staged, cudaFuncAttributeMaxDynamicSharedMemorySize, 228352));
  ASK(cudaFuncSetAttribute(staged, cudaFuncAttributeMaxDynamicSharedMemorySize, 100));
  ASK((staged<<<1, 1, 101>>>(nullptr), cudaGetLastError()));
  ASK(cudaFuncSetAttribute(idle, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  ASK(cudaFuncSetAttribute(idle, cudaFuncAttributePreferredSharedMemoryCarveout, -2));
  ASK(cudaFuncSetAttribute(idle, cudaFuncAttribute(0), 1));
  ASK(cudaFuncSetAttribute(idle, cudaFuncAttribute(99), 1));
  ASK(cudaFuncSetCacheConfig(onHost, cudaFuncCachePreferL1));
  ASK(cudaFuncSetSharedMemConfig((void*)idle, cudaSharedMemConfig(9)));
  ASK(cudaFuncGetName(&name, (void*)onHost));
  ASK(cudaFuncGetParamInfo((void*)takes, 1, &size, &size));
  ASK(cudaFuncGetParamInfo((void*)takes, 0, nullptr, &size));
}

void occupancy() {
  ASK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(nullptr, idle, 32, 0));
  ASK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, onHost, 32, 0));
  ASK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, idle, 0, 0));
  ASK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, idle, -1, 0));
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, idle, 1025, 0), n);
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, bounded, 128, 0), n);
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&n, idle, 32, 49153), n);
  ASK(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&n, idle, 32, 0, 2));
  SHOW(cudaOccupancyMaxPotentialBlockSize(&m, &n, idle, 0, 100), n);
  SHOW(cudaOccupancyMaxPotentialBlockSize(&m, &n, idle, 1 << 20), n);
  ASK(cudaOccupancyMaxPotentialBlockSize(nullptr, &n, idle));
  SHOW(cudaOccupancyAvailableDynamicSMemPerBlock(&size, idle, 1, 32), size);
  SHOW(cudaOccupancyAvailableDynamicSMemPerBlock(&(size = 0, size), idle, 64, 32), size);
  ASK(cudaOccupancyAvailableDynamicSMemPerBlock(&size, idle, 0, 32));
}

int main() {
  launches();
  attributes();
  occupancy();
}
