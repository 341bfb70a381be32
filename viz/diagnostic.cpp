#include "viz/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "report/kernel_names.hpp"
#include "sim/base/text.hpp"
#include "viz/time_text.hpp"

namespace warpscope {
namespace {

constexpr size_t kNone = std::string_view::npos;

struct Diagnostic {
  std::string heading;  ///< "error[data-race]"
  Style style = Style::Error;
  std::string message;
  std::vector<FindingLocation> locations;
  std::string array;  ///< To underline at the first location, if it is found there.
  std::vector<std::pair<std::string_view, std::string>> remarks;
};

/// Bytes of a source line.
struct Span {
  size_t begin = 0, end = 0;
};

bool inName(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

/// The end of the name at `at`, with the subscripts, arguments and members that follow it.
size_t endOfOperand(std::string_view line, size_t at) {
  for (int depth = 0; at < line.size(); ++at) {
    const char letter = line[at];
    if (letter == '[' || letter == '(') {
      ++depth;
    } else if (depth > 0) {
      if (letter == ']' || letter == ')') --depth;
    } else if (line.substr(at, 2) == "->" || line.substr(at, 2) == "::") {
      ++at;
    } else if (!inName(letter) && letter != '.') {
      break;
    }
  }
  return at;
}

/// The line without its indentation and its trailing comment.
Span codeOf(std::string_view line) {
  const size_t begin = line.find_first_not_of(" \t");
  if (begin == kNone) return {};
  return {begin, line.substr(0, line.find("//", begin + 1)).find_last_not_of(" \t") + 1};
}

/// The use of `array` that holds the column or ends just before it, as a store's does; otherwise the first use.
std::optional<Span> useOf(std::string_view array, std::string_view line, size_t column) {
  std::optional<Span> use;
  for (size_t at = line.find(array); !array.empty() && at < codeOf(line).end; at = line.find(array, at + 1)) {
    const size_t after = at + array.size();
    if ((at > 0 && inName(line[at - 1])) || !line.substr(after).starts_with('[')) continue;
    if (!use || at <= column) use = Span{at, endOfOperand(line, at)};
  }
  return use;
}

/// The operand that ends before the assignment operator at `at`, which is where compilers place a store.
std::optional<Span> targetOf(std::string_view line, size_t at) {
  if (at == 0 || line.substr(at, 2) == "==" || line.substr(at, 2).find('=') == kNone) return std::nullopt;
  const size_t end = line.find_last_not_of(" \t", at - 1) + 1;
  for (size_t begin = 0; begin < end; ++begin) {
    if (inName(line[begin]) && endOfOperand(line, begin) == end) {
      return Span{begin > 0 && line[begin - 1] == '*' ? begin - 1 : begin, end};
    }
  }
  return std::nullopt;
}

/// The `if (...)`, `for (...)` or `while (...)` that holds the column.
std::optional<Span> conditionAt(std::string_view line, size_t column) {
  std::optional<Span> found;
  for (const std::string_view keyword : {"for", "while", "if"}) {
    for (size_t at = line.find(keyword); at != kNone && at <= column; at = line.find(keyword, at + 1)) {
      const size_t open = line.find_first_not_of(' ', at + keyword.size());
      if ((at > 0 && inName(line[at - 1])) || open == kNone || line[open] != '(') continue;
      if (column < endOfOperand(line, open)) found = Span{at, endOfOperand(line, open)};
    }
  }
  return found;
}

Span spanAt(std::string_view line, uint32_t column, std::string_view array, bool isBranch) {
  const size_t at = column == 0 ? 0 : column - 1;
  if (const auto use = useOf(array, line, at)) return *use;
  if (column == 0 || at >= line.size()) return codeOf(line);
  if (isBranch) return conditionAt(line, at).value_or(codeOf(line));
  if (const auto target = targetOf(line, at)) return *target;
  const size_t name = line[at] == '*' ? at + 1 : at;
  return name < line.size() && inName(line[name]) ? Span{at, endOfOperand(line, name)} : codeOf(line);
}

/// Shows the line with the span underlined. A line too long for the page is cut down to the part around the span.
void addUnderlined(Page& page, std::string_view line, Span span, size_t gutter, bool primary, Style style) {
  constexpr size_t kContext = 50, kLongestLine = 140;
  const auto boundary = [&](size_t at) {
    while (at < line.size() && (line[at] & 0xC0) == 0x80) ++at;
    return std::min(at, line.size());
  };
  span = {boundary(span.begin), boundary(std::min(span.end, span.begin + kLongestLine))};
  const bool cut = line.size() > kLongestLine;
  const size_t first = cut && span.begin > kContext ? boundary(span.begin - kContext) : 0;
  const size_t last = cut ? boundary(span.end + kContext) : line.size();
  const std::string before = (first > 0 ? "..." : "") + printable(line.substr(first, span.begin - first));
  const std::string marked = printable(line.substr(span.begin, span.end - span.begin));
  page.add(before)
      .add(marked)
      .add(line.substr(span.end, last - span.end))
      .add(last < line.size() ? "..." : "")
      .endLine();
  page.padTo(gutter).add("| ", Style::Gutter).add(std::string(columnsOf(before), ' '));
  page.add(std::string(std::max<size_t>(1, columnsOf(marked)), primary ? '^' : '-'), style);
}

void addDiagnostic(Page& page, const Diagnostic& diagnostic, const Report& report, bool isBranch = false) {
  page.add(diagnostic.heading, diagnostic.style).add(": ").add(diagnostic.message, Style::Bold).endLine();
  size_t digits = 2;
  for (const FindingLocation& at : diagnostic.locations)
    digits = std::max(digits, std::to_string(at.where.line).size());
  const size_t gutter = digits + 1;

  const SourceLocation* shown = nullptr;
  for (const auto& [where, label, atFault] : diagnostic.locations) {
    const bool primary = &where == &diagnostic.locations.front().where;
    const std::string_view line = report.sourceLine(where.file, where.line);
    const Style style = primary ? diagnostic.style : Style::Gutter;
    if (where.file.empty() && label.empty()) continue;
    if (shown == nullptr || shown->file != where.file || line.empty()) {
      page.padTo(digits).add(primary ? "--> " : "::: ", Style::Gutter).add(placeText(where, page.options()));
      if (line.empty() && !label.empty()) page.add(": ").add(label, style);
      page.endLine();
      if (!line.empty()) page.padTo(gutter).add("|", Style::Gutter).endLine();
    } else if (where.line != shown->line && where.line != shown->line + 1) {
      page.add("...", Style::Gutter).endLine();
    }
    shown = line.empty() ? nullptr : &where;
    if (line.empty()) continue;
    page.add(fmt::format("{:>{}} | ", where.line, digits), Style::Gutter);
    addUnderlined(page, line, spanAt(line, where.column, primary ? diagnostic.array : "", isBranch), gutter, primary,
                  style);
    if (page.column() + 1 + columnsOf(printable(label)) > page.options().width && !label.empty()) {
      page.endLine().padTo(gutter).add("|  ", Style::Gutter);
    }
    page.add(" ").add(label, style).endLine();
  }
  for (const auto& [title, text] : diagnostic.remarks) {
    if (text.empty()) continue;
    page.padTo(gutter).add("= ", Style::Gutter).add(title, Style::Bold).add(": ").addWrapped(text).endLine();
  }
}

std::string occurrenceText(const Finding& finding, const Report& report) {
  const KernelReport* kernel = report.findKernel(kernelKeyOf(finding));
  const Terms say{kernel != nullptr ? kernel->language : report.language};
  const auto position = [](std::string_view what, Dim3 at) {
    return fmt::format("{} ({}, {}, {})", what, at.x, at.y, at.z);
  };
  std::string text;
  const auto add = [&](const std::string& part) { text += (text.empty() ? "" : ", ") + part; };
  if (!finding.kernel.empty() && finding.kind != FindingKind::Budget)
    add("kernel `" + readableName(finding.kernel) + '`');
  if (finding.block) add(position(say("{{block}}"), *finding.block));
  if (finding.thread) add(position(say("{{thread}}"), *finding.thread));
  if (finding.count <= 1) return text.empty() ? text : "in " + text;
  return fmt::format("{} times{}{}", grouped(finding.count), text.empty() ? "" : ", first in ", text);
}

}  // namespace

std::string placeText(const SourceLocation& where, const TextOptions& options) {
  std::string text(where.file.empty() ? "(no source line)" : relativeTo(options.directory, where.file));
  if (where.line != 0) text += fmt::format(":{}", where.line);
  if (where.line != 0 && where.column != 0) text += fmt::format(":{}", where.column);
  return text;
}

void addFinding(Page& page, const Finding& finding, const Report& report) {
  constexpr std::array kStyles{Style::Error, Style::Warning, Style::Note};
  Diagnostic diagnostic{.heading = fmt::format("{}[{}]", nameOf(finding.severity), nameOf(finding.kind)),
                        .style = kStyles.at(static_cast<size_t>(finding.severity)),
                        .message = finding.message,
                        .locations = finding.locations,
                        .remarks = {{"seen", occurrenceText(finding, report)}}};
  for (const std::string& note : finding.notes) diagnostic.remarks.emplace_back("note", note);
  diagnostic.remarks.emplace_back("fix", finding.fix);
  addDiagnostic(page, diagnostic, report);
}

void addAdvice(Page& page, const Advice& advice, const Report& report, const std::string& kernel) {
  const std::string_view kind = advice.kind.name;
  const KernelReport* about = report.findKernel(kernelKeyOf(advice));
  const bool hasKernel = about != nullptr, isEstimated = advice.secondsSaved > 0 || (hasKernel && about->time);
  std::vector<FindingLocation> locations;
  if (hasKernel) locations.push_back({advice.where, advice.cost});
  for (const SourceLocation& caller : advice.callers) locations.push_back({caller, "called from here"});
  addDiagnostic(page,
                {.heading = fmt::format("advice[{}]", kind),
                 .style = Style::Advice,
                 .message = advice.message + (isEstimated ? savingText(advice.secondsSaved) : ""),
                 .locations = std::move(locations),
                 .array = advice.array,
                 .remarks = {{"cost", hasKernel ? "" : advice.cost},
                             {"seen", kernel.empty() ? "" : "in kernel `" + kernel + '`'},
                             {"cause", advice.cause},
                             {"fix", advice.fix}}},
                report, kind == advice_kinds::kDivergence.name || kind == advice_kinds::kUnevenLoop.name);
}

std::string renderFinding(const Finding& finding, const Report& report, const TextOptions& options) {
  Page page(options);
  addFinding(page, finding, report);
  return page.text();
}

}  // namespace warpscope
