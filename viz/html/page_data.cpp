#include "viz/html/page_data.hpp"

#include "report/performance.hpp"
#include "sim/base/text.hpp"
#include "sim/report/opencl_terms.hpp"
#include "viz/rank_text.hpp"
#include "viz/text.hpp"
#include "viz/time_text.hpp"

#include "sim/base/stable_sort.hpp"

namespace warpscope {
namespace {

/// The CUDA words in the page's own sentences.
constexpr std::string_view kPageTerms[] = {"shared memory", "shared loads", "shared stores", "local memory",
                                           "a grid",        "grid",         "threads",       "thread",
                                           "Threads",       "blocks",       "block",         "Blocks"};

template <typename T>
std::vector<const T*> pointersTo(const std::vector<T>& items) {
  std::vector<const T*> pointers;
  pointers.reserve(items.size());
  for (const T& item : items) pointers.push_back(&item);
  return pointers;
}

template <typename Item>
void writeThoseThatFit(json::Writer& out, std::string_view name, std::vector<Item> items, std::string_view noun,
                       Allowance& allowance, const auto& write) {
  out.objects(name, allowance.choose(std::move(items), noun, {}, write), [&](const Item& item) { write(out, item); });
}

void writeFindings(json::Writer& out, std::string_view name, const std::vector<Finding>& findings,
                   Allowance& allowance) {
  auto worstFirst = pointersTo(findings);
  stableSortBy(worstFirst, &Finding::severity);
  writeThoseThatFit(out, name, worstFirst, "finding", allowance,
                    [](json::Writer& to, const Finding* finding) { json::fields(to, *finding); });
}

void writeAdvice(json::Writer& out, const Advice* advice) {
  out.field("kind", advice->kind.name);
  out.field("kernel", advice->kernel);
  out.field("where", advice->where);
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

void writeKernel(json::Writer& out, const KernelReport& kernel, const Report& report) {
  out.field("kernel", kernel.kernel);
  out.field("name", shortKernelName(kernel.kernel));
  out.field("where", report.locate(kernel));
  out.field("launches", kernel.launches);
  out.field("grid", kernel.grid);
  out.field("block", kernel.block);
  out.field("shapes_vary", kernel.shapesVary);
  out.field("seconds", kernel.estimatedSeconds);
  out.field("counters", kernel.counters);
  out.field("occupancy", kernel.occupancy);
  out.sparse("time", kernel.time);
  if (const auto roofline = rooflineOf(kernel, report.device)) {
    out.object("roofline", [&] {
      out.field("is_fp64", roofline->isFp64);
      out.field("flops_per_byte", roofline->flopsPerByte);
      out.field("flops_per_second", roofline->flopsPerSecond);
      out.field("roof_flops_per_second", roofline->roofFlopsPerSecond);
      out.field("under_memory_roof", roofline->isUnderMemoryRoof());
    });
  }
  writeLines(out, kernel);
}

/// The kernels that take longest get the room, and stand in the order of their first launches.
PageKernels writeKernels(json::Writer& out, const Report& report, Allowance& allowance) {
  const auto write = [&](json::Writer& to, const KernelReport* kernel) { writeKernel(to, *kernel, report); };
  PageKernels kernels = pointersTo(report.kernels);
  stableSortBy(kernels, &KernelReport::estimatedSeconds, std::greater());
  kernels = allowance.choose(std::move(kernels), "short kernel", {}, write);
  std::ranges::sort(kernels);
  out.objects("kernels", kernels, [&](const KernelReport* kernel) { write(out, kernel); });
  return kernels;
}

void writeSummary(json::Writer& out, const Report& report, size_t suggestions) {
  out.field("program", report.program);
  out.field("device", report.device);
  out.field("analysis", report.analysis);
  out.field("transfers", report.transfers);
  std::vector<std::string> notes = notesOn(report);
  if (std::string ranks = ranksText(report); !ranks.empty()) notes.insert(notes.begin(), std::move(ranks));
  if (const RunTime time = runTimeOf(report); time.copiesOutweighKernels) {
    const std::string heavyCopies = inTermsOf(report, heavyCopiesText(time));
    out.field("heavy_copies", heavyCopies);
    std::erase(notes, heavyCopies);
  }
  out.field("notes", notes);
  out.field("explain_command", explainCommand(report, "KIND"));
  out.field("is_opencl", isOpenCl(report));
  out.object("terms", [&] {
    for (const std::string_view term : kPageTerms) out.field(term, inTermsOf(report, term));
  });
  out.object("totals", [&] {
    out.field("launches", report.launches.size() + report.launchesOmitted);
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
    out.field("label", limit.label);
  });
}

void writeRun(json::Writer& out, const Report& report, size_t bytes) {
  const std::vector<Advice> advice = adviseOn(report);
  writeSummary(out, report, advice.size());

  Allowance allowance(bytes);
  allowance.raiseTo(0.08);
  writeFindings(out, "findings", report.findings, allowance);
  allowance.raiseTo(0.12);
  writeThoseThatFit(out, "advice", pointersTo(advice), "suggestion", allowance, writeAdvice);
  allowance.raiseTo(0.3);
  const PageKernels kernels = writeKernels(out, report, allowance);
  allowance.raiseTo(0.45);
  writeSources(out, report, kernels, allowance);
  allowance.raiseTo(0.65);
  writeTimeline(out, report, kernels, allowance);
  writeListings(out, report, kernels, allowance);
  out.field("left_out", allowance.leftOut());
}

void writeDiff(json::Writer& out, const ReportDiff& diff, size_t bytes) {
  Allowance allowance(bytes);
  allowance.raiseTo(0.3);
  writeFindings(out, "new_findings", diff.newFindings, allowance);
  allowance.raiseTo(0.4);
  writeFindings(out, "fixed_findings", diff.fixedFindings, allowance);
  allowance.raiseTo(0.5);
  writeThoseThatFit(out, "caveats", pointersTo(diff.caveats), "note", allowance,
                    [](json::Writer& to, const std::string* text) { to.field("text", *text); });
  allowance.raiseTo(1);
  writeThoseThatFit(out, "changed", pointersTo(diff.changed), "changed kernel", allowance,
                    [](json::Writer& to, const KernelDiff* kernel) {
                      to.field("kernel", kernel->kernel);
                      to.objects("changes", kernel->changes, [&](const Change& change) {
                        to.field("measure", change.measure);
                        to.field("worse", change.worse);
                        to.field("regression", change.regression);
                      });
                    });
  out.field("regressions", diff.regressions());
  out.field("changed_count", diff.changed.size());
  out.field("unchanged_count", diff.unchanged);
  out.field("left_out", allowance.leftOut());
}

}  // namespace warpscope
