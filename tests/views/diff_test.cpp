#include "report/diff.hpp"

#include "report/budget.hpp"
#include "report/kernel_names.hpp"
#include "report/merge.hpp"
#include "tests/views/samples.hpp"
#include "viz/diff_text.hpp"

using namespace warpscope;
using namespace samples;

namespace {

LaunchReport launchNamed(std::string kernel, int stride, std::string file = "/src/k.cu") {
  LaunchReport launch = launchOf(stridedShared(stride));
  launch.kernel = std::move(kernel);
  launch.kernelFile = std::move(file);
  return launch;
}

Report runOfLaunches(const std::vector<LaunchReport>& launches) {
  ReportBuilder builder;
  for (const LaunchReport& launch : launches) builder.addLaunch(launch);
  return builder.snapshot();
}

Report withRace(Report report) {
  report.findings = {raceAt(3, 5)};
  report.findings[0].kernel = report.kernels.at(0).kernel;
  return report;
}

}  // namespace

TEST_CASE("a diff counts what got worse by more than the tolerance, and new errors") {
  const Report two = reportOf(launchOf(stridedShared(2))), four = reportOf(launchOf(stridedShared(4)));
  CHECK(diffReports(two, two, 0).unchanged() == 1);
  CHECK(diffReports(four, two, 0).passes());
  CHECK(diffReports(two, four, 0).regressions() == 2);
  CHECK(diffReports(two, four, 1.5).regressions() == 1);

  const Report racy{.findings = {raceAt(3, 5)}}, moved{.findings = {raceAt(13, 15)}};
  CHECK(diffReports({}, racy, 0).regressions() == 1);
  CHECK(diffReports(racy, moved, 0).regressions() == 0);
  CHECK(diffReports(withRace(two), two, 0).fixedFindings.size() == 1);
}

TEST_CASE("what the new run did not check, count or finish is not fixed or better, and fails the gate") {
  const Report old = withRace(runOfLaunches({launchNamed("k()", 4), launchNamed("j()", 1)}));
  const Report better = runOfLaunches({launchNamed("k()", 1), launchNamed("j()", 1)});
  Report unchecked = better, uncounted = better, aborted = better, faulted = better;
  unchecked.analysis = AnalysisLevel::Counters;
  uncounted.analysis = AnalysisLevel::Off;
  aborted.findings = {{.kind = FindingKind::ProgramEnded, .severity = Severity::Note}};
  faulted.kernels[0].cutShort = true;
  CHECK(diffReports(faulted, faulted, 0).passes());
  const Report skipped = runOfLaunches({launchNamed("j()", 1)});
  REQUIRE(diffReports(old, better, 0).passes());
  for (const Report* run : std::vector<const Report*>{&unchecked, &uncounted, &aborted, &faulted, &skipped}) {
    const ReportDiff diff = diffReports(old, *run, 0);
    const std::string text = renderDiff(diff, *run);
    INFO(text);
    CHECK_FALSE(diff.passes());
    CHECK(diff.uncheckedFindings.size() == 1);
    CHECK(has(text, "not compared: "));
    CHECK_FALSE((has(text, "fixed") || has(text, "no regressions")));
    CHECK(has(text, "better") == (run == &unchecked || run == &aborted));
  }
}

TEST_CASE("a race is not fixed by leaving out the launches that may have it") {
  const Report old = withRace(runOfLaunches({launchNamed("k()", 1), launchNamed("k()", 1)}));
  Report selected = runOfLaunches({launchNamed("k()", 1), launchNamed("k()", 1)});
  CHECK(diffReports(old, selected, 0).fixedFindings.size() == 1);
  selected.kernels[0].uncheckedLaunches = 1;
  CHECK(diffReports(old, selected, 0).fixedFindings.empty());
  CHECK(diffReports(old, selected, 0).uncheckedFindings.size() == 1);
}

TEST_CASE("a kernel is compared though its template arguments, parameters, folder or name have changed") {
  const Report old = withRace(runOfLaunches({launchNamed("k<16>(float*)", 1), launchNamed("j()", 1)}));
  for (const char* name : {"k<32>(float*)", "k<16>(float*, int)", "tiled(float*)"}) {
    CAPTURE(name);
    Report now = runOfLaunches({launchNamed("j()", 1, "/ci/k.cu"), launchNamed(name, 2, "/ci/k.cu")});
    now.findings = old.findings;
    now.findings[0].kernel = name;
    const ReportDiff diff = diffReports(old, now, 0);
    CHECK(diff.regressions() == 2);
    CHECK((diff.newFindings.empty() && diff.fixedFindings.empty() && diff.notCompared.empty()));
  }
}

TEST_CASE("static kernels of one name stay apart in totals, budgets, diffs and merges") {
  const LaunchReport a = launchNamed("k()", 1, "/src/a.cu"), b = launchNamed("k()", 2, "/src/b.cu");
  const Report both = runOfLaunches({a, b});
  REQUIRE(both.kernels.size() == 2);
  CHECK(has(renderText(both), "kernel k in a.cu"));
  const std::vector<Finding> broken = checkBudget(both, {.maxBankConflicts = 0});
  REQUIRE(broken.size() == 1);
  CHECK(has(broken[0].message, "`k in b.cu`"));
  CHECK(diffReports(both, runOfLaunches({b, a}), 0).unchanged() == 2);

  std::vector<Report> ranks{runOfLaunches({a}), runOfLaunches({b, a})};
  setRank(ranks[0], 0, 2);
  setRank(ranks[1], 1, 2);
  const Report merged = mergeRanks(ranks);
  REQUIRE(merged.kernels.size() == 2);
  CHECK(merged.kernels[0].launches == 2);
}

TEST_CASE("a merged report keeps the worst of the launches that it has no room for") {
  std::vector<Report> ranks{runOfLaunches(std::vector(Report::kMaxLaunches, launchNamed("k()", 1))),
                            runOfLaunches({launchNamed("k()", 1), launchNamed("k()", 2)})};
  setRank(ranks[0], 0, 2);
  setRank(ranks[1], 1, 2);
  CHECK(checkBudget(mergeRanks(ranks), {.maxBankConflicts = 63}).size() == 1);
}

TEST_CASE("a long template's name loses its innermost arguments, unless that makes two kernels alike") {
  const auto nameWith = [](const std::string& type) {
    return "reduce<Policy<Tuning<" + type + ", 128, 4, LoadDirect, CacheGlobal>, Iterator<Pair<int, int>>>, Sum>(int)";
  };
  CHECK(readableName(nameWith("float")) == "reduce<Policy<Tuning<...>, Iterator<...>>, Sum>");
  CHECK(readableName("scale<2>(float*)") == "scale<2>");
  const Report two = runOfLaunches({launchNamed(nameWith("float"), 1), launchNamed(nameWith("double"), 1)});
  CHECK(has(KernelNames(two).title(kernelKeyOf(two.kernels[1])), "double"));
}
