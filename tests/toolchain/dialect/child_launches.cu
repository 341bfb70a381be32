// One macro or template launches from the host and from a kernel.
// flags: -rdc=true
// prints: 1 2 3 4 5 7 6
#include <cstdio>

#define LAUNCH(value) show<<<1, 1>>>(value)

template <class T>
__global__ void show(T value) { printf("%d ", int(value)); }
namespace inner {
__global__ void last(int value) { printf("%d\n", value); }
}

struct Seven { int value = 7; };
__global__ void overloaded(const Seven seven, unsigned added) { printf("%d ", seven.value + added); }
__global__ void overloaded(Seven seven);

__host__ __device__ void either(int value) { show<int> << <1, 1 >> >(value); }

template <int Which>
__global__ void parent() {
  if (Which == 0) LAUNCH(2.f);
  if (Which == 1) either(4);
  if (Which == 2) show<<<{1, 1}, 1>>>(5);
  if (Which == 2) overloaded<<<1, 1>>>(Seven(), false);
  if (Which == 3) inner::last<<<1, 1>>>(6);
}

int main() {
  LAUNCH(1);
  parent<0><<<1, 1>>>();
  either(3);
  parent<1><<<1, 1>>>();
  parent<2><<<1, 1>>>();
  parent<3><<<1, 1>>>();
  cudaDeviceSynchronize();
}
