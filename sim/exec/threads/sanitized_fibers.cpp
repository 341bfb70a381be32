#include "sim/exec/threads/fibers.hpp"

#ifdef WARPSCOPE_SANITIZED

#include <sanitizer/asan_interface.h>
#include <sanitizer/tsan_interface.h>

namespace warpscope {
namespace {

using boost::context::detail::transfer_t;

/// What a context points to here. A new fiber's lies at the top of its stack, and any other's in `switchFiber`'s frame.
struct alignas(16) Suspension {
  void* native = nullptr;
  void* data = nullptr;
  const Suspension* resumed = nullptr;
  FiberBody body = nullptr;
  const void* stackBottom = nullptr;
  size_t stackBytes = 0;
  void* threadState = nullptr;  ///< ThreadSanitizer's.
};

Suspension& suspensionAt(std::byte* top) { return reinterpret_cast<Suspension*>(top)[-1]; }

Handover arriveFrom(transfer_t from) {
  auto& previous = *static_cast<Suspension*>(from.data);
  previous.native = from.fctx;
#ifdef WARPSCOPE_ADDRESS_SANITIZER
  __sanitizer_finish_switch_fiber(nullptr, &previous.stackBottom, &previous.stackBytes);
#endif
  return {&previous, previous.data};
}

void startFiber(transfer_t from) { static_cast<Suspension*>(from.data)->resumed->body(arriveFrom(from)); }

}  // namespace

void* makeFiber(std::byte* top, size_t stackBytes, FiberBody body) {
  forgetFiber(top, stackBytes);
  Suspension& fresh = suspensionAt(top) = {.body = body, .stackBottom = top - stackBytes, .stackBytes = stackBytes};
  fresh.native = boost::context::detail::make_fcontext(&fresh, stackBytes - sizeof fresh, startFiber);
#ifdef WARPSCOPE_THREAD_SANITIZER
  fresh.threadState = __tsan_create_fiber(0);
#endif
  return &fresh;
}

Handover switchFiber(void* context, void* data) {
  const auto& next = *static_cast<const Suspension*>(context);
  Suspension own{.data = data, .resumed = &next};
#ifdef WARPSCOPE_ADDRESS_SANITIZER
  __sanitizer_start_switch_fiber(nullptr, next.stackBottom, next.stackBytes);
#else
  own.threadState = __tsan_get_current_fiber();
  __tsan_switch_to_fiber(next.threadState, 0);
#endif
  return arriveFrom(boost::context::detail::jump_fcontext(next.native, &own));
}

void forgetFiber(std::byte* top, [[maybe_unused]] size_t stackBytes) {
  if (suspensionAt(top).body == nullptr) return;
#ifdef WARPSCOPE_ADDRESS_SANITIZER
  __asan_unpoison_memory_region(top - stackBytes, stackBytes);
#else
  __tsan_destroy_fiber(suspensionAt(top).threadState);
#endif
}

}  // namespace warpscope

#endif
