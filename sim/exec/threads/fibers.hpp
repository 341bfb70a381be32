#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <cstddef>

#include "sim/base/sanitizers.hpp"

// The layer under boost::context::fiber, which would unwind the stack of a thread that is dropped. Compiled kernels
// cannot be unwound. Under a sanitizer, which has to be told whenever the stack changes, sanitized_fibers.cpp wraps it.

namespace warpscope {

/// The context that has just been suspended, and what it passed on.
using Handover = boost::context::detail::transfer_t;
using FiberBody = void (*)(Handover from);

#ifdef WARPSCOPE_SANITIZED

void* makeFiber(std::byte* top, size_t stackBytes, FiberBody body);
Handover switchFiber(void* context, void* data);
/// The stack under `top` is about to be unmapped.
void forgetFiber(std::byte* top, size_t stackBytes);

#else

inline void* makeFiber(std::byte* top, size_t stackBytes, FiberBody body) {
  return boost::context::detail::make_fcontext(top, stackBytes, body);
}
inline Handover switchFiber(void* context, void* data) { return boost::context::detail::jump_fcontext(context, data); }
inline void forgetFiber(std::byte* /*top*/, size_t /*stackBytes*/) {}

#endif

}  // namespace warpscope
