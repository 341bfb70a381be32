#include "viz/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "report/bottleneck.hpp"
#include "report/kernel_names.hpp"
#include "sim/base/text.hpp"
#include "viz/diagnostic.hpp"
#include "viz/launch_text.hpp"
#include "viz/range_text.hpp"
#include "viz/rank_text.hpp"
#include "viz/time_text.hpp"
#include "viz/watch_text.hpp"

namespace warpscope {
namespace {

constexpr size_t kMostKernels = 12, kMostAdvicePerKernel = 3, kMostAdvice = 12, kMostAdviceAfterErrors = 3,
                 kMostFindings = 20;
constexpr size_t kValueColumn = 17, kIdealColumn = 46, kDetailColumn = 58;

/// The parts that are not empty, with commas between them.
std::string listed(const std::vector<std::string>& parts) {
  std::string text;
  for (const std::string& part : parts) text += text.empty() || part.empty() ? part : ", " + part;
  return text;
}

std::string unlessZero(uint64_t number, std::string_view noun) { return number == 0 ? "" : counted(number, noun); }

Page& startRow(Page& page, std::string_view label) { return page.padTo(2).add(label).padTo(kValueColumn); }

void addCostRow(Page& page, std::string_view label, const std::string& value, const std::string& ideal, bool costly,
                const std::string& detail) {
  startRow(page, label).add(value, costly ? Style::Warning : Style::Plain);
  page.padTo(kIdealColumn).add("ideal " + ideal, Style::Dim).padTo(kDetailColumn).add(detail, Style::Dim).endLine();
}

void addMemoryRow(Page& page, std::string_view label, uint64_t requests, uint64_t cost, uint64_t ideal,
                  std::string_view unit, std::string_view plural) {
  if (requests == 0) return;
  const auto each = [&](uint64_t total) { return decimal(static_cast<double>(total) / requests); };
  const uint64_t conflicts = unit == "wavefront" && cost > ideal ? cost - ideal : 0;
  addCostRow(page, label, fmt::format("{} {} per request", each(cost), each(cost) == "1" ? unit : plural), each(ideal),
             2 * cost >= 3 * ideal, listed({counted(requests, "request"), unlessZero(conflicts, "bank conflict")}));
}

void addAtomicsRow(Page& page, std::string_view label, uint64_t atomics, uint64_t queued, uint64_t wavefronts = 0) {
  if (atomics == 0) return;
  addCostRow(page, label, grouped(queued) + " queued in their warp", "0", 2 * queued > atomics,
             listed({counted(atomics, "operation"), unlessZero(wavefronts, "wavefront")}));
}

void addCounters(Page& page, const KernelReport& kernel, Terms say) {
  const Counters& c = kernel.counters;
  addMemoryRow(page, "global loads", c.globalLoadRequests, c.globalLoadSectors, c.globalLoadSectorsIdeal, "sector",
               "sectors");
  addMemoryRow(page, "global stores", c.globalStoreRequests, c.globalStoreSectors, c.globalStoreSectorsIdeal, "sector",
               "sectors");
  addMemoryRow(page, say("{{shared}} loads"), c.sharedLoadRequests, c.sharedLoadWavefronts, c.sharedLoadWavefrontsIdeal,
               "wavefront", "wavefronts");
  addMemoryRow(page, say("{{shared}} stores"), c.sharedStoreRequests, c.sharedStoreWavefronts,
               c.sharedStoreWavefrontsIdeal, "wavefront", "wavefronts");
  addMemoryRow(page, "constants", c.constantRequests, c.constantAddresses, c.constantRequests, "address", "addresses");
  addAtomicsRow(page, "global atomics", c.globalAtomics, c.globalAtomicConflicts);
  addAtomicsRow(page, say("{{shared}} atomics"), c.sharedAtomics, c.sharedAtomicConflicts, c.sharedAtomicWavefronts);
  // A report of the first release does not tell the two apart.
  if (c.globalAtomics + c.sharedAtomics == 0) addAtomicsRow(page, "atomics", c.atomics, c.atomicConflicts);
  if (c.branches > 0) {
    addCostRow(page, "branches", grouped(c.divergentBranches) + " divergent", "0", 4 * c.divergentBranches > c.branches,
               counted(c.branches, "branch", "branches") +
                   (c.predicatedBranches == 0 ? ""
                                              : fmt::format("; about {} after predication",
                                                            grouped(c.divergentBranches - c.predicatedBranches))));
  }
  if (c.warpInstructions > 0) {
    const double lanes = static_cast<double>(c.threadInstructions) / c.warpInstructions;
    addCostRow(page, "active lanes", decimal(lanes) + " per instruction", "32", lanes < 0.75 * kWarpSize,
               counted(c.warpInstructions, "instruction"));
  }
  const std::string work = listed(
      {unlessZero(c.tensorFlops(), "tensor FLOP"), unlessZero(c.flops16, "FP16 FLOP"),
       unlessZero(c.flops32, "FP32 FLOP"), unlessZero(c.flops64, "FP64 FLOP"),
       unlessZero(c.barriers, "barrier arrival"), unlessZero(c.localRequests, say("{{local}} memory request")),
       kernel.time && kernel.time->spillRequests != 0
           ? say("about {} for spilled registers", say.count(kernel.time->spillRequests, "{{local}} memory request"))
           : ""});
  if (!work.empty()) startRow(page, "work").addWrapped(work).endLine();
  if (c.dependOnTiming()) {
    startRow(page, "on a card")
        .addWrapped(c.pollingRequests != 0
                        ? say("these counts depend on how often {{threads}} poll")
                        : say("{{shared}} atomics take more wavefronts when warps get in each other's way"))
        .endLine();
  }
}

void addOccupancy(Page& page, const Occupancy& occupancy, Terms say) {
  if (occupancy.blocksPerWave() == 0) return;
  const BlockResources& block = occupancy.resources;
  std::string text =
      fmt::format("{}: {}, {} per SM", percent(occupancy.fraction()), say.count(occupancy.blocksPerSm, "{{block}}"),
                  counted(occupancy.warpsPerSm(), "warp"));
  if (occupancy.fraction() < 1) text += ", limited by " + limiterText(occupancy, say);
  if (occupancy.fraction() >= 1 || occupancy.limiter != OccupancyLimiter::Registers) {
    text += fmt::format("; {}{}", counted(block.registersPerThread, "register"),
                        block.registersEstimated ? " (estimated)" : "");
  }
  if (occupancy.betterWarpsPerSm > occupancy.warpsPerSm() && occupancy.maxWarpsPerSm > 0) {
    text += say("; {{blocks}} of {} would reach {}", occupancy.betterBlockSize,
                percent(static_cast<double>(occupancy.betterWarpsPerSm) / occupancy.maxWarpsPerSm));
  }
  startRow(page, "occupancy").addWrapped(text).endLine();
  startRow(page, "waves").addWrapped(wavesText(occupancy, say)).endLine();
}

void addKernel(Page& page, const KernelReport& kernel, const std::string& title, const Report& report) {
  const Terms say{kernel.language};
  const std::string shape =
      say("{{grid|work-groups}} {}, {{block|local size}} {}", shapeText(kernel.grid), shapeText(kernel.block));
  page.add("kernel ", Style::Good).add(title, Style::Bold).add("  ");
  page.add(listed({kernel.launches > 1 ? counted(kernel.launches, "launch", "launches") : "",
                   kernel.uncheckedLaunches == 0   ? ""
                   : kernel.checkedLaunches() == 0 ? "not checked"
                                                   : grouped(kernel.checkedLaunches()) + " checked",
                   (kernel.shapesVary ? "the largest with " : "") + shape,
                   kernel.estimatedSeconds > 0 ? "an estimated " + durationText(kernel.estimatedSeconds) : ""}));
  page.endLine();
  addCounters(page, kernel, say);
  addOccupancy(page, kernel.occupancy, say);
  if (kernel.time) startRow(page, "bottleneck").addWrapped(bottleneckText(*kernel.time, say)).endLine();
  if (const auto found = cureForBottleneck(kernel, report)) {
    const std::string place =
        found->where.line == 0 ? "" : fmt::format("; most is at {}", placeText(found->where, page.options()));
    startRow(page, "to ease it").addWrapped(found->cure + place).endLine();
  }
  if (const auto roofline = rooflineOf(kernel, report.device)) {
    startRow(page, "roofline").addWrapped(rooflineText(*roofline)).endLine();
  }
  if (const std::string text = kernel.time ? nsightText(*kernel.time) : ""; !text.empty())
    startRow(page, "estimated").addWrapped(text).endLine();
  page.endLine();
}

/// The indices of the `most` items that rank highest, in their own order.
std::vector<size_t> choose(size_t count, size_t most, const auto& rankOf) {
  std::vector<size_t> indices(count);
  for (size_t i = 0; i < count; ++i) indices[i] = i;
  std::ranges::sort(indices, {}, [&](size_t i) { return std::pair(rankOf(i), i); });
  indices.resize(std::min(count, most));
  std::ranges::sort(indices);
  return indices;
}

void addNote(Page& page, const std::string& text) {
  page.add("note", Style::Note).add(": ").addWrapped(text).endLine();
}

void addHeading(Page& page, const Report& report) {
  page.add("warpscope", Style::Bold).add(": ");
  const uint64_t launches = report.launchCount();
  page.add(launches == 0 ? "no kernel ran"
                         : counted(launches, "launch", "launches") + " of " + counted(report.kernels.size(), "kernel"));
  if (!report.device.name.empty())
    page.add(fmt::format(" on a simulated {} ({})", report.device.name, report.device.productName));
  page.endLine();

  if (const std::string ranks = ranksText(report); !ranks.empty()) page.addWrapped(ranks).endLine();

  const auto copied = [](Transfers::Total total, std::string_view way) {
    return total.copies == 0 ? "" : fmt::format("{} {}", byteSize(total.bytes), way);
  };
  const Transfers& transfers = report.transfers;
  const std::string copies =
      listed({copied(transfers.hostToDevice, "to the device"), copied(transfers.deviceToHost, "to the host"),
              copied(transfers.deviceToDevice, "within the device")});
  if (!copies.empty()) page.add("copied " + copies).endLine();

  for (const std::string& note : notesOn(report)) addNote(page, note);
  page.endLine();
}

/// The first of all a run's advice, with only a few pieces for each kernel.
std::vector<const Advice*> chooseAdvice(const std::vector<Advice>& all, const Report& report, bool showAll) {
  const size_t most = report.hasErrors() ? kMostAdviceAfterErrors : kMostAdvice;
  std::map<KernelKey, size_t> ofKernel;
  std::vector<const Advice*> chosen;
  for (const Advice& advice : all) {
    if (showAll || (chosen.size() < most && ++ofKernel[kernelKeyOf(advice)] <= kMostAdvicePerKernel))
      chosen.push_back(&advice);
  }
  return chosen;
}

void addVerdict(Page& page, const Report& report, size_t adviceCount, std::string_view firstKind) {
  const size_t errors = report.count(Severity::Error);
  std::vector<std::string> gaps;
  if (errors == 0 && report.endedEarly()) gaps.emplace_back("the program ended early");
  if (report.uncheckedLaunches() != 0) gaps.push_back(uncheckedShareText(report) + " not checked");
  if (report.has(FindingKind::IncompleteCheck)) gaps.emplace_back("a check was incomplete");
  page.add(errors == 0 ? "no errors" : counted(errors, "error"), errors != 0    ? Style::Error
                                                                 : gaps.empty() ? Style::Good
                                                                                : Style::Warning);
  // The errors stand at the top, which may have scrolled away.
  const auto first = std::ranges::find(report.findings, Severity::Error, &Finding::severity);
  if (errors > 0 && !first->locations.empty() && first->locations[0].where.line != 0) {
    const SourceLocation& at = first->locations[0].where;
    page.add(fmt::format(" ({}at {})", errors > 1 ? "the first " : "", placeText({at.file, at.line}, page.options())));
  }
  if (!gaps.empty())
    page.add(fmt::format(", {} {}", errors == 0 ? "but" : "and", fmt::join(gaps, ", and ")), Style::Warning);
  const std::string rest =
      listed({unlessZero(report.count(Severity::Warning), "warning"), unlessZero(adviceCount, "suggestion"),
              report.findingsSuppressed == 0 ? "" : grouped(report.findingsSuppressed) + " suppressed"});
  if (!rest.empty()) page.add(", " + rest);
  if (!firstKind.empty())
    page.add(fmt::format("; to learn more, run `{}`", explainCommand(report, firstKind)), Style::Dim);
  page.endLine();
}

}  // namespace

std::string explainCommand(const Report& report, std::string_view kind) {
  return Terms{report.language}("warpscope explain {{|--opencl }}{}", kind);
}

std::string_view rulesText(MemoryRules rules) {
  switch (rules) {
    case MemoryRules::H100: return "the H100's rules";
    case MemoryRules::Fermi: return "Fermi's documented rules: a load moves whole lines of 128 bytes, or 4 sectors";
    case MemoryRules::Tesla: return "the documented rules of compute capability 1.3: half-warps, and 16 banks";
    default: return "Kepler's documented rules: each bank is 8 bytes wide";
  }
}

std::vector<std::string> notesOn(const Report& report) {
  const Terms say{report.language};
  std::vector<std::string> notes;
  if (!report.device.name.empty() && !report.device.measured) {
    notes.emplace_back(fmt::format("the {} profile comes from documentation and was not measured", report.device.name));
  }
  if (report.device.memoryRules != MemoryRules::H100 || !report.device.memoryRulesNote.empty()) {
    const std::string& difference = report.device.memoryRulesNote;
    notes.emplace_back(fmt::format("bank conflicts and sectors are counted by {}{}{}",
                                   rulesText(report.device.memoryRules), difference.empty() ? "" : "; ", difference));
  }
  const auto cutShort = std::ranges::find_if(report.kernels, &KernelReport::cutShort);
  if (cutShort != report.kernels.end() && !report.hasErrors()) {
    notes.emplace_back(
        fmt::format("`{}` was cut short, so the rest of it was not checked, nor any launch that failed after it",
                    readableName(cutShort->kernel)));
  }
  if (std::string unchecked = uncheckedText(report); !unchecked.empty()) notes.push_back(std::move(unchecked));
  if (report.launchesOmitted > 0) {
    notes.emplace_back(
        fmt::format("only the first {} launches are listed one by one; the other {} count in their kernels' totals",
                    grouped(report.launches.size()), grouped(report.launchesOmitted)));
  }
  if (std::ranges::any_of(report.kernels, [](const KernelReport& kernel) { return kernel.time.has_value(); })) {
    notes.emplace_back(
        say("times are estimates for this card, also those that the program reads from events{{ and clock()|}}"));
  }
  if (std::string reused = reusedText(report); !reused.empty()) notes.push_back(std::move(reused));
  if (report.analysis == AnalysisLevel::Off)
    notes.emplace_back("the analysis is off: only bounds were checked, and nothing was counted or timed");
  if (report.analysis == AnalysisLevel::Counters)
    notes.emplace_back("races and uninitialized reads were not looked for: that takes --analysis all");
  return notes;
}

std::string renderText(const Report& report, const TextOptions& options) {
  Page page(options);
  addHeading(page, report);

  const std::vector<Finding>& all = report.findings;
  const auto findings =
      choose(all.size(), options.showAll ? all.size() : kMostFindings, [&](size_t i) { return all[i].severity; });
  std::string_view firstKind;
  for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Note}) {
    for (const size_t i : findings) {
      if (all[i].severity != severity) continue;
      addFinding(page, all[i], report);
      page.endLine();
      if (firstKind.empty() && severity != Severity::Note) firstKind = nameOf(all[i].kind);
    }
  }

  const std::vector<Advice> advice = adviseOn(report);
  const std::vector<const Advice*> adviceShown = chooseAdvice(advice, report, options.showAll);
  std::set<KernelKey> advised;
  for (const Advice* piece : adviceShown) advised.insert(kernelKeyOf(*piece));
  const auto kernels =
      choose(report.kernels.size(), options.showAll ? report.kernels.size() : kMostKernels, [&](size_t i) {
        const KernelReport& kernel = report.kernels[i];
        return std::tuple(!advised.contains(kernelKeyOf(kernel)), -kernel.estimatedSeconds,
                          ~kernel.counters.warpInstructions);
      });
  addRanges(page, report);
  const KernelNames names(report);
  for (const size_t i : kernels)
    addKernel(page, report.kernels[i], names.title(kernelKeyOf(report.kernels[i])), report);
  for (const Advice* piece : adviceShown) {
    addAdvice(page, *piece, report, report.kernels.size() > 1 ? names.title(kernelKeyOf(*piece)) : "");
    page.endLine();
    if (firstKind.empty()) firstKind = piece->kind.name;
  }

  addWatches(page, report);

  const std::string hidden = listed({unlessZero(report.kernels.size() - kernels.size(), "kernel"),
                                     unlessZero(advice.size() - adviceShown.size(), "suggestion"),
                                     unlessZero(all.size() - findings.size(), "finding")});
  if (!hidden.empty())
    addNote(page, fmt::format("not shown: {}; save with --json and run `warpscope report --all FILE`", hidden));
  addVerdict(page, report, advice.size(), firstKind);
  return page.text();
}

}  // namespace warpscope
