#include "frontend/opencl/call.hpp"

#include <dlfcn.h>
#include <execinfo.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

#include "frontend/session/host_lines.hpp"

namespace warpscope::opencl {
namespace {

std::vector<std::function<void()>> dueCallbacks;

thread_local const char* currentName = "";

std::string_view nameOfError(cl_int code) {
#define NAMED(name) {CL_##name, "CL_" #name}
#define INVALID(name) {CL_INVALID_##name, "CL_INVALID_" #name}
  // clang-format off
  static const std::map<cl_int, std::string_view> kNames{
      NAMED(BUILD_PROGRAM_FAILURE), NAMED(COMPILE_PROGRAM_FAILURE), NAMED(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
      NAMED(IMAGE_FORMAT_MISMATCH), NAMED(IMAGE_FORMAT_NOT_SUPPORTED), NAMED(LINK_PROGRAM_FAILURE),
      NAMED(MEM_COPY_OVERLAP), NAMED(MEM_OBJECT_ALLOCATION_FAILURE), NAMED(MISALIGNED_SUB_BUFFER_OFFSET),
      NAMED(OUT_OF_HOST_MEMORY), NAMED(OUT_OF_RESOURCES), NAMED(PROFILING_INFO_NOT_AVAILABLE),
      NAMED(KERNEL_ARG_INFO_NOT_AVAILABLE),
      INVALID(ARG_INDEX), INVALID(ARG_SIZE), INVALID(ARG_VALUE), INVALID(BINARY), INVALID(BUFFER_SIZE),
      INVALID(BUILD_OPTIONS), INVALID(COMMAND_QUEUE), INVALID(COMPILER_OPTIONS), INVALID(CONTEXT), INVALID(DEVICE),
      INVALID(DEVICE_TYPE), INVALID(EVENT), INVALID(EVENT_WAIT_LIST), INVALID(GLOBAL_OFFSET),
      INVALID(GLOBAL_WORK_SIZE), INVALID(HOST_PTR), INVALID(IMAGE_DESCRIPTOR), INVALID(IMAGE_FORMAT_DESCRIPTOR),
      INVALID(IMAGE_SIZE), INVALID(KERNEL), INVALID(KERNEL_ARGS), INVALID(KERNEL_NAME), INVALID(LINKER_OPTIONS),
      INVALID(MEM_OBJECT), INVALID(OPERATION), INVALID(PLATFORM), INVALID(PROGRAM), INVALID(PROGRAM_EXECUTABLE),
      INVALID(PROPERTY), INVALID(QUEUE_PROPERTIES), INVALID(SAMPLER), INVALID(VALUE), INVALID(WORK_DIMENSION),
      INVALID(WORK_GROUP_SIZE), INVALID(WORK_ITEM_SIZE)};
  // clang-format on
#undef INVALID
#undef NAMED
  const auto found = kNames.find(code);
  return found != kNames.end() ? found->second : "an error";
}

std::vector<void*> callers() {
  constexpr int kDeepest = 24;
  std::vector<void*> frames(kDeepest);
  frames.resize(backtrace(frames.data(), kDeepest));
  return frames;
}

Dl_info fileHolding(const void* address) {
  Dl_info file{};
  return dladdr(address, &file) != 0 ? file : Dl_info{};
}

void warn(const char* name, const ApiError& error) {
  // The loader and the C++ bindings lie between here and the user's line.
  const std::vector<void*> frames = callers();
  const auto own = std::ranges::find_if(frames, [](HostSite site) { return locateHostSite(site).line != 0; });
  Session::instance().addHostFinding(
      {.kind = FindingKind::ApiError,
       .severity = Severity::Warning,
       .message = fmt::format("`{}` fails with {}: {}", name, nameOfError(error.code), error.why)},
      own != frames.end() ? *own : nullptr, "called here");
}

HostSite usersFrameAmong(const std::vector<void*>& frames) {
  const void* const own = fileHolding(&dueCallbacks).dli_fbase;
  // In a program that was built with a sanitizer, the innermost frame is that one's wrapper of `backtrace`.
  const auto inside = std::ranges::find(frames, own, [](HostSite frame) { return fileHolding(frame).dli_fbase; });
  const auto outside = std::find_if(inside, frames.end(), [&](HostSite frame) {
    const Dl_info file = fileHolding(frame);
    return file.dli_fname == nullptr || (file.dli_fbase != own && std::strstr(file.dli_fname, "libOpenCL") == nullptr);
  });
  if (outside == frames.end()) return nullptr;
  // The C++ bindings, which are compiled into the caller, may lie between here and the user's line.
  const void* const caller = fileHolding(*outside).dli_fbase;
  for (auto frame = outside; frame != frames.end() && fileHolding(*frame).dli_fbase == caller; ++frame) {
    if (locateHostSite(*frame).line != 0) return *frame;
  }
  return *outside;
}

/// For a thread that waits inside a call: one of the callbacks may set the user event that it waits for.
bool runCallbacksMeanwhile() {
  if (dueCallbacks.empty()) return false;
  const auto callbacks = std::exchange(dueCallbacks, {});
  scheduler().callMutex().unlock();
  for (const auto& callback : callbacks) callback();
  scheduler().callMutex().lock();
  scheduler().enterCall();
  return true;
}

}  // namespace

void failWith(cl_int code, fmt::string_view why, fmt::format_args arguments) {
  throw ApiError{code, fmt::vformat(why, arguments)};
}

void requirePointer(const void* pointer, std::string_view name) {
  require(pointer != nullptr, CL_INVALID_VALUE, "`{}` is null", name);
}

void requireUserData(bool hasCallback, const void* userData) {
  require(hasCallback || userData == nullptr, CL_INVALID_VALUE, "there is `user_data`, but no callback to pass it to");
}

cl_int runCall(const char* name, void (*run)(const void*), const void* body) {
  Session& session = Session::instance();
  std::unique_lock lock(session.callMutex());
  session.scheduler().enterCall();
  currentName = name;
  ApiError error{CL_SUCCESS};
  try {
    run(body);
  } catch (ApiError& thrown) {
    error = std::move(thrown);
  } catch (const std::bad_alloc&) {
    error = {CL_OUT_OF_HOST_MEMORY, "the host has run out of memory"};
  } catch (const std::exception& thrown) {
    error = {CL_OUT_OF_RESOURCES, thrown.what()};
  }
  if (!error.why.empty()) warn(name, error);
  const auto callbacks = std::exchange(dueCallbacks, {});
  session.scheduler().leaveCall();
  lock.unlock();
  for (const auto& callback : callbacks) callback();
  return error.code;
}

void afterCall(std::function<void()> callback) {
  dueCallbacks.push_back(std::move(callback));
  scheduler().betweenCommands = runCallbacksMeanwhile;
}

const char* callName() { return currentName; }

void warnOfCall(std::string message, std::string fix) {
  Session::instance().addHostFinding({.kind = FindingKind::ApiError,
                                      .severity = Severity::Warning,
                                      .message = std::move(message),
                                      .fix = std::move(fix)},
                                     callSite(), "called here");
}

HostSite callSite() {
  // Every command asks, and the search is slow.
  constexpr size_t kMostRemembered = 4096;
  static std::map<std::vector<void*>, HostSite> known;
  if (known.size() == kMostRemembered) known.clear();
  const auto [entry, isNew] = known.try_emplace(callers());
  if (isNew) entry->second = usersFrameAmong(entry->first);
  return entry->second;
}

void Answer::give(const void* bytes, size_t size) const {
  if (value_ != nullptr) {
    require(room_ >= size, CL_INVALID_VALUE, "the answer takes {} bytes, and `param_value_size` is {}", size, room_);
    if (size != 0) std::memcpy(value_, bytes, size);
  }
  if (size_ != nullptr) *size_ = size;
}

void Answer::unknown(cl_uint query) {
  // Tools try the queries of later versions and of extensions, to see which exist.
  constexpr cl_uint kFirstQuery = CL_PLATFORM_PROFILE, kEndOfQueries = 0x5000;
  if (query >= kFirstQuery && query < kEndOfQueries) throw ApiError{CL_INVALID_VALUE};
  fail(CL_INVALID_VALUE, "{:#x} is not the name of a query", query);
}

}  // namespace warpscope::opencl
