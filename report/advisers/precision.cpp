// Finds float code that a literal such as 0.5 makes compute in double precision. The counters show that a line converts
// between the two, and its source tells whether that was meant.

#include <algorithm>
#include <set>

#include "report/advisers/advisers.hpp"
#include "report/source_tokens.hpp"
#include "sim/base/text.hpp"

namespace warpscope::advisers {
namespace {

/// The least share of a kernel's instructions that are conversions and operations on doubles.
constexpr double kLeastDoubleShare = 0.05;
/// How far above a line its variables' declarations are looked for.
constexpr uint32_t kLongestFunction = 200;

using Tokens = std::vector<std::string_view>;

void addDoublesDeclared(const Tokens& tokens, std::set<std::string_view>& names) {
  bool inDeclaration = false;
  int depth = 0;
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    const std::string_view token = tokens[i], after = i + 2 < tokens.size() ? tokens[i + 2] : ";";
    if (token == "double") depth = 0;
    depth += token == "(" || token == "{" ? 1 : token == ")" || token == "}" ? -1 : 0;
    inDeclaration = token == "double" || (inDeclaration && depth >= 0 && token != ";");
    // After a comma, a name that another name or a star follows is the next parameter's type.
    const bool declares = token == "double" || token == "*" || token == "&" || token == "__restrict__" ||
                          (token == "," && !isName(after) && after != "*");
    const bool isFactor = token == "*" && tokens[i - (i > 0 ? 1 : 0)] != "double" && tokens[i - (i > 0 ? 1 : 0)] != ",";
    if (token == "," && depth == 0 && !declares) inDeclaration = false;
    if (inDeclaration && depth == 0 && declares && !isFactor && isName(tokens[i + 1])) names.insert(tokens[i + 1]);
  }
}

/// Whether the line names a type or a variable that the user has made double.
bool meansDouble(const Tokens& tokens, const LineReport& line, const Report& report) {
  std::set<std::string_view> doubles{"double"};
  for (uint32_t above = line.line; above > 0 && line.line - above < kLongestFunction; --above) {
    const Tokens others = tokensOf(report.sourceLine(line.file, above));
    addDoublesDeclared(others, doubles);
    // A function's heading starts in the first column.
    const std::string_view text = report.sourceLine(line.file, above);
    if (!others.empty() && others[0].data() == text.data() && isName(others[0]) && text.find('(') != text.npos) break;
  }
  return std::ranges::any_of(tokens, [&](std::string_view token) { return doubles.contains(token); });
}

/// Whether a name is one of math.h's constants, or a macro of the file that holds a double literal.
bool isDoubleMacro(std::string_view name, const std::vector<std::string>& file) {
  return name.starts_with("M_") || std::ranges::any_of(file, [&](const std::string& text) {
           if (text.find(name) == std::string::npos) return false;
           const Tokens tokens = tokensOf(text);
           return tokens.size() > 3 && tokens[1] == "define" && tokens[2] == name &&
                  std::ranges::any_of(tokens, isDoubleLiteral);
         });
}

std::string precisionFix(const Tokens& tokens, const std::vector<std::string>& file) {
  constexpr size_t kMostNamed = 4;
  std::vector<std::string> changes;
  for (const std::string_view token : tokens) {
    const std::string change = isDoubleLiteral(token) ? fmt::format("`{0}f` for `{0}`", token)
                               : isName(token) && isDoubleMacro(token, file)
                                   ? fmt::format("`(float){0}` for `{0}`", token)
                                   : "";
    if (!change.empty() && std::ranges::count(changes, change) == 0) changes.push_back(change);
  }
  if (changes.empty()) {
    return "make each constant and call on this line a float's: look for a `double` constant or function, or for `pow` "
           "with a whole exponent, where `powf` is meant";
  }
  std::string fix = "write " + changes[0];
  for (size_t i = 1; i < std::min(changes.size(), kMostNamed); ++i)
    fix += (i + 1 == changes.size() ? " and " : ", ") + changes[i];
  return changes.size() > kMostNamed ? fix + ", and likewise for the others" : fix;
}

double savedInFloats(const Counters& line, const KernelReport& kernel) {
  if (!kernel.time) return 0;
  const Counters& all = kernel.counters;
  const TimeEstimate& time = *kernel.time;
  const double ofDoubles = line.flops64 / std::max<double>(1, all.flops64);
  const double operations = line.flops64 / 1.5, conversions = line.doubleConversions,
               instructions = all.threadInstructions;
  // An operation on doubles takes two issue slots, and a conversion goes through the special function unit.
  const double slots = (operations + conversions) / (instructions + all.flops64 / 1.5);
  const double chains =
      (operations + 4.5 * conversions) / (instructions + all.flops64 / 1.5 + 3.5 * all.doubleConversions);
  WhatIf floats(kernel);
  floats.scale(TimeLimit::Fp64, 1 - ofDoubles)
      .add(TimeLimit::SpecialFunctions, -time[TimeLimit::SpecialFunctions] * conversions / all.doubleConversions);
  return floats.scale(TimeLimit::Issue, 1 - slots).scaleChains(1 - chains).secondsSaved();
}

}  // namespace

std::optional<Advice> onPrecision(const LineReport& line, const Subject& subject) {
  const Counters &c = line.counters, &all = subject.kernel.counters;
  const auto file = subject.report.sources.find(line.file);
  if (c.doubleConversions == 0 || all.doubleConversions < c.doubleConversions || file == subject.report.sources.end())
    return std::nullopt;
  const double share = (c.doubleConversions + c.flops64) / std::max<double>(1, all.threadInstructions);
  const Tokens tokens = tokensOf(subject.report.sourceLine(line.file, line.line));
  const auto literal = std::ranges::find_if(tokens, isDoubleLiteral);
  if (share < kLeastDoubleShare || (c.flops64 == 0 && literal == tokens.end())) return std::nullopt;
  if (subject.kernel.kernel.find("double") != std::string::npos && literal == tokens.end()) return std::nullopt;
  if (meansDouble(tokens, line, subject.report)) return std::nullopt;

  const char* start = subject.report.sourceLine(line.file, line.line).data();
  return Advice{
      .kind = advice_kinds::kDoublePrecision,
      .message = "this line computes in double precision, though its data are floats",
      .cost = fmt::format("{} and {}, ideal 0", counted(c.flops64, "FP64 FLOP"),
                          counted(c.doubleConversions, "conversion")),
      .cause =
          "a number with no `f` is a double, and one double operand makes the operation double; each float "
          "is converted there and back",
      .fix = precisionFix(tokens, file->second),
      .where = {line.file, line.line, literal == tokens.end() ? 0 : static_cast<uint32_t>(literal->data() - start + 1)},
      .share = share,
      .secondsSaved = savedInFloats(c, subject.kernel)};
}

}  // namespace warpscope::advisers
