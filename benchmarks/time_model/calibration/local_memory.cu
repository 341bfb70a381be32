// Kernels that spill registers, their cures, and arrays that are indexed at run time.
#include "../measure.cuh"

/// Keeps `Count` values at once, in a launch that asks for `Blocks` blocks on an SM.
template <int Count, int Blocks>
__global__ void __launch_bounds__(256, Blocks) manyValues(float* out, const float* in, int rounds) {
  float values[Count];
#pragma unroll
  for (int k = 0; k < Count; ++k) values[k] = in[k * 256 + threadIdx.x];
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    const float factor = in[round];
#pragma unroll
    for (int k = 0; k < Count; ++k) values[k] = values[k] * factor + values[(k + 7) % Count];
  }
  float sum = 0;
#pragma unroll
  for (int k = 0; k < Count; ++k) sum += values[k];
  out[globalIndex()] = sum;
}

/// The lanes of a warp use `Spread` different elements at a time.
template <int Size, int Spread>
__global__ void ownTable(float* out, int rounds) {
  float table[Size];
  for (int k = 0; k < Size; ++k) table[k] = k;
  for (int round = 0; round < rounds; ++round) table[(round * 5 + threadIdx.x % Spread) % Size] += round;
  out[globalIndex()] = table[rounds % Size];
}

template <int Count, int... Blocks>
void measureSpills(float* out, const float* in) {
  (measure(named(named("values", Count) + "-blocks", Blocks),
           [&] { manyValues<Count, Blocks><<<1056, 256>>>(out, in, 8); }),
   ...);
}

template <int Size, int... Spread>
void measureTables(float* out) {
  (measure(named(named("table", Size) + "-spread", Spread), [&] { ownTable<Size, Spread><<<1056, 256>>>(out, 64); }),
   ...);
}

int main(int argc, char** argv) {
  readArguments(argc, argv);
  float *in = filled<float>(kMi), *out = filled<float>(kMi);
  measureSpills<32, 1, 8>(out, in);
  measureSpills<48, 1, 6, 8>(out, in);
  measureSpills<96, 1, 3, 4, 8>(out, in);
  measureSpills<200, 1, 2, 4>(out, in);
  measureTables<16, 1, 4, 16>(out);
  measureTables<32, 1, 32>(out);
  measureTables<64, 1, 8, 32>(out);
  measureTables<256, 1, 32>(out);
}
