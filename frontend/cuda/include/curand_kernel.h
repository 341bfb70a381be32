// cuRAND's device API for its XORWOW, Philox and MRG32k3a generators. See docs/libraries.md.
// The numbers are cuRAND's, but the code is not, so neither are the instruction counts.
#ifndef CURAND_KERNEL_H_
#define CURAND_KERNEL_H_

#include <math.h>

#include "curand.h"

extern "C++" {

#include "warpscope/random_engines.h"

#define __WARPSCOPE_FOR_ANY_STATE(Result) \
  template <typename State>               \
  __WARPSCOPE_HOST_DEVICE Result

__WARPSCOPE_FOR_ANY_STATE(void) skipahead(unsigned long long numbers, State* state) {
  State copy = *state;
  __warpscope::random::skip(copy, numbers);
  *state = copy;
}

__WARPSCOPE_FOR_ANY_STATE(void) skipahead_sequence(unsigned long long sequences, State* state) {
  State copy = *state;
  __warpscope::random::skipSequences(copy, sequences);
  *state = copy;
}

// MRG32k3a calls its stretches of 2^76 numbers subsequences, and has 2^51 of them in a sequence.
__WARPSCOPE_HOST_DEVICE void skipahead_subsequence(unsigned long long count, curandStateMRG32k3a* state) {
  skipahead_sequence<curandStateMRG32k3a>(count, state);
}
__WARPSCOPE_HOST_DEVICE void skipahead_sequence(unsigned long long count, curandStateMRG32k3a* state) {
  for (; count > 0; count -= count < 4096 ? count : 4096)
    skipahead_subsequence((count < 4096 ? count : 4096) << 51, state);
}

__WARPSCOPE_FOR_ANY_STATE(void)
curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset, State* state) {
  State fresh;
  __warpscope::random::seed(fresh, seed);
  __warpscope::random::skipSequences(fresh, sequence);
  __warpscope::random::skip(fresh, offset);
  *state = fresh;
}

__WARPSCOPE_FOR_ANY_STATE(unsigned) curand(State* state) { return __warpscope::random::next(*state); }

namespace __warpscope {
namespace random {

// These give numbers in (0, 1].
__WARPSCOPE_FOR_ANY_STATE(float) unitFloat(State& state) { return fmaf((float)next(state), 0x1p-32F, 0x1p-33F); }
__WARPSCOPE_FOR_ANY_STATE(double) unitDouble(State& state) {
  const Count low = next(state), high = next(state);
  return (double)(low ^ high << 21) * 0x1p-53 + 0x1p-54;
}
__WARPSCOPE_HOST_DEVICE double unitDouble(curandStateMRG32k3a& state) { return draw(state) * 2.3283065498378288e-10; }
__WARPSCOPE_HOST_DEVICE float unitFloat(curandStateMRG32k3a& state) { return (float)unitDouble(state); }

// For a large mean, by Hoermann's transformed rejection (1993). In doubles it would need so many registers that a block
// of 1,024 threads could not run. Stirling's series gives the probability with no large terms that cancel.
__WARPSCOPE_FOR_ANY_STATE(unsigned) poissonByRejection(State& state, float lambda) {
  const float b = 0.931F + 2.53F * sqrtf(lambda), a = 0.02483F * b - 0.059F;
  for (;;) {
    const float u = unitFloat(state) - 0.5F, v = unitFloat(state), edge = 0.5F - fabsf(u);
    const float k = floorf((2 * a / edge + b) * u + lambda + 0.43F);
    if (edge >= 0.07F && v <= 0.9277F - 3.6224F / (b - 2)) return (unsigned)k;
    if (k < 1 || (edge < 0.013F && v > edge)) continue;
    const float height = v * (1.1239F + 1.1328F / (b - 3.4F)) / (a / (edge * edge) + b), excess = k - lambda;
    if (logf(height * sqrtf(6.2831855F * k)) <= excess - k * log1pf(excess / lambda) - 1 / (12 * k)) return (unsigned)k;
  }
}

}  // namespace random
}  // namespace __warpscope

__WARPSCOPE_FOR_ANY_STATE(float) curand_uniform(State* state) { return __warpscope::random::unitFloat(*state); }
__WARPSCOPE_FOR_ANY_STATE(double) curand_uniform_double(State* state) {
  return __warpscope::random::unitDouble(*state);
}
__WARPSCOPE_HOST_DEVICE double curand_uniform_double(curandStatePhilox4_32_10* state) {
  return (curand(state) + 1.0) * 0x1p-32;
}

__WARPSCOPE_FOR_ANY_STATE(float2) curand_normal2(State* state) {
  const float radius = sqrtf(-2 * logf(curand_uniform(state))), angle = 6.2831855F * curand_uniform(state);
  return make_float2(radius * sinf(angle), radius * cosf(angle));
}

__WARPSCOPE_FOR_ANY_STATE(double2) curand_normal2_double(State* state) {
  const double radius = sqrt(-2 * log(__warpscope::random::unitDouble(*state)));
  const double angle = 6.283185307179586 * __warpscope::random::unitDouble(*state);
  return make_double2(radius * sin(angle), radius * cos(angle));
}

__WARPSCOPE_FOR_ANY_STATE(float2) curand_log_normal2(State* state, float mean, float stddev) {
  const float2 pair = curand_normal2(state);
  return make_float2(expf(mean + stddev * pair.x), expf(mean + stddev * pair.y));
}

__WARPSCOPE_FOR_ANY_STATE(double2) curand_log_normal2_double(State* state, double mean, double stddev) {
  const double2 pair = curand_normal2_double(state);
  return make_double2(exp(mean + stddev * pair.x), exp(mean + stddev * pair.y));
}

// Box and Muller's method makes two numbers. The second waits in the state, where the flag says which kind it is, and
// is dropped if the other kind is asked for next.
#define __WARPSCOPE_ONE_OF_PAIR(Real, suffix, kind, pair)       \
  const bool isWaiting = state->boxmuller_flag##suffix == kind; \
  state->boxmuller_flag##suffix = isWaiting ? 0 : kind;         \
  if (isWaiting) return state->boxmuller_extra##suffix;         \
  const Real##2 both = pair;                                    \
  state->boxmuller_extra##suffix = both.y;                      \
  return both.x

__WARPSCOPE_FOR_ANY_STATE(float) curand_normal(State* state) {
  __WARPSCOPE_ONE_OF_PAIR(float, , 1, curand_normal2(state));
}
__WARPSCOPE_FOR_ANY_STATE(double) curand_normal_double(State* state) {
  __WARPSCOPE_ONE_OF_PAIR(double, _double, 1, curand_normal2_double(state));
}
__WARPSCOPE_FOR_ANY_STATE(float) curand_log_normal(State* state, float mean, float stddev) {
  __WARPSCOPE_ONE_OF_PAIR(float, , 2, curand_log_normal2(state, mean, stddev));
}
__WARPSCOPE_FOR_ANY_STATE(double) curand_log_normal_double(State* state, double mean, double stddev) {
  __WARPSCOPE_ONE_OF_PAIR(double, _double, 2, curand_log_normal2_double(state, mean, stddev));
}

#undef __WARPSCOPE_ONE_OF_PAIR

__WARPSCOPE_FOR_ANY_STATE(unsigned) curand_poisson(State* state, double lambda) {
  if (lambda > 4000) return (unsigned)(sqrt(lambda) * curand_normal_double(state) + lambda + 0.5);
  if (lambda >= 64) return __warpscope::random::poissonByRejection(*state, (float)lambda);
  unsigned events = 0;
  for (float product = expf((float)lambda); (product *= curand_uniform(state)) > 1;) ++events;
  return events;
}

// Philox makes four words at a time. The parts of a braced list are evaluated in order.
__WARPSCOPE_HOST_DEVICE uint4 curand4(curandStatePhilox4_32_10* state) {
  return {curand(state), curand(state), curand(state), curand(state)};
}

__WARPSCOPE_HOST_DEVICE float4 curand_uniform4(curandStatePhilox4_32_10* state) {
  return {curand_uniform(state), curand_uniform(state), curand_uniform(state), curand_uniform(state)};
}

__WARPSCOPE_HOST_DEVICE double2 curand_uniform2_double(curandStatePhilox4_32_10* state) {
  return {__warpscope::random::unitDouble(*state), __warpscope::random::unitDouble(*state)};
}

__WARPSCOPE_HOST_DEVICE float4 curand_normal4(curandStatePhilox4_32_10* state) {
  const float2 first = curand_normal2(state), second = curand_normal2(state);
  return {first.x, first.y, second.x, second.y};
}

__WARPSCOPE_HOST_DEVICE float4 curand_log_normal4(curandStatePhilox4_32_10* state, float mean, float stddev) {
  const float2 first = curand_log_normal2(state, mean, stddev), second = curand_log_normal2(state, mean, stddev);
  return {first.x, first.y, second.x, second.y};
}

#undef __WARPSCOPE_FOR_ANY_STATE
}

#endif
