// Accesses of a kind that their memory does not take.
#include "harness.cuh"

__constant__ int table[32];

__global__ void writesConstant(int* out, int index) {
  int* entry = table + index;
  asm volatile("st.u32 [%0], 1;" ::"l"(entry) : "memory");  // expect: invalid-address
  *out = table[0];
}
__device__ __noinline__ void clear(int* entry) { *entry = 0; }  // expect: invalid-address
__global__ void writesConstantInCall(int* out, int index) {
  clear(table + index);
  clear(out);
}
__global__ void fillsThroughPointer(int* entries) { entries[threadIdx.x] = 1; }

__device__ __noinline__ void bump(int* counter) { atomicAdd(counter, 1); }  // expect: invalid-address
__global__ void atomicOnLocal(int* out) {
  int counter = 0;
  bump(&counter);
  bump(out + 1);
  *out = counter;
}

__device__ __noinline__ void post(int** place, int* pointer) { *place = pointer; }
__global__ void readsAnothersLocal(int* out) {
  __shared__ int* posted[32];
  int own = THREAD;
  post(&posted[THREAD], &own);
  __syncthreads();
  out[THREAD] = *posted[THREAD];
  out[THREAD + 32] = *posted[0];  // expect: invalid-address
}

int main() {
  int* entries;
  cudaGetSymbolAddress((void**)&entries, table);
  fillsThroughPointer<<<1, 32>>>(entries);
  writesConstant<<<1, 1>>>(Ints(), 3);
  writesConstantInCall<<<1, 1>>>(Ints(), 3);
  readsAnothersLocal<<<1, 32>>>(Ints());
  atomicOnLocal<<<1, 1>>>(Ints());
}
