// Each kernel runs as one warp. device_code_test.cpp says what it must cost, or what must be found in it.
#include <algorithm>
#include <cstring>

struct alignas(16) Body { double position, speed; };
struct Large { int words[40]; };

__global__ void wholeVector(float4* v) { float4 x = v[threadIdx.x]; x.y += 1; v[threadIdx.x] = x; }
__global__ void ownStruct(Body* b) { Body x = b[threadIdx.x]; x.position += x.speed; b[threadIdx.x] = x; }
__global__ void threeFields(float4* v, float* out) { int i = threadIdx.x; out[i] = v[i].x + v[i].y + v[i].z; }
__global__ void pixel(uchar4* v) { uchar4 p = v[threadIdx.x]; p.x = 255 - p.x; v[threadIdx.x] = p; }
__global__ void largeStruct(Large* to, const Large* from) { to[threadIdx.x] = from[threadIdx.x]; }
__global__ void twoSides(float* a, float* b) { if (threadIdx.x % 2) a[threadIdx.x] = 1; else b[threadIdx.x] = 2; }
__global__ void libraryCall(float* a, float* out) {
  std::size_t i = threadIdx.x;
  out[i] = std::max(a[i], a[i + 32]);  // the user's line
}
__global__ void guardedLoad(float* out, unsigned count) {
  __shared__ float values[32];
  if (threadIdx.x < count) values[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = threadIdx.x < count ? values[threadIdx.x] : 0;
}

__global__ void castBytes(double* out) {
  __shared__ char bytes[256];
  ((double*)bytes)[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = reinterpret_cast<double*>(bytes)[31 - threadIdx.x];
}
__device__ const float kWeights[4] = {1, 2, 3, 4};
__global__ void deviceTable(float* out) { out[threadIdx.x] = kWeights[int(out[threadIdx.x]) % 4]; }
__global__ void besideShared(float* out) {
  __shared__ float kept[32];
  kept[threadIdx.x] = out[threadIdx.x];
  kept[threadIdx.x] += out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = kept[31 - threadIdx.x];
}

__global__ void neverWritten(float* out) {
  __shared__ float values[32];
  out[threadIdx.x] = values[threadIdx.x];  // never written
}
__global__ void offVector(float4* out, int shift) {
  __shared__ float values[160];
  for (int i = threadIdx.x; i < 160; i += 32) values[i] = i;
  __syncthreads();
  out[threadIdx.x] = *reinterpret_cast<float4*>(&values[4 * threadIdx.x + shift]);  // off a vector's place
}
__global__ void pastLocal(float* out) {
  float values[4];
  for (int i = 0; i <= 4; ++i) values[i] = out[i];  // past a local array
  out[8 + threadIdx.x] = values[0] + values[3];
}
__global__ void intoNeighbour(float* out, int index) {
  float first[4] = {}, second[4] = {}, third[4] = {};
  first[index % 4] = third[index % 4] = out[0];
  second[index] = 1;  // into a neighbour
  out[1 + threadIdx.x] = first[index / 2] + second[index / 2] + third[index / 2];
}
__constant__ const int kTable[4] = {1, 2, 3, 4};
__global__ void pastConstant(float* out) {
  int sum = 0;
  for (int i = 0; i <= 4; ++i) sum += kTable[i];  // past a constant array
  out[threadIdx.x] = sum;
}
__global__ void twoBarriers(float* out) {
  if (threadIdx.x % 2) {
    __syncthreads();
    out[threadIdx.x] = 1;
  } else {
    __syncthreads();
    out[threadIdx.x + 32] = 2;
  }
}
__global__ void endless(float* flag) {
  while (*flag == 0) {}  // endless
}

int main(int argc, char** argv) {
  float *a, *b;
  for (float** buffer : {&a, &b}) {
    cudaMalloc(buffer, 8192);
    cudaMemset(*buffer, 0, 8192);
  }
  const auto asked = [&](const char* name) { return argc > 1 && std::strcmp(argv[1], name) == 0; };
  if (argc == 1) {
    wholeVector<<<1, 32>>>((float4*)a);
    ownStruct<<<1, 32>>>((Body*)a);
    threeFields<<<1, 32>>>((float4*)a, b);
    pixel<<<1, 32>>>((uchar4*)a);
    largeStruct<<<1, 32>>>((Large*)a, (Large*)b);
    twoSides<<<1, 32>>>(a, b);
    libraryCall<<<1, 32>>>(a, b);
    guardedLoad<<<1, 32>>>(a, 5);
    castBytes<<<1, 32>>>((double*)a);
    deviceTable<<<1, 32>>>(b + 1024);
    besideShared<<<1, 32>>>(a);
  }
  if (asked("neverWritten")) neverWritten<<<1, 32>>>(a);
  if (asked("offVector")) offVector<<<1, 32>>>((float4*)a, 1);
  if (asked("pastLocal")) pastLocal<<<1, 32>>>(a);
  if (asked("intoNeighbour")) intoNeighbour<<<1, 32>>>(a, 4);
  if (asked("pastConstant")) pastConstant<<<1, 32>>>(a);
  if (asked("twoBarriers")) twoBarriers<<<1, 32>>>(a);
  if (asked("endless")) endless<<<1, 32>>>(a);
  cudaFree(a);
  cudaFree(b);
}
