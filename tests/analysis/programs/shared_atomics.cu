// One warp makes one atomic in shared memory in each launch. For each of them, shared_atomics.txt has the
// wavefronts that Nsight Compute counted on an H200, and how many of those were loads.

enum Operation { kAdd, kAddUnused, kIncrement, kMax, kExchange, kCompareAndSwap, kWideExchange, kAddFloat, kAddWide };

/// `together` neighbouring lanes share an element, and those elements lie `stride` apart.
template <Operation Which>
__global__ void update(long long* out, int together, int stride, int value) {
  extern __shared__ unsigned long long wide[];
  const int at = threadIdx.x / together * stride;
  int* const words = reinterpret_cast<int*>(wide);
  if (Which == kAdd) out[threadIdx.x] = atomicAdd(&words[at], value);
  if (Which == kAddUnused) atomicAdd(&words[at], value);
  if (Which == kIncrement) atomicAdd(&words[at], 1);
  if (Which == kMax) atomicMax(&words[at], value);
  if (Which == kExchange) out[threadIdx.x] = atomicExch(&words[at], value);
  if (Which == kCompareAndSwap) out[threadIdx.x] = atomicCAS(&words[at], 0, value);
  if (Which == kWideExchange) out[threadIdx.x] = atomicExch(&wide[at], value);
  if (Which == kAddFloat) atomicAdd(reinterpret_cast<float*>(&words[at]), value);
  if (Which == kAddWide) atomicAdd(&wide[at], value);
}

template <Operation... Which>
void launchAll(long long* out) {
  constexpr int kPatterns[][2] = {{1, 1}, {1, 2}, {1, 32}, {2, 1}, {4, 1}, {32, 1}, {2, 32}, {8, 32}, {4, 8}};
  for (const auto& [together, stride] : kPatterns) (update<Which><<<1, 32, 8192>>>(out, together, stride, 3), ...);
}

int main() {
  long long* out;
  cudaMalloc(&out, 32 * sizeof *out);
  launchAll<kAdd, kAddUnused, kIncrement, kMax, kExchange, kCompareAndSwap, kWideExchange, kAddFloat, kAddWide>(out);
  cudaFree(out);
}
