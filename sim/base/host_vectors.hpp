#pragma once

#include <array>

#include "sim/base/lanes.hpp"

// Warpscope is built for any processor of its kind, but a few loops over lanes gain much from wider vectors.

namespace warpscope {

template <auto Body, typename = decltype(Body)>
struct HostVariants;

// These loops touch the simulated program's memory. Its races are for warpscope to report, not for ThreadSanitizer.
template <auto Body, typename Result, typename... Parameters>
struct HostVariants<Body, Result (*)(Parameters...)> {
  [[gnu::no_sanitize_thread]] static Result plain(Parameters... arguments) { return Body(arguments...); }
#ifdef __x86_64__
  [[gnu::no_sanitize_thread, gnu::target("avx2,bmi,bmi2")]] static Result wide(Parameters... arguments) {
    return Body(arguments...);
  }
#endif
};

/// The function `Body`, compiled for the vectors that this processor has. It must be marked `WARPSCOPE_INLINE`.
template <auto Body>
decltype(Body) forHostVectors() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) return HostVariants<Body>::wide;
#endif
  return HostVariants<Body>::plain;
}

#define WARPSCOPE_INLINE [[gnu::always_inline]] inline

/// `laneBit` as a table, with which compilers turn a loop over a mask into vector code more readily.
inline constexpr auto kLaneBits = [] {
  std::array<LaneMask, kWarpSize> bits;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) bits[lane] = laneBit(lane);
  return bits;
}();

}  // namespace warpscope
