// Each kernel gives its threads values that a test can work out. The argument chooses the kernels that run.

#include <cstdio>
#include <cstring>
#include <initializer_list>

struct Body {
  float x, mass;
  int id;
};
struct Grid {
  int width;
  float* cells;
};

__device__ int tickets;
__device__ Body table[4][2];

__device__ float ratio(float above, float below) {
  float quotient = above / below;  // makes a NaN
  return quotient;
}

__global__ void scale(float* out, const float* in, Body* bodies, Grid grid, int n) {
  __shared__ float tile[2][32];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += in[k];
  tile[threadIdx.x / 32][threadIdx.x % 32] = sum + i;  // fills the tile
  __syncthreads();
  Body body = bodies[i];
  bool isLight = body.mass <= 100;
  if (isLight) grid.cells[i] = body.mass;
  out[i] = tile[1][5] * body.x;  // scales
  bodies[i].id = body.id + 1;
  if (i == 70) table[2][1].mass = body.mass;
}

__global__ void fill(float* array, float value) { array[blockIdx.x * blockDim.x + threadIdx.x] = value; }  // fills

__global__ void update(float* out) { out[blockIdx.x * blockDim.x + threadIdx.x] += 1; }  // updates

__global__ void draw(int* drawn) {
  int ticket = atomicAdd(&tickets, 2);  // draws
  drawn[blockIdx.x * blockDim.x + threadIdx.x] = ticket;
}

__global__ void divide(float* ratios, const float* in) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  __shared__ float harmless[64];
  harmless[threadIdx.x] = sqrtf(in[i] - 1000);
  ratios[i] = ratio(in[i] - 96, i - 96);  // calls ratio
}

__global__ void mirror(float* out, const float* ratios) {
  __shared__ float tile[64];
  tile[threadIdx.x] = ratios[blockIdx.x * 64 + threadIdx.x];
  __syncthreads();
  out[blockIdx.x * 64 + threadIdx.x] = 2 * tile[63 - threadIdx.x];
}

__global__ void total(float* sum, const float* in) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(sum, logf(i == 1500 ? -in[1] : 1));  // takes a logarithm
}

__global__ void stray(float* out, int rounds) {
  if (blockIdx.x != 1) return;
#pragma unroll 1
  for (int round = 0; round <= rounds; ++round) out[round < rounds ? threadIdx.x : 70 + threadIdx.x] = round;  // strays
}

__global__ void reuse(float* out, const float* in, int rounds) {
  __shared__ float tile[64];
  float sum = 0;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    tile[threadIdx.x] = in[round];  // races
    __syncthreads();                // the only barrier
    sum += tile[63 - threadIdx.x];
  }
  out[threadIdx.x] = sum;
}

__global__ void timed(float* out) { out[threadIdx.x == 3 ? 128 : threadIdx.x] = clock(); }  // reads the clock

int main(int, char** words) {
  const auto wants = [&](const char* name) { return std::strcmp(words[1], name) == 0; };
  float numbers[128];
  Body bodies[128];
  for (int i = 0; i < 128; ++i) bodies[i] = {numbers[i] = i, i + 0.5f, 1000 + i};
  float *d_in, *d_out, *d_other, *managed;
  Body* d_bodies;
  cudaMalloc(&d_in, sizeof numbers);
  cudaMalloc(&d_out, sizeof numbers);
  cudaMalloc(&d_other, sizeof numbers);
  cudaMalloc(&d_bodies, sizeof bodies);
  cudaMallocManaged(&managed, sizeof numbers);
  cudaMemcpy(d_in, numbers, sizeof numbers, cudaMemcpyHostToDevice);
  cudaMemcpy(d_bodies, bodies, sizeof bodies, cudaMemcpyHostToDevice);
  cudaMemset(d_out, 0, sizeof numbers);  // clears

  if (wants("plain")) {
    fill<<<2, 64>>>(d_out, 7);
    scale<<<2, 64>>>(d_out, d_in, d_bodies, {128, d_other}, 4);
    for (int i = 0; i < 2; ++i) update<<<2, 64>>>(d_out);
    draw<<<2, 64>>>(reinterpret_cast<int*>(d_other));
  } else if (wants("long")) {
    for (int i = 0; i < 1100; ++i) update<<<2, 64>>>(d_out);
  } else if (wants("managed")) {
    for (int i = 1; i <= 2; ++i) {
      std::memset(managed, 0, sizeof numbers);
      managed[96] = 10 * i;
      update<<<2, 64>>>(managed);
      cudaDeviceSynchronize();
    }
  } else if (wants("nan")) {
    divide<<<2, 64>>>(d_other, d_in);
    mirror<<<2, 64>>>(d_out, d_other);
    total<<<32, 64>>>(d_out + 1, d_in);
  } else if (wants("bugs")) {
    stray<<<2, 64>>>(d_out, 3000);
    reuse<<<1, 64>>>(d_out, d_in, 3);
    timed<<<1, 32>>>(d_out);
  }
  cudaMemcpy(numbers, d_out, sizeof numbers, cudaMemcpyDeviceToHost);
  std::printf("%g\n", numbers[96]);
  cudaMemcpy(d_out + 90, d_in, 8 * sizeof(float), cudaMemcpyDeviceToDevice);  // copies
  for (void* memory : {d_in, d_out, d_other, managed}) cudaFree(memory);
  cudaFree(d_bodies);
}
