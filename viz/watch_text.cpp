#include "viz/watch_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "report/kernel_names.hpp"
#include "sim/base/text.hpp"
#include "viz/diagnostic.hpp"

namespace warpscope {
namespace {

constexpr size_t kFirstWritesShown = 12, kLastWritesShown = 3, kWidestValueColumn = 16, kLongestCodeShown = 160;

std::string witnessText(const Witness& by, const KernelKey& key, uint64_t runLaunch, const Report& report) {
  const KernelReport* kernel = report.findKernel(key);
  const Terms say{kernel != nullptr ? kernel->language : report.language};
  const auto position = [&](Dim3 at, Dim3 KernelReport::* shape) {
    const Dim3 extent = kernel != nullptr ? kernel->*shape : Dim3{};
    return at.z != 0 || extent.z > 1   ? fmt::format("({}, {}, {})", at.x, at.y, at.z)
           : at.y != 0 || extent.y > 1 ? fmt::format("({}, {})", at.x, at.y)
                                       : std::to_string(at.x);
  };
  return say("{{block}} {}, {{thread}} {} of launch {} (`{}`)", position(by.block, &KernelReport::grid),
             position(by.thread, &KernelReport::block), grouped(runLaunch), readableName(key.first));
}

std::string atPlace(const SourceLocation& where, const Page& page) {
  return where.line == 0 ? "" : " at " + placeText({where.file, where.line}, page.options());
}

void addCode(Page& page, const SourceLocation& where, const Report& report, size_t column) {
  std::string_view code = report.sourceLine(where.file, where.line);
  code.remove_prefix(std::min(code.find_first_not_of(" \t"), code.size()));
  if (!code.empty()) page.padTo(column).add("| ", Style::Gutter).add(code.substr(0, kLongestCodeShown)).endLine();
}

/// A line breaks between items where it can.
void addItems(Page& page, std::string_view title, const std::vector<std::string>& items, size_t column) {
  if (items.empty()) return;
  page.padTo(column).add(title, Style::Dim);
  for (const std::string& item : items) {
    const bool isFirst = &item == &items.front();
    if (!isFirst && page.column() + 2 + columnsOf(item) >= page.options().width)
      page.endLine().padTo(column + title.size());
    page.add(" ").addWrapped(&item == &items.back() ? item : item + ',');
  }
  page.endLine();
}

void addVariables(Page& page, const std::vector<NamedValue>& variables, size_t column) {
  std::vector<std::string> items;
  items.reserve(variables.size());
  for (const auto& [name, value] : variables) items.push_back(fmt::format("{} = {}", name, value));
  addItems(page, "with", items, column);
}

void addWrite(Page& page, const WatchedWrite& write, const WatchedWrite* previous, const Report& report,
              size_t column) {
  page.padTo(2).add(write.value.empty() ? "?" : write.value, Style::Bold);
  if (page.column() >= column) page.endLine();
  const std::string writer = writerOf(write, report);
  page.padTo(column)
      .addWrapped(deedOf(write) + atPlace(write.where, page) + (writer.empty() ? "" : " by " + writer))
      .endLine();
  if (previous == nullptr || previous->where != write.where) addCode(page, write.where, report, column);
  std::vector<std::string> loads;
  if (write.earlierLoads != 0) loads.push_back(counted(write.earlierLoads, "earlier value"));
  for (const ThreadAccess& load : write.loads) loads.push_back(fmt::format("{} = {}", load.element, load.value));
  addItems(page, "loaded", loads, column);
  addVariables(page, write.variables, column);
}

void addWrites(Page& page, const Watch& watch, const Report& report) {
  const auto isNan = [](const WatchedWrite& write) { return write.value.find("nan") != std::string::npos; };
  const size_t firstNan = std::ranges::find_if(watch.writes, isNan) - watch.writes.begin();
  const auto isShown = [&](size_t index) {
    return page.options().showAll || index < kFirstWritesShown || index + kLastWritesShown >= watch.writes.size() ||
           index == firstNan;
  };
  size_t widest = 1;
  for (size_t index = 0; index < watch.writes.size(); ++index) {
    if (const size_t width = watch.writes[index].value.size(); isShown(index) && width <= kWidestValueColumn)
      widest = std::max(widest, width);
  }
  const size_t column = widest + 4;
  const WatchedWrite* previous = nullptr;
  uint64_t omitted = 0;
  for (size_t index = 0; index < watch.writes.size(); ++index) {
    const WatchedWrite& write = watch.writes[index];
    omitted += write.omittedBefore + (isShown(index) ? 0 : 1);
    if (!isShown(index)) continue;
    if (omitted != 0)
      page.padTo(2).add("... " + counted(std::exchange(omitted, 0), "more write"), Style::Dim).endLine();
    addWrite(page, write, std::exchange(previous, &write), report, column);
  }
}

void addNanOrigin(Page& page, const NanOrigin& origin, const Report& report) {
  constexpr size_t kIndent = 4;
  const std::string place = atPlace(origin.by.where, page), maker = makerOf(origin, report);
  page.padTo(2).addWrapped(
      origin.wasMade ? fmt::format("the first NaN was made{} by {}: {}", place, maker, origin.how)
                     : fmt::format("the NaN was already in `{}` when it was read{} by {}", origin.how, place, maker),
      Style::Warning);
  page.endLine();
  addCode(page, origin.by.where, report, kIndent);
  for (const SourceLocation& caller : origin.callers) {
    page.padTo(kIndent).add("called" + atPlace(caller, page), Style::Dim).endLine();
    addCode(page, caller, report, kIndent);
  }
  addVariables(page, origin.variables, kIndent);
}

}  // namespace

std::string headlineOf(const Watch& watch) {
  if (!watch.problem.empty()) return fmt::format("`{}` could not be watched: {}", watch.expression, watch.problem);
  if (watch.writeCount == 0) return fmt::format("`{}` ({}) was never written", watch.expression, watch.type);
  return fmt::format("`{}` ({}) was written {}{}", watch.expression, watch.type,
                     watch.writeCount == 1 ? "once" : counted(watch.writeCount, "time"),
                     watch.lastValue.empty() ? "" : ", and ends as " + watch.lastValue);
}

std::string deedOf(const WatchedWrite& write) {
  constexpr std::string_view kDeeds[] = {"stored", "updated atomically",    "copied",
                                         "filled", "given its first value", "set by host code"};
  const bool isUnseen = write.kind == WatchedWrite::Kind::Host && !write.kernel.empty();
  std::string deed = isUnseen ? fmt::format("changed during launch {}", grouped(write.runLaunch))
                              : std::string(kDeeds[static_cast<size_t>(write.kind)]);
  if (!write.operation.empty()) deed += fmt::format(" ({})", write.operation);
  if (write.array != 0) deed += fmt::format(" in array {}", write.array);
  return deed;
}

std::string writerOf(const WatchedWrite& write, const Report& report) {
  return write.by ? witnessText(*write.by, kernelKeyOf(write), write.runLaunch, report) : "";
}

std::string makerOf(const NanOrigin& origin, const Report& report) {
  return witnessText(origin.by, kernelKeyOf(origin), origin.runLaunch, report);
}

void addWatches(Page& page, const Report& report) {
  for (const Watch& watch : report.watches) {
    page.add(watch.problem.empty() ? "watch" : "error[watch]", watch.problem.empty() ? Style::Note : Style::Error);
    page.add(": ").addWrapped(headlineOf(watch), Style::Bold).endLine();
    addWrites(page, watch, report);
    if (watch.nan) addNanOrigin(page, *watch.nan, report);
    for (const std::string& note : watch.notes)
      page.padTo(2).add("note", Style::Note).add(": ").addWrapped(note).endLine();
    page.endLine();
  }
}

}  // namespace warpscope
