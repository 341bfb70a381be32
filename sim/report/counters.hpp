#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace warpscope {

// X(member, name in JSON, meaning). Each counter is declared once, here.
#define WARPSCOPE_COUNTERS(X)                                                                                          \
  X(warpInstructions, "warp_instructions", "PTX instructions issued, once for each warp")                              \
  X(threadInstructions, "thread_instructions", "the same, once for each active lane; ideally 32 times as many")        \
  X(branches, "branches", "conditional branches executed by a warp")                                                   \
  X(divergentBranches, "divergent_branches", "branches at which the warp's lanes went different ways")                 \
  X(globalLoadRequests, "global_load_requests", "warp-wide loads from global memory")                                  \
  X(globalLoadSectors, "global_load_sectors", "32-byte sectors that they touched")                                     \
  X(globalLoadSectorsIdeal, "global_load_sectors_ideal", "sectors that they would touch if perfectly coalesced")       \
  X(globalStoreRequests, "global_store_requests", "warp-wide stores to global memory")                                 \
  X(globalStoreSectors, "global_store_sectors", "32-byte sectors that they touched")                                   \
  X(globalStoreSectorsIdeal, "global_store_sectors_ideal", "sectors that they would touch if perfectly coalesced")     \
  X(sharedLoadRequests, "shared_load_requests", "warp-wide loads from shared memory")                                  \
  X(sharedLoadWavefronts, "shared_load_wavefronts", "passes through the banks that they took")                         \
  X(sharedLoadWavefrontsIdeal, "shared_load_wavefronts_ideal", "passes that they would take with no bank conflict")    \
  X(sharedStoreRequests, "shared_store_requests", "warp-wide stores to shared memory")                                 \
  X(sharedStoreWavefronts, "shared_store_wavefronts", "passes through the banks that they took")                       \
  X(sharedStoreWavefrontsIdeal, "shared_store_wavefronts_ideal", "passes that they would take with no bank conflict")  \
  X(bankConflicts, "bank_conflicts", "wavefronts of shared loads and stores beyond the ideal")                         \
  X(localRequests, "local_requests", "warp-wide loads and stores in local memory")                                     \
  X(constantRequests, "constant_requests", "warp-wide loads from constant memory")                                     \
  X(constantAddresses, "constant_addresses", "distinct addresses that they read, in turn; ideally one each")           \
  X(barriers, "barriers", "arrivals of a warp at a block barrier")                                                     \
  X(atomicRequests, "atomic_requests", "warp-wide atomic instructions")                                                \
  X(atomics, "atomics", "atomic operations, once for each active lane")                                                \
  X(atomicConflicts, "atomic_conflicts", "those that queued behind another lane's on the same address")                \
  X(flops16, "flops_fp16", "half-precision operations; a fused multiply-add is two")                                   \
  X(flops32, "flops_fp32", "single-precision operations")                                                              \
  X(flops64, "flops_fp64", "double-precision operations")                                                              \
  X(doubleConversions, "double_conversions", "conversions between float and double, once for each active lane")        \
  X(globalAtomics, "global_atomics", "the atomic operations in global memory")                                         \
  X(globalAtomicConflicts, "global_atomic_conflicts", "those that queued behind another lane's")                       \
  X(sharedAtomics, "shared_atomics", "the atomic operations in shared memory")                                         \
  X(sharedAtomicConflicts, "shared_atomic_conflicts", "those that queued behind another lane's")                       \
  X(tensorFlops8, "tensor_flops_8bit", "operations of tensor cores on 8-bit integers and floats")                      \
  X(tensorFlops16, "tensor_flops_16bit", "the same on halves and bfloat16")                                            \
  X(tensorFlops32, "tensor_flops_tf32", "the same on TF32")                                                            \
  X(tensorFlops64, "tensor_flops_fp64", "the same on doubles")                                                         \
  X(matrixLoadWavefronts, "matrix_load_wavefronts", "the wavefronts of shared loads that are ldmatrix's")              \
  X(matrixStoreWavefronts, "matrix_store_wavefronts", "the wavefronts of shared stores that are stmatrix's")           \
  X(asyncCopyWavefronts, "async_copy_wavefronts", "the wavefronts of shared stores that are cp.async's")               \
  X(asyncCopyRefetches, "async_copy_refetches", "the loaded sectors that a cp.async fetched more than once")           \
  X(tensorCopyLoadBytes, "tensor_copy_load_bytes", "bytes that tensor copies (TMA) read from global memory")           \
  X(tensorCopyStoreBytes, "tensor_copy_store_bytes", "bytes that they wrote there")                                    \
  X(sharedAtomicWavefronts, "shared_atomic_wavefronts", "passes through the banks that shared atomics took, at least") \
  X(sharedAtomicReloads, "shared_atomic_reloads", "those that were loads, for atomics that the card has to retry")     \
  X(pollingRequests, "polling_requests", "atomics and volatile loads on whose result a loop may wait")                 \
  X(predicatedBranches, "predicated_branches", "the divergent branches that ptxas would probably predicate")

/// What a launch, a kernel or a source line cost.
struct Counters {
#define WARPSCOPE_MEMBER(member, name, meaning) uint64_t member = 0;
  WARPSCOPE_COUNTERS(WARPSCOPE_MEMBER)
#undef WARPSCOPE_MEMBER

  uint64_t tensorFlops() const { return tensorFlops8 + tensorFlops16 + tensorFlops32 + tensorFlops64; }

  /// On a card, threads then go round their loops more or less often than here.
  bool dependOnTiming() const { return pollingRequests + sharedAtomicReloads != 0; }

  Counters& operator+=(const Counters& other);
  bool operator==(const Counters&) const = default;
};

struct CounterField {
  uint64_t Counters::* member;
  std::string_view name;
  std::string_view meaning;
};

#define WARPSCOPE_FIELD(member, name, meaning) CounterField{&Counters::member, name, meaning},
inline constexpr std::array kCounterFields{WARPSCOPE_COUNTERS(WARPSCOPE_FIELD)};
#undef WARPSCOPE_FIELD

inline Counters& Counters::operator+=(const Counters& other) {
  for (const CounterField& field : kCounterFields) this->*field.member += other.*field.member;
  return *this;
}

}  // namespace warpscope
