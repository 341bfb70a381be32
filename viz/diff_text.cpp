#include "viz/diff_text.hpp"

#include <fmt/core.h>

#include <cmath>

#include "sim/base/text.hpp"
#include "sim/report/opencl_terms.hpp"
#include "viz/diagnostic.hpp"

namespace warpscope {
namespace {

std::string amountText(double amount) { return amount < 1000 ? decimal(amount) : grouped(std::llround(amount)); }

void addChange(Page& page, const Change& change, const Report& report) {
  page.add(fmt::format("  {:24}{:>12} -> {:12}", inTermsOf(report, change.measure), amountText(change.before),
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

}  // namespace

std::string renderDiff(const ReportDiff& diff, const Report& after, const TextOptions& options) {
  Page page(options);
  for (const KernelDiff& kernel : diff.changed) {
    page.add("kernel ", Style::Good).add(shortKernelName(kernel.kernel), Style::Bold).endLine();
    for (const Change& change : kernel.changes) addChange(page, change, after);
    page.endLine();
  }
  for (const Finding& finding : diff.newFindings) {
    addFinding(page.add("new ", Style::Bold), finding, after);
    page.endLine();
  }
  for (const Finding& finding : diff.fixedFindings) {
    page.add("fixed ", Style::Good)
        .add(fmt::format("{}[{}]: {}", nameOf(finding.severity), nameOf(finding.kind), finding.message))
        .endLine();
  }
  for (const std::string& kernel : diff.added) page.add("new kernel " + shortKernelName(kernel)).endLine();
  for (const std::string& kernel : diff.removed) page.add("no longer launched: " + shortKernelName(kernel)).endLine();
  for (const std::string& caveat : diff.caveats) page.add("note", Style::Note).add(": ").addWrapped(caveat).endLine();

  const size_t regressions = diff.regressions();
  page.add(regressions == 0 ? "no regressions" : counted(regressions, "regression"),
           regressions == 0 ? Style::Good : Style::Error);
  page.add(fmt::format("; {} changed, {} unchanged", counted(diff.changed.size(), "kernel"), diff.unchanged)).endLine();
  return page.text();
}

}  // namespace warpscope
