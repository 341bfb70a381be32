#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "report/advice.hpp"
#include "report/json.hpp"
#include "report/json_writer.hpp"
#include "report/kernel_names.hpp"
#include "sim/base/text.hpp"
#include "viz/launch_text.hpp"
#include "viz/sarif.hpp"
#include "viz/text.hpp"

namespace warpscope {
namespace {

/// A finding or a piece of advice.
struct Result {
  std::string_view rule, level;
  std::string text;
  std::vector<FindingLocation> locations;
  uint64_t count = 1;
};

/// GitHub refuses a whole log for one result without a location. So such a result gets the nearest thing to one.
SourceLocation placeOfLastResort(const Report& report, const KernelKey& key) {
  if (const KernelReport* kernel = report.findKernel(key)) {
    if (SourceLocation definition = report.locate(*kernel); !definition.file.empty()) return definition;
  }
  for (const auto& [file, lines] : report.sources) {
    if (!report.isLibraryFile(file) && !isSourceString(file)) return {file};
  }
  return {report.program.empty() ? "unknown" : report.program};
}

std::vector<Result> resultsOf(const Report& report) {
  std::vector<Result> results;
  const auto add = [&](Result result, const KernelKey& kernel) {
    std::erase_if(result.locations, [](const FindingLocation& at) { return at.where.file.empty(); });
    if (result.locations.empty()) result.locations.push_back({placeOfLastResort(report, kernel)});
    results.push_back(std::move(result));
  };
  for (const Finding& finding : report.findings) {
    std::string text = finding.message;
    for (const std::string& note : finding.notes) text += "\nNote: " + note;
    if (!finding.fix.empty()) text += "\nFix: " + finding.fix;
    add({nameOf(finding.kind), nameOf(finding.severity), text, finding.locations, finding.count}, kernelKeyOf(finding));
  }
  for (const Advice& advice : adviseOn(report)) {
    const std::string text = fmt::format("{}{}: {}\nCause: {}\nFix: {}", advice.message,
                                         advice.kernel.empty() ? "" : " in `" + readableName(advice.kernel) + '`',
                                         advice.cost, advice.cause, advice.fix);
    Result result{advice.kind.name, "note", text, {{advice.where}}};
    for (const SourceLocation& caller : advice.callers) result.locations.push_back({caller, "called from here"});
    add(std::move(result), kernelKeyOf(advice));
  }
  return results;
}

/// SARIF forbids ".." in a path, and GitHub cannot show a file through a link.
std::string resolvedPath(const std::string& file, std::string_view root) {
  const std::filesystem::path path = std::filesystem::path(root) / file;
  std::error_code error;
  const std::filesystem::path resolved = std::filesystem::weakly_canonical(path, error);
  return error ? path.lexically_normal() : resolved;
}

std::string uriOf(const std::string& file, std::string_view root) {
  const std::string path = isSourceString(file) ? file : resolvedPath(file, root);
  const std::string_view shown = relativeTo(root, path);
  std::string uri = shown.starts_with('/') ? "file://" : "";
  for (const unsigned char byte : shown) {
    const bool plain = byte < 0x80 && (std::isalnum(byte) != 0 || std::string_view("/-._~").find(byte) != uri.npos);
    uri += plain ? std::string(1, byte) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

void writeMessage(json::Writer& out, std::string_view name, std::string_view text) {
  // A single brace would start a placeholder.
  std::string escaped;
  for (const char letter : text) escaped.append(letter == '{' || letter == '}' ? 2 : 1, letter);
  out.object(name, [&] { out.field("text", escaped); });
}

/// A report's columns count bytes, as compilers' do, and SARIF's count characters.
void writeRegion(json::Writer& out, const SourceLocation& where, std::string_view line) {
  const auto columnAt = [&](size_t offset) -> uint64_t {
    return 1 + offset - std::ranges::count_if(line.substr(0, offset), [](char byte) { return (byte & 0xC0) == 0x80; });
  };
  const uint32_t number = std::max(where.line, 1U), offset = std::max(where.column, 1U) - 1;
  out.field("startLine", number);
  out.field("startColumn", columnAt(offset));
  out.field("endLine", number);
  out.field("endColumn", columnAt(std::max<size_t>(offset, line.size())));
}

void writeLocation(json::Writer& out, const FindingLocation& location, const Report& report, std::string_view root) {
  const SourceLocation& where = location.where;
  out.object("physicalLocation", [&] {
    out.object("artifactLocation", [&] { out.field("uri", uriOf(where.file, root)); });
    out.object("region", [&] { writeRegion(out, where, report.sourceLine(where.file, where.line)); });
  });
  if (!location.label.empty()) writeMessage(out, "message", location.label);
}

void writeResult(json::Writer& out, const Result& result, const Report& report, std::string_view root) {
  out.field("ruleId", result.rule);
  out.field("level", result.level);
  writeMessage(out, "message", result.text);
  out.field("occurrenceCount", std::max<uint64_t>(1, result.count));
  const std::span all(result.locations);
  out.objects("locations", all.first(1), [&](const FindingLocation& at) { writeLocation(out, at, report, root); });
  out.objects("relatedLocations", all.subspan(1), [&](const FindingLocation& at) {
    out.field("id", &at - all.data());
    writeLocation(out, at, report, root);
  });
}

/// A run that has left launches out must not pass for a clean one.
void writeInvocation(json::Writer& out, const Report& report) {
  const std::string unchecked = uncheckedText(report);
  if (unchecked.empty()) return;
  out.objects("invocations", std::span(&unchecked, 1), [&](const std::string& text) {
    out.field("executionSuccessful", true);
    out.objects("toolConfigurationNotifications", std::span(&text, 1), [&](const std::string& message) {
      out.field("level", std::string_view("warning"));
      writeMessage(out, "message", message);
    });
  });
}

void writeDriver(json::Writer& out, const Report& report) {
  out.field("name", "warpscope");
  out.field("version", WARPSCOPE_VERSION);
  out.objects("rules", allKinds(), [&](const AdviceKind& rule) {
    out.field("id", rule.name);
    const std::string summary = Terms{report.language}.of(rule.summary);
    writeMessage(out, "shortDescription", summary);
    writeMessage(out, "fullDescription", summary + '.');
    writeMessage(out, "help", fmt::format("Run `{}`.", explainCommand(report, rule.name)));
  });
}

}  // namespace

std::string toSarif(const Report& report, std::string_view root) {
  json::Writer out;
  out.object([&] {
    out.field("$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    out.field("version", "2.1.0");
    out.objects("runs", std::span(&report, 1), [&](const Report& run) {
      out.object("tool", [&] { out.object("driver", [&] { writeDriver(out, run); }); });
      writeInvocation(out, run);
      out.field("columnKind", std::string_view("unicodeCodePoints"));
      out.objects("results", resultsOf(run), [&](const Result& result) { writeResult(out, result, run, root); });
    });
  });
  return std::move(out).finish();
}

}  // namespace warpscope
