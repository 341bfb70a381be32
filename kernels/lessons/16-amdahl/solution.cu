// A job takes `serial` + `parallel` seconds on one processor. A GPU shares the parallel part among `processors`, but
// also needs `copies` seconds. How many times as fast is the job there?
double speedup(double serial, double parallel, double copies, double processors) {
  return (serial + parallel) / (serial + parallel / processors + copies);
}

// From the harness: launches a kernel that gives each sample a score of 0 or more. Both arrays must be in device memory.
void launchScoring(int* scores, const int* samples, int n);

__global__ void bestKernel(int* best, const int* scores, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int largest = __reduce_max_sync(0xffffffff, i < n ? scores[i] : 0);
  if (threadIdx.x % 32 == 0) atomicMax(best, largest);
}

// The best score among n samples, which are in host memory.
int bestScore(const int* samples, int n) {
  int *onDevice, *scores, *best, result;
  cudaMalloc(&onDevice, n * sizeof(int));
  cudaMalloc(&scores, n * sizeof(int));
  cudaMalloc(&best, sizeof(int));
  cudaMemcpy(onDevice, samples, n * sizeof(int), cudaMemcpyHostToDevice);
  launchScoring(scores, onDevice, n);
  cudaMemset(best, 0, sizeof(int));
  bestKernel<<<(n + 255) / 256, 256>>>(best, scores, n);
  cudaMemcpy(&result, best, sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(onDevice);
  cudaFree(scores);
  cudaFree(best);
  return result;
}
