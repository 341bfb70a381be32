#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace warpscope {

// X(enumerator, name in JSON, name for people, with the marks of `Terms`).
// Each thing that can hold a launch up is declared once, here.
#define WARPSCOPE_TIME_LIMITS(X)                                \
  X(Launch, "launch", "launch overhead")                        \
  X(BlockStarts, "block_starts", "starting {{blocks}}")         \
  X(Latency, "latency", "latency")                              \
  X(Issue, "issue", "instruction issue")                        \
  X(Fp32, "fp32", "FP32 arithmetic")                            \
  X(Fp64, "fp64", "FP64 arithmetic")                            \
  X(Integer, "integer", "integer arithmetic")                   \
  X(SpecialFunctions, "special_functions", "special functions") \
  X(Tensor, "tensor", "tensor cores")                           \
  X(SharedAndL1, "shared_and_l1", "{{shared}} memory and L1")   \
  X(L2, "l2", "L2 bandwidth")                                   \
  X(Dram, "dram", "DRAM bandwidth")                             \
  X(Atomics, "atomics", "atomics")

#define WARPSCOPE_ENUMERATOR(enumerator, name, label) enumerator,
enum class TimeLimit { WARPSCOPE_TIME_LIMITS(WARPSCOPE_ENUMERATOR) };
#undef WARPSCOPE_ENUMERATOR

struct TimeLimitInfo {
  TimeLimit limit;
  std::string_view name, label;
};

#define WARPSCOPE_INFO(enumerator, name, label) TimeLimitInfo{TimeLimit::enumerator, name, label},
inline constexpr std::array kTimeLimits{WARPSCOPE_TIME_LIMITS(WARPSCOPE_INFO)};
#undef WARPSCOPE_INFO

constexpr const TimeLimitInfo& infoOf(TimeLimit limit) { return kTimeLimits.at(static_cast<size_t>(limit)); }

/// What Nsight Compute's hit rates and shares follow from. Like it, this takes the caches to be empty at first.
struct Utilization {
  uint64_t l1Sectors = 0, l1Hits = 0;
  uint64_t dramReadBytes = 0, dramWriteBytes = 0;
  /// The launch's time, times the share of the warp slots, of the busiest pipe and of the busiest memory that it uses.
  double warpSlotSeconds = 0, computeSeconds = 0, memorySeconds = 0;

  bool operator==(const Utilization&) const = default;
};

/// Where the time of a launch, or of all launches of a kernel, would go on the real card.
struct TimeEstimate {
  /// For each limit, the time that the launch would take if nothing else held it up.
  std::array<double, kTimeLimits.size()> seconds{};
  uint64_t l1Wavefronts = 0;  ///< Of shared and global accesses, which take turns in one unit.
  uint64_t l2Bytes = 0;
  uint64_t dramBytes = 0;
  uint64_t coldDramBytes = 0;  ///< The same if earlier work had left nothing in L2.
  /// The part of the latency limit that is spent waiting for global memory and for blocks to start.
  double memoryLatency = 0;
  /// What each of `seconds` would lose if every global load and store were coalesced.
  std::array<double, kTimeLimits.size()> savedByCoalescing{};
  /// The same if no register were spilled, and if each thread's arrays were in registers.
  std::array<double, kTimeLimits.size()> costOfSpills{}, costOfLocalArrays{};
  double repeatedSeconds = 0;  ///< The whole time of the same launch made again at once, which finds its data in L2.
  uint64_t spillRequests = 0;  ///< The loads and stores in local memory that spills add.
  Utilization utilization;

  double& operator[](TimeLimit limit) { return seconds.at(static_cast<size_t>(limit)); }
  double operator[](TimeLimit limit) const { return seconds.at(static_cast<size_t>(limit)); }

  /// The launch overhead, and then the other limits as they overlap.
  double total() const;
  TimeLimit bottleneck() const;

  TimeEstimate& operator+=(const TimeEstimate& other);
  bool operator==(const TimeEstimate&) const = default;
};

}  // namespace warpscope
