#pragma once

#include <string>
#include <string_view>

#include "report/json_fields.hpp"
#include "sim/report/names.hpp"

namespace warpscope::json {

/// Writes JSON straight into a string: a tree of 10,000 launches would take many times the memory and the time.
/// Each object in a list gets a line of its own, so that two reports can be compared with a text diff.
class Writer {
 public:
  /// `writeFields` is called between the braces.
  void object(const auto& writeFields) {
    if (depth_ > 0 && (text_.back() == '[' || text_.back() == ',')) newLine();
    open('{');
    writeFields();
    close('}');
  }
  void object(std::string_view name, const auto& writeFields) {
    key(name);
    object(writeFields);
  }

  /// A list of one object for each item, whose fields `writeFields(item)` writes.
  void objects(std::string_view name, const auto& items, const auto& writeFields) {
    key(name);
    list(items, [&](const auto& item) { object([&] { writeFields(item); }); });
  }

  void field(std::string_view name, const auto& member) {
    key(name);
    value(member);
  }
  void required(std::string_view name, const auto& member) { field(name, member); }
  void derived(std::string_view name, const auto& computed) { field(name, computed); }

  template <typename T>
  void sparse(std::string_view name, const std::optional<T>& member) {
    if (member) field(name, *member);
  }
  template <typename T>
  void sparse(std::string_view name, const T& member) {
    if (member != T()) field(name, member);
  }

  /// Lines are most of a report, so they leave out the rarer counters when those are zero.
  void lineCounters(std::string_view name, const Counters& counters);

  std::string finish() && { return std::move(text_ += '\n'); }

 private:
  template <typename T>
  void value(const T& member) {
    if constexpr (std::is_convertible_v<T, std::string_view>) {
      string(member);
    } else if constexpr (std::is_same_v<T, bool>) {
      text_ += member ? "true" : "false";
    } else if constexpr (std::is_integral_v<T>) {
      text_ += std::to_string(member);
    } else if constexpr (std::is_floating_point_v<T>) {
      real(member);
    } else if constexpr (std::is_same_v<T, FindingKind>) {
      string(nameOf(member));
    } else if constexpr (std::is_enum_v<T>) {
      string(spelling(member));
    } else if constexpr (std::is_same_v<T, Dim3>) {
      value(std::array{member.x, member.y, member.z});
    } else if constexpr (requires { typename T::mapped_type; }) {
      object([&] {
        for (const auto& [name, item] : member) {
          separate();
          string(name);
          text_ += ':';
          value(item);
        }
      });
    } else if constexpr (requires { member.begin(); }) {
      list(member, [&](const auto& item) { value(item); });
    } else if constexpr (requires { columns(member); }) {
      open('[');
      std::apply([&](const auto&... column) { ((separate(), value(column)), ...); }, columns(member));
      close(']');
    } else {
      object([&] { fields(*this, member); });
    }
  }

  void list(const auto& items, const auto& writeItem) {
    open('[');
    for (const auto& item : items) {
      separate();
      writeItem(item);
    }
    close(']');
  }

  void open(char bracket);
  void close(char bracket);
  void separate();
  void newLine();
  void key(std::string_view name);  ///< One of our own names, which need no escapes.
  void string(std::string_view text);
  void real(double number);

  std::string text_;
  size_t depth_ = 0;
};

}  // namespace warpscope::json
