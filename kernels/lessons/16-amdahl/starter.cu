// A job takes `serial` + `parallel` seconds on one processor. A GPU shares the parallel part among `processors`, but
// also needs `copies` seconds. How many times as fast is the job there?
double speedup(double serial, double parallel, double copies, double processors) {
  return (serial + parallel) / (serial + parallel / processors);
}

// From the harness: launches a kernel that gives each sample a score of 0 or more. Both arrays must be in device memory.
void launchScoring(int* scores, const int* samples, int n);

__global__ void bestKernel(int* best, const int* scores, int n) {
  int largest = 0;
  for (int i = 0; i < n; ++i) largest = max(largest, scores[i]);
  *best = largest;
}

// The best score among n samples, which are in host memory.
int bestScore(const int* samples, int n) {
  int *onDevice, *scores, *best, result;
  cudaMalloc(&onDevice, n * sizeof(int));
  cudaMalloc(&scores, n * sizeof(int));
  cudaMalloc(&best, sizeof(int));
  cudaMemcpy(onDevice, samples, n * sizeof(int), cudaMemcpyHostToDevice);
  launchScoring(scores, onDevice, n);
  bestKernel<<<1, 1>>>(best, scores, n);
  cudaMemcpy(&result, best, sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(onDevice);
  cudaFree(scores);
  cudaFree(best);
  return result;
}
