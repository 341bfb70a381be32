// NVTX for C++: ranges that end with their scope. Only a range's name reaches the report.
#pragma once

#include <string>
#include <type_traits>
#include <utility>

#include "nvToolsExt.h"

namespace nvtx3 {
inline namespace v1 {

/// A domain is a type with a static `name`.
class domain {
 public:
  struct global {};

  template <class Domain = global>
  static const domain& get() {
    static const domain kDomain(handleOf(static_cast<Domain*>(nullptr)));
    return kDomain;
  }
  operator nvtxDomainHandle_t() const { return handle_; }

 private:
  explicit domain(nvtxDomainHandle_t handle) : handle_(handle) {}
  static nvtxDomainHandle_t handleOf(global*) { return nullptr; }
  template <class Domain>
  static nvtxDomainHandle_t handleOf(Domain*) {
    return create(Domain::name);
  }
  static nvtxDomainHandle_t create(const char* name) { return nvtxDomainCreateA(name); }
  static nvtxDomainHandle_t create(const wchar_t* name) { return nvtxDomainCreateW(name); }

  nvtxDomainHandle_t handle_;
};

struct rgb {
  constexpr rgb(uint8_t r, uint8_t g, uint8_t b) : red(r), green(g), blue(b) {}
  uint8_t red, green, blue;
};

struct argb : rgb {
  constexpr argb(uint8_t a, uint8_t r, uint8_t g, uint8_t b) : rgb(r, g, b), alpha(a) {}
  uint8_t alpha;
};

struct color {
  constexpr color(uint32_t) {}
  constexpr color(rgb) {}
};

struct payload {
  template <class Number>
  constexpr explicit payload(Number) {}
};

class category {
 public:
  constexpr explicit category(uint32_t id) : id_(id) {}
  constexpr uint32_t get_id() const { return id_; }

 private:
  uint32_t id_;
};

template <class Domain = domain::global>
struct named_category_in : category {
  template <class Letter>
  named_category_in(uint32_t id, const Letter*) : category(id) {}

  template <class Category>
  static const named_category_in& get() {
    static const named_category_in kCategory(Category::id, Category::name);
    return kCategory;
  }
};

template <class Domain = domain::global>
class registered_string_in {
 public:
  explicit registered_string_in(const std::string& text)
      : handle_(nvtxDomainRegisterStringA(domain::get<Domain>(), text.c_str())) {}
  explicit registered_string_in(const std::wstring& text)
      : handle_(nvtxDomainRegisterStringW(domain::get<Domain>(), text.c_str())) {}

  template <class Text>
  static const registered_string_in& get() {
    static const registered_string_in kText(Text::message);
    return kText;
  }
  nvtxStringHandle_t get_handle() const { return handle_; }

 private:
  nvtxStringHandle_t handle_;
};

struct message {
  message(const char* text) : type(NVTX_MESSAGE_TYPE_ASCII) { value.ascii = text; }
  message(const wchar_t* text) : type(NVTX_MESSAGE_TYPE_UNICODE) { value.unicode = text; }
  template <class Letter>
  message(const std::basic_string<Letter>& text) : message(text.c_str()) {}
  template <class Domain>
  message(const registered_string_in<Domain>& text) : type(NVTX_MESSAGE_TYPE_REGISTERED) {
    value.registered = text.get_handle();
  }

  nvtxMessageType_t type;
  nvtxMessageValue_t value;
};

/// Takes a message, a colour, a category and a payload, in any order.
class event_attributes {
 public:
  template <class... Parts>
  explicit event_attributes(const Parts&... parts) {
    attributes_.version = NVTX_VERSION;
    attributes_.size = sizeof attributes_;
    const int each[] = {0, (add(parts), 0)...};
    (void)each;
  }
  const nvtxEventAttributes_t* get() const { return &attributes_; }

 private:
  void add(const message& text) { attributes_.messageType = text.type, attributes_.message = text.value; }
  void add(const color&) {}
  void add(const category&) {}
  void add(const payload&) {}

  nvtxEventAttributes_t attributes_{};
};

template <class Domain = domain::global>
class scoped_range_in {
 public:
  template <class... Parts>
  explicit scoped_range_in(const Parts&... parts) {
    nvtxDomainRangePushEx(domain::get<Domain>(), event_attributes(parts...).get());
  }
  scoped_range_in(const scoped_range_in&) = delete;
  scoped_range_in& operator=(const scoped_range_in&) = delete;
  ~scoped_range_in() { nvtxDomainRangePop(domain::get<Domain>()); }
};

class range_handle {
 public:
  constexpr range_handle() = default;
  constexpr explicit range_handle(nvtxRangeId_t id) : id_(id) {}
  constexpr explicit operator bool() const { return id_ != 0; }
  constexpr nvtxRangeId_t get_value() const { return id_; }

 private:
  nvtxRangeId_t id_ = 0;
};

template <class Domain = domain::global, class... Parts>
range_handle start_range_in(const Parts&... parts) {
  return range_handle(nvtxDomainRangeStartEx(domain::get<Domain>(), event_attributes(parts...).get()));
}
template <class Domain = domain::global>
void end_range_in(range_handle range) {
  nvtxDomainRangeEnd(domain::get<Domain>(), range.get_value());
}
template <class Domain = domain::global, class... Parts>
void mark_in(const Parts&...) {}

template <class Domain = domain::global>
class unique_range_in {
 public:
  template <class... Parts>
  explicit unique_range_in(const Parts&... parts) : range_(start_range_in<Domain>(parts...)) {}
  unique_range_in(unique_range_in&& other) noexcept { std::swap(range_, other.range_); }
  unique_range_in& operator=(unique_range_in&& other) noexcept {
    end_range_in<Domain>(range_);
    range_ = other.range_;
    other.range_ = {};
    return *this;
  }
  ~unique_range_in() { end_range_in<Domain>(range_); }

 private:
  range_handle range_;
};

using named_category = named_category_in<>;
using registered_string = registered_string_in<>;
using scoped_range = scoped_range_in<>;
using unique_range = unique_range_in<>;

template <class... Parts>
range_handle start_range(const Parts&... parts) {
  return start_range_in(parts...);
}
inline void end_range(range_handle range) { end_range_in(range); }
template <class... Parts>
void mark(const Parts&...) {}

}  // namespace v1
}  // namespace nvtx3

#define NVTX3_FUNC_RANGE_IN(Domain) const ::nvtx3::scoped_range_in<Domain> nvtx3FunctionRange(__func__)
#define NVTX3_FUNC_RANGE() NVTX3_FUNC_RANGE_IN(::nvtx3::domain::global)
