#include "viz/range_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "report/kernel_names.hpp"
#include "sim/base/text.hpp"
#include "viz/time_text.hpp"

namespace warpscope {
namespace {

constexpr size_t kMostRanges = 20, kMostKernelsOfRange = 3, kWidestRangeName = 40;

struct RangeRow {
  std::string name;  ///< Indented.
  uint64_t launches = 0;
  double seconds = 0;
  std::map<std::string, double> secondsByKernel;
};

/// Each range is followed by those inside it, in the order in which they first had a launch.
void addRangeRows(std::span<const RangeWork*> work, size_t depth, std::vector<RangeRow>& rows) {
  std::vector<std::vector<const RangeWork*>> groups;
  std::map<std::string_view, size_t> groupOf;
  for (const RangeWork* one : work) {
    if (one->path.size() <= depth) continue;
    const auto [entry, isNew] = groupOf.try_emplace(one->path[depth], groups.size());
    (isNew ? groups.emplace_back() : groups[entry->second]).push_back(one);
  }
  for (std::vector<const RangeWork*>& group : groups) {
    RangeRow& row = rows.emplace_back(RangeRow{std::string(2 * depth + 2, ' ') + group.front()->path[depth]});
    for (const RangeWork* one : group) {
      row.launches += one->launches;
      row.seconds += one->estimatedSeconds;
      row.secondsByKernel[readableName(one->kernel)] += one->estimatedSeconds;
    }
    // A stored report may claim any depth.
    if (2 * depth < kWidestRangeName) addRangeRows(group, depth + 1, rows);
  }
}

std::string kernelsOfRange(const RangeRow& row) {
  std::vector<std::pair<double, std::string>> ranked;
  ranked.reserve(row.secondsByKernel.size());
  for (const auto& [kernel, seconds] : row.secondsByKernel) ranked.emplace_back(-seconds, kernel);
  std::ranges::sort(ranked);
  std::vector<std::string> parts;
  for (const auto& [negated, kernel] : std::span(ranked).first(std::min(ranked.size(), kMostKernelsOfRange))) {
    const bool hasShare = ranked.size() > 1 && row.seconds > 0;
    parts.push_back(hasShare ? fmt::format("{} {:.0f}%", kernel, -100 * negated / row.seconds) : kernel);
  }
  if (ranked.size() > parts.size()) parts.push_back(fmt::format("and {} more", ranked.size() - parts.size()));
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

void addRanges(Page& page, const Report& report) {
  std::vector<const RangeWork*> work(report.ranges.size());
  std::ranges::transform(report.ranges, work.begin(), [](const RangeWork& one) { return &one; });
  std::vector<RangeRow> rows;
  addRangeRows(work, 0, rows);
  if (rows.empty()) return;
  const size_t hidden = page.options().showAll ? 0 : rows.size() - std::min(rows.size(), kMostRanges);
  rows.resize(rows.size() - hidden);

  size_t width = 0;
  for (const RangeRow& row : rows) width = std::clamp(columnsOf(printable(row.name)), width, kWidestRangeName);
  page.add("ranges", Style::Good).add("  with the kernels that were launched in each, and their estimated time");
  page.endLine();
  for (const RangeRow& row : rows) {
    page.add(row.name, Style::Bold).padTo(width + 2).add(counted(row.launches, "launch", "launches")).padTo(width + 19);
    if (row.seconds > 0) page.add(durationText(row.seconds)).padTo(width + 29);
    page.addWrapped(kernelsOfRange(row)).endLine();
  }
  if (hidden > 0) page.add(fmt::format("  and {} more", grouped(hidden))).endLine();
  page.endLine();
}

}  // namespace warpscope
