#include "frontend/command/learn/harness_log.hpp"

#include <cstdlib>

#include "sim/base/text_file.hpp"

namespace warpscope::learn {
namespace {

std::pair<std::string, std::string> splitFirstWord(const std::string& line) {
  const size_t space = line.find(' ');
  return {line.substr(0, space), space == std::string::npos ? "" : line.substr(space + 1)};
}

}  // namespace

HarnessLog parseHarnessLog(std::string_view text) {
  HarnessLog log;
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
