// Arithmetic on void* counts in bytes, and in the same template or macro other pointers still count in elements.
// prints: 16 4 7 12 3 | 8 2 2.5 | void 4 | 2 | 12 3
#include <cstdio>
#include <string>

template <class T>
__host__ __device__ T* advanced(T* p, int count) { return p + count; }
template <class T>
T sum(T a, int b) { return a + b; }
template <class T>
void step(T*& p) { p += 3, p -= 1; }
template <class T>
T twice(T x) { return x += 2; }
#define AT(p, count) (p + count)
const char* kind(const void*) { return "void"; }
const char* kind(const char*) { return "char"; }

__global__ void measure(void* bytes, int* words) {
  printf("%d %d\n", int((char*)advanced(words, 3) - (char*)words), int((char*)advanced(bytes, 3) - (char*)bytes));
}

int main() {
  int array[8];
  const auto offset = [&](const void* p) { return int((const char*)p - (const char*)array); };
  void* raw = array;
  printf("%d %d %d ", offset(advanced(array, 4)), offset(advanced(raw, 4)), sum(3, 4));
  printf("%d %d | ", offset(AT(array, 3)), offset(AT(raw, 3)) + offset(sum(raw, 0)));
  int* words = array;
  step(words), step(raw);
  printf("%d %d %g | ", offset(words), offset(twice((void*)array)), twice(0.5));
  raw = array;
  printf("%s %d | ", kind(raw + 1), offset((const void*)raw + 2 + 8 - 6));
  printf("%zu | ", twice(std::string("a")).size());
  fflush(stdout);
  measure<<<1, 1>>>(array, array);
  cudaDeviceSynchronize();
}
