#include "frontend/cuda/driver/context.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "frontend/cuda/runtime/capture.hpp"

namespace warpscope::cuda {
namespace {

constexpr unsigned kContextApiVersion = 3020;

/// Without a destructor, so that a static destructor can still make calls.
struct ContextStack {
  std::array<CUcontext, 256> entries{};
  size_t depth = 0;

  CUcontext top() const { return depth == 0 ? nullptr : entries[depth - 1]; }
};
thread_local ContextStack stack;

Context& addContext(Context context) {
  CUcontext handle = driver().contexts.add(std::make_shared<Context>(std::move(context)));
  driver().contexts[handle].handle = handle;
  return driver().contexts[handle];
}

bool isLive(CUcontext handle) { return driver().contexts.all().contains(handle); }

void push(const Context& context) {
  if (stack.depth == stack.entries.size())
    failUnsupported(fmt::format("a thread's stack holds at most {} contexts", stack.entries.size()));
  stack.entries[stack.depth++] = context.handle;
  setCurrentDevice(*context.device);
}

void pop() {
  if (stack.depth > 0) --stack.depth;
  if (isLive(stack.top())) setCurrentDevice(*driver().contexts[stack.top()].device);
}

/// The runtime starts the driver, and makes its device's primary context current unless one of that device already is.
void catchUpWithRuntime() {
  if (!takeRuntimeUse() || runtime().visible.error != cudaSuccess) return;
  driver().initialized = true;
  if (isLive(stack.top()) && driver().contexts[stack.top()].device == &currentDevice()) return;
  Context& primary = primaryContext(currentDevice().ordinal);
  primary.heldByRuntime = true;
  pop();
  push(primary);
}

bool isActive(const Context& context) { return context.users > 0 || context.heldByRuntime; }

void destroyContents(Context& context) {
  drain(*context.device);
  context.device->fault = cudaSuccess;
  context.device->faultSeen = false;
  for (const auto& [handle, destroy] : std::exchange(context.owned, {})) {
    try {
      destroy();
    } catch (const ApiError&) {
      continue;  // The program destroyed it through the runtime.
    }
  }
}

unsigned checkedFlags(unsigned flags) {
  requireDeviceFlags(flags);
  return flags;
}

void create(CUcontext* handle, unsigned flags, CUdevice device, bool hasOptions) {
  if (hasOptions) failUnsupported("a context with an execution affinity, or shared with graphics, is not supported");
  out(handle) = nullptr;
  const Context& context = addContext({.device = &deviceAt(device), .flags = checkedFlags(flags), .users = 1});
  push(context);
  *handle = context.handle;
}

void destroy(CUcontext handle) {
  require(handle != nullptr, "the context is null");
  if (driver().contexts[handle].isPrimary)
    fail(cudaErrorDeviceUninitialized, "a primary context is given up with cuDevicePrimaryCtxRelease");
  destroyContents(driver().contexts[handle]);
  driver().contexts.remove(handle);
  if (stack.top() == handle) pop();
}

Context& givenOrCurrent(CUcontext handle) { return handle != nullptr ? driver().contexts[handle] : currentContext(); }

Driver& startDriver() {
  runtime().beforeReset = [](Device& device) { destroyContents(primaryContext(device.ordinal)); };
  return *new Driver;
}

}  // namespace

Driver& driver() {
  static Driver& state = startDriver();
  return state;
}

CUresult atAnyTime(Body body, Call call) {
  call.driverErrorName = resultName;
  return resultFor(serveDespiteFault(body, call));
}

CUresult afterInit(Body body, Call call) {
  return atAnyTime(
      [&] {
        catchUpWithRuntime();
        if (!driver().initialized)
          throw ApiError{cudaErrorInitializationError, "the driver is not started", "call cuInit(0)"};
        body();
      },
      call);
}

CUresult inContext(Body body, Call call) {
  return afterInit(
      [&] {
        currentContext().device->requireNoFault();
        body();
      },
      call);
}

Context& currentContext() {
  if (stack.depth == 0) {
    throw ApiError{cudaErrorDeviceUninitialized, "this thread has no current context",
                   "call cuCtxCreate, or cuDevicePrimaryCtxRetain and cuCtxSetCurrent"};
  }
  if (!isLive(stack.top()) || !isActive(driver().contexts[stack.top()]))
    fail(cudaErrorContextIsDestroyed, "this thread's current context has been destroyed");
  return driver().contexts[stack.top()];
}

Context& primaryContext(int device) {
  CUcontext& handle = driver().primaries[&deviceAt(device)];
  if (handle == nullptr) handle = addContext({.device = &deviceAt(device), .isPrimary = true}).handle;
  return driver().contexts[handle];
}

void own(const void* handle, std::function<void()> destroy) {
  currentContext().owned[addressOf(handle)] = std::move(destroy);
}

void disown(const void* handle) {
  if (Context* owner = ownerOf(handle)) owner->owned.erase(addressOf(handle));
}

Context* ownerOf(const void* handle) {
  for (const auto& [unused, context] : driver().contexts.all()) {
    if (context->owned.contains(addressOf(handle))) return context.get();
  }
  return nullptr;
}

Context& contextOf(CUstream stream) {
  if (addressOf(stream) <= addressOf(CU_STREAM_PER_THREAD)) return currentContext();
  Context* owner = ownerOf(stream);
  return owner ? *owner : primaryContext(streamFor(stream)->device->ordinal);
}

Context& contextOf(CUevent event) {
  Context* owner = ownerOf(event);
  return owner ? *owner : primaryContext(runtime().events[event].device->ordinal);
}

void requireSameContext(const Context& one, const Context& other, const char* both) {
  if (&one != &other) fail(cudaErrorInvalidResourceHandle, "{} belong to different contexts", both);
}

extern "C" {

CUresult cuInit(unsigned flags) {
  return atAnyTime([&] {
    require(flags == 0, "the flags must be 0");
    devicesInView();
    driver().initialized = true;
  });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return afterInit([&] {
    out(context) = primaryContext(device).handle;
    ++primaryContext(device).users;
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return afterInit([&] {
    Context& context = primaryContext(device);
    if (context.users == 0) fail(cudaErrorDeviceUninitialized, "the primary context is not retained");
    --context.users;
    if (!isActive(context)) destroyContents(context);
  });
}

CUresult cuDevicePrimaryCtxReset(CUdevice device) {
  return afterInit([&] {
    destroyContents(primaryContext(device));
    const auto isExplicit = [&](const auto& entry) {
      return !entry.second->isPrimary && entry.second->device->ordinal == device;
    };
    // Resetting the device would take the other contexts' memory too.
    if (std::ranges::none_of(driver().contexts.all(), isExplicit)) resetDevice(deviceAt(device));
  });
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) {
  return afterInit([&] {
    require((flags & CU_CTX_MAP_HOST) == 0, "a primary context does not take CU_CTX_MAP_HOST");
    primaryContext(device).flags = checkedFlags(flags);
  });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  return afterInit([&] {
    out(flags) = primaryContext(device).flags;
    out(active) = isActive(primaryContext(device));
  });
}

CUresult cuCtxCreate_v2(CUcontext* context, unsigned flags, CUdevice device) {
  return afterInit([&] { create(context, flags, device, false); });
}

CUresult cuCtxCreate_v3(CUcontext* context, void* /*affinities*/, int count, unsigned flags, CUdevice device) {
  return afterInit([&] { create(context, flags, device, count != 0); });
}

CUresult cuCtxCreate_v4(CUcontext* context, CUctxCreateParams* options, unsigned flags, CUdevice device) {
  return afterInit(
      [&] { create(context, flags, device, options && (options->numExecAffinityParams != 0 || options->cigParams)); });
}

CUresult cuCtxDestroy(CUcontext context) {
  return afterInit([&] { destroy(context); });
}

CUresult cuCtxAttach(CUcontext* context, unsigned /*flags*/) {
  return afterInit([&] {
    out(context) = currentContext().handle;
    ++currentContext().users;
  });
}

CUresult cuCtxDetach(CUcontext context) {
  return afterInit([&] {
    if (driver().contexts[context].users <= 1) return destroy(context);
    --driver().contexts[context].users;
  });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return afterInit([&] {
    require(context != nullptr, "the context is null");
    push(driver().contexts[context]);
  });
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  return afterInit([&] {
    if (stack.depth == 0) fail(cudaErrorDeviceUninitialized, "this thread has no current context");
    if (context) *context = stack.top();
    pop();
  });
}

CUresult cuCtxSetCurrent(CUcontext handle) {
  return afterInit([&] {
    const Context* context = handle ? &driver().contexts[handle] : nullptr;
    pop();
    if (context) push(*context);
  });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  return afterInit([&] { out(context) = stack.top(); });
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return afterInit([&] {
    // Libraries ask in order to learn whether there is a context, so this is no failure to report.
    if (stack.depth == 0) throw ApiError{cudaErrorDeviceUninitialized};
    out(device) = currentContext().device->ordinal;
  });
}

CUresult cuCtxGetDevice_v2(CUdevice* device, CUcontext context) {
  return afterInit([&] { out(device) = givenOrCurrent(context).device->ordinal; });
}

CUresult cuCtxGetFlags(unsigned* flags) {
  return afterInit([&] { out(flags) = currentContext().flags; });
}

CUresult cuCtxSetFlags(unsigned flags) {
  return afterInit([&] { currentContext().flags = checkedFlags(flags); });
}

CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
  return afterInit([&] { out(id) = addressOf(givenOrCurrent(context).handle); });
}

CUresult cuCtxGetApiVersion(CUcontext context, unsigned* version) {
  return afterInit([&] {
    givenOrCurrent(context);
    out(version) = kContextApiVersion;
  });
}

CUresult cuCtxSynchronize() {
  return inContext([] { cudaDeviceSynchronize(); });
}

CUresult cuCtxSynchronize_v2(CUcontext context) {
  return afterInit([&] {
    Device& device = *givenOrCurrent(context).device;
    requireNoCapture(device);
    synchronize(device);
  });
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  return inContext([&] { cudaDeviceEnablePeerAccess(driver().contexts[peer].device->ordinal, flags); });
}

CUresult cuCtxDisablePeerAccess(CUcontext peer) {
  return inContext([&] { cudaDeviceDisablePeerAccess(driver().contexts[peer].device->ordinal); });
}

}  // extern "C"
}  // namespace warpscope::cuda
