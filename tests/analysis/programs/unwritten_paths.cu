// The less direct ways of unwritten values. The marks are as in unwritten_values.cu.
#include "harness.cuh"

__global__ void selectedInLoop(const int* in, int* out, int n, int rounds) {
  int sum = 0;
#pragma unroll 1
  for (int i = threadIdx.x; i < rounds * 32; i += 32) {
    const int tripled = 3 * in[i];  // warning: may be harmless
    sum += i < n ? tripled : 0;
  }
  out[THREAD] = sum;
}
__global__ void selectedTooWidely(const int* in, int* out, int n) {
  const int tripled = 3 * in[THREAD];  // error: reaches the host
  out[THREAD] = THREAD <= n ? tripled : 0;
}
__global__ void selectedByData(const int* in, const int* isValid, int* out) {
  const int tripled = 3 * in[THREAD];  // warning: may be harmless
  out[THREAD] = isValid[THREAD] != 0 ? tripled : 7;
}
__global__ void selectedUnderGuard(const int* in, int* out, int n) {
  const int value = in[THREAD];  // warning: may be harmless
  int result = 0;
  asm("{ .reg .pred inside, odd; setp.lt.s32 inside, %2, %3; setp.ne.s32 odd, %4, 0; @odd selp.b32 %0, %1, 7, inside; }"
      : "+r"(result)
      : "r"(value), "r"(THREAD), "r"(n), "r"(THREAD % 2));
  out[THREAD] = result;
}
__global__ void masked(const int* in, int* out, int n) {
  const int value = in[THREAD];  // warning: may be harmless
  out[THREAD] = value & -static_cast<int>(THREAD < n);
}
__global__ void packedAndUnpacked(const unsigned short* in, unsigned* out) {
  __shared__ unsigned pairs[32];
  pairs[THREAD] = in[THREAD + 1024] << 16 | THREAD;  // warning: may be harmless
  __syncthreads();
  out[THREAD] = pairs[31 - THREAD] & 0xFFFF;
}
__global__ void shuffledByVaryingDistance(const int* in, int* out, int n) {
  const int value = in[THREAD];  // warning: may be harmless
  out[THREAD] = __shfl_sync(~0U, value, THREAD % n);
}
struct Flags {
  unsigned isSet : 1, level : 3;
};
__global__ void setsBitField(Flags* flags) { flags[THREAD].level = THREAD % 8; }  // warning: may be harmless

__device__ __noinline__ int either(bool takesFirst, int first, int second) { return (takesFirst ? first : second) + 1; }
__global__ void throughCall(const int* in, int* dropped, int* kept) {
  dropped[THREAD] = either(THREAD < 20, in[THREAD], 1);    // warning: may be harmless
  kept[THREAD] = either(THREAD < 20, 1, in[THREAD + 32]);  // error: reaches the host
}

/// Every block reads padding, and only one keeps it.
__global__ void lateBlock(int* out, int rounds) {
  __shared__ int tile[33];
  tile[threadIdx.x] = 1;
  __syncthreads();
  int value = tile[threadIdx.x + 1];  // error: reaches the host
#pragma unroll 1
  for (int i = 0; i < rounds; ++i) value = value * 3 + i;
  if (threadIdx.x < 31 || blockIdx.x == 777) out[THREAD] = value;
}

__global__ void localInOneBlock(const int* keys, int* out) {
  int table[8];
  for (int i = 0; i < (blockIdx.x == 2 ? 0 : 8); ++i) table[(i + keys[0]) % 8] = i;
  out[THREAD] = table[keys[THREAD]];  // error: reaches the host
}
__device__ __noinline__ int lookUp(const int* keys, int count) {
  int table[8];
  for (int i = 0; i < count; ++i) table[(i + keys[0]) % 8] = i;
  return table[keys[1]] + 1;  // error: reaches the host
}
__global__ void localInSecondCall(const int* keys, int* out, int first, int second) {
  out[THREAD] = lookUp(keys, first) + lookUp(keys + 1, second);
}

__global__ void unsetOnOnePath(const float* in, float* out, int n) {
  float scale;
  if (THREAD < n) scale = 2;
  out[THREAD] = scale * in[THREAD];  // error: variable `scale`
}
__global__ void unsetAndUnused(const float* in, float* out, int n) {
  __shared__ float tile[32];
  float value;
  if (THREAD < n) value = in[THREAD];
  tile[THREAD] = value;
  __syncthreads();
  if (THREAD < n && value >= 0) out[THREAD] = value + tile[n - 1 - THREAD];
}
__global__ void setInOneLane(int* out) {
  int leader;
  if (threadIdx.x % 32 == 3) leader = 7;
  out[THREAD] = __shfl_sync(~0U, leader, 3);
}
__global__ void unsetRegisterTile(const float* in, float* out, int n) {
  float sums[2][2];
  for (int k = 0; k < n; ++k) {
    for (int i = 0; i < 4; ++i) sums[i / 2][i % 2] += in[k + i];  // error: `sums`
  }
  out[THREAD] = sums[0][0] + sums[0][1] + sums[1][0] + sums[1][1];
}

/// What is set of a struct must survive beside what is not.
struct Bytes {
  char unset, set;
  unsigned low : 4, high : 4;
};
__device__ __noinline__ int sumOfSetParts(Bytes bytes) { return bytes.set + bytes.high; }
__global__ void partlySet() {
  Bytes bytes;
  bytes.set = 3;
  bytes.high = 5;
  if (sumOfSetParts(bytes) != 8) __trap();
}

/// The optimiser moves this as one integer, whose upper bytes are padding.
struct Entry {
  int key;
  bool isMarked;
  __device__ Entry(int itsKey, bool mark) : key(itsKey), isMarked(mark) {}
  __device__ bool precedes(const Entry& other) const { return key < other.key || (key == other.key && isMarked < other.isMarked); }
};
__device__ bool isBefore(const Entry a, const Entry b) { return a.precedes(b); }
__device__ Entry exchanged(const Entry& own, int distance) {
  return Entry(__shfl_xor_sync(~0U, own.key, distance), __shfl_xor_sync(~0U, own.isMarked, distance));
}
__device__ Entry ordered(const Entry own, int distance) {
  Entry other = exchanged(own, distance);
  return isBefore(own, other) == (THREAD & distance) / distance ? other : own;
}
__device__ Entry sorted(Entry entry) {
  entry = ordered(entry, 1);
  entry = ordered(entry, 2);
  return ordered(entry, 1);
}
__global__ void shufflesPadded(int* out) {
  Entry entry(THREAD % 5, THREAD % 3 == 0);
  entry = sorted(entry);
  out[THREAD] = __ballot_sync(~0U, entry.isMarked);
}

__global__ void addsToManaged(int* total) { atomicAdd(total, 1); }      // error: the host has not touched
__global__ void copiesPinned(const int* in, int* out) { *out = *in; }  // error: reaches the host
__global__ void increments(int* values) { ++values[THREAD]; }
__global__ void fills(int* values) { values[THREAD] = 1; }

__global__ void samplesArray(cudaTextureObject_t image, float* out) {
  out[THREAD] = tex2D<float>(image, THREAD, 1);  // error: a texel.*reaches the host
}
__global__ void samplesWrittenPart(cudaTextureObject_t image, float* out) { out[THREAD] = tex2D<float>(image, THREAD % 8, 1); }
__global__ void dropsTexels(cudaTextureObject_t line, int* out) {
  __shared__ int tile[32];
  tile[THREAD] = tex1Dfetch<int>(line, THREAD);  // warning: a texel.*may be harmless
  __syncthreads();
  out[THREAD] = tile[THREAD % 20];
}

/// Runs `launch` on a new result, and fetches that.
template <typename T = int, typename Launch>
void fetchResultOf(Launch launch, size_t count = 128) {
  const Buffer<T> result(count);
  launch(static_cast<T*>(result));
  std::vector<T> host(count);
  cudaMemcpy(host.data(), result, count * sizeof(T), cudaMemcpyDeviceToHost);
}

void throughRegisters(const int* twenty, const int* zeros) {
  fetchResultOf([&](int* out) { selectedInLoop<<<1, 32>>>(twenty, out, 20, 3); });
  fetchResultOf([&](int* out) { selectedTooWidely<<<1, 32>>>(twenty, out, 20); });
  fetchResultOf([&](int* out) { selectedByData<<<1, 32>>>(twenty, zeros, out); });
  fetchResultOf([&](int* out) { selectedUnderGuard<<<1, 32>>>(twenty, out, 20); });
  fetchResultOf([&](int* out) { shufflesPadded<<<1, 32>>>(out); });
  fetchResultOf([&](int* out) { masked<<<1, 32>>>(twenty, out, 20); });
  fetchResultOf<unsigned>([&](unsigned* out) {
    packedAndUnpacked<<<1, 32>>>(reinterpret_cast<const unsigned short*>(twenty), out);
  });
  fetchResultOf([&](int* out) { shuffledByVaryingDistance<<<1, 32>>>(twenty, out, 20); });
  fetchResultOf([&](int* out) { throughCall<<<1, 32>>>(twenty, out, out + 32); });
  fetchResultOf([&](int* out) { lateBlock<<<1000, 32>>>(out, 300); }, 32'000);

  const Buffer<Flags> flags(32, false);
  setsBitField<<<1, 32>>>(flags);
  Flags host[32];
  cudaMemcpy(host, flags, sizeof host, cudaMemcpyDeviceToHost);
}

void inOwnVariables(const int* zeros) {
  const auto* floats = reinterpret_cast<const float*>(zeros);
  fetchResultOf([&](int* out) { localInOneBlock<<<4, 32>>>(zeros, out); });
  fetchResultOf([&](int* out) { localInSecondCall<<<1, 32>>>(zeros, out, 8, 0); });
  partlySet<<<1, 1>>>();
  fetchResultOf([&](int* out) { setInOneLane<<<1, 32>>>(out); });
  fetchResultOf<float>([&](float* out) { unsetOnOnePath<<<1, 32>>>(floats, out, 20); });
  fetchResultOf<float>([&](float* out) { unsetAndUnused<<<1, 32>>>(floats, out, 20); });
  fetchResultOf<float>([&](float* out) { unsetRegisterTile<<<1, 32>>>(floats, out, 5); });
}

void inTheHostsMemory() {
  int *total, *set, *filled, *pinned;
  for (int** memory : {&total, &set, &filled}) cudaMallocManaged(memory, 128);
  cudaMallocHost(&pinned, 4);
  for (int i = 0; i < 32; ++i) set[i] = 0;
  addsToManaged<<<1, 1>>>(total);
  increments<<<1, 32>>>(set);
  fills<<<1, 32>>>(filled);
  increments<<<1, 32>>>(filled);
  const Ints copy;
  cudaMemcpy(copy, pinned, 4, cudaMemcpyHostToDevice);
  fetchResultOf([&](int* out) { copiesPinned<<<1, 1>>>(copy, out); });
  for (int* memory : {total, set, filled}) cudaFree(memory);
  cudaFreeHost(pinned);
}

void throughTextures(int* twenty) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource{cudaResourceTypeArray};
  cudaMallocArray(&resource.res.array.array, &format, 32, 2);
  const float texels[64] = {};
  cudaMemcpy2DToArray(resource.res.array.array, 0, 0, texels, 128, 32, 2, cudaMemcpyHostToDevice);
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  fetchResultOf<float>([&](float* out) { samplesArray<<<1, 32>>>(texture, out); });
  fetchResultOf<float>([&](float* out) { samplesWrittenPart<<<1, 32>>>(texture, out); });
  cudaDestroyTextureObject(texture);
  cudaFreeArray(resource.res.array.array);

  resource = {cudaResourceTypeLinear};
  resource.res.linear = {twenty, cudaCreateChannelDesc<int>(), 128};
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  fetchResultOf([&](int* out) { dropsTexels<<<1, 32>>>(texture, out); });
  cudaDestroyTextureObject(texture);
}

int main() {
  const Ints twenty(1024, false), zeros, forgotten(1, false);
  cudaMemset(twenty, 0, 20 * sizeof(int));
  fills<<<1, 32>>>(Ints());
  int result;
  cudaMemcpy(&result, forgotten, sizeof result, cudaMemcpyDeviceToHost);  // warning: no kernel has written

  throughRegisters(twenty, zeros);
  inOwnVariables(zeros);
  inTheHostsMemory();
  throughTextures(twenty);
}
