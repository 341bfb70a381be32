// Prints a load's latency by the size of the data and the number of SMs that read it. Run it on the card.
#include "measure.cuh"

__global__ void walk(float* out, const float* zeros, int steps) {
  float value = 0;
  for (int k = 0, at = globalIndex(); k < steps; ++k, at += gridDim.x * blockDim.x + int(value)) value = zeros[at];
  out[globalIndex()] = value;
}

int main(int argc, char** argv) {
  readArguments(argc, argv);
  constexpr int kThreads = 128;
  float *zeros = filled<float>(16 * kMi), *out = filled<float>(kMi);
  for (const int blocks : {2, 16, 132}) {
    const auto timeOf = [&](int steps) { return microseconds([&] { walk<<<blocks, kThreads>>>(out, zeros, steps); }); };
    for (const int mib : {16, 24, 28, 32, 36, 40, 48, 64}) {
      const int steps = mib * kMi / sizeof(float) / (blocks * kThreads);
      print(named(named("sms", blocks) + "-mib", mib) + "-latency-ns", 1000 * (timeOf(steps) - timeOf(0)) / steps);
    }
  }
}
