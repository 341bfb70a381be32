#include <map>
#include <set>

#include "viz/html/page_data.hpp"

#include "sim/base/stable_sort.hpp"

namespace warpscope {
namespace {

using LineNumbers = std::set<uint32_t>;

struct Excerpt {
  size_t first = 0;
  std::vector<std::string> lines;
};

struct SourceInPage {
  std::string_view file;
  size_t lineCount = 0;
  std::vector<Excerpt> excerpts;
};

std::string clippedLine(const std::string& line) {
  constexpr size_t kLongestLine = 1000;
  if (line.size() <= kLongestLine) return line;
  size_t end = kLongestLine;
  while (end > 0 && (static_cast<unsigned char>(line[end]) & 0xC0) == 0x80) --end;  // Within a character.
  return line.substr(0, end) + "…";
}

/// The lines that are at most `context` away from one of `wanted`.
std::vector<Excerpt> excerptsOf(const std::vector<std::string>& lines, const LineNumbers& wanted, size_t context) {
  std::vector<Excerpt> excerpts;
  size_t next = 1;
  for (const size_t centre : wanted) {
    const size_t first = std::max(next, centre - std::min(centre, context));
    if (excerpts.empty() || first > next) excerpts.push_back({first});
    for (next = first; next <= std::min(lines.size(), centre + context); ++next) {
      excerpts.back().lines.push_back(clippedLine(lines[next - 1]));
    }
  }
  return excerpts;
}

void writeSource(json::Writer& out, const SourceInPage& source) {
  out.field("file", source.file);
  out.field("line_count", source.lineCount);
  out.objects("excerpts", source.excerpts, [&](const Excerpt& excerpt) {
    out.field("first", excerpt.first);
    out.field("lines", excerpt.lines);
  });
}

std::map<std::string_view, LineNumbers> linesOfInterest(const Report& report, const PageKernels& kernels) {
  std::map<std::string_view, LineNumbers> wanted;
  for (const KernelReport* kernel : kernels) {
    for (const LineReport& line : kernel->lines) wanted[line.file].insert(line.line);
  }
  for (const Finding& finding : report.findings) {
    for (const FindingLocation& location : finding.locations) wanted[location.where.file].insert(location.where.line);
  }
  for (const Watch& watch : report.watches) {
    for (const WatchedWrite& write : watch.writes) wanted[write.where.file].insert(write.where.line);
  }
  for (const Listing& listing : report.listings) {
    for (const ListedInstruction& listed : listing.instructions) wanted[listing.files[listed.file]].insert(listed.line);
  }
  std::erase_if(wanted, [&](const auto& entry) { return !report.sources.contains(entry.first); });
  return wanted;
}

}  // namespace

/// Each file is whole if its share of the room allows, and otherwise shrinks to the lines around those that matter.
void writeSources(json::Writer& out, const Report& report, const PageKernels& kernels, Allowance& allowance) {
  const auto wanted = linesOfInterest(report, kernels);
  const auto linesOf = [&](std::string_view file) -> const auto& { return report.sources.find(file)->second; };
  std::vector<std::string_view> files;
  files.reserve(wanted.size());
  for (const auto& [file, lines] : wanted) files.push_back(file);
  stableSortBy(files, [&](std::string_view file) { return linesOf(file).size(); });

  std::vector<SourceInPage> sources;
  size_t linesLeftOut = 0, filesToCome = files.size();
  for (const std::string_view file : files) {
    const size_t share = allowance.left() / filesToCome--;
    linesLeftOut += linesOf(file).size();
    for (const size_t context : {size_t{UINT32_MAX}, size_t{20}, size_t{2}, size_t{0}}) {
      SourceInPage source{file, linesOf(file).size(), excerptsOf(linesOf(file), wanted.at(file), context)};
      const size_t bytes = Allowance::sizeOf([&](json::Writer& to) { writeSource(to, source); });
      if ((bytes > share && context > 0) || !allowance.take(bytes)) continue;
      for (const Excerpt& excerpt : source.excerpts) linesLeftOut -= excerpt.lines.size();
      sources.push_back(std::move(source));
      break;
    }
  }
  allowance.noteLeftOut(linesLeftOut, "line of source", "lines of source");
  out.objects("sources", sources, [&](const SourceInPage& source) { writeSource(out, source); });
}

}  // namespace warpscope
