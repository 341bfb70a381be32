#pragma once

#include <unistd.h>

#include <cerrno>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace warpscope {

/// Owns a file descriptor. After a failure, errno has the cause.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  explicit operator bool() const { return number_ >= 0; }
  int number() const { return number_; }

  std::optional<std::string> readAll() const {
    std::string content;
    char buffer[1 << 14];
    for (ssize_t count = 0; (count = read(number_, buffer, sizeof buffer)) != 0;) {
      if (count < 0 && errno != EINTR) return std::nullopt;
      if (count > 0) content.append(buffer, count);
    }
    return content;
  }

  bool writeAll(std::string_view content) const {
    while (!content.empty()) {
      const ssize_t count = write(number_, content.data(), content.size());
      if (count < 0 && errno != EINTR) return false;
      if (count > 0) content.remove_prefix(count);
    }
    return true;
  }

 private:
  int number_;
};

}  // namespace warpscope
