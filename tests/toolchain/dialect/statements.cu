// Jumps, casts and arrays that clang refuses, in templates and macros whose other uses are valid.
// prints: 0 0 0 0 0 | 2 8 | -2 -2.5 1 | 1 1 | 7 4
#include <cstdio>

#define ZEROS(T, name, count) T name[count] = {0}
#define CAST(T, x) ((T)(x))

template <class T>
T lastZero(int count) {
  T values[count][2] = {{0}}, *first = values[0];
  return first[2 * count - 1]++;
}

template <class T>
__device__ T pick(int which) {
  switch (which) {
    case 0:
      const int size = 4;
      T items[size], scale = 2;
      for (int i = 0; i < size; ++i) items[i] = i * scale;
      return items[1];
    case 1: return 2 * size;
  }
  return 0;
}

struct Left { int x; };
struct Right { int y; };
struct Both : Left, Right {};
template <class To, class From>
__device__ To convert(From from) { return (To)from; }

template <class T>
struct Sizes {
  template <int Count>
  static __device__ int of(int added) { return Count * sizeof(T) + added; }
};
template <class T, int Count>
__device__ int askMemberTemplate() { return Sizes<T>::of<Count>(0); }

__global__ void kernel(char* seven) {
  printf("%d %g | ", pick<int>(0), pick<float>(1));
  Both both;
  printf("%d %g %d | ", convert<int>(-2.5f), convert<double>(-2.5f), convert<Right*>(&both) == &both);
  printf("%d %d | ", CAST(int, seven) == CAST(float, 7.5) - .5, unsigned(seven) == reinterpret_cast<unsigned>(seven));
  printf("%d %d\n", convert<int>(seven), askMemberTemplate<short, 2>());
}

int main(int count, char**) {
  for (int round = 0; round < 2; ++round) {
    ZEROS(int, varying, count + 1);
    printf("%d %g ", varying[1]++, lastZero<float>(count));
  }
  ZEROS(int, fixed, 2);
  printf("%d | ", fixed[1]);
  fflush(stdout);
  kernel<<<1, 1>>>((char*)7);
  cudaDeviceSynchronize();
}
