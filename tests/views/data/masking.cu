// In each kernel one bug hides another. The program's argument picks the kernel.

#include <cstring>

__global__ void barriers(int* out) {
  __shared__ int tile[64];
  if (threadIdx.x < 32) {
    __syncthreads();  // barriers: first
    out[threadIdx.x] = 1;
  } else {
    out[threadIdx.x] = 2;
    __syncthreads();
  }
  tile[threadIdx.x] = threadIdx.x;
  out[threadIdx.x] += tile[63 - threadIdx.x];  // barriers: second
}

__global__ void overrun(int* out) {
  __shared__ int tile[128];
  tile[threadIdx.x] = 1;
  out[threadIdx.x + 100] = 1;                  // overrun: first
  out[threadIdx.x] = tile[threadIdx.x + 64];  // overrun: second
}

__global__ void fault(int* out, int* null) {
  __shared__ int tile[128];
  tile[threadIdx.x] = 1;
  out[threadIdx.x] = tile[threadIdx.x + 64];  // fault: second
  if (threadIdx.x == 63) *null = 1;           // fault: first
}

__global__ void race(int* out) {
  __shared__ int tile[128];
  tile[threadIdx.x] = 1;                      // race: first
  out[threadIdx.x] = tile[threadIdx.x + 32];  // race: second
}

__global__ void hang(volatile int* flag, int* null) {
  if (threadIdx.x == 0) *null = 1;  // hang: first
  while (*flag == 0) {}             // hang: second
}

__global__ void mask(int* out, int* null) {
  if (threadIdx.x == 0) *null = 1;  // mask: first
  __syncthreads();
  out[threadIdx.x] = __shfl_sync(1, 1, 0);  // mask: second
}

int main(int, char** arguments) {
  int* out;
  cudaMallocManaged(&out, 128 * sizeof(int));  // warpscope: ignore
  cudaMemset(out, 0, 128 * sizeof(int));
  const auto is = [&](const char* name) { return std::strcmp(arguments[1], name) == 0; };
  if (is("barriers")) barriers<<<1, 64>>>(out);
  if (is("overrun")) overrun<<<1, 64>>>(out);
  if (is("fault")) fault<<<1, 64>>>(out, nullptr);
  if (is("race")) race<<<1, 64>>>(out);
  if (is("hang")) hang<<<1, 64>>>(out, nullptr);
  if (is("mask")) mask<<<1, 64>>>(out, nullptr);
}
