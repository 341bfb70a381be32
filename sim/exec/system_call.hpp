#pragma once

#include <cstddef>
#include <cstring>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "sim/memory/allocation.hpp"
#include "sim/report/finding.hpp"

namespace warpscope {

/// One GPU thread's call of a function that the host provides, such as `vprintf` or `malloc`.
/// Calls run one at a time, in an order that does not depend on the number of host threads.
class SystemCall {
 public:
  virtual ~SystemCall() = default;

  template <typename T>
  T argument(unsigned index) const {
    T value{};
    const std::span<const std::byte> bytes = argumentBytes(index);
    std::memcpy(&value, bytes.data(), std::min(sizeof value, bytes.size()));
    return value;
  }

  template <typename T>
  void setResult(const T& value) {
    const std::span<std::byte> bytes = resultBytes();
    std::memcpy(bytes.data(), &value, std::min(sizeof value, bytes.size()));
  }

  // Counted with x fastest.
  virtual uint64_t blockIndex() const = 0;
  virtual uint32_t threadIndex() const = 0;

  virtual std::span<const std::byte> argumentBytes(unsigned index) const = 0;
  virtual std::span<std::byte> resultBytes() = 0;

  // These take a generic address, as the calling thread sees it. They fail if the thread may not access it.
  [[nodiscard]] virtual bool read(std::span<std::byte> to, DeviceAddress from) const = 0;
  [[nodiscard]] virtual bool write(DeviceAddress to, std::span<const std::byte> from) = 0;
  std::optional<std::string> readString(DeviceAddress from) const;

  virtual void print(std::string_view text) = 0;

  /// Reports a finding, to which the call's source line, kernel, block and thread are added.
  virtual void report(Finding finding) = 0;

  /// Reports a finding likewise, ends the calling thread, and makes the launch fail.
  virtual void fail(Finding finding) = 0;
};

/// By the name that PTX calls them.
using SystemCalls = std::map<std::string, std::function<void(SystemCall&)>, std::less<>>;

}  // namespace warpscope
