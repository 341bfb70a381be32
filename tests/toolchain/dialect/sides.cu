// To nvcc, declarations that differ in __host__ and __device__ are of one function.
// flags: -rdc=true
// prints: 7 8 1 5 2 10 3 0
#include <cstdio>
#include <complex>

#define FUNCTION(name, value) __host__ __device__ int name() { return value; }

int hostOnly() { return 7; }
__device__ int deviceOnly() { return 2; }
__host__ __device__ inline int inner() { return hostOnly(); }
FUNCTION(forHost, hostOnly())
FUNCTION(forHostByInline, inner() + 1)
#ifdef __clang__
FUNCTION(forDevice, deviceOnly())
#else
#define forDevice deviceOnly  // Today's nvcc refuses this direction.
#endif

__device__ int next(int x);

template <class T>
struct Box {
  __host__ __device__ T operator()() const;
  __device__ ~Box();
  T value;
};
template <class T> T Box<T>::operator()() const { return value; }
template <class T> Box<T>::~Box() {}

template <class T> __device__ T thrice(T x) { return 3 * x; }
template <> int thrice(int x) { return x + x + x; }

// What is written for clang's own overloading keeps its two bodies.
#ifdef __clang__
__device__ int onHost() { return 0; }
int onHost() { return 1; }
#else
__host__ __device__ int onHost() {
#ifdef __CUDA_ARCH__
  return 0;
#else
  return 1;
#endif
}
#endif

__global__ void kernel() { printf("%d %d %d %d %d\n", next(4), forDevice(), Box<int>{10}(), thrice(1), onHost()); }

int next(int x) { return x + 1 + threadIdx.x; }

int main() {
  printf("%d %d %d ", forHost(), forHostByInline(), onHost());
  fflush(stdout);
  kernel<<<1, 1>>>();
  cudaDeviceSynchronize();
}
