// Each case lacks one wait, unless the program is given an argument. The lines to be named end in "// wait: CASE".
#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <thread>

#include "../../runtime/programs/expect.h"

constexpr int kCount = 64, kBytes = kCount * sizeof(int);
bool waits;
cudaStream_t one, two;
int *device, *managed, *pinned;
__constant__ int factor;

__global__ void produce(int* data) { data[threadIdx.x] = 1; }
__global__ void consume(const int* data, int* sum) { atomicAdd(sum, data[threadIdx.x]); }
__global__ void scale(int* data) { data[threadIdx.x] *= factor; }  // wait: constant
__global__ void greet() { printf("done\n"); }

void waitFor(cudaStream_t stream) {
  if (waits) cudaStreamSynchronize(stream);
}

void streamMadeAfterTheLaunch() {
  int* large;
  cudaMalloc(&large, kBytes);
  for (int i = 0; i < 100; ++i) produce<<<1, kCount>>>(large);  // wait: late stream
  cudaStream_t late;
  cudaStreamCreateWithFlags(&late, cudaStreamNonBlocking);
  waitFor(nullptr);
  cudaMemsetAsync(large, 0, kBytes, late);
  cudaFree(large);
}

void betweenStreams() {
  produce<<<1, kCount, 0, one>>>(device);
  waitFor(one);
  consume<<<1, kCount, 0, two>>>(device, device + kCount);  // wait: streams
}

void constantChangedUnderAKernel() {
  scale<<<1, kCount, 0, one>>>(device);
  waitFor(one);
  cudaMemcpyToSymbolAsync(factor, device + kCount, sizeof(int), 0, cudaMemcpyDeviceToDevice, two);
}

void betweenDevices() {
  produce<<<1, kCount>>>(managed);
  waitFor(nullptr);
  cudaSetDevice(1);
  cudaMemsetAsync(managed, 0, kBytes);  // wait: devices
  cudaDeviceSynchronize();
  cudaSetDevice(0);
}

void betweenNodes() {
  cudaEvent_t fork, filled, join;
  for (cudaEvent_t* event : {&fork, &filled, &join}) cudaEventCreate(event);
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal);
  cudaEventRecord(fork, one);
  cudaMemsetAsync(device, 0, kBytes, one);  // wait: nodes
  cudaEventRecord(filled, one);
  cudaStreamWaitEvent(two, waits ? filled : fork);
  produce<<<1, kCount, 0, two>>>(device);
  cudaEventRecord(join, two);
  cudaStreamWaitEvent(one, join);
  OK(cudaStreamEndCapture(one, &graph));
  cudaGraphInstantiate(&executable, graph, 0);
  cudaGraphLaunch(executable, one);
  // Two launches of one executable graph never overlap.
  cudaGraphLaunch(executable, two);
}

void freedBeforeTheLastUse() {
  int* scratch;
  cudaMallocAsync(&scratch, kBytes, one);
  cudaStreamSynchronize(one);
  produce<<<1, kCount, 0, two>>>(scratch);
  waitFor(two);
  cudaFreeAsync(scratch, one);  // wait: free
}

void usedBeforeItIsAllocated() {
  int* scratch;
  cudaMallocAsync(&scratch, kBytes, one);  // wait: allocation
  waitFor(one);
  produce<<<1, kCount, 0, two>>>(scratch);
  cudaFreeAsync(scratch, two);
}

void hostReadsASum() {
  consume<<<1, kCount>>>(device, managed);
  waitFor(nullptr);
  EXPECT(*managed >= 0);  // wait: sum
}

void hostCopiesAcrossOneElement() {
  produce<<<1, 1>>>(managed + 3);
  waitFor(nullptr);
  int copy[kCount];
  volatile size_t bytes = sizeof copy;
  memcpy(copy, managed, bytes);  // wait: wide read
  EXPECT(copy[3] == 1);
}

void hostRefillsAStagingBuffer() {
  cudaMemcpyAsync(device, pinned, kBytes, cudaMemcpyHostToDevice, one);
  EXPECT(pinned[1] == 0);
  waitFor(one);
  pinned[2] = 0;  // wait: staging
}

void hostReadsRegisteredMemory() {
  int* const plain = (int*)calloc(kCount, sizeof(int));
  cudaHostRegister(plain, kBytes, 0);
  cudaMemcpyAsync(plain, device, kBytes, cudaMemcpyDeviceToHost, one);
  // The page holds the C library's data too.
  FILE* const file = fopen("/dev/null", "w");
  EXPECT(fputs("text", file) >= 0 && fflush(file) == 0);
  waitFor(one);
  EXPECT(plain[5] >= 0);  // wait: registered
  fclose(file);
  cudaHostUnregister(plain);
  free(plain);
}

void systemReadsResults() {
  int ends[2], got = 0;
  EXPECT(pipe(ends) == 0);
  produce<<<1, kCount>>>(managed);
  // These bytes are in the same page, but are not the kernel's.
  EXPECT(write(ends[1], managed + kCount, 4) == 4 && read(ends[0], managed + kCount + 1, 4) == 4);
  waitFor(nullptr);
  EXPECT(write(ends[1], managed, 4) == 4);  // wait: system call
  EXPECT(read(ends[0], &got, 4) == 4 && got == 1);
}

void anotherThreadReadsEarly() {
  produce<<<1, kCount, 0, one>>>(pinned);
  std::thread([] {
    waitFor(one);
    EXPECT(pinned[7] == 1);  // wait: thread
  }).join();
}

void timeReadEarly() {
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  produce<<<1, kCount>>>(device);
  cudaEventRecord(stop);
  waitFor(nullptr);
  float milliseconds;
  cudaEventElapsedTime(&milliseconds, start, stop);  // wait: time
}

int main(int count, char**) {
  waits = count > 1;
  cudaMalloc(&device, 2 * kBytes);
  cudaMallocManaged(&managed, 2 * kBytes);
  cudaMallocHost(&pinned, kBytes);
  memset(managed, 0, 2 * kBytes);
  memset(pinned, 0, kBytes);
  cudaMemset(device, 0, 2 * kBytes);
  cudaStreamCreate(&one);
  cudaStreamCreate(&two);
  for (auto run : {streamMadeAfterTheLaunch, betweenStreams, constantChangedUnderAKernel, betweenDevices, betweenNodes,
                   freedBeforeTheLastUse, usedBeforeItIsAllocated, hostReadsASum, hostCopiesAcrossOneElement,
                   hostRefillsAStagingBuffer, hostReadsRegisteredMemory, systemReadsResults, anotherThreadReadsEarly,
                   timeReadEarly}) {
    run();
    OK(cudaDeviceSynchronize());
  }
  cudaFree(device);
  cudaFree(managed);
  cudaFreeHost(pinned);
  greet<<<1, 1>>>();  // wait: output
  waitFor(nullptr);
}
