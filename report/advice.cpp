#include "report/advice.hpp"

#include <algorithm>

#include "report/advisers/advisers.hpp"
#include "sim/report/suppression.hpp"

namespace warpscope {
namespace {

void rank(std::vector<Advice>& all) {
  std::ranges::sort(all, {}, [](const Advice& advice) {
    return std::tuple(-advice.secondsSaved, -advice.share, advice.where, advice.message, advice.kernel);
  });
}

std::vector<SourceLocation> callersOf(const SourceLocation& where, const KernelReport& kernel) {
  const auto line = std::ranges::find_if(
      kernel.lines, [&](const LineReport& each) { return each.line == where.line && each.file == where.file; });
  return line == kernel.lines.end() ? std::vector<SourceLocation>() : line->callers;
}

bool isIgnored(const Advice& advice, const Report& report) {
  const auto hasComment = [&](const SourceLocation& at) {
    return commentIgnores(report.sourceLine(at.file, at.line), advice.kind.name);
  };
  return hasComment(advice.where) || std::ranges::any_of(advice.callers, hasComment);
}

}  // namespace

double advisers::Subject::shareOf(double slots) const {
  const Counters& c = kernel.counters;
  return slots / std::max(1.0, c.warpInstructions + kSectorWeight * (c.globalLoadSectors + c.globalStoreSectors) +
                                   kWavefrontWeight * (c.sharedLoadWavefronts + c.sharedStoreWavefronts) +
                                   kTurnWeight * (c.constantAddresses - c.constantRequests + c.atomicConflicts));
}

double advisers::Subject::shareOfTime(double seconds) const {
  return kernel.time && seconds > 0 ? seconds / (kernel.time->total() - (*kernel.time)[TimeLimit::Launch]) : 0;
}

std::vector<AdviceKind> allKinds() {
  std::vector<AdviceKind> kinds;
  for (const FindingKindInfo& kind : findingKinds()) kinds.push_back({kind.name, kind.summary});
  kinds.insert(kinds.end(), advice_kinds::kAll.begin(), advice_kinds::kAll.end());
  return kinds;
}

std::vector<Advice> adviseOn(const KernelReport& kernel, const Report& report) {
  using namespace advisers;
  if (kernel.standIn || (kernel.uncheckedLaunches != 0 && kernel.checkedLaunches() == 0)) return {};
  const Subject subject{kernel, report};
  std::vector<Advice> all = onLocalArrays(subject);
  const auto add = [&](std::optional<Advice> advice) {
    if (advice) all.push_back(std::move(*advice));
  };
  for (const LineReport& line : kernel.lines) {
    std::ranges::move(onAccesses(line, subject), std::back_inserter(all));
    for (const auto adviser : {onBranch, onAsyncCopies, onAtomics, onPrecision}) add(adviser(line, subject));
  }
  if (!report.isLibraryFile(kernel.kernelFile)) {
    const std::optional<Advice> blockSize = onBlockSize(subject);
    add(blockSize ? blockSize : onOccupancy(subject));
    add(onGridSize(subject));
    add(onSpills(subject));
  }

  if (kernel.language == KernelLanguage::Triton) fitToTriton(all);
  for (Advice& advice : all) {
    advice.kernel = kernel.kernel;
    advice.kernelFile = kernel.kernelFile;
    advice.share = std::min(advice.share, 1.0);
    if (advice.callers.empty()) advice.callers = callersOf(advice.where, kernel);
    if (advice.where.file.empty()) advice.where = report.locate(kernel);
  }
  std::erase_if(
      all, [&](const Advice& advice) { return report.isLibraryFile(advice.where.file) || isIgnored(advice, report); });
  rank(all);
  return all;
}

std::vector<Advice> adviseOn(const Report& report) {
  std::vector<Advice> all;
  for (const KernelReport& kernel : report.kernels)
    std::ranges::move(adviseOn(kernel, report), std::back_inserter(all));
  // Copies are judged against the time in kernels, of which a selection leaves only a part.
  if (std::optional<Advice> copies = advisers::onCopies(report); copies && report.uncheckedLaunches() == 0)
    all.push_back(std::move(*copies));
  rank(all);
  return all;
}

}  // namespace warpscope
