// Makes kernels of list.inc: for each group one that loads its operands, and one in which they are constants.
#pragma once

#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <math_constants.h>

#include <cmath>
#include <type_traits>
#include <utility>

#include "operands.cuh"

/// As a result's type, any integer. It is widened to 64 bits, which shows whether it has a sign.
using Integer = long long;
struct None {};
/// Around a result's type, says that the group is not to be tried with constants.
template <class T>
struct Variable {};

// clang-format off
template <class T> constexpr Type kTypeOf = Type::None;
template <> constexpr Type kTypeOf<int> = Type::Int;
template <> constexpr Type kTypeOf<long long> = Type::Long;
template <> constexpr Type kTypeOf<float> = Type::Float;
template <> constexpr Type kTypeOf<double> = Type::Double;
template <> constexpr Type kTypeOf<__half> = Type::Half;
template <> constexpr Type kTypeOf<__half2> = Type::Half2;
template <> constexpr Type kTypeOf<__nv_bfloat16> = Type::Bfloat;
template <> constexpr Type kTypeOf<__nv_bfloat162> = Type::Bfloat2;
// clang-format on

template <class R, class TA = None, class TB = None, class TC = None, class TD = None>
struct Signature {
  using Result = R;
  using A = TA;
  using B = TB;
  using C = TC;
  using D = TD;
  static constexpr bool kFolds = true;
  static constexpr Type kOperands[] = {kTypeOf<A>, kTypeOf<B>, kTypeOf<C>, kTypeOf<D>};
  static constexpr int kArity = !std::is_empty_v<A> + !std::is_empty_v<B> + !std::is_empty_v<C> + !std::is_empty_v<D>;
};
template <class R, class A, class B, class C, class D>
struct Signature<Variable<R>, A, B, C, D> : Signature<R, A, B, C, D> {
  static constexpr bool kFolds = false;
};

template <class To, class From>
__device__ __forceinline__ To as(From from) {
  To to{};
  memcpy((void*)&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
  return to;
}

template <class Result, class T>
__device__ __forceinline__ Bits bitsOf(T value) {
  static_assert(std::is_same_v<Result, Integer> ? std::is_integral_v<T> : std::is_same_v<Result, T>);
  if constexpr (std::is_integral_v<T>) return value;
  return as<Bits>(value);
}

template <class T>
struct Three {
  T values[3];
};

template <class T>
__device__ __forceinline__ T* holding(Bits* place, T value) {
  *(T*)place = value;
  return (T*)place;
}

#define GROUP(name, ...)                                                             \
  struct name : Signature<__VA_ARGS__> {                                             \
    static __device__ __forceinline__ void evaluate(Bits* out, A a, B b, C c, D d) { \
      [[maybe_unused]] int n;                                                        \
      [[maybe_unused]] bool p, q;                                                    \
      [[maybe_unused]] A r, s;
#define ROW(text, ...)                  \
  *out = bitsOf<Result>((__VA_ARGS__)); \
  ++out;
#define ROW_WITHIN(text, bound, ...) ROW(text, __VA_ARGS__)
#define END \
  }         \
  }         \
  ;
#include "list.inc"

template <class Group>
__device__ __forceinline__ void evaluateAt(Bits* out, Bits a, Bits b, Bits c, Bits d) {
  Group::evaluate(out, as<typename Group::A>(a), as<typename Group::B>(b), as<typename Group::C>(c),
                  as<typename Group::D>(d));
}

/// Each thread takes one case.
template <class Group>
__global__ void withVariables(Bits* results, int rows, const Bits* operands) {
  const int testCase = blockIdx.x * blockDim.x + threadIdx.x;
  const Bits* own = operands + 4 * testCase;
  evaluateAt<Group>(results + testCase * rows, own[0], own[1], own[2], own[3]);
}

// Each costs as much to compile as the whole list.
#ifndef CONSTANT_CASES
#define CONSTANT_CASES 6
#endif

constexpr int constantCase(int arity, int index) { return arity <= 1 ? index : (29 * index + 2) % edgeCases(arity); }

template <class Group, int index, int position>
constexpr Bits kConstant =
    operandOf(Group::kOperands[position], Group::kArity, constantCase(Group::kArity, index), position);

template <class Group, int... index>
__device__ __forceinline__ void evaluateEach(Bits* results, int rows, std::integer_sequence<int, index...>) {
  (evaluateAt<Group>(results + index * rows, kConstant<Group, index, 0>, kConstant<Group, index, 1>,
                     kConstant<Group, index, 2>, kConstant<Group, index, 3>),
   ...);
}

template <class Group>
__global__ void withConstants(Bits* results, int rows) {
  evaluateEach<Group>(results, rows, std::make_integer_sequence<int, CONSTANT_CASES>());
}
