// A job on a GPU spends these seconds in its serial part, in its parallel part on `processors`, and in copies. How many
// times as long would one processor take?
double scaledSpeedup(double serial, double parallel, double copies, double processors) {
  return (serial + parallel * processors) / (serial + parallel + copies);
}

// Point i of a random sequence, in a square of 32768 by 32768.
__host__ __device__ int2 pointAt(unsigned seed, unsigned i) {
  unsigned bits = (seed + i) * 2654435761u;
  bits = (bits ^ bits >> 15) * 2246822519u;
  bits ^= bits >> 13;
  return make_int2(bits & 32767, bits >> 17);
}

__device__ bool isInside(int2 point) { return point.x * point.x + point.y * point.y < 32768 * 32768; }

__global__ void countKernel(int* count, unsigned seed, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int inside = __syncthreads_count(i < n && isInside(pointAt(seed, i)));
  if (threadIdx.x == 0) atomicAdd(count, inside);
}

// How many of the first n points lie in the quarter circle. That is about n * pi / 4.
int countInside(unsigned seed, int n) {
  int *count, result;
  cudaMalloc(&count, sizeof(int));
  cudaMemset(count, 0, sizeof(int));
  countKernel<<<(n + 255) / 256, 256>>>(count, seed, n);
  cudaMemcpy(&result, count, sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(count);
  return result;
}
