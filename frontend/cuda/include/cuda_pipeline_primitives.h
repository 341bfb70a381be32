// A thread's asynchronous copies from global to shared memory.
#pragma once

#include "warpscope_device.h"

/// Copies 4, 8 or 16 bytes, of which the last `zeros` are not read but set to zero.
__WARPSCOPE_DEVICE void __pipeline_memcpy_async(void* shared, const void* global, size_t bytes, size_t zeros = 0) {
  const auto to = (void __attribute__((__address_space__(3)))*)shared;
  const auto from = (const void __attribute__((__address_space__(1)))*)global;
  const int read = bytes - zeros;
  switch (bytes) {
    case 4: return __nvvm_cp_async_ca_shared_global_4(to, from, read);
    case 8: return __nvvm_cp_async_ca_shared_global_8(to, from, read);
    case 16: return __nvvm_cp_async_cg_shared_global_16(to, from, read);
    default: __trap();
  }
}

__WARPSCOPE_DEVICE void __pipeline_commit() { __nvvm_cp_async_commit_group(); }

/// Waits until at most `pending` committed batches are in flight. The instruction takes only a constant, and waiting
/// for more than was asked is always right.
__WARPSCOPE_DEVICE void __pipeline_wait_prior(size_t pending) {
  switch (pending) {
    case 0: return __nvvm_cp_async_wait_group(0);
    case 1: return __nvvm_cp_async_wait_group(1);
    case 2: return __nvvm_cp_async_wait_group(2);
    case 3: return __nvvm_cp_async_wait_group(3);
    case 4: return __nvvm_cp_async_wait_group(4);
    case 5: return __nvvm_cp_async_wait_group(5);
    case 6: return __nvvm_cp_async_wait_group(6);
    case 7: return __nvvm_cp_async_wait_group(7);
    default: return __nvvm_cp_async_wait_group(8);
  }
}
