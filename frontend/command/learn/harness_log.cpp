#include "frontend/command/learn/harness_log.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <span>

#include "sim/base/text_file.hpp"

namespace warpscope::learn {
namespace {

std::pair<std::string, std::string> splitFirstWord(const std::string& line) {
  const size_t space = line.find(' ');
  return {line.substr(0, space), space == std::string::npos ? "" : line.substr(space + 1)};
}

/// Each record is doubles: a count, a tolerance, and that many values.
std::vector<ShownValues> parseShownValues(std::string_view bytes) {
  constexpr size_t kMostRecords = 1 << 20;
  std::vector<double> all(bytes.size() / sizeof(double));
  if (!all.empty()) std::memcpy(all.data(), bytes.data(), all.size() * sizeof(double));
  std::vector<ShownValues> shown;
  for (std::span<const double> rest = all; rest.size() >= 2 && shown.size() < kMostRecords;) {
    const bool isWhole = rest[0] >= 0 && rest[0] <= static_cast<double>(rest.size() - 2);
    if (!isWhole) break;
    const auto values = rest.subspan(2, static_cast<size_t>(rest[0]));
    shown.push_back({rest[1], {values.begin(), values.end()}});
    rest = rest.subspan(2 + values.size());
  }
  return shown;
}

}  // namespace

bool ShownValues::isMetBy(const std::vector<double>& got) const {
  return std::ranges::equal(got, values, [&](double value, double wanted) {
    return value == wanted || std::abs(value - wanted) <= tolerance;
  });
}

bool expectsOtherValues(const HarnessLog& one, const HarnessLog& other) {
  const auto [ours, theirs] =
      std::ranges::mismatch(one.shown, other.shown, &ShownValues::isMetBy, {}, &ShownValues::values);
  return ours != one.shown.end() && theirs != other.shown.end();
}

HarnessLog parseHarnessLog(std::string_view text, std::string_view values) {
  HarnessLog log{.shown = parseShownValues(values)};
  for (const std::string& line : splitLines(text)) {
    const auto [word, rest] = splitFirstWord(line);
    const double amount = std::strtod(rest.c_str(), nullptr);
    if (word == "right" || word == "wrong") ++log.cases;
    if (word == "wrong") log.wrongCases.push_back(rest);
    if (word == "count") log.amounts[splitFirstWord(rest).second] += amount;
    if (word == "to-device") log.bytesToDevice += amount;
    if (word == "to-host") log.bytesToHost += amount;
    if (word == "done") log.finished = true;
  }
  return log;
}

}  // namespace warpscope::learn
