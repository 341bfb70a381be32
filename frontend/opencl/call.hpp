#pragma once

#include <CL/cl_icd.h>
#include <fmt/core.h>

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "frontend/session/session.hpp"
#include "sim/memory/allocation.hpp"

/// What every entry point of the API does: take the lock, turn an error into its code and a warning, run callbacks.
namespace warpscope::opencl {

inline Memory& memory() { return Session::instance().memory(); }
inline streams::Scheduler& scheduler() { return Session::instance().scheduler(); }
inline Timeline& timeline() { return Session::instance().timeline(); }

struct ApiError {
  cl_int code;
  std::string why;  ///< Empty where the code is an ordinary answer, or where the report already has the cause.
};

[[noreturn]] void failWith(cl_int code, fmt::string_view why, fmt::format_args arguments);

template <typename... Arguments>
[[noreturn]] void fail(cl_int code, fmt::format_string<const Arguments&...> why, const Arguments&... arguments) {
  failWith(code, why, fmt::make_format_args(arguments...));
}

template <typename... Arguments>
void require(bool holds, cl_int code, fmt::format_string<const Arguments&...> why, const Arguments&... arguments) {
  if (!holds) failWith(code, why, fmt::make_format_args(arguments...));
}

void requirePointer(const void* pointer, std::string_view name);
void requireUserData(bool hasCallback, const void* userData);

/// A count and a pointer that must be both set or both unset.
template <typename T>
std::span<const T> listOf(cl_uint count, const T* items, std::string_view name, cl_int code = CL_INVALID_VALUE) {
  require((count == 0) == (items == nullptr), code, "`{}` is {}null, but its length is given as {}", name,
          items == nullptr ? "" : "not ", count);
  return {items, count};
}

/// The pairs of a list that ends in 0, and that 0. Empty for null.
template <typename T>
std::vector<T> propertyList(const T* properties) {
  if (properties == nullptr) return {};
  size_t size = 0;
  while (properties[size] != 0) size += 2;
  return {properties, properties + size + 1};
}

cl_int runCall(const char* name, void (*run)(const void*), const void* body);

template <typename Body>
cl_int call(const Body& body, const char* name = __builtin_FUNCTION()) {
  return runCall(name, [](const void* erased) { (*static_cast<const Body*>(erased))(); }, &body);
}

/// For the calls that return a value, and their status through a pointer.
template <typename Body>
auto create(cl_int* status, const Body& body, const char* name = __builtin_FUNCTION()) {
  decltype(body()) result{};
  const cl_int code = call([&] { result = body(); }, name);
  if (status != nullptr) *status = code;
  return result;
}

/// The program's callbacks may call the API, so they run once this call has let go of the lock.
void afterCall(std::function<void()> callback);

const char* callName();

/// Warns about the current call, which goes on all the same.
void warnOfCall(std::string message, std::string fix);

/// Where the program made this call.
HostSite callSite();

/// The way out for a clGet*Info call's result.
class Answer {
 public:
  Answer(size_t room, void* value, size_t* size) : room_(room), value_(value), size_(size) {}

  template <typename T>
  void operator()(const T& value) const {
    if constexpr (std::is_convertible_v<T, std::string_view> && !std::is_null_pointer_v<T>) {
      const std::string text{std::string_view(value)};
      give(text.c_str(), text.size() + 1);
    } else {
      give(&value, sizeof(T));  // NOLINT(bugprone-sizeof-expression): a handle is a pointer.
    }
  }
  template <typename T>
  void operator()(const std::vector<T>& values) const {
    give(values.data(), values.size() * sizeof(T));  // NOLINT(bugprone-sizeof-expression)
  }

  [[noreturn]] static void unknown(cl_uint query);

 private:
  void give(const void* bytes, size_t size) const;

  size_t room_;
  void* value_;
  size_t* size_;
};

}  // namespace warpscope::opencl
