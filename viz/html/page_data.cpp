#include "viz/html/page_data.hpp"

#include "report/advice.hpp"
#include "report/bottleneck.hpp"
#include "report/kernel_names.hpp"
#include "report/nsight_estimates.hpp"
#include "report/performance.hpp"
#include "sim/base/text.hpp"
#include "viz/rank_text.hpp"
#include "viz/text.hpp"

#include "sim/base/stable_sort.hpp"

namespace warpscope {
namespace {

/// The CUDA words in the page's own sentences.
constexpr std::string_view kPageTerms[] = {
    "{{shared}} memory", "{{shared}} loads", "{{shared}} stores", "{{local}} memory", "{{a grid}}", "{{grid}}",
    "{{threads}}",       "{{thread}}",       "{{Threads}}",       "{{blocks}}",       "{{block}}",  "{{Blocks}}"};

void writeFindings(json::Writer& out, std::string_view name, const std::vector<Finding>& findings,
                   const KernelNames& names, Allowance& allowance) {
  auto worstFirst = pointersTo(findings);
  stableSortBy(worstFirst, &Finding::severity);
  writeThoseThatFit(out, name, worstFirst, "finding", allowance, [&](json::Writer& to, const Finding* finding) {
    Finding named = *finding;
    named.kernel = names.fullName(kernelKeyOf(named));
    json::fields(to, named);
  });
}

void writeAdvice(json::Writer& out, const Advice* advice, const KernelNames& names) {
  out.field("kind", advice->kind.name);
  out.field("kernel", names.fullName(kernelKeyOf(*advice)));
  out.field("where", advice->where);
  out.field("callers", advice->callers);
  out.field("message", advice->message);
  out.field("cost", advice->cost);
  out.field("cause", advice->cause);
  out.field("fix", advice->fix);
  out.field("array", advice->array);
  out.field("seconds_saved", advice->secondsSaved);
}

void writeLines(json::Writer& out, const KernelReport& kernel) {
  std::vector<std::string_view> files;
  out.objects("lines", kernel.lines, [&](const LineReport& line) {
    if (files.empty() || files.back() != line.file) files.push_back(line.file);
    std::vector<uint64_t> counts;
    counts.reserve(kCounterFields.size());
    for (const CounterField& counter : kCounterFields) counts.push_back(line.counters.*counter.member);
    while (!counts.empty() && counts.back() == 0) counts.pop_back();
    out.field("file", files.size() - 1);
    out.field("line", line.line);
    out.field("counts", counts);
    out.sparse("accesses", line.accesses);
  });
  out.field("files", files);
}

void writeKernel(json::Writer& out, const KernelReport& kernel, const Report& report, const KernelNames& names) {
  out.field("kernel", names.fullName(kernelKeyOf(kernel)));
  out.field("name", readableName(kernel.kernel));
  out.field("where", report.locate(kernel));
  out.field("launches", kernel.launches);
  out.field("checked_launches", kernel.checkedLaunches());
  out.field("grid", kernel.grid);
  out.field("block", kernel.block);
  out.field("shapes_vary", kernel.shapesVary);
  out.field("cut_short", kernel.cutShort);
  out.field("seconds", kernel.estimatedSeconds);
  out.field("counters", kernel.counters);
  out.field("occupancy", kernel.occupancy);
  out.sparse("time", kernel.time);
  if (const auto found = cureForBottleneck(kernel, report)) out.field("cure", found->cure);
  if (const auto roofline = rooflineOf(kernel, report.device)) {
    out.object("roofline", [&] {
      out.field("pipe", roofline->pipeName());
      out.field("peak_flops_per_second", roofline->peakFlopsPerSecond);
      out.field("flops_per_byte", roofline->flopsPerByte);
      out.field("flops_per_second", roofline->flopsPerSecond);
      out.field("roof_flops_per_second", roofline->roofFlopsPerSecond);
      out.field("under_memory_roof", roofline->isUnderMemoryRoof());
    });
  }
  out.objects("estimates", nsightEstimatesOf(kernel.time.value_or(TimeEstimate())), [&](const NsightEstimate& each) {
    out.field("metric", each.metric);
    out.field("label", each.label);
    out.field("text", each.text());
  });
  writeLines(out, kernel);
}

/// The kernels that take longest get the room, and stand in the order of their first launches.
PageKernels writeKernels(json::Writer& out, const Report& report, const KernelNames& names, Allowance& allowance) {
  const auto write = [&](json::Writer& to, const KernelReport* kernel) { writeKernel(to, *kernel, report, names); };
  PageKernels kernels = pointersTo(report.kernels);
  stableSortBy(kernels, &KernelReport::estimatedSeconds, std::greater());
  kernels = allowance.choose(std::move(kernels), "short kernel", {}, write);
  std::ranges::sort(kernels);
  out.objects("kernels", kernels, [&](const KernelReport* kernel) { write(out, kernel); });
  return kernels;
}

void writeSummary(json::Writer& out, const Report& report, size_t suggestions) {
  const Terms say{report.language};
  out.field("program", report.program);
  out.field("device", report.device);
  out.field("analysis", report.analysis);
  out.field("transfers", report.transfers);
  std::vector<std::string> notes = notesOn(report);
  if (std::string ranks = ranksText(report); !ranks.empty()) notes.insert(notes.begin(), std::move(ranks));
  out.field("notes", notes);
  out.field("explain_command", explainCommand(report, "KIND"));
  out.field("is_opencl", report.language == KernelLanguage::OpenCl);
  out.field("ended_early", report.endedEarly());
  out.object("terms", [&] {
    for (const std::string_view term : kPageTerms) out.field(Terms().of(term), say.of(term));
  });
  out.object("totals", [&] {
    out.field("launches", report.launchCount());
    out.field("unchecked_launches", report.uncheckedLaunches());
    out.field("kernels", report.kernels.size());
    out.field("errors", report.count(Severity::Error));
    out.field("warnings", report.count(Severity::Warning));
    out.field("suppressed", report.findingsSuppressed);
    out.field("suggestions", suggestions);
    out.field("kernel_seconds", runTimeOf(report).kernelSeconds);
  });
}

}  // namespace

void writeVocabulary(json::Writer& out) {
  out.objects("counters", kCounterFields, [&](const CounterField& counter) { out.field("name", counter.name); });
  out.objects("time_limits", kTimeLimits, [&](const TimeLimitInfo& limit) {
    out.field("name", limit.name);
    out.field("label", Terms().of(limit.label));
  });
}

void writeRun(json::Writer& out, const Report& report, size_t bytes) {
  const std::vector<Advice> advice = adviseOn(report);
  writeSummary(out, report, advice.size());

  const KernelNames names(report);
  Allowance allowance(bytes);
  allowance.raiseTo(0.08);
  writeFindings(out, "findings", report.findings, names, allowance);
  allowance.raiseTo(0.12);
  writeThoseThatFit(out, "advice", pointersTo(advice), "suggestion", allowance,
                    [&](json::Writer& to, const Advice* item) { writeAdvice(to, item, names); });
  allowance.raiseTo(0.2);
  writeWatches(out, report, names, allowance);
  allowance.raiseTo(0.3);
  const PageKernels kernels = writeKernels(out, report, names, allowance);
  allowance.raiseTo(0.45);
  writeSources(out, report, kernels, allowance);
  allowance.raiseTo(0.65);
  writeTimeline(out, report, kernels, allowance);
  writeListings(out, report, kernels, allowance);
  out.field("left_out", allowance.leftOut());
}

void writeDiff(json::Writer& out, const ReportDiff& diff, const Report& before, const Report& after, size_t bytes) {
  const KernelNames oldNames(before), newNames(after);
  const auto writeText = [](json::Writer& to, const std::string* text) { to.field("text", *text); };
  Allowance allowance(bytes);
  allowance.raiseTo(0.25);
  writeFindings(out, "new_findings", diff.newFindings, newNames, allowance);
  allowance.raiseTo(0.35);
  writeFindings(out, "unchecked_findings", diff.uncheckedFindings, oldNames, allowance);
  allowance.raiseTo(0.4);
  writeFindings(out, "fixed_findings", diff.fixedFindings, oldNames, allowance);
  allowance.raiseTo(0.45);
  writeThoseThatFit(out, "not_compared", pointersTo(diff.notCompared), "gap", allowance, writeText);
  allowance.raiseTo(0.5);
  writeThoseThatFit(out, "caveats", pointersTo(diff.caveats), "note", allowance, writeText);
  allowance.raiseTo(1);
  auto changedFirst = pointersTo(diff.kernels);
  stableSortBy(changedFirst, [](const KernelDiff* kernel) { return kernel->changes.empty(); });
  writeThoseThatFit(out, "kernels", changedFirst, "compared kernel", allowance,
                    [&](json::Writer& to, const KernelDiff* kernel) {
                      to.field("before", oldNames.fullName(kernelKeyOf(*kernel->pair.before)));
                      to.field("after", newNames.fullName(kernelKeyOf(*kernel->pair.after)));
                      to.field("costs_compared", kernel->costsCompared);
                      to.objects("changes", kernel->changes, [&](const Change& change) {
                        to.field("measure", Terms().of(change.measure));
                        to.field("worse", change.worse);
                        to.field("regression", change.regression);
                      });
                    });
  out.field("regressions", diff.regressions());
  out.field("passes", diff.passes());
  out.field("suppresses_more", diff.suppressesMore);
  out.field("paired_count", diff.kernels.size());
  out.field("changed_count", diff.changed());
  out.field("unchanged_count", diff.unchanged());
  out.field("left_out", allowance.leftOut());
}

}  // namespace warpscope
