#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <cstddef>

#include "sim/base/sanitizers.hpp"
#include "sim/jit/abi.hpp"

// The layer under boost::context::fiber, whose wrappers would add a mispredicted return to every switch.
// Under a sanitizer, which has to be told whenever the stack changes, sanitized_fibers.cpp wraps it.

namespace warpscope {

using FiberBody = void (*)(jit::Handover from);

#ifdef WARPSCOPE_SANITIZED

void* makeFiber(std::byte* top, size_t stackBytes, FiberBody body);
jit::Handover switchFiber(void* context, void* keptAt);
/// The stack under `top` is about to be unmapped.
void forgetFiber(std::byte* top, size_t stackBytes);

#else

inline void* makeFiber(std::byte* top, size_t stackBytes, FiberBody body) {
  return boost::context::detail::make_fcontext(top, stackBytes, body);
}
inline constexpr auto switchFiber = boost::context::detail::jump_fcontext;
inline void forgetFiber(std::byte* /*top*/, size_t /*stackBytes*/) {}

#endif

/// The same as `switchFiber`. A call that never returns by itself would leave the processor's stack of return addresses
/// out of step, and each of the scheduler's returns mispredicted. So this enters Boost.Context by a jump.
inline jit::Handover jumpToFiber(void* context, void* keptAt) {
#if defined(__x86_64__) && !defined(__AVX512F__) && !defined(WARPSCOPE_SANITIZED)
  jit::Handover from{nullptr, reinterpret_cast<void*>(switchFiber)};
  // It steps over the red zone, and may change all that a call may.
  asm volatile("sub $136, %%rsp; lea 1f(%%rip), %%rax; push %%rax; jmp *%%rdx; 1: add $136, %%rsp"
               : "=a"(from.fctx), "+d"(from.data), "+D"(context), "+S"(keptAt)
               :
               : "rcx", "r8", "r9", "r10", "r11", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",
                 "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "memory", "cc");
  return from;
#else
  return switchFiber(context, keptAt);
#endif
}

}  // namespace warpscope
