// Hopper's instructions as functions.
#pragma once

#include <cooperative_groups.h>

#include "harness.cuh"

namespace cg = cooperative_groups;
using Mbarrier = unsigned long long;

constexpr int kThreads = 64;
#define OWN threadIdx.x
#define MIRROR (kThreads - 1 - threadIdx.x)

// Macros, so that each finding names the line that uses them.
#define PTX(...) asm volatile(__VA_ARGS__ : "memory")
#define AT(shared) "r"(unsigned(__cvta_generic_to_shared(shared)))
#define INIT(barrier, count) PTX("mbarrier.init.shared.b64 [%0], %1;" ::AT(barrier), "r"(count))
#define ARRIVE(barrier) PTX("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::AT(barrier))
#define EXPECT(barrier, bytes) PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::AT(barrier), "r"(bytes))
#define WAIT(barrier, parity)                                                                                   \
  PTX("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again; }" ::AT(barrier), \
      "r"(parity))
#define BULK_IN(to, from, bytes, barrier)                                                                            \
  PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::AT(to), "l"(from), \
      "r"(bytes), AT(barrier))
#define BULK_OUT(to, from, bytes)                                                                                    \
  PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2; cp.async.bulk.commit_group;" ::"l"(to), AT(from), \
      "r"(bytes))

__device__ inline void prepare(Mbarrier* barrier, unsigned arrivals) {
  if (OWN == 0) INIT(barrier, arrivals);
  PTX("fence.proxy.async;" ::);
  __syncthreads();
}
