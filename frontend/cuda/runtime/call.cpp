#include "frontend/cuda/runtime/call.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "frontend/cuda/runtime/state.hpp"
#include "frontend/session/python_frames.hpp"
#include "sim/base/error.hpp"

namespace warpscope::cuda {
namespace {

thread_local Call activeCall;
thread_local HostSite perThreadSite = nullptr;
thread_local cudaError_t lastError = cudaSuccess;
thread_local bool inCallback = false, usedRuntime = false, resultIsDiscarded = false;

void reportFailure(const ApiError& error) {
  if (error.why.empty()) return;
  if (activeCall.isChevronLaunch) return runtime().notes.addFailedLaunch(error, activeCall.site);
  const std::string_view name = activeCall.name;
  const bool isLaunch = (name.starts_with("cudaLaunch") || name.starts_with("cuLaunch")) && !name.ends_with("HostFunc");
  const auto nameOf = activeCall.driverErrorName ? activeCall.driverErrorName : cudaGetErrorName;
  session().addHostFinding({.kind = isLaunch ? FindingKind::InvalidLaunch : FindingKind::ApiError,
                            .severity = Severity::Warning,
                            .message = fmt::format("`{}` returned {}: {}", name, nameOf(error.code), error.why),
                            .fix = error.fix},
                           activeCall.site);
}

void addUnsupported(std::string message, std::string fix) {
  session().addHostFinding({.kind = FindingKind::Unsupported, .message = std::move(message), .fix = std::move(fix)},
                           activeCall.site);
}

/// Under a seed, work is held back while the program issues more, and runs before any other call.
bool issuesWork(std::string_view call) {
  return std::ranges::any_of(std::array{"Launch", "Async", "EventRecord", "WaitEvent"},
                             [&](const char* part) { return call.find(part) != call.npos; });
}

cudaError_t attempt(Body body) {
  try {
    if (inCallback) fail(cudaErrorNotPermitted, "a stream callback or host function may not call CUDA");
    if (session().options().seed && !issuesWork(activeCall.name)) scheduler().runHeld();
    body();
    return cudaSuccess;
  } catch (const ApiError& error) {
    reportFailure(error);
    return error.code;
  } catch (const InputError& error) {
    addUnsupported(error.what(), {});
    return cudaErrorInvalidPtx;
  } catch (const std::bad_alloc&) {
    addUnsupported(fmt::format("the host ran out of memory while simulating `{}`", activeCall.name),
                   "use a smaller problem, or --analysis counters, which needs less memory");
    return cudaErrorMemoryAllocation;
  }
}

}  // namespace

void failWith(cudaError_t code, fmt::string_view format, fmt::format_args arguments) {
  throw ApiError{code, fmt::vformat(format, arguments)};
}

void require(bool holds, const char* why) {
  if (!holds) throw ApiError{cudaErrorInvalidValue, why};
}

void failUnsupported(std::string message, std::string fix, cudaError_t code) {
  addUnsupported(std::move(message), std::move(fix));
  throw ApiError{code};
}

void refuseCall(const char* topic) {
  failUnsupported(
      fmt::format("`{}` is not supported ({})", activeCall.name, topic),
      fmt::format("docs/{}.md lists the calls that are", activeCall.driverErrorName ? "driver-api" : "cuda-support"));
}

cudaError_t serveDespiteFault(Body body, Call call) {
  if (*activeCall.name != '\0' && !inCallback) {
    body();
    return cudaSuccess;
  }
  call.isPerThread = perThreadSite != nullptr;
  call.site = pythonSiteOr(call.isPerThread && !call.isChevronLaunch ? perThreadSite : call.site);
  const std::lock_guard lock(session().callMutex());
  // Such a launch is as silent as one with chevrons.
  call.isChevronLaunch |= std::exchange(resultIsDiscarded, false);
  const Call outer = std::exchange(activeCall, call);
  scheduler().enterCall();
  const cudaError_t code = attempt(body);
  if (code != cudaSuccess && code != cudaErrorNotReady && !call.driverErrorName) lastError = code;
  usedRuntime |= std::string_view(call.name).starts_with("cuda");
  activeCall = outer;
  scheduler().leaveCall();
  return code;
}

cudaError_t serve(Body body, Call call) {
  return serveDespiteFault(
      [&] {
        currentDevice().requireNoKnownFault();
        body();
      },
      call);
}

/// The compiler puts this before an explicit launch whose result the program throws away.
extern "C" void __warpscopeResultIsDiscarded() { resultIsDiscarded = true; }

PerThreadCall::PerThreadCall(HostSite site) { perThreadSite = site; }

PerThreadCall::~PerThreadCall() { perThreadSite = nullptr; }

const Call& currentCall() { return activeCall; }

bool takeRuntimeUse() { return std::exchange(usedRuntime, false); }

void runCallback(Body callback) {
  inCallback = true;
  callback();
  inCallback = false;
}

cudaError_t retrieveLastError(bool clear) {
  const std::lock_guard lock(session().callMutex());
  if (const cudaError_t absence = runtime().visible.error) return absence;
  const Device& device = runtime().visible.devices.empty() ? runtime().devices.front() : currentDevice();
  const cudaError_t code = device.faultSeen ? device.fault : lastError;
  if (code != cudaSuccess) runtime().notes.reportRetrievedLaunches();
  if (clear) lastError = cudaSuccess;
  return code;
}

void warn(std::string message, std::string fix) {
  session().addHostFinding({.kind = FindingKind::ApiError,
                            .severity = Severity::Warning,
                            .message = std::move(message),
                            .fix = std::move(fix)},
                           activeCall.site);
}

void tolerate(bool holds, const char* why, const char* fix) {
  if (!holds) warn(fmt::format("`{}` succeeds, as on a card, but {}", activeCall.name, why), fix);
}

void noteLegacy(const std::string& name, const std::string& replacement, HostSite site) {
  if (!runtime().notes.isFirstUseOf(name)) return;
  const size_t space = std::min(name.find(' '), name.size());
  session().addHostFinding({.kind = FindingKind::Legacy,
                            .severity = Severity::Note,
                            .message = fmt::format("`{}`{} works here, but today's CUDA toolkit (13) refuses it",
                                                   name.substr(0, space), name.substr(space)),
                            .fix = "use " + replacement},
                           site);
}

uint64_t addressOf(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

}  // namespace warpscope::cuda
