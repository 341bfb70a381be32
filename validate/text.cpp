#include "validate/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "sim/base/text.hpp"
#include "viz/page.hpp"
#include "viz/time_text.hpp"

namespace warpscope::validation {
namespace {

constexpr size_t kSummaryColumn = 15, kMostShown = 12;

std::string wordsFor(std::string_view name) {
  std::string words(name);
  std::ranges::replace(words, '-', ' ');
  return words;
}

/// A library's kernel loses its namespaces and template arguments.
std::string kernelLabel(std::string_view kernel) {
  constexpr size_t kLongest = 36;
  std::string name = shortKernelName(kernel);
  if (name.size() <= kLongest) return name;
  name.resize(std::min(name.find('<'), name.size()));
  return name.substr(name.rfind(':') + 1);
}

std::string verdictText(Verdict verdict, size_t count) {
  switch (verdict) {
    case Verdict::SampleWithinTolerance: return "within tolerance in a sample, the rest not compared";
    case Verdict::OrderDependent: return count == 1 ? "depends on order" : "depend on order";
    case Verdict::Differs: return count == 1 ? "differs" : "differ";
    case Verdict::Estimate: return "estimated";
    default: return wordsFor(nameOf(verdict));
  }
}

Style styleOf(Verdict verdict) {
  if (verdict == Verdict::Differs) return Style::Error;
  return verdict == Verdict::NotCompared       ? Style::Warning
         : verdict <= Verdict::WithinTolerance ? Style::Good
                                               : Style::Note;
}

void addHeading(Page& page, const Validation& validation) {
  const RecordedDevice& device = validation.device;
  std::string tools;
  for (const std::string& part :
       {device.platform, device.driver.empty() ? "" : "driver " + device.driver, validation.toolchain}) {
    if (!part.empty()) tools.append(tools.empty() ? "" : "; ").append(part);
  }
  page.addWrapped(fmt::format("{}: the simulated {} against {}", validation.program, validation.simulatedCard,
                              device.name.empty() ? "an unknown device" : device.name),
                  Style::Bold);
  if (!tools.empty()) page.endLine().addWrapped(tools, Style::Dim);
  page.endLine().endLine();
}

void addSummary(Page& page, const Validation& validation) {
  std::map<Aspect, std::map<Verdict, size_t>> counts;
  for (const Check& check : validation.checks) ++counts[check.aspect][check.verdict];
  for (const auto& [aspect, verdicts] : counts) {
    page.add("  ").add(wordsFor(nameOf(aspect))).padTo(kSummaryColumn);
    for (const auto& [verdict, count] : verdicts) {
      if (page.column() > kSummaryColumn) page.add(", ");
      if (verdict == Verdict::NotCompared) {
        page.add(verdicts.size() > 1 ? "partly not compared" : "not compared", styleOf(verdict));
      } else {
        const bool isSingle = aspect == Aspect::Output || aspect == Aspect::ExitStatus;
        page.add((isSingle ? "" : grouped(count) + ' ') + verdictText(verdict, count), styleOf(verdict));
      }
    }
    page.endLine();
  }
  const Tolerance& tolerance = validation.tolerance;
  const std::string relative = tolerance.relative ? fmt::format("{:g}", *tolerance.relative)
                                                  : fmt::format("float {:g}, double {:g}, half {:g}", Tolerance::kFloat,
                                                                Tolerance::kDouble, Tolerance::kHalf);
  page.add("  tolerance").padTo(kSummaryColumn);
  page.addWrapped(tolerance.absolute ? fmt::format("relative {}, or absolute {:g}", relative, *tolerance.absolute)
                                     : fmt::format("{}, relative to the element or the buffer's median", relative),
                  Style::Dim);
  page.endLine().endLine();
}

struct KernelRow {
  std::string kernel, registers = "-", blocks = "-";
  double simulatedSeconds = 0, deviceSeconds = 0;
  size_t timed = 0;
};

void addEstimates(Page& page, const Validation& validation) {
  std::vector<KernelRow> rows;
  for (const Check& check : validation.checks) {
    if (!check.device || !check.launch || check.aspect == Aspect::Counters) continue;
    auto row = std::ranges::find(rows, check.kernel, &KernelRow::kernel);
    if (row == rows.end()) row = rows.insert(row, {check.kernel});
    const std::string both = fmt::format("{} / {}", *check.simulated, *check.device);
    if (check.aspect == Aspect::Registers) row->registers = both + (check.detail.empty() ? "" : " *");
    if (check.aspect == Aspect::Occupancy) row->blocks = both;
    if (check.aspect != Aspect::Time) continue;
    row->simulatedSeconds += *check.simulated;
    row->deviceSeconds += *check.device;
    ++row->timed;
  }
  if (rows.empty()) return;
  const std::string corner = "simulator / device";
  size_t width = corner.size();
  for (const KernelRow& row : rows) width = std::max(width, columnsOf(kernelLabel(row.kernel)));
  const auto addRow = [&](const std::array<std::string, 4>& cells, Style style) {
    page.add("  ").add(cells[0], style).padTo(width + 5).add(cells[1], style).padTo(width + 18).add(cells[2], style);
    page.padTo(width + 34).add(cells[3], style).endLine();
  };
  addRow({corner, "registers", "blocks per SM", "mean time"}, Style::Dim);
  for (const KernelRow& row : rows) {
    const std::string time = row.timed == 0
                                 ? "-"
                                 : fmt::format("{} / {} ({:+.0f}%)", durationText(row.simulatedSeconds / row.timed),
                                               durationText(row.deviceSeconds / row.timed),
                                               100 * (row.simulatedSeconds / row.deviceSeconds - 1));
    addRow({kernelLabel(row.kernel), row.registers, row.blocks, time}, Style::Plain);
  }
  if (std::ranges::any_of(rows, [](const KernelRow& row) { return row.registers.ends_with('*'); })) {
    page.add("  * estimated, since ptxas is not installed", Style::Dim).endLine();
  }
  page.endLine();
}

std::string placeOf(const Check& check) {
  const bool standsAlone = check.aspect == Aspect::Counters || check.aspect == Aspect::Occupancy ||
                           (check.aspect == Aspect::Buffers && !check.subject.starts_with('`'));
  const std::string aspect = wordsFor(nameOf(check.aspect));
  std::string place = check.subject.empty()             ? aspect
                      : standsAlone                     ? check.subject
                      : check.aspect == Aspect::Buffers ? "buffer " + check.subject
                                                        : fmt::format("{}, {}", aspect, check.subject);
  if (!check.launch) return place;
  place = check.aspect == Aspect::Launches ? "launch" : place + " in launch";
  return fmt::format("{} {}{}", place, *check.launch,
                     check.kernel.empty() ? "" : fmt::format(" ({})", kernelLabel(check.kernel)));
}

/// Lists the checks with this verdict. Those of one subject in one kernel, or left out for one reason, share an entry.
void addEntries(Page& page, const Validation& validation, Verdict verdict) {
  std::vector<std::pair<const Check*, size_t>> entries;
  std::map<std::tuple<Aspect, std::string, std::string>, size_t> entryOf;
  for (const Check& check : validation.checks) {
    if (check.verdict != verdict) continue;
    const auto key = verdict == Verdict::NotCompared ? std::tuple(check.aspect, check.detail, std::string())
                                                     : std::tuple(check.aspect, check.kernel, check.subject);
    const auto [known, isNew] = entryOf.try_emplace(key, entries.size());
    if (isNew) entries.emplace_back(&check, 0);
    ++entries[known->second].second;
  }
  const size_t shown = page.options().showAll ? entries.size() : std::min(entries.size(), kMostShown);
  for (size_t i = 0; i < shown; ++i) {
    const auto [check, count] = entries[i];
    const std::string more = count > 1 ? fmt::format(", and {} more like it", grouped(count - 1)) : "";
    page.add(verdictText(verdict, 1) + ": ", styleOf(verdict));
    page.addWrapped(fmt::format("{}{}: {}", placeOf(*check), more, check->detail)).endLine();
  }
  if (shown < entries.size()) page.add(fmt::format("and {} more; --all lists them", entries.size() - shown)).endLine();
}

void addConclusion(Page& page, const Validation& validation) {
  for (const std::string& note : validation.notes) page.add("note: ", Style::Note).addWrapped(note).endLine();
  for (const std::string& caveat : validation.caveats)
    page.add("warning: ", Style::Warning).addWrapped(caveat).endLine();
  if (!page.text().ends_with("\n\n")) page.endLine();
  const bool isPartial = validation.count(Verdict::NotCompared) + validation.count(Verdict::SampleWithinTolerance) > 0;
  switch (validation.result()) {
    case Validation::Result::Differs:
      page.add(fmt::format("The simulator and the device differ in {}.",
                           counted(validation.count(Verdict::Differs), "check")),
               Style::Error);
      break;
    case Validation::Result::Inconclusive:
      page.add("Inconclusive: what was compared does not differ, but record this program again.", Style::Warning);
      break;
    case Validation::Result::Agrees:
      page.add(isPartial ? "No difference in what was compared, which was not everything."
                         : "The simulator agrees with the device.",
               Style::Good);
      break;
  }
  page.endLine();
}

}  // namespace

std::string renderValidation(const Validation& validation, const TextOptions& options) {
  Page page(options);
  addHeading(page, validation);
  addSummary(page, validation);
  addEstimates(page, validation);
  for (const Verdict verdict : {Verdict::Differs, Verdict::OrderDependent, Verdict::NotCompared}) {
    addEntries(page, validation, verdict);
  }
  addConclusion(page, validation);
  return page.text();
}

}  // namespace warpscope::validation
