// Prints numbers from cuRAND's device and host APIs. random.txt holds what NVIDIA's header and library give.
// With the argument `overrun`, it asks for more numbers than there is room for instead.

#include <curand_kernel.h>

#include <cmath>
#include <cstdio>

template <typename State>
__global__ void sample(const char* name) {
  State state;
  curand_init(0x123456789, 1000003, 70001, &state);
  const unsigned bits = curand(&state);
  skipahead(12345, &state);
  const double uniform = curand_uniform(&state), precise = curand_uniform_double(&state);
  const double first = curand_normal(&state), second = curand_normal(&state), wide = curand_normal_double(&state);
  printf("%c %u %.7f %.13f %.4f %.4f %.10f\n", *name, bits, uniform, precise, first, second, wide);

  // A normal number that waits in the state is not used for a log-normal one.
  const double skewed = curand_log_normal_double(&state, 1, 0.5), next = curand_log_normal_double(&state, 1, 0.5);
  const unsigned few = curand_poisson(&state, 20), many = curand_poisson(&state, 5000);
  printf("%c %.10f %.10f %u %u\n", *name, skewed, next, few, many);
}

__global__ void countEvents(double lambda, unsigned* events) {
  curandStatePhilox4_32_10_t state;
  curand_init(7, threadIdx.x, 0, &state);
  events[threadIdx.x] = curand_poisson(&state, lambda);
}

#ifdef ON_HOST  // NVIDIA's library gives the same numbers there, and needs no GPU.
#define curandCreateGenerator curandCreateGeneratorHost
#endif

void generate(curandRngType_t type, float* values, int count) {
  curandGenerator_t generator;
  curandCreateGenerator(&generator, type);
  curandSetPseudoRandomGeneratorSeed(generator, 1234);
  for (const int n : {count, 10}) {
    curandGenerateUniform(generator, values, n);  // fills
    cudaDeviceSynchronize();
    printf("%d %.7f %.7f\n", type, values[0], values[n - 1]);
  }
  curandSetGeneratorOffset(generator, 0);
  curandGenerateNormal(generator, values, 100, 1, 2);
  cudaDeviceSynchronize();
  printf("%d %.4f %.4f\n", type, values[0], values[99]);
  curandDestroyGenerator(generator);
}

int main(int count, char**) {
  constexpr int kValues = 5000, kThreads = 1024;
  char* memory = nullptr;
  cudaMallocManaged(&memory, kValues * sizeof(float));
  generate(CURAND_RNG_PSEUDO_DEFAULT, (float*)memory, kValues + count - 1);
  if (count > 1) return 0;
  generate(CURAND_RNG_PSEUDO_PHILOX4_32_10, (float*)memory, kValues);

  snprintf(memory, 4, "xpm");
  sample<curandState><<<1, 1>>>(memory);
  sample<curandStatePhilox4_32_10_t><<<1, 1>>>(memory + 1);
  sample<curandStateMRG32k3a><<<1, 1>>>(memory + 2);

  // With a mean of 500 the numbers are not cuRAND's, but their mean and variance must be lambda.
  for (const double lambda : {3.0, 500.0}) {
    countEvents<<<1, kThreads>>>(lambda, (unsigned*)memory);
    cudaDeviceSynchronize();
    double mean = 0, variance = 0;
    for (int i = 0; i < kThreads; ++i) {
      const double error = ((unsigned*)memory)[i] - lambda;
      mean += error / kThreads, variance += error * error / kThreads;
    }
    if (fabs(mean) > 4 * sqrt(lambda / kThreads) || fabs(variance / lambda - 1) > 0.2) return 3;
  }
  cudaFree(memory);
}
