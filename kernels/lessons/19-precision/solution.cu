__global__ void varianceKernel(float* variance, const float* readings, int sensors, int n) {
  int sensor = blockIdx.x * blockDim.x + threadIdx.x;
  if (sensor >= sensors) return;
  // Measured from here the values are small, and their variance is the same.
  float origin = readings[sensor];
  float mean = 0, meanOfSquares = 0;
  for (int i = 0; i < n; ++i) {
    float value = readings[i * sensors + sensor] - origin;
    mean += value * (1.0f / n);
    meanOfSquares += value * value * (1.0f / n);
  }
  variance[sensor] = meanOfSquares - mean * mean;
}

// For each sensor, the mean squared distance of its n readings from their mean. Row i has every sensor's reading i.
void variances(float* variance, const float* readings, int sensors, int n) {
  varianceKernel<<<(sensors + 127) / 128, 128>>>(variance, readings, sensors, n);
}
