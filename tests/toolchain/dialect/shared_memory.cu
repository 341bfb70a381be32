// Ways to declare shared memory that only nvcc takes, beside valid ones that must keep their meaning.
// prints: 7 7 | 3 3 | 11 | 5 6 1 | 1 1 1 | 9 8
#include <cstdio>

#define DYNAMIC extern __shared__
#define TILE(T, name, ...) extern __shared__ T name[__VA_ARGS__]
#define SHARED(T, name) __shared__ T name[2]

struct Cell {
  __device__ Cell() : value(-1) {}
  __device__ ~Cell() { value = -2; }
  __device__ void operator=(int x) { value = x; }
  __device__ operator int() const { return value; }
  int value;
};
struct Plain {
  Plain() : value(-1) {}
  int value;
};

/// A lambda names a shared variable and does not copy it, whatever its type.
template <class T>
__device__ int throughLambda() {
  __shared__ T one, many[2];
  static_assert(sizeof many == 2 * sizeof(T), "");
  one = 0, many[1] = 0;
  const auto read = [=] { return int(one) + int(many[1]); };
  one = 3, many[1] = 4;
  return read();
}

__device__ void dynamicAndSized() {
  DYNAMIC int first[];
  TILE(int, second);
  TILE(int, sized, 4);
  first[0] = 5, sized[0] = 6;
  printf("%d %d %d | ", second[0], sized[0], second == first);
}

__device__ struct alignas(16) Wide { int x; } wide;

__global__ void kernel() {
  printf("%d %d | ", throughLambda<int>(), throughLambda<Cell>());
  SHARED(Cell, cells);
  SHARED(int, numbers);
  cells[0] = 3, numbers[0] = 3;
  printf("%d %d | ", int(cells[0]), numbers[0]);
  static __shared__ Plain plain;
  plain.value = 11;
  printf("%d | ", plain.value);
  dynamicAndSized();
  __shared__ alignas(64) char before[3];
  __shared__ char after alignas(32);
  printf("%d %d %d | ", size_t(before) % 64 == 0, size_t(&after) % 32 == 0, size_t(&wide) % 16 == 0);
  __device__ __shared__ int both;
  both = 9, before[0] = 8;
  printf("%d %d\n", both, before[0]);
}

int main() {
  kernel<<<1, 1, 16>>>();
  cudaDeviceSynchronize();
}
