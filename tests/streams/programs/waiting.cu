// Correct programs in which kernels, callbacks and the host wait for each other. An argument picks an ending instead.
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <string>
#include <thread>

#include "../../runtime/programs/expect.h"

cudaStream_t one, two;
int *device, *managed;
volatile int* flags;

__global__ void take(volatile int* flag, const int* data, int* result) {
  while (*flag == 0) continue;  // polls
  __threadfence_system();
  *result = *data + 1;
}

__global__ void give(volatile int* flag, int* data) {
  *data = 41;
  __threadfence_system();
  *flag = 1;
}

__global__ void announce(int* flag, int* data) {
  if (threadIdx.x < 4) data[threadIdx.x] = threadIdx.x;
  __threadfence_system();
  __syncthreads();
  if (threadIdx.x == 0) *flag = 1;
}

__global__ void volley(volatile int* turn, int parity) {
  for (int next = parity; next < 20; next += 2) {
    while (*turn != next) continue;
    *turn = next + 1;
  }
}

__global__ void beat(volatile int* stop, int* beats) {
  while (*stop == 0) atomicAdd(beats, 1);
}

__global__ void stamp(int* last, int value) { atomicExch(last, value); }
__global__ void nap() {
  for (int i = 0; i < 50; ++i) __nanosleep(1000000);
}
__global__ void say(int number) { printf("kernel %d\n", number); }
__global__ void crash(int* nowhere) { *nowhere = 1; }

int result(const int* from) {
  int value = 0;
  OK(cudaDeviceSynchronize());
  cudaMemcpy(&value, from, sizeof value, cudaMemcpyDefault);
  return value;
}

void kernelWaitsForKernel() {
  take<<<1, 1, 0, one>>>(device, device + 1, device + 2);
  // This waits behind the kernel, and must still copy what the variable held at the call.
  int late = 7;
  cudaMemcpyAsync(device + 3, &late, sizeof late, cudaMemcpyHostToDevice, one);
  late = 8;
  EXPECT(cudaStreamQuery(one) == cudaErrorNotReady);
  give<<<1, 1, 0, two>>>(device, device + 1);
  EXPECT(result(device + 2) == 42 && result(device + 3) == 7);
}

void kernelFindsTheFlagSet() {
  give<<<1, 1, 0, two>>>(device, device + 1);
  take<<<1, 1, 0, one>>>(device, device + 1, device + 2);
  EXPECT(result(device + 2) == 42);
}

void kernelsTakeTurns() {
  volley<<<1, 1, 0, one>>>(device, 1);
  volley<<<1, 1, 0, two>>>(device, 0);
  EXPECT(result(device) == 20);
}

void kernelWaitsForACopy() {
  beat<<<2, 32, 0, one>>>(device, device + 1);
  cudaMemsetAsync(device, 1, 1, two);
  EXPECT(result(device + 1) > 0);
}

void kernelWaitsForAnotherThread() {
  take<<<1, 1, 0, one>>>(flags, managed, device);
  std::thread helper([] {
    usleep(20'000);
    *managed = 4;
    *flags = 1;
  });
  EXPECT(result(device) == 5);
  helper.join();
}

void hostPollsAFlag() {
  give<<<1, 1, 0, one>>>(flags, managed);
  while (*flags == 0) continue;
  EXPECT(*managed == 41);
}

void hostPollsAPlainFlag() {
  announce<<<1, 32, 0, one>>>((int*)flags, managed);
  while (*flags == 0) continue;
  EXPECT(managed[3] == 3);
}

void hostFunctionWaitsForItsCaller() {
  static std::mutex mutex;
  static std::atomic<int> seen;
  give<<<1, 1, 0, one>>>(device, managed);
  {
    const std::lock_guard<std::mutex> held(mutex);
    cudaLaunchHostFunc(one, [](void*) { std::lock_guard<std::mutex> own(mutex); seen = *managed; }, nullptr);
    stamp<<<1, 1, 0, one>>>(device + 1, 9);
    EXPECT(seen == 0);
  }
  while (seen == 0) continue;
  EXPECT(seen == 41 && *managed == 41 && result(device + 1) == 9);
}

void queriesFollowTheClock() {
  char* large;
  cudaMalloc(&large, 16 << 20);
  char* staging;
  cudaMallocHost(&staging, 16 << 20);
  cudaEvent_t done;
  cudaEventCreate(&done);
  for (int i = 0; i < 4; ++i) cudaMemcpyAsync(large, staging, 16 << 20, cudaMemcpyHostToDevice, one);
  cudaEventRecord(done, one);
  int attempts = 0;
  while (cudaEventQuery(done) == cudaErrorNotReady) ++attempts;
  EXPECT(attempts > 0 && cudaGetLastError() == cudaSuccess && cudaStreamQuery(one) == cudaSuccess);
  staging[0] = 1;
  cudaFree(large);
  cudaFreeHost(staging);
}

void sleepingTakesTime() {
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  nap<<<1, 1>>>();
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, start, stop);
  EXPECT(milliseconds > 45 && milliseconds < 100);
}

/// A test framework does this. Its handler must not hear of the faults by which the host's accesses are judged.
void programHandlesFaults() {
  const auto earlier = signal(SIGSEGV, [](int) { _exit(9); });
  stamp<<<1, 1>>>(managed, 1);
  managed[1] = 2;
  cudaDeviceSynchronize();
  signal(SIGSEGV, earlier);
}

void showFault() {
  static cudaError_t told;
  static bool ran;
  crash<<<1, 1, 0, one>>>(nullptr);
  OK(cudaGetLastError());
  OK(cudaStreamAddCallback(one, [](cudaStream_t, cudaError_t status, void*) { told = status; }, nullptr, 0));
  OK(cudaLaunchHostFunc(one, [](void*) { ran = true; }, nullptr));
  EXPECT(cudaStreamSynchronize(one) == cudaErrorIllegalAddress && told == cudaErrorIllegalAddress && !ran);
  EXPECT(cudaMalloc(&device, 4) == cudaErrorIllegalAddress);
}

int main(int count, char** arguments) {
  const std::string ending = count > 1 ? arguments[1] : "";
  cudaStreamCreateWithFlags(&one, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&two, cudaStreamNonBlocking);
  cudaMalloc(&device, 16);
  cudaMallocManaged(&managed, 16);
  cudaMallocHost((void**)&flags, 16);
  const auto clear = [] {
    OK(cudaDeviceSynchronize());
    cudaMemset(device, 0, 16);
    *flags = *managed = 0;
    cudaDeviceSynchronize();
  };
  clear();
  if (ending == "deadlock") {
    take<<<1, 1, 0, one>>>(device, device + 1, device + 2);
    give<<<1, 1, 0, one>>>(device, device + 1);  // behind
    EXPECT(cudaDeviceSynchronize() == cudaErrorLaunchTimeout);
  } else if (ending == "fault") {
    showFault();
  } else if (ending == "sleep") {
    sleepingTakesTime();
  } else if (ending == "output") {
    say<<<1, 1>>>(1);
    puts("host");
    cudaDeviceSynchronize();
  } else if (ending == "order") {
    for (int round = 0; round < 16; ++round) {
      stamp<<<1, 1, 0, one>>>(device, 1);
      stamp<<<1, 1, 0, two>>>(device, 2);
      printf("%d", result(device));
    }
  } else {
    for (auto run : {kernelWaitsForKernel, kernelFindsTheFlagSet, kernelsTakeTurns, kernelWaitsForACopy,
                     kernelWaitsForAnotherThread, hostPollsAFlag, hostPollsAPlainFlag,
                     hostFunctionWaitsForItsCaller, queriesFollowTheClock,
                     programHandlesFaults}) {
      run();
      clear();
    }
  }
  cudaDeviceReset();
  puts("done");
}
