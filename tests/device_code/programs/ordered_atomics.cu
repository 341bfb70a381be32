// The __nv_atomic functions, and a message that a release and an acquire pass between blocks.
#include <cstdio>

struct Totals {
  int sum, least, flag, message, received;
  unsigned most, bits, swaps;
  unsigned long long wide;
  float halves;
  short small;
};

__global__ void update(Totals* t) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  __nv_atomic_fetch_add(&t->sum, i, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
  __nv_atomic_min(&t->least, -i, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
  __nv_atomic_fetch_max(&t->most, 0u - i, __NV_ATOMIC_ACQ_REL, __NV_THREAD_SCOPE_SYSTEM);
  __nv_atomic_or(&t->bits, 1u << i % 8, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
  __nv_atomic_sub(&t->wide, 1ull << 33, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
  __nv_atomic_add(&t->halves, 0.5f, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
  unsigned seen = 0;
  while (!__nv_atomic_compare_exchange_n(&t->swaps, &seen, seen + 2, false, __NV_ATOMIC_RELAXED, __NV_ATOMIC_RELAXED,
                                         __NV_THREAD_SCOPE_DEVICE)) {
  }
  if (i == 0) {
    t->message = 42;
    __nv_atomic_store_n(&t->small, short(-3), __NV_ATOMIC_SEQ_CST, __NV_THREAD_SCOPE_BLOCK);
    __nv_atomic_store_n(&t->flag, 1, __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_DEVICE);
  } else if (i == 32) {
    while (__nv_atomic_load_n(&t->flag, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_DEVICE) == 0) {
    }
    t->received = t->message + __nv_atomic_exchange_n(&t->flag, 7, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
  }
}

int main() {
  Totals* t;
  cudaMallocManaged(&t, sizeof *t);
  *t = {};
  update<<<2, 32>>>(t);
  cudaDeviceSynchronize();
  const bool right = t->sum == 2016 && t->least == -63 && t->most == ~0u && t->bits == 255 && t->wide == -(1ull << 39) &&
                     t->halves == 32 && t->swaps == 128 && t->small == -3 &&
                     t->received == 43 && t->flag == 7;
  puts(right ? "passed" : "failed");
  cudaFree(t);
}
