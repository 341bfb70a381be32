#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "report/json_writer.hpp"

namespace warpscope {

/// The JSON with nothing in it that could end a `<script>` element or start a comment there.
std::string inertJson(json::Writer&& out);

/// The bytes that a part of the page may take, and a list of what did not fit.
class Allowance {
 public:
  explicit Allowance(size_t bytes) : total_(bytes) {}

  /// From now on, all that was taken may add up to this share of the total. So what one section leaves goes to the
  /// next.
  void raiseTo(double share) { limit_ = static_cast<size_t>(share * static_cast<double>(total_)); }
  size_t left() const { return limit_ - taken_; }

  bool take(size_t bytes) {
    if (bytes > left()) return false;
    taken_ += bytes;
    return true;
  }

  /// The size in the page of an object with these fields.
  static size_t sizeOf(const auto& writeFields) {
    json::Writer out;
    out.object([&] { writeFields(out); });
    const std::string text = inertJson(std::move(out));
    // Deeper in the page, each of its lines is indented further.
    constexpr size_t kIndent = 8;
    return text.size() + kIndent * std::ranges::count(text, '\n');
  }

  /// Those of `items` that fit when each is written by `write(out, item)`. The first get the first chance.
  template <typename Item>
  std::vector<Item> choose(std::vector<Item> items, std::string_view noun, std::string_view plural, const auto& write) {
    const size_t all = items.size();
    std::erase_if(items, [&](const Item& item) { return !take(sizeOf([&](json::Writer& out) { write(out, item); })); });
    noteLeftOut(all - items.size(), noun, plural);
    return items;
  }

  void noteLeftOut(size_t count, std::string_view noun, std::string_view plural);
  const std::vector<std::string>& leftOut() const { return leftOut_; }

 private:
  size_t total_, limit_ = 0, taken_ = 0;
  std::vector<std::string> leftOut_;
};

template <typename T>
std::vector<const T*> pointersTo(const std::vector<T>& items) {
  std::vector<const T*> pointers;
  pointers.reserve(items.size());
  for (const T& item : items) pointers.push_back(&item);
  return pointers;
}

template <typename Item>
void writeThoseThatFit(json::Writer& out, std::string_view name, std::vector<Item> items, std::string_view noun,
                       Allowance& allowance, const auto& write) {
  out.objects(name, allowance.choose(std::move(items), noun, {}, write), [&](const Item& item) { write(out, item); });
}

}  // namespace warpscope
