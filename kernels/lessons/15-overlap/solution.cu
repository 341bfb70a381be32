// From the harness: launches a kernel into `stream` that changes each of n values, which are in device memory.
void launchTransform(float* values, int n, cudaStream_t stream);

// Fills `out` with the n values of `in`, transformed. Both are pinned host memory.
void transform(float* out, const float* in, int n) {
  float* values;
  cudaMalloc(&values, n * sizeof(float));
  const int pieces = 6, most = (n + pieces - 1) / pieces;
  cudaStream_t streams[3];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  for (int piece = 0; piece < pieces; ++piece) {
    cudaStream_t stream = streams[piece % 3];
    int first = piece * most, count = min(most, n - first);
    cudaMemcpyAsync(values + first, in + first, count * sizeof(float), cudaMemcpyHostToDevice, stream);
    launchTransform(values + first, count, stream);
    cudaMemcpyAsync(out + first, values + first, count * sizeof(float), cudaMemcpyDeviceToHost, stream);
  }
  for (cudaStream_t stream : streams) {
    cudaStreamSynchronize(stream);
    cudaStreamDestroy(stream);
  }
  cudaFree(values);
}
