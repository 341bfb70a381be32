// Loops of launches, some of which repeat earlier ones. Each case has a kernel of its own, and prints a digest of its
// results after every launch.
#include <cstdio>
#include <vector>

constexpr int kCount = 4096, kBlock = 128, kRounds = 6;
constexpr size_t kBytes = kCount * sizeof(unsigned);
#define GRID kCount / kBlock, kBlock

__device__ unsigned churn(unsigned x) {
#pragma unroll 1
  for (int i = 0; i < 100; ++i) x = x * 1664525 + 1013904223 + (x >> 7);
  return x;
}
__device__ int me() { return blockIdx.x * blockDim.x + threadIdx.x; }

#define MAPPING(name) \
  __global__ void name(const unsigned* in, unsigned* out) { out[me()] = churn(in[me()]); }
MAPPING(plain)
MAPPING(byteCopied)
MAPPING(byteByKernel)
MAPPING(managed)
MAPPING(pinned)
MAPPING(registered)
MAPPING(inPlace)
MAPPING(reallocated)
MAPPING(unwrittenAgain)
MAPPING(unawaited)
MAPPING(otherStream)
MAPPING(evicted)

__constant__ unsigned factor;
__device__ unsigned offset;
__global__ void poke(unsigned* in) { in[1234] ^= 1; }
__global__ void sweep(unsigned* big) { big[me() * size_t{32}] = 1; }
__global__ void look(const unsigned* out, unsigned* sink) { sink[me()] = out[me()] % 3 ? 1 : 2; }
__global__ void arguments(unsigned* out, unsigned seed) { out[me()] = churn(me() + seed); }
__global__ void variables(unsigned* out) { out[me()] = churn(me() * factor + offset); }
__global__ void indirect(unsigned* const* table, unsigned* out) { out[me()] = churn(table[0][me()]); }
__global__ void backwards(const unsigned* in, unsigned* out) { out[me()] = churn(in[kCount - 1 - me()]); }
__global__ void withGaps(const unsigned* in, unsigned char* out) { out[3 * me()] = churn(in[me()]); }
__global__ void summed(const unsigned* in, float* sum) { atomicAdd(sum, churn(in[me()]) % 1000 / 7.0f); }
__global__ void textured(cudaTextureObject_t in, unsigned* out) { out[me()] = churn(tex1Dfetch<unsigned>(in, me())); }
__global__ void clocked(unsigned* out) { out[me()] = churn(me()) + (clock() == 1); }
__global__ void printing(unsigned* out) {
  if ((out[me()] = churn(me())) == churn(5)) printf("from the kernel\n");
}
__global__ void racing(unsigned* out) { out[me() / 2] = churn(me() / 2); }

unsigned* filled(unsigned* words) {
  std::vector<unsigned> values(kCount);
  for (int i = 0; i < kCount; ++i) values[i] = i * 7;
  cudaMemcpy(words, values.data(), kBytes, cudaMemcpyDefault);
  return words;
}

unsigned* fresh(size_t bytes = kBytes) {
  unsigned* words;
  cudaMalloc(&words, bytes);
  return words;
}

unsigned* const out = filled(fresh());

/// `change` comes before the last launch but one.
template <typename Launch, typename Change>
void loop(const char* name, Launch launch, Change change) {
  for (int round = 0; round < kRounds; ++round) {
    if (round == kRounds - 2) change();
    launch();
    std::vector<unsigned> words(kCount);
    cudaMemcpy(words.data(), out, kBytes, cudaMemcpyDefault);
    unsigned digest = 0;
    for (const unsigned word : words) digest = digest * 31 + word;
    printf("%s %d %08x\n", name, round, digest);
  }
}
#define LOOP(launch, change) loop(#launch, [&] { launch; }, [&] { change; })

int main() {
  unsigned* const in = filled(fresh());
  LOOP((plain<<<GRID>>>(in, out)), cudaMemset(out, 0, kBytes));
  LOOP((byteCopied<<<GRID>>>(in, out)), cudaMemset((char*)in + kBytes - 1, 1, 1));
  LOOP((backwards<<<GRID>>>(in, out)), cudaMemset(in, 1, 1));
  LOOP((byteByKernel<<<GRID>>>(in, out)), (poke<<<1, 1>>>(in)));
  LOOP((inPlace<<<GRID>>>(out, out)), );
  LOOP((withGaps<<<GRID>>>(in, (unsigned char*)out)), cudaMemset(out, 9, kBytes));
  LOOP((cudaMemset(out, 0, 4), summed<<<GRID>>>(in, (float*)out)), );
  LOOP((clocked<<<GRID>>>(out)), );
  LOOP((printing<<<GRID>>>(out)), );
  LOOP((racing<<<GRID>>>(out)), );

  unsigned seed = 1;
  LOOP((arguments<<<GRID>>>(out, seed)), seed = 2);
  LOOP((variables<<<GRID>>>(out)), cudaMemcpyToSymbol(factor, &seed, 4));
  LOOP((variables<<<GRID>>>(out)), cudaMemcpyToSymbol(offset, &seed, 4));

  unsigned** const table = (unsigned**)fresh(sizeof in);
  cudaMemcpy(table, &in, sizeof in, cudaMemcpyDefault);
  LOOP((indirect<<<GRID>>>(table, out)), cudaMemset(in + 777, 3, 1));

  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {in, cudaCreateChannelDesc<unsigned>(), kBytes};
  cudaTextureDesc sampling{};
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  LOOP((textured<<<GRID>>>(texture, out)), cudaMemset(in + 778, 3, 1));

  unsigned *shared, *locked;
  alignas(4096) static unsigned own[kCount];
  cudaMallocManaged(&shared, kBytes);
  cudaMallocHost(&locked, kBytes);
  for (unsigned* values : {shared, locked}) memset(values, 0, kBytes);
  cudaHostRegister(own, kBytes, cudaHostRegisterDefault);
  LOOP((managed<<<GRID>>>(shared, out)), shared[2345] ^= 1);
  LOOP((pinned<<<GRID>>>(locked, out)), locked[2345] ^= 1);
  LOOP((registered<<<GRID>>>(own, out)), own[2345] ^= 1);

  unsigned* const big = fresh(kBytes * 32 * 100);
  LOOP((evicted<<<GRID>>>(in, out)), (sweep<<<100 * GRID>>>(big)));

  // The bytes stay zeros, but count as unwritten again.
  unsigned *const zeros = fresh(), *const untouched = fresh(), *const sink = fresh();
  cudaMemset(zeros, 0, kBytes);
  LOOP((unwrittenAgain<<<GRID>>>(zeros, out)), cudaMemcpy(zeros, untouched, 64, cudaMemcpyDefault));

  // A repeat must count as writing its output.
  for (int round = 0; round < kRounds; ++round) {
    cudaMemcpy(sink, untouched, kBytes, cudaMemcpyDefault);
    plain<<<GRID>>>(in, sink);
  }
  look<<<GRID>>>(sink, out);

  // Only the last launch of each of these loops is not waited for.
  for (int round = 0; round < kRounds; ++round) {
    cudaDeviceSynchronize();
    unawaited<<<GRID>>>(in, shared);
  }
  printf("%u\n", shared[100]);
  cudaStream_t first, second;
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  for (int round = 0; round < kRounds; ++round) {
    cudaDeviceSynchronize();
    otherStream<<<GRID, 0, first>>>(in, sink);
  }
  look<<<GRID, 0, second>>>(sink, out);
  cudaDeviceSynchronize();

  unsigned* const doomed = filled(fresh());
  for (int round = 0; round < kRounds; ++round) {
    if (round == kRounds - 1) cudaFree(doomed);
    reallocated<<<GRID>>>(doomed, sink);
  }
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
