// Ends in the way that its argument names.
#include <cuda_gl_interop.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <string>
#include <thread>

#include "expect.h"

extern "C" const char* warpscopeTakeReport();
extern "C" void warpscopeClearErrors();

__global__ void put(int* where) { *where = 1; }
__global__ void spin(volatile int* started) {
  for (;;) *started = *started % 1000 + 1;
}

struct Holder {
  int* memory = nullptr;
  ~Holder() {
    if (memory) put<<<1, 1>>>(memory);
    cudaFree(memory);
  }
} holder;

int main(int, char** arguments) {
  const std::string how = arguments[1];
  int *memory, *managed;
  cudaMalloc(&memory, 64);  // allocation
  put<<<1, 1>>>(memory);
  printf("unflushed");
  if (how == "leak") return 0;
  if (how == "reset") return cudaDeviceReset();
  if (how == "abort") abort();                                              // aborts
  if (how == "printf") printf("%s.", (char*)memory);                        // prints
  if (how == "write") memory[3] = 1;                                        // writes
  if (how == "unchecked" || how == "own-status") put<<<1, 2000>>>(memory);  // too large
  if (how == "own-status") return 7;
  void* nowhere[] = {&memory};
  if (how == "discarded") cudaLaunchKernel(put, 1, 2000, nowhere);                                     // discarded
  if (how == "tested") GIVES(cudaErrorInvalidConfiguration, cudaLaunchKernel(put, 1, 2000, nowhere));  // tested
  if (how == "unsupported") GIVES(cudaErrorNotSupported, cudaGLSetGLDevice(0));
  if (how == "fork") {
    fflush(stdout);
    if (fork() == 0) exit(0);
    wait(nullptr);
  }
  if (how == "interrupt") {
    cudaMallocManaged(&managed, 4);
    std::thread([=] {
      while (*(volatile int*)managed == 0) usleep(1000);
      kill(getpid(), SIGTERM);
    }).detach();
    spin<<<1, 1>>>(managed);
  }
  if (how == "fault") {
    put<<<1, 1>>>(nullptr);
    GIVES(cudaErrorIllegalAddress, cudaDeviceSynchronize());
    GIVES(cudaErrorIllegalAddress, cudaMalloc(&managed, 4));
    EXPECT(strstr(warpscopeTakeReport(), "invalid-address"));
    warpscopeClearErrors();
    OK(cudaDeviceSynchronize());
  }
  holder.memory = memory;
}
