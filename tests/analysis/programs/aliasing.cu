// Memory that a kernel knows by two names.
#include "harness.cuh"

__global__ void inPlace(const int* __restrict__ in, int* __restrict__ out, int* __restrict__ again) {
  out[THREAD] = in[THREAD] + 1;
  again[THREAD] = in[THREAD];  // expect: aliasing
}
__global__ void fillsOtherHalf(const int* __restrict__ in, int* __restrict__ out) { out[32 + THREAD] = in[THREAD]; }
__global__ void shifted(const int* __restrict__ in, int* __restrict__ out, int n) {
#pragma unroll 1
  for (int i = 0; i < n; ++i) out[i] = in[i] + 1;  // expect: aliasing
}
__global__ void bothWritten(int* __restrict__ a, int* __restrict__ b) {
  a[THREAD] = 1;  // expect: aliasing
  b[THREAD] = 2;
}
__global__ void inPlaceWithNoPromise(const int* in, int* out) { out[THREAD] = in[THREAD] + 1; }

extern __shared__ int first[], second[];
__global__ void takenForSeparate(int* out) {
  first[THREAD] = 1;
  second[THREAD] = 2;  // expect: aliasing
  __syncthreads();
  out[THREAD] = first[31 - THREAD] - second[31 - THREAD];
}
__global__ void twoPhases(int* out) {
  first[THREAD] = THREAD;
  __syncthreads();
  const int mirrored = first[31 - THREAD];
  __syncthreads();
  second[THREAD] = mirrored;
  __syncthreads();
  out[THREAD] = second[31 - THREAD];
}
__global__ void clearedThroughAnotherView(int* out) {
  first[THREAD] = 0;
  __syncthreads();
  if (THREAD % 2 == 0) second[THREAD] = 1;
  __syncthreads();
  out[THREAD] = first[31 - THREAD];
}

int main() {
  const Ints both;
  inPlace<<<1, 32>>>(both, both, Ints());
  fillsOtherHalf<<<1, 32>>>(both, both);
  shifted<<<1, 1>>>(both, both + 3, 10);
  bothWritten<<<1, 32>>>(both, both);
  bothWritten<<<1, 32>>>(both, both + 32);
  inPlaceWithNoPromise<<<1, 32>>>(both, both);
  for (const auto kernel : {takenForSeparate, twoPhases, clearedThroughAnotherView}) kernel<<<1, 32, 128>>>(Ints());
}
