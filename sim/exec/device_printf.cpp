#include "sim/exec/device_printf.hpp"

#include <cstdio>
#include <string_view>

namespace warpscope {
namespace {

constexpr int kWidestField = 1 << 16;

class Printer {
 public:
  explicit Printer(SystemCall& call) : call_(call), next_(call.argument<DeviceAddress>(1)) {}

  std::string text;
  int argumentsUsed = 0;

  void print(std::string_view format) {
    while (!format.empty()) {
      const size_t start = format.find('%');
      text += format.substr(0, start);
      if (start == std::string_view::npos) return;
      const size_t end = format.find_first_not_of("-+ #0123456789.*hlzjtL", start + 1);
      const std::string_view conversion = format.substr(start, end == std::string_view::npos ? end : end + 1 - start);
      convert(conversion);
      format.remove_prefix(start + conversion.size());
    }
  }

 private:
  template <typename T>
  T take() {
    T value{};
    next_ = (next_ + sizeof value - 1) / sizeof value * sizeof value;
    if (!call_.read(std::as_writable_bytes(std::span(&value, 1)), next_))
      warn("`printf`'s format asks for more than it was given");
    next_ += sizeof value;
    ++argumentsUsed;
    return value;
  }

  void warn(std::string message) {
    call_.report({.kind = FindingKind::ApiError,
                  .severity = Severity::Warning,
                  .message = std::move(message),
                  .fix = "Make the format's conversions match the arguments, in number and in type."});
  }

  template <typename T>
  void append(const std::string& conversion, T value) {
    const int length = std::snprintf(nullptr, 0, conversion.c_str(), value);
    if (length <= 0 || length > kWidestField) return;
    const size_t start = text.size();
    text.resize(start + length);
    std::snprintf(&text[start], length + 1, conversion.c_str(), value);
  }

  void convert(std::string_view conversion) {
    // The host's printf gets only the flags, width and precision: the size is ours to say.
    std::string head;
    for (const char c : conversion.substr(0, conversion.size() - 1)) {
      if (c == '*')
        head += std::to_string(take<int>());
      else if (std::string_view("hlzjtL").find(c) == std::string_view::npos)
        head += c;
    }
    const char letter = conversion.back();
    const auto isAmong = [&](std::string_view letters) { return letters.find(letter) != std::string_view::npos; };
    if (isAmong("diouxX") && conversion.find_first_of("lzjt") != std::string_view::npos) {
      append(head + "ll" + letter, take<long long>());
    } else if (isAmong("diouxX")) {
      const char* size = conversion.find("hh") != std::string_view::npos  ? "hh"
                         : conversion.find('h') != std::string_view::npos ? "h"
                                                                          : "";
      append(head + size + letter, take<int>());
    } else if (isAmong("fFeEgGaA")) {
      append(head + letter, take<double>());
    } else if (letter == 'c') {
      append(head + letter, take<int>());
    } else if (letter == 'p') {
      append(head + letter, take<void*>());
    } else if (letter == 's') {
      appendString(head + letter, take<DeviceAddress>());
    } else {
      text += conversion == "%%" ? "%" : conversion;
    }
  }

  void appendString(const std::string& conversion, DeviceAddress address) {
    const std::optional<std::string> string = address == 0 ? "(null)" : call_.readString(address);
    if (!string) warn("`printf`'s `%s` was given something other than a string in the device's memory");
    append(conversion, string.value_or("").c_str());
  }

  SystemCall& call_;
  DeviceAddress next_;
};

}  // namespace

void devicePrintf(SystemCall& call) {
  const std::optional<std::string> format = call.readString(call.argument<DeviceAddress>(0));
  if (!format) return call.setResult(-1);
  Printer printer(call);
  printer.print(*format);
  call.print(printer.text);
  call.setResult(printer.argumentsUsed);
}

}  // namespace warpscope
