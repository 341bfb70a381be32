#include "sim/report/suppression.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "sim/base/error.hpp"

namespace warpscope {
namespace {

bool endsWithPath(std::string_view path, std::string_view tail) {
  if (tail.starts_with("./")) tail.remove_prefix(2);
  return path == tail || (path.ends_with(tail) && path[path.size() - tail.size() - 1] == '/');
}

FindingKind parseKind(std::string_view name) {
  if (const auto kind = findingKindNamed(name)) return *kind;
  std::string known;
  for (const FindingKindInfo& info : findingKinds()) known += fmt::format("{}{}", known.empty() ? "" : ", ", info.name);
  throw InputError(
      fmt::format("cannot suppress '{}': give KIND, FILE:LINE or KIND@FILE[:LINE]; the kinds are {}", name, known));
}

void parsePlace(std::string_view place, Suppression& suppression) {
  const size_t colon = place.rfind(':');
  suppression.file = place.substr(0, colon);
  bool valid = !suppression.file.empty();
  if (colon != std::string_view::npos) {
    const char* end = place.data() + place.size();
    valid &= std::from_chars(place.data() + colon + 1, end, suppression.line).ptr == end && suppression.line > 0;
  }
  if (!valid) throw InputError(fmt::format("cannot suppress at '{}': expected a place like kernel.cu:12", place));
}

std::string_view skipping(std::string_view characters, std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

bool anyAtFault(const Finding& finding, const auto& holds) {
  return std::ranges::any_of(finding.locations, [&](const FindingLocation& at) {
    return (at.atFault || &at == finding.locations.data()) && holds(at.where);
  });
}

bool covers(const Suppression& rule, std::string_view file, uint32_t line) {
  return (rule.line == 0 || rule.line == line) && endsWithPath(file, rule.file);
}

}  // namespace

bool Suppression::matches(const Finding& finding) const {
  if (kind && *kind != finding.kind) return false;
  return file.empty() || anyAtFault(finding, [&](const SourceLocation& at) { return covers(*this, at.file, at.line); });
}

Suppression parseSuppression(std::string_view text) {
  Suppression suppression;
  const size_t at = text.find('@');
  // A path may hold an @ too, but a kind holds no dot or slash.
  if (at != std::string_view::npos && at < text.find_first_of("./")) {
    suppression.kind = parseKind(text.substr(0, at));
    parsePlace(text.substr(at + 1), suppression);
  } else if (text.find(':') != std::string_view::npos) {
    parsePlace(text, suppression);
  } else {
    suppression.kind = parseKind(text);
  }
  return suppression;
}

bool commentIgnores(std::string_view sourceLine, std::string_view kind) {
  constexpr std::string_view kMarker = "warpscope:", kVerb = "ignore";
  const size_t marker = sourceLine.find(kMarker, std::min(sourceLine.find("//"), sourceLine.find("/*")));
  if (marker == std::string_view::npos) return false;
  std::string_view rest = skipping(" \t", sourceLine.substr(marker + kMarker.size()));
  if (!rest.starts_with(kVerb)) return false;
  rest.remove_prefix(kVerb.size());

  // The list ends at anything that cannot be a kind, so a reason may follow in parentheses or after a colon.
  for (bool listsNone = true;; listsNone = false) {
    rest = skipping(" \t,[]", rest);
    const std::string_view word = rest.substr(0, rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz-"));
    if (word.empty() || word.starts_with('-')) return listsNone;
    if (word == kind) return true;
    rest.remove_prefix(word.size());
  }
}

bool isSuppressed(const Finding& finding, const Report& report, std::span<const Suppression> rules) {
  const auto hasComment = [&](const SourceLocation& at) {
    return commentIgnores(report.sourceLine(at.file, at.line), nameOf(finding.kind));
  };
  return anyAtFault(finding, hasComment) ||
         std::ranges::any_of(rules, [&](const Suppression& rule) { return rule.matches(finding); });
}

bool isExemptFromBudgets(const LineReport& line, const Report& report, std::span<const Suppression> rules) {
  const auto exempts = [&](const Suppression& rule) {
    return rule.kind.value_or(FindingKind::Budget) == FindingKind::Budget && !rule.file.empty() &&
           covers(rule, line.file, line.line);
  };
  return commentIgnores(report.sourceLine(line.file, line.line), nameOf(FindingKind::Budget)) ||
         std::ranges::any_of(rules, exempts);
}

}  // namespace warpscope
