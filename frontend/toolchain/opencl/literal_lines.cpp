#include "frontend/toolchain/opencl/literal_lines.hpp"

#include <algorithm>
#include <optional>

namespace warpscope::opencl {
namespace {

/// How many lines of the host's, such as comments, may stand between two literals.
constexpr size_t kLongestGap = 4;
constexpr std::string_view kBlanks = " \t\r";

std::string escapedForLiteral(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

bool isBlankLine(std::string_view line) { return line.find_first_not_of(kBlanks) == std::string_view::npos; }

/// The column at which `line`, which is not blank, would start in `host`.
std::optional<size_t> columnIn(std::string_view host, std::string_view line) {
  const size_t indent = line.find_first_not_of(kBlanks);
  const std::string_view words = line.substr(indent, line.find_last_not_of(kBlanks) + 1 - indent);
  const size_t found = std::min(host.find(words), host.find(escapedForLiteral(words)));
  if (found == std::string_view::npos) return std::nullopt;
  return found - std::min(found, indent);
}

/// The first line that is not blank must be at `start`.
std::vector<LiteralPlace> matchFrom(size_t start, std::span<const std::string> source,
                                    std::span<const std::string> host) {
  std::vector<LiteralPlace> places;
  size_t next = start, gap = 0;
  for (const std::string& line : source) {
    if (isBlankLine(line)) {
      places.push_back({places.empty() ? next : places.back().line + 1, 0});
      gap += gap == 0 ? 0 : 1;
      continue;
    }
    const size_t end = std::min(next + gap + 1, host.size());
    while (next < end && !columnIn(host[next], line)) ++next;
    if (next >= end) return {};
    places.push_back({next, columnIn(host[next], line).value_or(0)});
    ++next;
    gap = kLongestGap;
  }
  return places;
}

}  // namespace

std::vector<LiteralPlace> findLiteral(std::span<const std::string> source, std::span<const std::string> host) {
  std::vector<LiteralPlace> best;
  for (size_t start = 0; start < host.size() && !source.empty(); ++start) {
    std::vector<LiteralPlace> places = matchFrom(start, source, host);
    // A longer kernel may hold all the lines of a shorter one, so the match with the fewest gaps counts.
    const auto lengthOf = [](const std::vector<LiteralPlace>& match) { return match.back().line - match.front().line; };
    if (!places.empty() && (best.empty() || lengthOf(places) < lengthOf(best))) best = std::move(places);
  }
  return best;
}

}  // namespace warpscope::opencl
