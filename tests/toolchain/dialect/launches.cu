// Launches as editors and old courses spell them, and what only looks like them.
// prints: k << <1, 1 >> > () 4 1/1 2/1 3/1 4/2 4/2 5/1 6 6 6
#include <cstdio>
#include <cooperative_groups.h>

#define HEADER "launches.cuh"
#include HEADER

#define QUOTED(...) #__VA_ARGS__
#define LAUNCH(kernel, value) kernel << <1, 1 >> > (value)
#define EACH(i) for (int i = 0; i < 3; ++i)

template <class T> struct Box;
template <class T> int operator<<(Box<T>, int shift) { return 1 << shift; }
template <class T> struct Box { friend int operator<< <>(Box, int); };
template <class T> int one() { return 1; }

__global__ void loops(uintptr_t count) {
  int a = 0, b = 0, c = 0;
#pragma unroll
  EACH(i) a += 2;
#pragma unroll
  if (count) b = 6;
  _Pragma("unroll") c = 6;
  printf("%d %d %d\n", a, b, c);
}

main() {
  printf("%s %d ", QUOTED(k << <1, 1 >> > ()), Box<Box<Box<int> > >() << 2);
  fflush(stdout);
  LAUNCH(show, 1);
  showFromHeader();
  show<float> << <(4 >> 2), one<Box<Box<int>>>() >> >(3);
  show<<<{1, 2}, {1}>>>(4);
  show<<<1, 1>>>(5);
  loops<<<1, 1>>>(1);
  cudaDeviceSynchronize();
}
