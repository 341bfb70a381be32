// prints: 14
#include <cstdio>

#ifdef __CUDA_ARCH__
#define CALLABLE __host__ __device__
#else
#define CALLABLE
#endif

CALLABLE int twice(int x) { return 2 * x; }
__device__ int twiceMore(int x) { return twice(x) + 2; }

template <typename T>
__global__ void store(T* to, T x) {
  *to = twice(x) + twiceMore(x);
}

int main() {
  int* result;
  cudaMallocManaged(&result, sizeof(int));
  store<<<1, 1>>>(result, 3);
  cudaDeviceSynchronize();
  std::printf("%d\n", *result);
  cudaFree(result);
}
