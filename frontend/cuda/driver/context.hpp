#pragma once

// The driver API is a thin layer over the runtime. A body may call the runtime's functions: they become part of the
// driver's call, and throw where they would have returned an error.
//
//   CUresult cuEventSynchronize(CUevent event) {
//     return inContext([&] { cudaEventSynchronize(event); });
//   }

#include <functional>

#include "frontend/cuda/driver/driver_state.hpp"

namespace warpscope::cuda {

/// The contexts of a device share its memory, default stream and limits. Each knows what to destroy with it.
struct Context {
  Device* device = nullptr;
  CUcontext handle = nullptr;
  unsigned flags = 0;
  bool isPrimary = false;
  unsigned users = 0;  ///< A primary context without any is inactive.
  bool heldByRuntime = false;
  std::map<uint64_t, std::function<void()>> owned;  ///< How to destroy each thing, by its handle or address.
};

/// Serves a call that needs a current context in which no kernel has faulted.
CUresult inContext(Body body, Call call = {__builtin_FUNCTION(), __builtin_return_address(0)});

/// Serves a call that needs only cuInit.
CUresult afterInit(Body body, Call call = {__builtin_FUNCTION(), __builtin_return_address(0)});

/// Serves a call that needs nothing.
CUresult atAnyTime(Body body, Call call = {__builtin_FUNCTION(), __builtin_return_address(0)});

Context& currentContext();
Context& primaryContext(int device);

/// Has the current context destroy something at its end, unless `disown` comes first.
void own(const void* handle, std::function<void()> destroy);
void disown(const void* handle);

/// Null for what the runtime made.
Context* ownerOf(const void* handle);

/// A default stream is the current context's, and what the runtime made is its primary context's.
Context& contextOf(CUstream stream);
Context& contextOf(CUevent event);

/// `both` names two things, as in "the event and the stream".
void requireSameContext(const Context& one, const Context& other, const char* both);

CUresult resultFor(cudaError_t error);

/// The name of `resultFor(error)`.
const char* resultName(cudaError_t error);

inline void* pointerTo(CUdeviceptr address) { return reinterpret_cast<void*>(address); }
inline cudaArray_t runtimeArray(CUarray array) { return reinterpret_cast<cudaArray_t>(array); }

/// Converts between an enumeration of the driver and the runtime's, whose values are the same.
template <typename To, typename From>
To same(From value) {
  return static_cast<To>(static_cast<unsigned>(value));
}

}  // namespace warpscope::cuda
