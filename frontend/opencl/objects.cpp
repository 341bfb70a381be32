// Handles and reference counts.

#include "frontend/opencl/objects.hpp"

#include <algorithm>
#include <deque>
#include <unordered_map>

namespace warpscope::opencl {
namespace {

/// The loader reads through a handle before anything can check it, so handles outlive their objects. One is used again
/// only after so many others have died.
constexpr size_t kRestingHandles = 100'000;

struct Handles {
  std::deque<Dispatcher> all;
  std::deque<Dispatcher*> resting;
  std::unordered_map<const void*, Object*> living;

  Dispatcher* take() {
    if (resting.size() <= kRestingHandles) return &all.emplace_back(Dispatcher{&dispatchTable()});
    Dispatcher* const oldest = resting.front();
    resting.pop_front();
    return oldest;
  }
};

Handles& handles() {
  static Handles instance;
  return instance;
}

}  // namespace

Object::~Object() {
  if (handle_ == nullptr) return;
  handles().living.erase(handle_);
  handles().resting.push_back(handle_);
  for (; !destructorCallbacks.empty(); destructorCallbacks.pop_back()) afterCall(std::move(destructorCallbacks.back()));
}

std::shared_ptr<Object> Object::find(const void* handle) {
  const auto found = handles().living.find(handle);
  return found != handles().living.end() ? found->second->shared_from_this() : nullptr;
}

void Object::refuse(const void* handle, cl_int code, std::string_view noun) {
  require(handle != nullptr, code, "the {} is null; did the call that made it fail?", noun);
  require(std::ranges::count(handles().resting, handle) == 0, code, "the {} has already been released", noun);
  fail(code, "what was passed as the {} is not one", noun);
}

void* Object::address() {
  if (handle_ == nullptr) handles().living[handle_ = handles().take()] = this;
  return handle_;
}

void Object::retain() {
  ++references_;
  self_ = shared_from_this();
}

void Object::release(cl_int code, std::string_view noun) {
  require(references_ > 0, code, "the {} has already been released", noun);
  if (--references_ == 0) self_.reset();
}

}  // namespace warpscope::opencl
