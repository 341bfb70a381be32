// Tries the answer on fresh inputs. The checker uses its own copy of this file.
#include <warpscope/harness.hpp>

double speedup(double serial, double parallel, double copies, double processors);
int bestScore(const int* samples, int n);

// Drawn anew for each case and kept from the answer, which therefore cannot score a sample by itself.
static int target;

static __host__ __device__ int scoreOf(int sample, int target) {
  return 4000000 - (sample > target ? sample - target : target - sample);
}

static __global__ void scoringKernel(int* scores, const int* samples, int n, int target) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) scores[i] = scoreOf(samples[i], target);
}

void launchScoring(int* scores, const int* samples, int n) {
  scoringKernel<<<(n + 255) / 256, 256>>>(scores, samples, n, target);
}

void harness::runCases() {
  const double serial = number(5, 15), parallel = number(80, 120), copies = number(20, 40), processors = number(4, 16);
  expect<double>(text("speedup(%g, %g, %g, %g)", serial, parallel, copies, processors),
                 {speedup(serial, parallel, copies, processors)},
                 {(serial + parallel) / (serial + parallel / processors + copies)}, 1e-4);

  // The best sample is the last one in the first case, and anywhere in the second.
  for (const bool isLast : {true, false}) {
    const int n = 2 * number(60000, 65000) + 1;
    std::vector<int> samples = numbers<int>(n, 0, 1000000);
    const int best = samples[isLast ? n - 1 : number(0, n - 1)] = number(1000001, 2000000);
    target = number(2000000, 3000000);
    expect<int>(text("%d samples", n), {bestScore(samples.data(), n)}, {scoreOf(best, target)});
    count("100,000 samples", n / 1e5);
    count("call", 1);
  }
}
