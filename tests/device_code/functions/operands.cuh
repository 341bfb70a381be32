// The operands at which each function is tried. Changing one needs a new recording.
#pragma once

#include <cfloat>
#include <cstdint>

using Bits = unsigned long long;

enum class Type { None, Int, Long, Float, Double, Half, Half2, Bfloat, Bfloat2 };

constexpr int kEdges = 64;
constexpr float kInfinity = __builtin_inff(), kNan = __builtin_nanf("");

// Each table begins with its most dangerous values, since those are tried in every combination.
// clang-format off
constexpr float kFloats[kEdges] = {
    kNan, -kInfinity, 0, -2.5f, 3e-39f, 5e9f, -0.0f, kInfinity, 1, -1, 0.7f, FLT_MAX,
    -FLT_MAX, FLT_MIN, -FLT_MIN, 0x1p-149f, -0x1.fffffcp-127f, 0.5f, -0.5f, 1.5f, 2, 3, -3, 0x1.fffffep-2f,
    0x1.fffffep-1f, 0x1.000002p0f, 0x1.002p0f, 0x1.01p0f, -0x1.006p0f, 0.1f, -0.3f, 1e-4f, -1e-20f, 0x1p-25f, 3.1415927f,
    1.5707964f, 7.25f, -9.9f, 20.5f, 35.01f, 88.5f, 89, -100, -104.5f, 127.5f, -140, 255.5f, 300, 65504, 65520, -40000.5f,
    0x1.000002p23f, -0x1.fffffep22f, 0x1.000002p22f, 0x1p31f, -0x1p31f, 0x1.fffffep30f, 0x1p32f, 0x1p63f, -0x1p63f,
    0x1p64f, -1e19f, 1e30f, 0x1.8p126f};

constexpr double kDoubles[kEdges] = {
    kNan, -kInfinity, 0, -2.5, 3e-309, 5e19, -0.0, kInfinity, 1, -1, 0.7, DBL_MAX,
    -DBL_MAX, DBL_MIN, -DBL_MIN, 0x1p-1074, -0x1.ffffffffffffep-1023, 0.5, -0.5, 1.5, 2, 3, -3, 0x1.fffffffffffffp-2,
    0x1.fffffffffffffp-1, 0x1.0000000000001p0, 0x1.0020000000001p0, 0x1.0100000000001p0, -0x1.000001p0, 0.1, -0.3, 1e-4,
    -1e-200, 3e-39, 3.141592653589793, 1.5707963267948966, 7.25, -9.9, 20.5, 171.5, 709.5, 710.25, -720, -745.5, 1023.5,
    -1060, 26.5, 65520, -40000.5, 0x1.0000000000001p52, -0x1.fffffffffffffp51, 2147483647.5, -2147483648.5, 4294967295.5,
    0x1p31, 0x1p63, -0x1p63, 0x1.fffffffffffffp62, 0x1p64, -1e19, 0x1.ffffffp127, 1e200, -0x1p-150, 0x1.8p1022};

constexpr uint32_t kInts[kEdges] = {
    0x80000000, 0xffffffff, 0, 0x7fffffff, 0x01000003, 0x80ff7f01, 1, 32, 0x7fff8000, 0x8000ffff, 0xfffffffd, 5,
    2, 3, 7, 8, 15, 16, 24, 31, 33, 63, 64, 127, 128, 149, 255, 257, 277, 1023, 1074, 2049, 2051, 2100, 32767, 32768, 65504,
    65519, 65520, 65535, 0xffffff82, 0xffffff6b, 0xfffffeea, 0xfffffc02, 0xfffffbce, 0xffff8000, 0x00800000, 0x00ffffff,
    0x01000001, 0x01010001, 0xfefffffd, 0x7fffffbf, 0x7fffffc0, 0x80000001, 0x80808080, 0x7f7f7f7f, 0x80008000,
    0x00010001, 0x12345678, 0x9abcdef0, 0xdeadbeef, 0x55555555, 0xaaaaaaaa, 0x7f800001};

constexpr Bits kLongs[kEdges] = {
    1ull << 63, ~0ull, 0, ~0ull >> 1, (1ull << 53) + 3, 0x80ff7f0100ff8001, 1, 64, 1ull << 32, 0xffffffff, ~2ull, 5,
    2, 3, 31, 32, 63, 65, 127, 257, 1074, 2049, 2051, 65519, 65520, ~125ull, ~1073ull, ~65519ull, 0x1000001, 0x1000003,
    0x1010001, ~0x1000002ull, 0x7fffffff, 0x80000000, ~0x7fffffffull, ~0x80000000ull, 0x100000001, 0x10000010000,
    0x10000010001, 0x10100000001, (1ull << 53) - 1, 1ull << 53, (1ull << 53) + 1, ~(1ull << 53), ~((1ull << 53) + 2),
    0x4000004000000001, 0x4040000000000001, 0x7fffff8000000000, 0x7fffffbfffffffff, 0x7fffffc000000000,
    0x7ffffffffffffdff, 0x7ffffffffffffe00, 0x8000000000000001, 0x8000000000000400, 0x8000000000000401,
    0x8000008000000001, 0xffffff7fffffffff, 0xfffffffffffffbff, 0x0123456789abcdef, 0xfedcba9876543210,
    0x5555555555555555, 0xaaaaaaaaaaaaaaaa, 0x7ff0000000000001, 0xffffffff00000000};

constexpr uint16_t kHalves[kEdges] = {
    0x7e00, 0xfc00, 0x0000, 0xc100, 0x0123, 0x7bff, 0x8000, 0x7c00, 0x3c00, 0xbc00, 0x399a, 0x3c01,
    0xfbff, 0x0400, 0x8400, 0x0001, 0x83ff, 0x3800, 0xb800, 0x3e00, 0x4000, 0x4200, 0xc200, 0x37ff, 0x3bff, 0x2e66, 0xb4cd,
    0x068e, 0x4248, 0x3e48, 0x4740, 0xc8f3, 0x4d20, 0x498b, 0x498c, 0xcc55, 0x4bff, 0x4c00, 0xce00, 0xce40, 0x57f8, 0x5800,
    0xd808, 0x5bfc, 0x5c00, 0x5cb0, 0x63ff, 0x6401, 0x6800, 0x77ff, 0x7800, 0xf800, 0xf801, 0x1000, 0x1400, 0x9001, 0x44d1,
    0x3555, 0xb555, 0x4500, 0x7c01, 0xfe01, 0x2001, 0xa3ff};

constexpr uint16_t kBfloats[kEdges] = {
    0x7fc0, 0xff80, 0x0000, 0xc020, 0x0023, 0x7f7f, 0x8000, 0x7f80, 0x3f80, 0xbf80, 0x3f33, 0x3f81,
    0xff7f, 0x0080, 0x8080, 0x0001, 0x807f, 0x3f00, 0xbf00, 0x3fc0, 0x4000, 0x4040, 0xc040, 0x3eff, 0x3f7f, 0x3dcd, 0xbe9a,
    0x38d2, 0x4049, 0x3fc9, 0x40e8, 0xc11e, 0x41a4, 0x42b1, 0x42b2, 0xc2b8, 0x42ff, 0x4300, 0xc301, 0xc305, 0x437f, 0x4380,
    0x46ff, 0x4700, 0xc701, 0x4780, 0x4eff, 0x4f00, 0xcf01, 0x4f80, 0x5eff, 0x5f00, 0xdf01, 0x5f80, 0x3b80, 0xbb81, 0x421a,
    0x3eab, 0x7e80, 0x7ec0, 0x7f81, 0xffc1, 0x1e01, 0x9fff};
// clang-format on

constexpr Bits edgeOf(Type type, int index) {
  const int other = (7 * index + 3) % kEdges;
  switch (type) {
    case Type::Int: return kInts[index];
    case Type::Long: return kLongs[index];
    case Type::Float: return __builtin_bit_cast(uint32_t, kFloats[index]);
    case Type::Double: return __builtin_bit_cast(Bits, kDoubles[index]);
    case Type::Half: return kHalves[index];
    case Type::Half2: return kHalves[index] | Bits{kHalves[other]} << 16;
    case Type::Bfloat: return kBfloats[index];
    case Type::Bfloat2: return kBfloats[index] | Bits{kBfloats[other]} << 16;
    default: return 0;
  }
}

constexpr Bits scrambled(Bits x) {
  for (int round = 0; round < 3; ++round) x = (x ^ x >> 29) * 0x9e3779b97f4a7c15 + 1;
  return x >> 32 | x << 32;
}

/// Any bits at all, or for every other seed a floating-point number between 1/128 and 512 in size.
constexpr Bits randomOf(Type type, int seed, int position) {
  const Bits bits = scrambled(4 * seed + position), scale = scrambled(bits) % 16;
  if (seed % 2 == 0) return bits;
  if (type == Type::Float) return (bits & 0x807fffff) | (120 + scale) << 23;
  return type == Type::Double ? (bits & 0x800fffffffffffff) | (1016 + scale) << 52 : bits;
}

// A search for differences that is wider than the recording can add random cases, in multiples of 32.
#ifndef RANDOM_CASES
#define RANDOM_CASES 0
#endif

constexpr int edgeCases(int arity) { return arity <= 1 ? kEdges : 192; }
constexpr int casesOf(int arity) { return edgeCases(arity) + RANDOM_CASES; }

/// The cases are every combination of the first few edges, and then combinations drawn from all of them.
constexpr Bits operandOf(Type type, int arity, int testCase, int position) {
  if (testCase >= edgeCases(arity)) return randomOf(type, testCase, position);
  const int few = arity <= 1 ? kEdges : arity == 2 ? 12 : arity == 3 ? 5 : 3;
  int rest = testCase, index = 0;
  for (int i = 0; i < arity; ++i, rest /= few) {
    if (i == position) index = rest % few;
  }
  return edgeOf(type, rest == 0 ? index : scrambled(4 * testCase + position) % kEdges);
}
