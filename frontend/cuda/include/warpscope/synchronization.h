// Barriers, fences, clocks, and ways for a thread to wait or stop.
#pragma once

#include "../host_defines.h"
#include "clusters.h"

// __syncthreads itself is built into clang.
__WARPSCOPE_DEVICE int __syncthreads_count(int predicate) { return __nvvm_bar0_popc(predicate); }
__WARPSCOPE_DEVICE int __syncthreads_and(int predicate) { return __nvvm_bar0_and(predicate); }
__WARPSCOPE_DEVICE int __syncthreads_or(int predicate) { return __nvvm_bar0_or(predicate); }
__WARPSCOPE_DEVICE void __syncwarp(unsigned mask = 0xffffffffu) { __nvvm_bar_warp_sync(mask); }
__WARPSCOPE_DEVICE void __barrier_sync(unsigned barrier) { __nvvm_barrier_sync(barrier); }
__WARPSCOPE_DEVICE void __barrier_sync_count(unsigned barrier, unsigned threads) {
  __nvvm_barrier_sync_cnt(barrier, threads);
}

__WARPSCOPE_DEVICE void __threadfence_block() { __nvvm_membar_cta(); }
__WARPSCOPE_DEVICE void __threadfence() { __nvvm_membar_gl(); }
__WARPSCOPE_DEVICE void __threadfence_system() { __nvvm_membar_sys(); }

__WARPSCOPE_DEVICE long clock() { return __nvvm_read_ptx_sreg_clock64(); }
__WARPSCOPE_DEVICE long long clock64() { return __nvvm_read_ptx_sreg_clock64(); }
__WARPSCOPE_DEVICE void __nanosleep(unsigned nanoseconds) { __nvvm_nanosleep(nanoseconds); }

__WARPSCOPE_DEVICE __no_return__ void __trap() {
  asm volatile("trap;");
  __builtin_unreachable();
}
__WARPSCOPE_DEVICE void __brkpt() { asm volatile("brkpt;"); }
#define __prof_trigger(counter) asm volatile("pmevent %0;" ::"n"(counter))
