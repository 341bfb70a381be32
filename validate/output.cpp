#include "validate/output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "sim/base/text_file.hpp"
#include "validate/buffers.hpp"

namespace warpscope::validation {
namespace {

/// A number, a word or a sign.
struct Token {
  std::string text;
  bool isNumber = false;
  const char* whyLeftOut = nullptr;

  double value() const { return std::strtod(text.c_str(), nullptr); }
  /// The `e` of a hexadecimal number is a digit.
  bool isDecimal() const {
    return isNumber && text.find_first_of(".eE") != std::string::npos && text.find_first_of("xX") == std::string::npos;
  }

  /// What one step of its last digit is worth; 0 for a whole number.
  double lastDigit() const {
    if (!isDecimal()) return 0;
    const size_t exponent = std::min(text.find_first_of("eE"), text.size()), point = text.find('.');
    const double power = exponent < text.size() ? std::strtod(&text[exponent + 1], nullptr) : 0;
    return std::pow(10.0, power - (point < exponent ? static_cast<double>(exponent - point - 1) : 0));
  }
};

struct OutputLine {
  size_t number = 0;
  std::string text;
  std::vector<Token> tokens;
};
using OutputLines = std::vector<OutputLine>;

std::vector<Token> tokensOf(const std::string& line) {
  const auto isDigit = [&](size_t at) { return at < line.size() && line[at] >= '0' && line[at] <= '9'; };
  const auto isLetter = [&](size_t at) { return std::isalpha(static_cast<unsigned char>(line[at])) || line[at] < 0; };
  std::vector<Token> tokens;
  for (size_t start = 0, end = 0; start < line.size(); start = end) {
    const bool isNumber = isDigit(start) || (line[start] == '-' && isDigit(start + 1));
    end = start + 1;
    if (isNumber) {
      char* stop = nullptr;
      std::strtod(&line[start], &stop);
      end = stop - line.data();
    }
    while (isLetter(start) && isLetter(end)) ++end;
    // The sign of a NaN means nothing, and processors differ in it.
    if (line.compare(start, 4, "-nan") == 0 && !isLetter(start + 4)) continue;
    if (line[start] != ' ' && line[start] != '\t') tokens.push_back({line.substr(start, end - start), isNumber});
  }
  return tokens;
}

OutputLines linesOf(const std::string& output) {
  OutputLines lines;
  for (const std::string& text : splitLines(output)) lines.push_back({lines.size() + 1, text, tokensOf(text)});
  return lines;
}

bool isTimeOrRate(const std::vector<Token>& tokens, size_t at) {
  static const std::set<std::string> kUnits{"s",    "sec",  "secs",    "seconds", "ms",      "msec",    "milliseconds",
                                            "us",   "usec", "\u00B5s", "ns",      "cycles",  "gflops",  "microseconds",
                                            "mb/s", "gb/s", "gib/s",   "tb/s",    "gflop/s", "tflop/s", "tflops"};
  std::string unit;
  for (size_t next = at + 1; tokens[at].isNumber && next < std::min(at + 4, tokens.size()); ++next) {
    for (const unsigned char c : tokens[next].text) unit += static_cast<char>(std::tolower(c));
    if (kUnits.contains(unit)) return true;
  }
  return false;
}

void leaveOutWhatVaries(OutputLines& lines, const OutputLines& again) {
  std::set<std::string_view> repeated;
  for (const OutputLine& line : again) repeated.insert(line.text);
  for (size_t i = 0; i < lines.size(); ++i) {
    std::vector<Token>& tokens = lines[i].tokens;
    const bool mayVary =
        !repeated.contains(lines[i].text) && i < again.size() && again[i].tokens.size() == tokens.size();
    for (size_t at = 0; at < tokens.size(); ++at) {
      if (isTimeOrRate(tokens, at)) {
        tokens[at].whyLeftOut = "it is a time or a rate";
      } else if (mayVary && tokens[at].text != again[i].tokens[at].text) {
        tokens[at].whyLeftOut = "it differs between two runs on the device";
      }
    }
  }
}

class LineComparer {
 public:
  explicit LineComparer(const Tolerance& tolerance) : tolerance_(tolerance) {}

  /// The lines' worst verdict, and the index of the first line that has it.
  std::pair<Verdict, size_t> compare(const OutputLines& simulated, const OutputLines& device) const {
    std::pair<Verdict, size_t> worst{Verdict::Identical, 0};
    for (size_t i = 0; i < std::max(simulated.size(), device.size()); ++i) {
      if (i >= std::min(simulated.size(), device.size()) || simulated[i].tokens.size() != device[i].tokens.size()) {
        return {Verdict::Differs, i};
      }
      for (size_t at = 0; at < device[i].tokens.size(); ++at) {
        const Verdict verdict = compare(simulated[i].tokens[at], device[i].tokens[at], i, at);
        if (verdict > worst.first) worst = {verdict, i};
      }
      if (worst.first == Verdict::Differs) break;
    }
    return worst;
  }

  std::vector<OutputLines> otherOrders;

 private:
  Verdict compare(const Token& simulated, const Token& device, size_t line, size_t at) const {
    if (device.whyLeftOut != nullptr || simulated.text == device.text) return Verdict::Identical;
    if (!simulated.isNumber || !device.isNumber) return Verdict::Differs;
    const bool isDecimal = simulated.isDecimal() || device.isDecimal();
    const double error = std::abs(simulated.value() - device.value());
    const double relative = tolerance_.relative.value_or(Tolerance::kFloat);
    // Two values that agree may still be rounded apart in print.
    const double rounding = relative > 0 ? 1.001 * std::min(simulated.lastDigit(), device.lastDigit()) : 0;
    const double allowed = std::max(relative * std::abs(device.value()), tolerance_.absolute.value_or(relative / 10));
    if (isDecimal && error <= std::max(allowed, rounding)) return Verdict::WithinTolerance;

    double spread = 0;
    for (const OutputLines& order : otherOrders) {
      if (line >= order.size() || at >= order[line].tokens.size()) continue;
      spread = std::max(spread, std::abs(order[line].tokens[at].value() - simulated.value()));
    }
    const bool variesAsWidely = spread > 0 && (!isDecimal || error <= kOrderSpreadFactor * spread);
    return variesAsWidely ? Verdict::OrderDependent : Verdict::Differs;
  }

  const Tolerance& tolerance_;
};

OutputLines sortedLines(OutputLines lines) {
  std::ranges::sort(lines, {}, &OutputLine::text);
  return lines;
}

std::string quotedLine(const OutputLines& lines, size_t index) {
  constexpr size_t kLongest = 120;
  if (index >= lines.size()) return "nothing";
  const std::string& text = lines[index].text;
  return fmt::format("`{}{}`", text.substr(0, kLongest), text.size() > kLongest ? "..." : "");
}

}  // namespace

std::vector<Check> compareOutput(const OutputPair& pair, const Tolerance& tolerance) {
  const OutputLines simulated = linesOf(pair.simulated);
  OutputLines device = linesOf(pair.device);
  leaveOutWhatVaries(device, linesOf(pair.deviceAgain));

  LineComparer comparer(tolerance);
  Check whole{Aspect::Output};
  size_t line = 0;
  std::tie(whole.verdict, line) = comparer.compare(simulated, device);
  if (whole.verdict == Verdict::Differs &&
      comparer.compare(sortedLines(simulated), sortedLines(device)).first != Verdict::Differs) {
    whole = {Aspect::Output, Verdict::OrderDependent, "the same lines in another order"};
  } else if (whole.verdict == Verdict::Differs) {
    for (const std::string& output : pair.otherOrders()) comparer.otherOrders.push_back(linesOf(output));
    std::tie(whole.verdict, line) = comparer.compare(simulated, device);
    whole.subject = fmt::format("line {}", line + 1);
    whole.detail =
        fmt::format("{} in the simulator and {} on the device", quotedLine(simulated, line), quotedLine(device, line));
  }

  std::vector<Check> checks{whole};
  for (const OutputLine& each : device) {
    const auto leftOut = std::ranges::find_if(each.tokens, &Token::whyLeftOut);
    if (leftOut == each.tokens.end()) continue;
    checks.push_back({.aspect = Aspect::Output,
                      .verdict = Verdict::NotCompared,
                      .detail = leftOut->whyLeftOut,
                      .subject = fmt::format("`{}` in line {}", leftOut->text, each.number)});
  }
  return checks;
}

}  // namespace warpscope::validation
