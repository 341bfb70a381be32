#include "sim/report/watch_expression.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "sim/base/error.hpp"

namespace warpscope {
namespace {

class WatchParser {
 public:
  explicit WatchParser(std::string_view text) : text_(text), rest_(text) {}

  WatchExpression parse() {
    WatchExpression watch{.text = std::string(text_)};
    bool isDereferenced = accept("*");
    for (watch.name = name(); accept("::"); watch.name = name()) {
      watch.kernel += (watch.kernel.empty() ? "" : "::") + watch.name;
      isDereferenced |= accept("*");
    }
    for (;;) {
      if (accept("[")) {
        watch.steps.emplace_back(sum());
        if (!accept("]")) fail("a `]` is missing; give each subscript brackets of its own");
      } else if (accept("->")) {
        watch.steps.insert(watch.steps.end(), {int64_t{0}, name()});
      } else if (accept(".")) {
        watch.steps.emplace_back(name());
      } else {
        break;
      }
    }
    if (isDereferenced) watch.steps.emplace_back(int64_t{0});
    if (accept("@")) watch.block = number();
    if (skipSpace(); !rest_.empty()) fail(fmt::format("it cannot go on with '{}'", rest_));
    return watch;
  }

 private:
  [[noreturn]] void fail(std::string_view why) const {
    throw InputError(
        fmt::format("'{}' is not an element such as out[96], tile[3][7]@2 or step::cells[5].mass: {}", text_, why));
  }

  void skipSpace() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size())); }

  bool accept(std::string_view token) {
    skipSpace();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::string name() {
    skipSpace();
    const auto isOfName = [](unsigned char letter) {
      return std::isalnum(letter) != 0 || letter == '_' || letter > 127;
    };
    const std::string_view word = rest_.substr(0, std::ranges::find_if_not(rest_, isOfName) - rest_.begin());
    if (word.empty() || std::isdigit(static_cast<unsigned char>(word[0])) != 0) fail("a name is missing");
    rest_.remove_prefix(word.size());
    return std::string(word);
  }

  /// Small enough for no sum or product that is checked by `bounded` to overflow an address.
  int64_t bounded(double estimate) const {
    constexpr double kLargestIndex = 1e12;
    if (std::abs(estimate) > kLargestIndex) fail("a number is too large");
    return static_cast<int64_t>(estimate);
  }

  int64_t number() {
    const int base = accept("0x") ? 16 : 10;
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value, base);
    if (error == std::errc::invalid_argument)
      fail("a number is missing; a subscript can have numbers and + - *, but no variables");
    rest_.remove_prefix(end - rest_.data());
    return bounded(error == std::errc() ? static_cast<double>(value) : HUGE_VAL);
  }

  int64_t product() {
    int64_t value = number();
    while (accept("*")) value = bounded(static_cast<double>(value) * static_cast<double>(number()));
    return value;
  }

  int64_t sum() {
    int64_t value = accept("-") ? -product() : product();
    for (;;) {
      const int sign = accept("+") ? 1 : accept("-") ? -1 : 0;
      if (sign == 0) return value;
      value = bounded(static_cast<double>(value + sign * product()));
    }
  }

  std::string_view text_, rest_;
};

}  // namespace

WatchExpression parseWatchExpression(std::string_view text) { return WatchParser(text).parse(); }

}  // namespace warpscope
