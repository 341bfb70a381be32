// One kernel waits for another stream's, one fails to, and eight more run beside them.
__global__ void produce(float* values) {
  float sum = 0;
  for (int i = 0; i < 2000; ++i) sum = sum * 0.5f + i;
  values[threadIdx.x] = sum;
}
__global__ void patient(const float* values, float* copy) { copy[threadIdx.x] = values[threadIdx.x]; }
__global__ void hasty(const float* values, float* copy) { copy[threadIdx.x] = values[threadIdx.x]; }
__global__ void beside(float* value) {
  for (int i = 0; i < 4000; ++i) *value = *value * 0.5f + i;
}

int main() {
  float* values;
  cudaMalloc(&values, 128 * sizeof(float));
  cudaMemset(values, 0, 128 * sizeof(float));
  cudaStream_t streams[11];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  cudaEvent_t produced;
  cudaEventCreate(&produced);
  produce<<<1, 32, 0, streams[0]>>>(values);
  cudaEventRecord(produced, streams[0]);
  cudaStreamWaitEvent(streams[1], produced);
  patient<<<1, 32, 0, streams[1]>>>(values, values + 32);
  hasty<<<1, 32, 0, streams[2]>>>(values, values + 64);
  for (int i = 3; i < 11; ++i) beside<<<1, 1, 0, streams[i]>>>(values + 96 + i);
  cudaFree(values);
}
