// Pairs of experiments whose outcome on any recent card is well known. Prints "name value"; times are in microseconds.
#include "../../../benchmarks/time_model/measure.cuh"

__global__ void chain(float* out, int steps) {
  float value = threadIdx.x;
  for (int k = 0; k < steps; ++k) value = value * value + 0.25f;
  out[globalIndex()] = value;
}
__global__ void doubles(double* out, int steps) {
  double value = threadIdx.x + 1;
  for (int k = 0; k < steps; ++k) value = value * value + 0.25;
  out[globalIndex()] = value;
}
__global__ void scale(float4* data, int n) {
  for (int i = globalIndex(); i < n; i += gridDim.x * blockDim.x) {
    const float4 v = data[i];
    data[i] = make_float4(2 * v.x, 2 * v.y, 2 * v.z, 2 * v.w);
  }
}
__global__ void tally(float* bins, unsigned mask) { atomicAdd(&bins[globalIndex() & mask], 1.0f); }
__global__ void countAt(int* bins, unsigned mask) { atomicAdd(&bins[globalIndex() & mask], 1); }
__global__ void count(int* total) { atomicAdd(total, 1); }
__global__ void nothing() {}
__global__ void gather(float* out, const float* table, unsigned mask) {
  out[globalIndex()] = table[scramble(globalIndex()) & mask];
}

// The strided load mostly hits L1, so the bank conflicts take more time.
__global__ void twoFaults(float* out, const float* in) {
  __shared__ float table[1024];
  for (int i = threadIdx.x; i < 1024; i += blockDim.x) table[i] = i;
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 16; ++k) sum += in[threadIdx.x % 32 * 8 + k * 257];
  for (int k = 0; k < 16; ++k) sum += table[threadIdx.x % 32 * 32 + k % 2 + k / 2 * 4 % 31];
  out[globalIndex()] = sum;
}

__global__ void clockLoads(long long* cycles, float* out, int stride, int steps) {
  __shared__ float table[1024];
  for (int i = threadIdx.x; i < 1024; i += 32) table[i] = i;
  __syncthreads();
  float sum = 0;
  const long long start = clock64();
  for (int k = 0; k < steps; ++k) sum += table[(threadIdx.x * stride + k) % 1024];
  const long long stop = clock64();
  out[threadIdx.x] = sum;
  if (threadIdx.x == 0) *cycles = stop - start;
}
__global__ void wait(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

int main() {
  float *data = filled<float>(16 * kMi), *out = filled<float>(kMi);
  measure("chain-short", [&] { chain<<<1, 32>>>(out, 10000); });
  measure("chain-long", [&] { chain<<<1, 32>>>(out, 100000); });
  measure("chain-on-every-sm", [&] { chain<<<132, 32>>>(out, 10000); });
  measure("doubles", [&] { doubles<<<264, 512>>>((double*)out, 400); });
  measure("scale-in-dram", [&] { scale<<<1056, 256>>>((float4*)data, 4 * kMi); });
  measure("scale-in-l2", [&] { scale<<<1056, 256>>>((float4*)data, kMi); });
  measure("scale-in-one-block", [&] { scale<<<1, 256>>>((float4*)data, kMi); });
  measure("tally-one", [&] { tally<<<256, 256>>>(out, 0); });
  measure("tally-spread", [&] { tally<<<256, 256>>>(out, 65535); });
  measure("count-by-lanes", [&] { countAt<<<256, 256>>>((int*)out, 0); });
  measure("count-by-warps", [&] { count<<<256, 256>>>((int*)out); });
  measure("gather-near", [&] { gather<<<kMi / 256, 256>>>(out, data, 1023); });
  measure("gather-far", [&] { gather<<<kMi / 256, 256>>>(out, data, 16 * kMi - 1); });
  measure("two-faults", [&] { twoFaults<<<528, 256>>>(out, data); });
  measure("wait-a-second", [&] { wait<<<1, 32>>>(1980000000); });

  const auto launchMany = [](cudaStream_t stream) {
    for (int i = 0; i < 20; ++i) nothing<<<1, 32, 0, stream>>>();
  };
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t many;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  launchMany(stream);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&many, graph, 0);
  measure("no-work", [] {});
  measure("empty-launch", [] { nothing<<<1, 32>>>(); });
  measure("many-launches", [&] { launchMany(0); });
  measure("many-in-a-graph", [&] { cudaGraphLaunch(many, 0); });

  long long* cycles = filled<long long>(1);
  for (const auto& [stride, steps] : {std::pair{1, 100}, {1, 1000}, {32, 100}}) {
    long long taken = 0;
    clockLoads<<<1, 32>>>(cycles, out, stride, steps);
    cudaMemcpy(&taken, cycles, sizeof taken, cudaMemcpyDeviceToHost);
    print(named(named("cycles-stride", stride), steps), taken);
  }
}
