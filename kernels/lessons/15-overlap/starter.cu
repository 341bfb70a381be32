// From the harness: launches a kernel into `stream` that changes each of n values, which are in device memory.
void launchTransform(float* values, int n, cudaStream_t stream);

// Fills `out` with the n values of `in`, transformed. Both are pinned host memory.
void transform(float* out, const float* in, int n) {
  float* values;
  cudaMalloc(&values, n * sizeof(float));
  cudaMemcpy(values, in, n * sizeof(float), cudaMemcpyHostToDevice);
  launchTransform(values, n, 0);
  cudaMemcpy(out, values, n * sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(values);
}
