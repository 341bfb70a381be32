// With an argument, each call with a comment overruns a buffer of the host's. Without one, each just fits.
#include <cuda.h>

#include <thread>
#include <vector>

#include "expect.h"

int table[16], behindTable[16];
int* device;
size_t extra;

static void download(void* to, size_t bytes) {
  OK(cudaMemcpy(to, device, bytes, cudaMemcpyDeviceToHost));  // a caller's array
}

static void heap() {
  int* small = (int*)malloc(64);
  int* large = new int[1 << 16];
  std::vector<int> values(100, -1);
  OK(cudaMemcpy(small, device, 64 + extra, cudaMemcpyDeviceToHost));                 // malloc
  OK(cudaMemcpy(large + 1, device, (4 << 16) - 4 + extra, cudaMemcpyDeviceToHost));  // new
  OK(cudaMemcpyAsync(device, values.data(), 400 + extra, cudaMemcpyHostToDevice));   // vector
  OK(cudaMemcpy2D(small, 16, device, 16, 16, 4 + extra, cudaMemcpyDeviceToHost));    // rows
  small = (int*)realloc(small, 128);
  EXPECT(cuMemcpyDtoH(small, (CUdeviceptr)device, 128 + extra) == CUDA_SUCCESS);  // driver
  EXPECT(small[31] == -1);
  OK(cudaHostRegister(small, 128, 0));
  cudaMemset(small, 0, 128 + extra);
  OK(cudaHostUnregister(small));
  free(small);
  delete[] large;
}

static void stack(int length) {
  int before = 1, values[8], after = 2;
  struct {
    int first[2], second[2];
  } pair;
  OK(cudaMemset(device, 0xFF, 1024));
  OK(cudaMemcpy(values, device, sizeof values + extra, cudaMemcpyDeviceToHost));  // local
  download(values + 4, 16 + extra);
  EXPECT(before == 1 && values[7] == -1 && after == 2);
  // What is judged is the whole variable.
  OK(cudaMemcpy(pair.first, device, sizeof pair, cudaMemcpyDeviceToHost));
  int sizedLate[length];
  OK(cudaMemcpy(sizedLate, device, sizeof sizedLate, cudaMemcpyDeviceToHost));
  OK(cudaMemcpy(alloca(512), device, 512, cudaMemcpyDeviceToHost));
  std::thread([&] { OK(cudaMemcpy(values, device, sizeof values, cudaMemcpyDeviceToHost)); }).join();
}

int main(int count, char**) {
  extra = count > 1 ? 64 : 0;
  OK(cudaMalloc(&device, 1 << 20));
  OK(cudaMemset(device, 0xFF, 1 << 20));
  heap();
  stack(100);
  OK(cudaMemcpy(table, device, sizeof table + extra, cudaMemcpyDeviceToHost));  // global
  EXPECT(table[15] == -1 && behindTable[0] == 0);
  OK(cudaFree(device));
  puts("done");
}
