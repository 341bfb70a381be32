#pragma once

#include <dlfcn.h>

#include <atomic>

namespace warpscope::hooks {

/// The function that a hook stands before, which is usually the C library's. A hook may be called before any
/// constructor has run, so this is looked up at its first use.
template <auto& kHook>
auto* nextDefinition(const char* name, const char* version = nullptr) {
  static constinit std::atomic<void*> next = nullptr;
  if (next == nullptr && version != nullptr) next = dlvsym(RTLD_NEXT, name, version);
  if (next == nullptr) next = dlsym(RTLD_NEXT, name);
  return reinterpret_cast<decltype(&kHook)>(next.load());
}

#define NEXT(function) ::warpscope::hooks::nextDefinition<::function>(#function)

}  // namespace warpscope::hooks
