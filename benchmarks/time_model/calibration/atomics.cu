// Atomics as programs use them.
#include "../measure.cuh"

template <typename T>
__global__ void sumByBlocks(T* total, const T* in) {
  __shared__ T sums[256];
  sums[threadIdx.x] = in[globalIndex()];
  for (int half = 128; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(total, sums[0]);
}
__global__ void sumByWarps(float* total, const float* in) {
  float value = in[globalIndex()];
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(~0U, value, step);
  if (threadIdx.x % 32 == 0) atomicAdd(total, value);
}
template <typename T>
__global__ void sumInShared(T* total, const T* in) {
  __shared__ T sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, in[globalIndex()]);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(total, sum);
}
template <typename T>
__global__ void sumDirectly(T* total, const T* in) {
  atomicAdd(total, in[globalIndex()]);
}
__global__ void largest(unsigned* most, const unsigned* in) { atomicMax(most, in[globalIndex()]); }
__global__ void keepSome(unsigned* out, unsigned* count, const unsigned* in) {
  if (in[globalIndex()] % 4 == 0) out[atomicAdd(count, 1) % kMi] = in[globalIndex()];
}
template <typename T>
__global__ void tally(T* bins, const unsigned* in, unsigned count, unsigned spacing) {
  atomicAdd(&bins[in[globalIndex()] % count * spacing], T(1));
}
__global__ void tallyInTurn(int* bins, unsigned count) { atomicAdd(&bins[globalIndex() % count], 1); }
__global__ void tallyByBlock(float* bins, const float* in) { atomicAdd(&bins[blockIdx.x], in[globalIndex()]); }
template <typename T>
__global__ void tallyInShared(T* bins, const unsigned* in, unsigned count, int n) {
  __shared__ T own[1024];
  for (int i = threadIdx.x; i < count; i += blockDim.x) own[i] = 0;
  __syncthreads();
  for (int i = globalIndex(); i < n; i += gridDim.x * blockDim.x) atomicAdd(&own[in[i] % count], T(in[i] >> 28));
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += blockDim.x) atomicAdd(&bins[i], own[i]);
}
__global__ void countOften(int* total, int times) {
  for (int k = 0; k < times; ++k) atomicAdd(total, 1);
}
__global__ void drawTickets(unsigned* out, unsigned* next, int times) {
  unsigned sum = 0;
  for (int k = 0; k < times; ++k) sum += atomicAdd(&next[sum % 2], 1);
  out[globalIndex()] = sum;
}

int main(int argc, char** argv) {
  readArguments(argc, argv);
  float *in = randomReals<float>(4 * kMi), *total = filled<float>(kMi);
  double *wideIn = randomReals<double>(2 * kMi), *wideTotal = filled<double>(kMi);
  unsigned *words = randomWords(4 * kMi), *bins = filled<unsigned>(kMi), *out = filled<unsigned>(kMi);
  measure("sum-by-blocks", [&] { sumByBlocks<<<4 * kMi / 256, 256>>>(total, in); });
  measure("sum-by-blocks-double", [&] { sumByBlocks<<<2 * kMi / 256, 256>>>(wideTotal, wideIn); });
  measure("sum-by-warps", [&] { sumByWarps<<<2 * kMi / 256, 256>>>(total, in); });
  measure("sum-in-shared-float", [&] { sumInShared<<<1024, 256>>>(total, in); });
  measure("sum-in-shared-double", [&] { sumInShared<<<1024, 128>>>(wideTotal, wideIn); });
  measure("sum-in-shared-int", [&] { sumInShared<<<8192, 256>>>(bins, words); });
  measure("sum-directly-double", [&] { sumDirectly<<<128, 256>>>(wideTotal, wideIn); });
  measure("sum-directly-int", [&] { sumDirectly<<<4096, 256>>>(bins, words); });
  measure("sum-directly-long",
          [&] { sumDirectly<<<512, 256>>>((unsigned long long*)bins, (unsigned long long*)words); });
  measure("largest", [&] { largest<<<4096, 256>>>(bins, words); });
  measure("keep-some", [&] { keepSome<<<4096, 256>>>(out, bins, words); });
  for (const int count : {2, 10, 64, 128, 1024, 16384, kMi}) {
    measure(named("bins-int", count), [&] { tally<<<1024, 256>>>(bins, words, count, 1); });
  }
  for (const int count : {4, 32, 1000}) {
    measure(named("bins-float", count), [&] { tally<<<1024, 256>>>(total, words, count, 1); });
    measure(named("bins-double", count), [&] { tally<<<1024, 256>>>(wideTotal, words, count, 1); });
    measure(named("bins-in-turn", count), [&] { tallyInTurn<<<2048, 256>>>((int*)bins, count); });
  }
  measure("bins-spaced", [&] { tally<<<1024, 256>>>(bins, words, 16, 32); });
  measure("bins-by-block", [&] { tallyByBlock<<<4096, 256>>>(total, in); });
  for (const int count : {4, 64, 1024}) {
    measure(named("shared-bins-int", count), [&] { tallyInShared<<<528, 256>>>(bins, words, count, 4 * kMi); });
    measure(named("shared-bins-float", count), [&] { tallyInShared<<<528, 256>>>(total, words, count, kMi); });
  }
  measure("count-often", [&] { countOften<<<64, 128>>>((int*)bins, 100); });
  measure("draw-tickets", [&] { drawTickets<<<1, 32>>>(out, bins, 200); });
}
