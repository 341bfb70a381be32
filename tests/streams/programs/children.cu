// Each parent lacks one wait, unless the program is given an argument. The lines to be named end in "// wait: CASE".
#include "../../runtime/programs/expect.h"

__global__ void produce(int* data) { data[threadIdx.x] = 1; }
__global__ void add(const int* data, int* sum) { atomicAdd(sum, data[threadIdx.x]); }
__global__ void twice(int* data) { data[threadIdx.x] *= 2; }  // wait: siblings

__global__ void readsResults(int* data, bool waits) {
  produce<<<1, 32>>>(data);
  if (waits) {
    add<<<1, 32, 0, cudaStreamTailLaunch>>>(data, data + 64);
  } else {
    data[64] = data[0];  // wait: results
  }
}

__global__ void launchesBeforeTheBlockIsDone(int* data, bool waits) {
  data[threadIdx.x] = 1;  // wait: barrier
  if (waits) __syncthreads();
  if (threadIdx.x == 0) add<<<1, 64>>>(data, data + 64);
}

__global__ void launchesSiblings(int* data, bool waits) {
  cudaStream_t first, second;
  cudaEvent_t done;
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&done, cudaEventDisableTiming);
  produce<<<1, 32, 0, first>>>(data);
  cudaEventRecord(done, first);
  if (waits) cudaStreamWaitEvent(second, done, 0);
  twice<<<1, 32, 0, second>>>(data);
}

/// Right as it is: each thread prepares and launches its own part, down to single elements.
__global__ void divide(int* data, int count) {
  int* const own = data + (blockIdx.x * blockDim.x + threadIdx.x) * count;
  own[0] += 1;
  if (count > 1) divide<<<2, 2>>>(own, count / 4);
}

int main(int count, char**) {
  int* data;
  cudaMallocManaged(&data, 65 * sizeof(int));
  for (int i = 0; i < 65; ++i) data[i] = 0;
  divide<<<2, 2>>>(data, 16);
  cudaDeviceSynchronize();
  EXPECT(data[0] == 3 && data[63] == 1);
  readsResults<<<1, 1>>>(data, count > 1);
  launchesBeforeTheBlockIsDone<<<1, 64>>>(data, count > 1);
  launchesSiblings<<<1, 1>>>(data, count > 1);
  if (count > 1) cudaDeviceSynchronize();
  EXPECT(data[0] == 2);  // wait: host
  cudaFree(data);
  puts("done");
}
