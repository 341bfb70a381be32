#pragma once

#include <array>
#include <string_view>

namespace warpscope {

// X(member, name in a profile). docs/time-estimate.md says what each is, and how it is measured.
// A profile that leaves one out gets the H100's, so sizes and rates are shares or per SM where they can be.
#define WARPSCOPE_TIMING_CONSTANTS(X)               \
  X(launchSeconds, "launch_seconds")                \
  X(callSeconds, "call_seconds")                    \
  X(eventSeconds, "event_seconds")                  \
  X(drainSeconds, "drain_seconds")                  \
  X(waitSeconds, "wait_seconds")                    \
  X(copySeconds, "copy_seconds")                    \
  X(pinnedShare, "pinned_share")                    \
  X(pageableShare, "pageable_share")                \
  X(blockStartCycles, "block_start_cycles")         \
  X(blockLatency, "block_latency_cycles")           \
  X(arithmeticLatency, "arithmetic_latency_cycles") \
  X(barrierLatency, "barrier_latency_cycles")       \
  X(sharedLatency, "shared_latency_cycles")         \
  X(l1Latency, "l1_latency_cycles")                 \
  X(l2Latency, "l2_latency_cycles")                 \
  X(dramLatency, "dram_latency_cycles")             \
  X(dramSpread, "dram_spread_cycles")               \
  X(integerLanes, "integer_lanes_per_sm")           \
  X(specialLanes, "special_lanes_per_sm")           \
  X(tensorFmas, "tensor_fmas_per_sm")               \
  X(tensorPeakFmas, "tensor_peak_fmas_per_sm")      \
  X(l1Bytes, "l1_and_shared_bytes_per_sm")          \
  X(l2SectorCycles, "l2_sector_cycles")             \
  X(l2LineCycles, "l2_line_cycles")                 \
  X(l2StoreCycles, "l2_store_cycles")               \
  X(portCycles, "port_cycles")                      \
  X(l2KeptShare, "l2_kept_share")                   \
  X(dramShare, "dram_share")                        \
  X(dramScatteredShare, "dram_scattered_share")     \
  X(atomicSectorCycles, "atomic_sector_cycles")     \
  X(atomicTurnCycles, "atomic_turn_cycles")         \
  X(floatAtomicCycles, "float_atomic_turn_cycles")  \
  X(sharedAtomicCycles, "shared_atomic_cycles")     \
  X(sharedRetryCycles, "shared_atomic_retry_cycles")

/// What the time estimate needs to know about a card beyond its data sheet.
struct TimingConstants {
#define WARPSCOPE_MEMBER(member, name) double member = 0;
  WARPSCOPE_TIMING_CONSTANTS(WARPSCOPE_MEMBER)
#undef WARPSCOPE_MEMBER
  bool measured = false;  ///< By the microbenchmarks, on this very card.
};

struct TimingField {
  double TimingConstants::* member;
  std::string_view name;
};

#define WARPSCOPE_FIELD(member, name) TimingField{&TimingConstants::member, name},
inline constexpr std::array kTimingFields{WARPSCOPE_TIMING_CONSTANTS(WARPSCOPE_FIELD)};
#undef WARPSCOPE_FIELD

}  // namespace warpscope
