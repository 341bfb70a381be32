#include "viz/html/allowance.hpp"

#include "sim/base/text.hpp"

namespace warpscope {

std::string inertJson(json::Writer&& out) {
  const std::string json = std::move(out).finish();
  std::string inert;
  inert.reserve(json.size());
  for (size_t i = 0; i < json.size(); ++i) {
    if (json[i] == '<' && (json[i + 1] == '/' || json[i + 1] == '!')) {
      inert += "\\u003c";
    } else {
      inert += json[i];
    }
  }
  return inert;
}

void Allowance::noteLeftOut(size_t count, std::string_view noun, std::string_view plural) {
  if (count > 0) leftOut_.push_back(counted(count, noun, plural));
}

}  // namespace warpscope
