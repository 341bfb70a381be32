// `wgmma` in all its types and layouts, and `mma` on 8-bit floats. products.txt is what an H100 printed:
//
//     nvcc -gencode arch=compute_90a,code=sm_90a products.cu -o products && ./products > products.txt

#include "recorded.cuh"

constexpr unsigned kThreads = 128, kImageWords = 8192;

struct Inputs {
  uint32_t *image, *a, *sums;
  uint64_t descriptorOfA, descriptorOfB;  // Their addresses count from the image's start.
  int keepsSums;
};

/// Loads the image into shared memory, and a thread's registers.
template <unsigned Sums>
struct Product {
  __device__ explicit Product(const Inputs& in) : sums(in.sums + threadIdx.x * Sums) {
    extern __shared__ __align__(1024) uint4 image[];
#pragma unroll 1
    for (unsigned i = threadIdx.x; i < kImageWords / 4; i += kThreads)
      image[i] = reinterpret_cast<const uint4*>(in.image)[i];
    const uint64_t start = (__cvta_generic_to_shared(image) & 0x3ffff) >> 4;
    ofA = in.descriptorOfA + start;
    ofB = in.descriptorOfB + start;
    for (unsigned i = 0; i < 4; ++i) a[i] = in.a[threadIdx.x * 4 + i];
    for (unsigned i = 0; i < 2; ++i) b[i] = in.image[threadIdx.x * 2 + i];
#pragma unroll
    for (unsigned i = 0; i < Sums; ++i) d[i] = sums[i];
    asm volatile("fence.proxy.async;" ::: "memory");
    __syncthreads();
  }
  __device__ ~Product() {
#pragma unroll
    for (unsigned i = 0; i < Sums; ++i) sums[i] = d[i];
  }

  uint32_t *sums, d[Sums], a[4], b[2];
  uint64_t ofA, ofB;
};

// The operands %0 to %8 are the same for all, so that the sums can follow in any number.
#define FIXED "+l"(p.ofA), "+l"(p.ofB), "+r"(p.a[0]), "+r"(p.a[1]), "+r"(p.a[2]), "+r"(p.a[3]), "+r"(p.b[0]), \
              "+r"(p.b[1]), "+r"(in.keepsSums)
#define D2(i) "+r"(p.d[i]), "+r"(p.d[i + 1])
#define D4(i) D2(i), D2(i + 2)
#define D12(i) D4(i), D4(i + 4), D4(i + 8)
#define D40(i) D12(i), D12(i + 12), D12(i + 24), D4(i + 36)
#define D128(i) D40(i), D40(i + 40), D40(i + 80), D4(i + 120), D4(i + 124)
#define TEN(t) ",%" #t "0,%" #t "1,%" #t "2,%" #t "3,%" #t "4,%" #t "5,%" #t "6,%" #t "7,%" #t "8,%" #t "9"
#define NAMES2 "{%9,%10}"
#define NAMES4 "{%9,%10,%11,%12}"
#define NAMES12 "{%9" TEN(1) ",%20}"
#define NAMES40 "{%9" TEN(1) TEN(2) TEN(3) ",%40,%41,%42,%43,%44,%45,%46,%47,%48}"
#define NAMES128 "{%9" TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) TEN(6) TEN(7) TEN(8) TEN(9) TEN(10) TEN(11) TEN(12) \
                 ",%130,%131,%132,%133,%134,%135,%136}"
#define SHARED ", %0, %1, keeps"
#define REGISTERS ", {%2,%3,%4,%5}, %1, keeps"

#define WGMMA(count, spelling, operands) \
  "{ .reg .pred keeps; setp.ne.b32 keeps, %8, 0; wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned." spelling \
  " " NAMES##count operands "; wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; }"
#define MMA(count, spelling, operands) "mma.sync.aligned." spelling " " NAMES##count operands NAMES##count ";"

// X(kind, registers of sums, spelling, other operands, format of A, of B, of the sums)
#define FORMS(X)                                                                            \
  X(WGMMA, 12, "m64n24k16.f32.f16.f16", SHARED ", 1, 1, 0, 0", kF16, kF16, kF32)            \
  X(WGMMA, 40, "m64n80k16.f32.f16.f16", REGISTERS ", 1, 1, 0", kF16, kF16, kF32)            \
  X(WGMMA, 40, "m64n80k16.f32.f16.f16", REGISTERS ", 1, 1, 1", kF16, kF16, kF32)            \
  X(WGMMA, 12, "m64n24k16.f32.f16.f16", SHARED ", -1, 1, 1, 0", kF16, kF16, kF32)           \
  X(WGMMA, 12, "m64n48k16.f16.f16.f16", SHARED ", 1, -1, 1, 1", kF16, kF16, kF16)           \
  X(WGMMA, 2, "m64n8k16.f16.f16.f16", REGISTERS ", -1, -1, 0", kF16, kF16, kF16)            \
  X(WGMMA, 128, "m64n256k16.f32.bf16.bf16", SHARED ", 1, 1, 0, 0", kBf16, kBf16, kF32)      \
  X(WGMMA, 4, "m64n8k16.f32.bf16.bf16", REGISTERS ", -1, 1, 1", kBf16, kBf16, kF32)         \
  X(WGMMA, 12, "m64n24k8.f32.tf32.tf32", SHARED ", 1, -1", kF32, kF32, kF32)                \
  X(WGMMA, 4, "m64n8k8.f32.tf32.tf32", REGISTERS ", 1, 1", kF32, kF32, kF32)                \
  X(WGMMA, 12, "m64n24k32.f32.e4m3.e4m3", REGISTERS ", 1, 1", kE4m3, kE4m3, kF32)           \
  X(WGMMA, 12, "m64n24k32.f32.e5m2.e5m2", REGISTERS ", 1, 1", kE5m2, kE5m2, kF32)           \
  X(WGMMA, 12, "m64n24k32.f32.e4m3.e5m2", SHARED ", -1, 1", kE4m3, kE5m2, kF32)             \
  X(WGMMA, 12, "m64n48k32.f16.e4m3.e4m3", REGISTERS ", 1, 1", kE4m3, kE4m3, kF16)           \
  X(WGMMA, 12, "m64n48k32.f16.e5m2.e4m3", SHARED ", 1, -1", kE5m2, kE4m3, kF16)             \
  X(WGMMA, 12, "m64n24k32.s32.s8.s8", SHARED, kInteger, kInteger, kInteger)                 \
  X(WGMMA, 4, "m64n8k32.satfinite.s32.u8.s8", REGISTERS, kInteger, kInteger, kInteger)      \
  X(WGMMA, 4, "m64n8k32.satfinite.s32.u8.u8", SHARED, kInteger, kInteger, kInteger)         \
  X(WGMMA, 12, "m64n24k256.s32.b1.b1.and.popc", SHARED, kInteger, kInteger, kInteger)       \
  X(WGMMA, 4, "m64n8k256.s32.b1.b1.and.popc", REGISTERS, kInteger, kInteger, kInteger)      \
  X(MMA, 4, "m16n8k32.row.col.f32.e4m3.e4m3.f32", ",{%2,%3,%4,%5},{%6,%7},", kE4m3, kE4m3, kF32) \
  X(MMA, 4, "m16n8k32.row.col.f32.e5m2.e4m3.f32", ",{%2,%3,%4,%5},{%6,%7},", kE5m2, kE4m3, kF32) \
  X(MMA, 2, "m16n8k32.row.col.f16.e4m3.e5m2.f16", ",{%2,%3,%4,%5},{%6,%7},", kE4m3, kE5m2, kF16) \
  X(MMA, 4, "m16n8k16.row.col.f32.e5m2.e5m2.f32", ",{%2,%3},{%6},", kE5m2, kE5m2, kF32)     \
  X(MMA, 2, "m16n8k16.row.col.f16.e4m3.e4m3.f16", ",{%2,%3},{%6},", kE4m3, kE4m3, kF16)

struct Format {
  unsigned exponentBits, fractionBits;
};
constexpr Format kF32{8, 23}, kF16{5, 10}, kBf16{8, 7}, kE4m3{4, 3}, kE5m2{5, 2}, kInteger{0, 31};

enum Values { kNearOne, kSpread, kTiny, kAny };

uint32_t randomNumber(Format format, Values values) {
  const uint32_t bits = randomBits(), choice = randomBits();
  if (format.exponentBits == 0) return values == kAny ? 0x7fffffff + (bits & 0xffff) - 0x8000 : bits;
  const uint32_t top = (1U << format.exponentBits) - 1, bias = top / 2, reach = bias < 12 ? bias : 12;
  const uint32_t exponent = values == kNearOne  ? bias - 2 + choice % 4
                            : values == kSpread ? bias - reach + choice % (reach + reach / 2)
                            : values == kTiny   ? (choice >> 8 & 1) * (bias / 2) + choice % 3
                                                : choice % (top + 1);
  const uint32_t fraction = choice >> 24 < 48 ? 0 : bits & ((1U << format.fractionBits) - 1);
  return ((bits >> 31 << format.exponentBits | (choice >> 24 < 16 ? 0 : exponent)) << format.fractionBits) | fraction;
}

std::vector<uint32_t> randomWords(size_t count, Format format, Values values) {
  std::vector<uint32_t> words(count);
  for (uint32_t& word : words) {
    for (unsigned at = 0; at < 32; at += 1 + format.exponentBits + format.fractionBits)
      word |= randomNumber(format, values) << at;
  }
  return words;
}

/// An odd one starts anywhere, and has a base offset.
uint64_t descriptor(uint64_t swizzle, bool isOdd) {
  const uint64_t start = isOdd ? randomBits() % 256 : randomBits() % 4 * 64;
  const uint64_t leading = isOdd ? randomBits() % 48 : 64, stride = isOdd ? randomBits() % 48 : 32;
  return start | leading << 16 | stride << 32 | uint64_t{isOdd ? randomBits() % 8 : 0} << 49 | swizzle << 62;
}

void run(void (*kernel)(Inputs), unsigned sums, const char* name, Format a, Format b, Format d) {
  for (unsigned round = 0; round < 12; ++round) {
    const auto values = static_cast<Values>(round < 8 ? round / 2 : kNearOne);
    const uint64_t ofA = descriptor((round + 1) % 4, round >= 8), ofB = descriptor(round % 4, round >= 8);
    std::vector<uint32_t> image = randomWords(kImageWords, b, values), registers = randomWords(kThreads * 4, a, values);
    const Inputs in{onDevice(image), onDevice(registers), onDevice(randomWords(kThreads * sums, d, values)),
                    ofA,             ofB,                 round % 4 != 1};
    kernel<<<1, kThreads, kImageWords * sizeof(uint32_t)>>>(in);
    printf("%s #%u", name, round);
    printDigest(in.sums, kThreads * sums);
    for (uint32_t* memory : {in.image, in.a, in.sums}) cudaFree(memory);
  }
}

template <int Form>
__global__ void multiply(Inputs in);

#define KERNEL(kind, count, spelling, operands, a, b, d)                               \
  template <>                                                                          \
  __global__ void multiply<__COUNTER__ - kFirstKernel - 1>(Inputs in) {                \
    Product<count> p(in);                                                              \
    asm volatile(kind(count, spelling, operands) : FIXED, D##count(0) : : "memory");   \
  }
constexpr int kFirstKernel = __COUNTER__;
FORMS(KERNEL)

int main(int count, char**) {
  dumps = count > 1;
  constexpr int kFirstRun = __COUNTER__;
#define RUN(kind, count, spelling, operands, a, b, d) \
  run(multiply<__COUNTER__ - kFirstRun - 1>, count, spelling, a, b, d);
  FORMS(RUN)
}
