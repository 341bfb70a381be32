// From the harness. Each launches a kernel into `stream`, and takes pointers to device memory.
void launchSum(float* sum, const float* values, int n, cudaStream_t stream);
void launchLargest(float* largest, const float* values, int n, cudaStream_t stream);
void launchDivide(float* ratio, const float* sum, const float* largest, int n, cudaStream_t stream);

// Gives the mean of n values, which are in device memory, divided by the largest. `result` is pinned host memory.
float meanOverLargest(const float* values, int n, float* result) {
  float *sum, *largest, *ratio;
  cudaMalloc(&sum, sizeof(float));
  cudaMalloc(&largest, sizeof(float));
  cudaMalloc(&ratio, sizeof(float));
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);

  launchSum(sum, values, n, first);
  launchLargest(largest, values, n, second);
  launchDivide(ratio, sum, largest, n, first);
  cudaMemcpyAsync(result, ratio, sizeof(float), cudaMemcpyDeviceToHost, first);
  float answer = *result;

  cudaStreamDestroy(first);
  cudaStreamDestroy(second);
  cudaFree(sum);
  cudaFree(largest);
  cudaFree(ratio);
  return answer;
}
