#pragma once

// With --default-stream per-thread, a program imports each call that involves a stream under a second name. There the
// null stream means the calling thread's own.

#include "frontend/cuda/runtime/call.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name that is declared.
/// Defines `name` as the second name of `call`. A friend's definition is the one way to give a function the parameters
/// of another without listing them.
#define WARPSCOPE_PER_THREAD(name, call)                                           \
  extern "C" decltype(::call) name;                                                \
  template <typename Function>                                                     \
  struct PerThread_##name;                                                         \
  template <typename Result, typename... Parameters>                               \
  struct PerThread_##name<Result(Parameters...)> {                                 \
    __attribute__((used)) friend Result name(Parameters... arguments) {            \
      const warpscope::cuda::PerThreadCall perThread(__builtin_return_address(0)); \
      return (::call)(arguments...);                                               \
    }                                                                              \
  };                                                                               \
  template struct PerThread_##name<decltype(::call)>;                              \
  __attribute__((used)) static const auto kDefined_##name = &name;
// NOLINTEND(bugprone-macro-parentheses)
