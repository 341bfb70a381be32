#include "report/early_reports.hpp"

#include <algorithm>

namespace warpscope {
namespace {

bool wasLibraryFile(std::string_view file) {
  constexpr std::string_view kFolders[] = {"/libgomp/", "/newlib/", "/libgcc/", "/libgfortran/", "/stand_ins/"};
  return std::ranges::any_of(kFolders, [&](std::string_view folder) { return file.find(folder) != file.npos; });
}

bool endsThreads(FindingKind kind) {
  using enum FindingKind;
  constexpr FindingKind kKinds[] = {UseAfterFree, InvalidAddress, Misaligned, Deadlock,    Assertion,
                                    Unsupported,  StackOverflow,  Timeout,    ProgramEnded};
  return std::ranges::count(kKinds, kind) != 0;
}

}  // namespace

void completeEarlyReport(Report& report) {
  const auto isOpenClSource = [](const auto& source) { return source.first.starts_with("<OpenCL source"); };
  if (std::ranges::any_of(report.sources, isOpenClSource)) report.language = KernelLanguage::OpenCl;
  const auto complete = [&](auto& run) {
    run.language = report.language;
    run.standIn = run.kernel.find("_stand_in::") != std::string::npos;
  };
  std::ranges::for_each(report.launches, complete);
  for (KernelReport& kernel : report.kernels) {
    complete(kernel);
    kernel.cutShort = std::ranges::any_of(report.findings, [&](const Finding& finding) {
      return finding.kernel == kernel.kernel && endsThreads(finding.kind);
    });
    for (const LineReport& line : kernel.lines) {
      if (wasLibraryFile(line.file)) report.addLibraryFile(line.file);
    }
  }
}

}  // namespace warpscope
