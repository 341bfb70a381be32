// Accesses and warps that are easy to describe wrongly. With an argument, the program is ended before it is done.
#include <csignal>
#include <initializer_list>

__global__ void shifted(float* data) { data[threadIdx.x] = 1; }

__global__ void either(const float* odd, const float* even, float* out) {
  const float* from = threadIdx.x % 2 ? odd : even;
  out[threadIdx.x] = from[threadIdx.x];
}

__global__ void eitherShared(float* out, int mask) {
  __shared__ float odd[64], even[64];
  odd[threadIdx.x] = 1;
  even[threadIdx.x] = 2;
  __syncthreads();
  const float* from = threadIdx.x & mask ? odd : even;
  out[threadIdx.x] = from[threadIdx.x];
}

// Only the first eight lanes collide.
__global__ void quads(float4* out) {
  __shared__ float4 tile[32];
  tile[threadIdx.x] = make_float4(1, 2, 3, threadIdx.x);
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x < 8 ? 2 * threadIdx.x : threadIdx.x];
}

__global__ void broadcast(const float* in, float* out) { out[threadIdx.x * 8] = in[0]; }

// All lanes run the rounds that a trace keeps, and one lane runs the rest.
__global__ void straggler(const float* in, float* out) {
  float sum = 0;
#pragma unroll 1
  for (int i = 0; i < (threadIdx.x == 0 ? 3000 : 600); ++i) sum += in[i % 64];
  out[threadIdx.x] = sum;
}

template <int kTwin>
__global__ void twin(float* data) {
  data[threadIdx.x * 8] *= 3;
}

int main(int argc, char** /*argv*/) {
  float *a, *b, *out;
  for (float** array : {&a, &b, &out}) {
    cudaMalloc(array, 4096);
    cudaMemset(*array, 0, 4096);
  }
  shifted<<<1, 32>>>(a + 100);
  either<<<1, 32>>>(a + 8, b, out);
  eitherShared<<<1, 32>>>(out, 1);
  quads<<<1, 32>>>(reinterpret_cast<float4*>(out));
  broadcast<<<1, 32>>>(a, out);
  straggler<<<1, 32>>>(a, out);
  twin<0><<<1, 32>>>(a);
  twin<1><<<1, 32>>>(a);
  twin<2><<<1, 32>>>(a);
  cudaDeviceSynchronize();
  if (argc > 1) raise(SIGTERM);
  for (float* array : {a, b, out}) cudaFree(array);
}
