// Measures the constants under "timing" in a device profile. Run it on the card: it is far too long to simulate.
// Each name ends in its unit. Rates are in cycles of the SM's clock.
#include "measure.cuh"

namespace {

constexpr int kSteps = 2048, kThreads = 256;
int sms, fullGrid;
double cyclesPerMicrosecond, emptyLaunch;
float *source, *target;
long long* clocks;

template <typename Work>
double cycles(Work work) {
  return (microseconds(work) - emptyLaunch) * cyclesPerMicrosecond;
}

long long lastClocks() {
  long long taken = 0;
  cudaMemcpy(&taken, clocks, sizeof taken, cudaMemcpyDeviceToHost);
  return taken;
}

__global__ void empty() {}
__global__ void spin(long long length) {
  for (const long long start = clock64(); clock64() - start < length;) {
  }
}

void launches() {
  cyclesPerMicrosecond =
      2e6 / (microseconds([] { spin<<<1, 1>>>(3000000); }) - microseconds([] { spin<<<1, 1>>>(1000000); }));
  print("clock-mhz", cyclesPerMicrosecond);
  print("no-work-us", microseconds([] {}));
  print("launch-us", emptyLaunch = microseconds([] { empty<<<1, 32>>>(); }));
  print("next-launch-us", (microseconds([] {
                             for (int i = 0; i <= 100; ++i) empty<<<1, 32>>>();
                           }) -
                           emptyLaunch) /
                              100);
  print("launch-gap-us", (microseconds([] {
                            for (int i = 0; i <= 100; ++i) spin<<<1, 32>>>(20000);
                          }) -
                          emptyLaunch) /
                                 100 -
                             1.01 * 20000 / cyclesPerMicrosecond);
  print("launch-and-wait-us", microseconds([] {
                                for (int i = 0; i < 100; ++i) empty<<<1, 32>>>(), cudaDeviceSynchronize();
                              }) / 100);
  for (const int threads : {32, 128, 256, 512, 1024}) {
    print(named("block-of", threads) + "-sm-cycles", cycles([=] { empty<<<1000 * sms, threads>>>(); }) / 1000);
  }
}

template <int Chains, typename T, typename Step>
__global__ void repeat(T* out, T seed, Step step, long long* taken) {
  T values[Chains];
  for (int c = 0; c < Chains; ++c) values[c] = seed + T(threadIdx.x + c);
  const long long start = clock64();
#pragma unroll 16
  for (int i = 0; i < kSteps; ++i) {
    for (T& value : values) value = step(value, seed);
  }
  for (int c = 1; c < Chains; ++c) values[0] += values[c];
  out[globalIndex()] = values[0];
  *taken = clock64() - start;
}

template <typename T, typename Step>
void instruction(const std::string& name, T seed, Step step) {
  T* const out = reinterpret_cast<T*>(target);
  const double all = cycles([=] { repeat<4><<<fullGrid, kThreads>>>(out, seed, step, clocks); });
  print(name + "-sm-cycles", all * sms / (4.0 * kSteps * fullGrid * kThreads / 32));
  repeat<1><<<1, 32>>>(out, seed, step, clocks);
  print(name + "-latency-cycles", double(lastClocks()) / kSteps);
}

#define INSTRUCTION(name, T, seed, expression) \
  instruction<T>(name, seed, [] __device__(T x, T y) -> T { return expression; })

void instructions() {
  INSTRUCTION("fma32", float, 0.5f, fmaf(x, y, y));
  INSTRUCTION("fma64", double, 0.5, fma(x, y, y));
  INSTRUCTION("imad", unsigned, 3, x* x + y);
  INSTRUCTION("shift-xor", unsigned, 3, x ^ x >> y);
  INSTRUCTION("rsqrt", float, 1.5f, rsqrtf(x));
  INSTRUCTION("convert-twice", float, 1.5f, float(int(x) ^ 1));
  INSTRUCTION("widen-narrow", float, 1.5f, float(double(x) * 1.0000001));
  INSTRUCTION("div32", float, 1.5f, y / x);
  INSTRUCTION("div64", double, 1.5, y / x);
  INSTRUCTION("sqrt32", float, 1.5f, sqrtf(x + y));
  INSTRUCTION("sqrt64", double, 1.5, sqrt(x + y));
  INSTRUCTION("idiv", int, 1234567, y / (x | 1));
  INSTRUCTION("sin32", float, 1.5f, sinf(x));
  INSTRUCTION("exp32", float, 1.5f, expf(-x));
  INSTRUCTION("log32", float, 1.5f, logf(x + y));
  INSTRUCTION("sin64", double, 1.5, sin(x));
  INSTRUCTION("exp64", double, 1.5, exp(-x));
  INSTRUCTION("shuffle", unsigned, 1, __shfl_xor_sync(~0U, x, y));
  INSTRUCTION("barrier", unsigned, 1, (__syncthreads(), x));
}

__global__ void link(unsigned* next, unsigned mask) {
  next[globalIndex() * 32] = ((globalIndex() * 5 + 12345) & mask) * 32;
}
__global__ void chase(const unsigned* next, int warming, unsigned* out, long long* taken) {
  unsigned at = 0;
  for (int i = 0; i < warming; ++i) at = next[at];
  const long long start = clock64();
  for (int i = 0; i < kSteps; ++i) at = next[at];
  *out = at;
  *taken = clock64() - start;
}
__global__ void chaseShared(unsigned* out, long long* taken) {
  __shared__ unsigned next[32];
  unsigned at = next[threadIdx.x] = threadIdx.x ^ 1;
  __syncwarp();
  const long long start = clock64();
  for (int i = 0; i < kSteps; ++i) at = next[at];
  *out = at;
  *taken = clock64() - start;
}

void latencies() {
  unsigned *next = reinterpret_cast<unsigned*>(source), *out = reinterpret_cast<unsigned*>(target);
  for (const int kib : {32, 4096, 262144}) {
    link<<<kib * 8 / kThreads, kThreads>>>(next, kib * 8 - 1);
    chase<<<1, 1>>>(next, std::min(kib * 8, 1 << 15), out, clocks);
    print(named("load-in-kib", kib) + "-latency-cycles", double(lastClocks()) / kSteps);
  }
  chaseShared<<<1, 32>>>(out, clocks);
  print("shared-latency-cycles", double(lastClocks()) / kSteps);
}

enum Traffic { kRead, kWrite, kCopy };
template <Traffic What>
__global__ void stream(float4* out, const float4* in, unsigned count) {
  float4 value{};
  float sum = 0;
#pragma unroll 4
  for (unsigned i = globalIndex(); i < count; i += gridDim.x * blockDim.x) {
    if (What != kWrite) value = in[i];
    if (What != kRead) out[i] = value;
    sum += value.x + value.y + value.z + value.w;
  }
  if (sum == 1234.5f) out->x = sum;
}

void streams() {
  float4 *out = reinterpret_cast<float4*>(target), *in = reinterpret_cast<float4*>(source);
  for (const unsigned mib : {8, 16, 24, 32, 40, 48, 64, 128, 512}) {
    const auto rate = [=](auto work) { return mib * 1048.576 / (microseconds(work) - emptyLaunch); };
    print(named("read-mib", mib) + "-gbps", rate([=] { stream<kRead><<<fullGrid, kThreads>>>(out, in, mib << 16); }));
    print(named("write-mib", mib) + "-gbps", rate([=] { stream<kWrite><<<fullGrid, kThreads>>>(out, in, mib << 16); }));
    print(named("copy-mib", mib) + "-gbps", rate([=] { stream<kCopy><<<fullGrid, kThreads>>>(out, in, mib << 15); }));
  }
}

enum Touch { kLoad, kStore, kAddFloat, kAddInt, kAddDouble, kAddAndUse, kSharedInt, kSharedCount, kSharedFloat };

/// Each request's lanes lie `stride` words apart from a random start, or at random if `stride` is negative.
template <Touch What>
__global__ void touch(float* data, unsigned mask, int stride, int requests) {
  __shared__ float bins[1024];
  if (What >= kSharedInt) bins[threadIdx.x] = 0;
  const unsigned lane = threadIdx.x % 32;
  unsigned state = scramble(stride < 0 ? globalIndex() : globalIndex() / 32);
  float sum = 0;
#pragma unroll 8
  for (int i = 0; i < requests; ++i) {
    state = state * 1664525 + 1013904223;
    const unsigned at = (stride < 0 ? state >> 5 : (state >> 10 << 5) + lane * stride) & mask;
    if (What == kLoad) sum += data[at];
    if (What == kStore) data[at] = 1;
    if (What == kAddFloat) atomicAdd(data + at, 1.0f);
    if (What == kAddInt) atomicAdd(reinterpret_cast<unsigned*>(data) + at, state);
    if (What == kAddDouble) atomicAdd(reinterpret_cast<double*>(data) + at, 1.0);
    if (What == kAddAndUse) sum += atomicAdd(reinterpret_cast<unsigned*>(data) + at, 1);
    if (What == kSharedInt) atomicAdd(reinterpret_cast<unsigned*>(bins) + at, state);
    if (What == kSharedCount) atomicAdd(reinterpret_cast<unsigned*>(bins) + at, 1);
    if (What == kSharedFloat) atomicAdd(bins + at, 1.0f);
  }
  if (What >= kSharedInt) sum = bins[threadIdx.x];
  if (sum == 1234.5f) *data = sum;
}

template <Touch What>
void requests(const std::string& name, unsigned words, int stride, int count, int blocks = fullGrid) {
  const double all = cycles([=] { touch<What><<<blocks, kThreads>>>(target, words - 1, stride, count); });
  const std::string shape = stride < 0 ? "-random" : named("-stride", stride);
  print(named(name + "-in-words", words) + shape + "-sm-cycles",
        all * std::min(sms, blocks) / (double(count) * blocks * kThreads / 32));
}

void accesses() {
  for (const unsigned words : {1 << 13, 1 << 21, 1 << 24, 1 << 27}) {
    for (const int stride : {0, 1, 2, 4, 8, 16, 32, 33, 4096, -1}) {
      requests<kLoad>("load", words, stride, words == 1 << 13 ? 1024 : 128);
      requests<kStore>("store", words, stride, 64);
    }
  }
  for (const int stride : {1, 8, -1}) {
    requests<kLoad>("one-sm-load", 1 << 21, stride, 1024, 1);
    requests<kStore>("one-sm-store", 1 << 21, stride, 1024, 1);
  }
  for (const unsigned words : {1, 8, 32, 256, 4096, 1 << 20}) {
    for (const int stride : {0, 1, -1}) {
      requests<kAddFloat>("add-float", words, stride, 8);
      requests<kAddInt>("add-int", words, stride, 8);
      requests<kAddDouble>("add-double", words, stride, 8);
      requests<kAddAndUse>("add-and-use", words, stride, 8);
      if (words > 256) continue;
      requests<kSharedInt>("shared-add-int", words, stride, 64);
      requests<kSharedCount>("shared-count", words, stride, 64);
      requests<kSharedFloat>("shared-add-float", words, stride, 16);
    }
  }
}

void copies() {
  constexpr size_t kMost = 64 << 20;
  std::vector<char> pageable(kMost, 1);
  char* pinned = nullptr;
  cudaMallocHost(&pinned, kMost);
  for (const size_t bytes : {size_t{4}, size_t{64} << 10, size_t{1} << 20, size_t{8} << 20, kMost}) {
    const auto copy = [=](const char* name, void* to, const void* from) {
      print(named(name, bytes) + "-us", microseconds([=] { cudaMemcpy(to, from, bytes, cudaMemcpyDefault); }));
    };
    copy("upload-pinned-bytes", target, pinned);
    copy("download-pinned-bytes", pinned, target);
    copy("upload-pageable-bytes", target, pageable.data());
    copy("download-pageable-bytes", pageable.data(), target);
    copy("device-copy-bytes", target, source);
    print(named("fill-bytes", bytes) + "-us", microseconds([=] { cudaMemset(target, 0, bytes); }));
  }
}

}  // namespace

int main(int argc, char** argv) {
  readArguments(argc, argv);
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  sms = device.multiProcessorCount;
  fullGrid = sms * device.maxThreadsPerMultiProcessor / kThreads;
  source = filled<float>(1 << 27);
  target = filled<float>(1 << 27);
  clocks = filled<long long>(1);
  for (const auto group : {launches, instructions, latencies, streams, accesses, copies}) group();
}
