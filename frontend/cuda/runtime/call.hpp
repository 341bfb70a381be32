#pragma once

// What all calls of the runtime have in common. A call's body just does its work, and throws where it cannot:
//
//   cudaError_t cudaGetDevice(int* device) {
//     return serve([&] { out(device) = currentDevice().index; });
//   }

#include <cuda_runtime_api.h>
#include <fmt/core.h>

#include <string>

#include "sim/memory/allocation.hpp"

namespace warpscope::cuda {

/// Why a call fails. The program gets the code, and the report the words.
struct ApiError {
  cudaError_t code;
  std::string why;  ///< Empty if the report already has the cause.
  std::string fix;
};

[[noreturn]] void failWith(cudaError_t code, fmt::string_view format, fmt::format_args arguments);

template <typename... Arguments>
[[noreturn]] void fail(cudaError_t code, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  failWith(code, format, fmt::make_format_args(arguments...));
}

/// Fails with cudaErrorInvalidValue.
void require(bool holds, const char* why);

/// Reports an `unsupported` error, and fails with `code`.
[[noreturn]] void failUnsupported(std::string message, std::string fix = {}, cudaError_t code = cudaErrorNotSupported);

/// Fails the current call as one that is not supported at all.
[[noreturn]] void refuseCall(const char* topic);

/// Where a call is to put a result.
template <typename T>
T& out(T* pointer) {
  require(pointer != nullptr, "the pointer for its result is null");
  return *pointer;
}

template <typename T>
const T& in(const T* pointer) {
  require(pointer != nullptr, "a pointer to its parameters is null");
  return *pointer;
}

/// Refers to a lambda without copying it.
class Body {
 public:
  template <typename Function>
  Body(const Function& function)
      : function_(&function), call_([](const void* erased) { (*static_cast<const Function*>(erased))(); }) {}
  void operator()() const { call_(function_); }

 private:
  const void* function_;
  void (*call_)(const void*);
};

struct Call {
  const char* name = "";
  HostSite site = nullptr;
  /// A `<<<...>>>` has no result, so its failure is lost unless the program asks for it.
  bool isChevronLaunch = false;
  /// Set for a call of the driver API, which has its own names for errors and leaves the last error alone.
  const char* (*driverErrorName)(cudaError_t) = nullptr;
  bool isPerThread = false;  ///< The null stream is the calling thread's own default stream.
};

/// While it lives, this thread's call is one that the program made at `site` under its per-thread name.
struct PerThreadCall {
  explicit PerThreadCall(HostSite site);
  PerThreadCall(const PerThreadCall&) = delete;
  PerThreadCall& operator=(const PerThreadCall&) = delete;
  ~PerThreadCall();
};

/// Runs a call's body under the session's lock, and turns what it throws into a code and a finding.
/// Once the program has learnt of a kernel's fault, it gives that error instead. The default arguments describe the
/// caller. Inside another call it just runs the body, which then throws to that call.
cudaError_t serve(Body body, Call call = {__builtin_FUNCTION(), __builtin_return_address(0)});

/// For the calls that still work after a fault.
cudaError_t serveDespiteFault(Body body, Call call = {__builtin_FUNCTION(), __builtin_return_address(0)});

/// The call that this thread is serving.
const Call& currentCall();

/// Whether this thread has called the runtime since it last asked.
bool takeRuntimeUse();

/// What an error means; null for a number that is none of the runtime's.
const char* describeError(cudaError_t error);

/// Runs a stream's callback or host function, which may make no calls.
void runCallback(Body callback);

/// What cudaGetLastError and cudaPeekAtLastError give.
cudaError_t retrieveLastError(bool clear);

/// Warns about the current call, which goes on all the same.
void warn(std::string message, std::string fix);

/// Warns of a mistake that a card lets pass, unless `holds`.
void tolerate(bool holds, const char* why, const char* fix);

/// Notes once for each name that today's toolkit would refuse it.
void noteLegacy(const std::string& name, const std::string& replacement, HostSite site = currentCall().site);

uint64_t addressOf(const void* pointer);

}  // namespace warpscope::cuda
