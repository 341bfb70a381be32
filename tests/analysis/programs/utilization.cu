// Kernels with different bottlenecks.

constexpr int kCount = 1 << 22, kThreads = 256;

__global__ void copies(const float4* in, float4* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i];
}

__global__ void smooths(const float* in, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < 7; ++k) sum += in[i + k];
  out[i] = sum;
}

__global__ void computes(const float* in, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = in[i];
#pragma unroll
  for (int k = 0; k < 512; ++k) x = x * x + 0.25F;
  out[i] = x;
}

__global__ void fillsHalfOfEachSm(const float* in, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = in[i];
  for (int k = 0; k < 4096; ++k) x = x * x + 0.25F;
  out[i] = x;
}

int main() {
  float *in, *out;
  constexpr size_t kBytes = kCount * sizeof(float4);
  cudaMalloc(&in, kBytes);
  cudaMalloc(&out, kBytes);
  cudaMemset(in, 0, kBytes);
  copies<<<kCount / kThreads, kThreads>>>(reinterpret_cast<float4*>(in), reinterpret_cast<float4*>(out));
  smooths<<<kCount / kThreads, kThreads>>>(in, out);
  computes<<<kCount / 4 / kThreads, kThreads>>>(in, out);
  fillsHalfOfEachSm<<<132 * 4, kThreads>>>(in, out);
  cudaFree(in);
  cudaFree(out);
}
