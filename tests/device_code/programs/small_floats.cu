// The 8-bit floats, on the host and on the device. The digests are those of NVIDIA's header, on an H100 and its host.
#include <cuda_fp8.h>

#include <cstdio>

constexpr unsigned kThreads = 256;

__host__ __device__ void mix(unsigned& digest, unsigned value) { digest = (digest ^ value) * 16777619; }

__host__ __device__ unsigned bitsOf(float value) {
  unsigned bits;
  memcpy(&bits, &value, sizeof bits);
  return value != value ? ~0u : bits;
}

template <class One, class Two, class Four>
__host__ __device__ unsigned digestOf(unsigned byte, __nv_fp8_interpretation_t format) {
  unsigned digest = 0;
  One one;
  one.__x = byte;
  for (unsigned value : {bitsOf(float(one)), bitsOf(float(__nv_bfloat16(one))), unsigned(int(one)), unsigned(one),
                         unsigned((unsigned char)one), unsigned(short(one)), unsigned(bool(one))})
    mix(digest, value);
  // Halves that lie on each tie, and on either side of it.
  for (unsigned low : {0x00, 0x01, 0x3f, 0x40, 0x41, 0x7f, 0x80, 0x81, 0xbf, 0xc0, 0xc1, 0xff}) {
    const __half value = __ushort_as_half(byte << 8 | low);
    const float x = value;
    const Four four(make_float4(x, -x, 3 * x, x / 64));
    for (unsigned bits : {unsigned(One(value).__x), unsigned(One(x * 1.000000001).__x), unsigned(One(int(low * byte)).__x),
                          unsigned(Two(make_float2(x, 2 * x)).__x), four.__x, bitsOf(float4(four).z),
                          unsigned(__nv_cvt_float_to_fp8(2 * x, __NV_NOSAT, format))})
      mix(digest, bits);
  }
  return digest;
}

__host__ __device__ unsigned digestOf(unsigned byte) {
  return digestOf<__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3>(byte, __NV_E4M3) +
         3 * digestOf<__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2>(byte, __NV_E5M2);
}

__managed__ unsigned digests[kThreads];
__global__ void convert() { digests[threadIdx.x] = digestOf(threadIdx.x); }

int main() {
  convert<<<1, kThreads>>>();
  cudaDeviceSynchronize();
  unsigned onHost = 0, onDevice = 0;
  for (unsigned byte = 0; byte < kThreads; ++byte) {
    mix(onHost, digestOf(byte)), mix(onDevice, digests[byte]);
  }
  printf("%08x %08x\n", onHost, onDevice);
}
