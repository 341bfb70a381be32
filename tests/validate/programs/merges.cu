// Accesses that ptxas joins or drops, and some that it must not. They are PTX, so that no compiler gets there first.
#include <cstdio>
#include <initializer_list>

#define LOAD(kind, offset)                                                                \
  [&] {                                                                                   \
    int value;                                                                            \
    asm volatile("ld.global" kind ".b32 %0, [%1+" #offset "];" : "=r"(value) : "l"(row)); \
    return value;                                                                         \
  }()
#define STORE(offset, value) asm volatile("st.global.b32 [%0+" #offset "], %1;" ::"l"(row), "r"(value))

__device__ size_t rowOf(int* rows) { return __cvta_generic_to_global(rows + 16 * threadIdx.x); }

__device__ int sumOfFour(size_t row) {
  int a, b, c, d;
  asm volatile("ld.global.v4.b32 {%0, %1, %2, %3}, [%4];" : "=r"(a), "=r"(b), "=r"(c), "=r"(d) : "l"(row));
  return a + b + c + d;
}

__global__ void repeated(int* rows) {
  const size_t row = rowOf(rows);
  STORE(4, LOAD("", 0) * LOAD("", 0));
}

__global__ void repeatedAfterStore(int* rows) {
  const size_t row = rowOf(rows);
  STORE(4, LOAD("", 0) + LOAD(".nc", 32));
  STORE(8, LOAD("", 0) * LOAD(".nc", 32));
}

__global__ void unused(int* rows) {
  const size_t row = rowOf(rows);
  LOAD("", 0);
  STORE(4, LOAD("", 8));
}

__global__ void ofUnknownAlignment(int* rows) {
  const size_t row = rowOf(rows);
  const int sum = LOAD("", 16) + LOAD("", 20);
  STORE(32, sum);
  STORE(36, sum);
}

__global__ void besideWideLoad(int* rows) {
  const size_t row = rowOf(rows);
  const int sum = LOAD("", 16) + LOAD("", 20) + LOAD("", 24) + sumOfFour(row);
  STORE(32, sum);
  STORE(36, sum + 1);
  STORE(40, sum + 2);
}

__global__ void partedByStore(int* rows) {
  const size_t row = rowOf(rows);
  STORE(32, sumOfFour(row) + LOAD("", 16));
  STORE(36, LOAD("", 20));
}

// A word of the module's would put the kernel's pair across two windows, if it came first.
__shared__ int ofModule;

__global__ void ownVariablesFirst(int* rows) {
  __shared__ int first, second;
  if (threadIdx.x == 0) first = rows[0], second = rows[16], ofModule = rows[32];
  __syncthreads();
  rows[64 + threadIdx.x] = first * second;
  __syncthreads();
  rows[128 + threadIdx.x] = ofModule;
}

__global__ void sharesTheVariable(int* rows) {
  if (threadIdx.x == 0) ofModule = rows[0];
  __syncthreads();
  rows[64 + threadIdx.x] = ofModule;
}

int main() {
  int* rows;
  cudaMalloc(&rows, 2048);
  cudaMemset(rows, 1, 2048);
  for (const auto kernel : {repeated, repeatedAfterStore, unused, ofUnknownAlignment, besideWideLoad, partedByStore,
                            ownVariablesFirst, sharesTheVariable}) {
    kernel<<<1, 32>>>(rows);
  }
  std::puts(cudaGetErrorName(cudaDeviceSynchronize()));
  cudaFree(rows);
}
