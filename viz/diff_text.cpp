#include "viz/diff_text.hpp"

#include <fmt/core.h>

#include <cmath>

#include "report/kernel_names.hpp"
#include "sim/base/text.hpp"
#include "viz/diagnostic.hpp"

namespace warpscope {
namespace {

std::string amountText(double amount) { return amount < 1000 ? decimal(amount) : grouped(std::llround(amount)); }

void addChange(Page& page, const Change& change, Terms say) {
  page.add(fmt::format("  {:24}{:>12} -> {:12}", say.of(change.measure), amountText(change.before),
                       amountText(change.after)));
  if (change.before != 0) page.add(fmt::format("{:+.1f}%", 100 * (change.after / change.before - 1)));
  page.padTo(64);
  if (!change.worse) {
    page.add("better", Style::Good);
  } else if (change.regression) {
    page.add("regression", Style::Error);
  } else {
    page.add("within tolerance", Style::Warning);
  }
  if (change.where.line != 0) page.add(" at " + placeText(change.where, page.options()));
  page.endLine();
}

void addOldFindings(Page& page, const std::vector<Finding>& findings, std::string_view fate, Style style) {
  for (const Finding& finding : findings) {
    page.add(fate, style)
        .add(fmt::format(" {}[{}]: {}", nameOf(finding.severity), nameOf(finding.kind), finding.message))
        .endLine();
  }
}

void addDiffVerdict(Page& page, const ReportDiff& diff) {
  if (const size_t regressions = diff.regressions(); regressions > 0) {
    page.add(counted(regressions, "regression"), Style::Error);
  } else if (diff.passes()) {
    page.add("no regressions", Style::Good);
  } else {
    page.add("not everything was compared", Style::Warning);
  }
  page.add(fmt::format("; {} changed, {} unchanged", counted(diff.changed(), "kernel"), diff.unchanged())).endLine();
}

}  // namespace

std::string renderDiff(const ReportDiff& diff, const Report& after, const TextOptions& options) {
  Page page(options);
  const KernelNames names(after);
  for (const KernelDiff& kernel : diff.kernels) {
    if (kernel.changes.empty()) continue;
    page.add("kernel ", Style::Good).add(names.title(kernelKeyOf(*kernel.pair.after)), Style::Bold).endLine();
    for (const Change& change : kernel.changes) addChange(page, change, {kernel.pair.after->language});
    page.endLine();
  }
  for (const Finding& finding : diff.newFindings) {
    addFinding(page.add("new ", Style::Bold), finding, after);
    page.endLine();
  }
  addOldFindings(page, diff.fixedFindings, diff.suppressesMore ? "fixed or suppressed" : "fixed", Style::Good);
  addOldFindings(page, diff.uncheckedFindings, "not checked again:", Style::Warning);
  for (const std::string& kernel : diff.added) page.add("new kernel " + kernel).endLine();
  for (const std::string& caveat : diff.caveats) page.add("note", Style::Note).add(": ").addWrapped(caveat).endLine();
  for (const std::string& gap : diff.notCompared)
    page.add("not compared", Style::Warning).add(": ").addWrapped(gap).endLine();
  addDiffVerdict(page, diff);
  return page.text();
}

}  // namespace warpscope
