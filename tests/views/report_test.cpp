#include <random>
#include <thread>

#include "report/budget.hpp"
#include "report/json.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text_file.hpp"
#include "tests/views/samples.hpp"
#include "viz/progress.hpp"
#include "viz/text.hpp"

using namespace warpscope;
using namespace samples;
using doctest::Contains;

TEST_CASE("past the cap only totals grow, whichever threads add, and budgets still see those launches") {
  ReportBuilder builder;
  const LaunchReport clean = launchOf(stridedShared(1));
  const auto addHalf = [&] {
    for (size_t i = 0; i < Report::kMaxLaunches / 2; ++i) builder.addLaunch(clean);
  };
  std::thread other(addHalf);
  addHalf();
  other.join();
  for (const LaunchReport& launch : {clean, launchOf(stridedShared(32)), clean}) builder.addLaunch(launch);

  const Report report = builder.snapshot();
  CHECK(report.launches.size() == Report::kMaxLaunches);
  CHECK(report.launchesOmitted == 3);
  CHECK(report.kernels.at(0).counters.sharedLoadRequests == 64 * 10'003);
  CHECK(has(renderText(report), "only the first 10,000 launches"));
  CHECK(checkBudget(report, {.maxBankConflicts = 1983}).size() == 1);
  CHECK(checkBudget(report, {.maxBankConflicts = 1984}).empty());
  CHECK(checkBudget(parseReport(toJson({.kernels = report.kernels}), "r"), {.maxBankConflicts = 1983}).size() == 1);
}

TEST_CASE("a kernel's totals keep the worst sample, and launches keep none") {
  ReportBuilder builder;
  for (const int stride : {2, 32, 4}) builder.addLaunch(launchOf(stridedShared(stride)));
  const Report report = builder.snapshot();
  const AccessSample& sample = report.kernels.at(0).lines.at(0).accesses.at(0);
  CHECK(sample.cost == 32);
  CHECK(sample.totalCost == 64 * 38);
  CHECK(report.launches[1].lines[0].accesses.empty());
}

TEST_CASE("repeats fold whichever side came first") {
  ReportBuilder builder;
  for (const Finding& finding : {raceAt(3, 5), raceAt(5, 3), raceAt(3, 6)}) builder.addFinding(finding);
  const Report report = builder.snapshot();
  REQUIRE(report.findings.size() == 2);
  CHECK(report.findings[0].count == 2);
}

TEST_CASE("findings are suppressed by kind, by line and by comment") {
  const auto matches = [](std::string_view rule) { return parseSuppression(rule).matches(raceAt(3, 5)); };
  for (const char* rule : {"data-race", "k.cu:5", "src/k.cu:3", "data-race@k.cu"}) CHECK(matches(rule));
  for (const char* rule : {"leak", "k.cu:4", "rc/k.cu:3", "leak@k.cu:3"}) CHECK_FALSE(matches(rule));
  for (const char* rule : {"races", "k.cu:x", "k.cu:0", ":3", ""}) CHECK_THROWS_AS(parseSuppression(rule), InputError);

  ReportBuilder builder;
  builder.addSource("/src/k.cu",
                    "a; // warpscope: ignore\r\nb; // warpscope: ignore leak, data-race (meant)\r\n"
                    "c; // warpscope: ignore leak\r\nputs(\"warpscope: ignore\");");
  for (uint32_t line = 1; line <= 4; ++line) builder.addFinding(raceAt(line, 9));
  CHECK(builder.snapshot().findingsSuppressed == 2);
  CHECK(builder.snapshot().findings.at(0).locations[0].where.line == 3);
}

TEST_CASE("a line that only explains a finding cannot suppress it") {
  const Finding overrun{.kind = FindingKind::OutOfBounds,
                        .locations = {{{"k.cu", 1}, "written here"}, {{"k.cu", 2}, "allocated here"}}};
  ReportBuilder builder;
  builder.addSource("k.cu", "a[i] = 0;\ncudaMalloc(&a, n); // warpscope: ignore");
  builder.suppress(parseSuppression("k.cu:2"));
  builder.addFinding(overrun);
  builder.addFinding({.kind = FindingKind::Leak, .locations = {overrun.locations[1]}});
  REQUIRE(builder.snapshot().findings.size() == 1);
  CHECK(builder.snapshot().findings[0].kind == FindingKind::OutOfBounds);
}

TEST_CASE("of repeats, the race that reaches furthest gives the fix") {
  ReportBuilder builder;
  for (const Reach reach : {Reach::Warp, Reach::Grid, Reach::Block}) {
    Finding race = raceAt(3, 5);
    race.reach = reach;
    builder.addFinding(race);
  }
  CHECK(builder.snapshot().findings.at(0).reach == Reach::Grid);
  CHECK(builder.snapshot().findings.at(0).count == 3);
}

TEST_CASE("a line that is exempt from a budget excuses no other line, also past the cap") {
  const auto twoLines = [](int exemptStride, int stride) {
    LaunchReport launch = launchOf(stridedShared(exemptStride));
    launch.lines.push_back(launchOf(stridedShared(stride)).lines[0]);
    launch.lines[1].line = 2;
    launch.counters += launch.lines[1].counters;
    return launch;
  };
  ReportBuilder builder;
  builder.addSource("k.cu", "v = a[i]; // warpscope: ignore budget\nw = a[j];");
  for (size_t i = 0; i <= Report::kMaxLaunches; ++i) builder.addLaunch(twoLines(32, 1));
  CHECK(builder.isSuppressed(checkBudget(builder.snapshot(), {.maxBankConflicts = 0}).at(0)));

  builder.addLaunch(twoLines(1, 2));
  const Finding broken = checkBudget(builder.snapshot(), {.maxBankConflicts = 0}).at(0);
  CHECK_FALSE(builder.isSuppressed(broken));
  CHECK(broken.locations.at(0).where.line == 2);
}

TEST_CASE("what a test takes from the report is its own to judge, but the run keeps the launches") {
  ReportBuilder builder;
  builder.addLaunch(launchOf(stridedShared(1)));
  CHECK(builder.take().launches.size() == 1);
  builder.addLaunch(launchOf(stridedShared(2)));
  builder.addFinding(raceAt(3, 5));
  const Report observed = builder.take();
  CHECK(observed.kernels.at(0).launches == 1);
  CHECK(observed.hasErrors());
  CHECK(builder.snapshot().kernels.at(0).launches == 2);
  CHECK_FALSE(builder.snapshot().hasErrors());
}

TEST_CASE("a sentence is put in a language's words, and its arguments are not") {
  const Terms openCl{KernelLanguage::OpenCl};
  CHECK(openCl("{{thread}} 1 reads {{shared}} array {}{{ in CUDA|}}", "block {{thread}}") ==
        "work-item 1 reads local array block {{thread}}");
  CHECK(Terms()("{{local}} memory{{ in CUDA|}}") == "local memory in CUDA");
  CHECK(openCl.count(2, "{{block}}") == "2 work-groups");
}

TEST_CASE("JSON gives back the report that it was made from") {
  Report report = reportOf(launchOf(stridedShared(32)), "\xEF\xBB\xBFv = a[i]; // caf\xE9 \"\\\t\r\n");
  report.findings = {raceAt(1, 2)};
  report.findings[0].thread = Dim3{3, 0, 0};
  CHECK(report.sourceLine("k.cu", 1) == "v = a[i]; // caf\xC3\xA9 \"\\\t");
  CHECK(parseReport(toJson(report), "r") == report);
}

TEST_CASE("any bytes in a source or a path give valid JSON and no escape code on the terminal") {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::string noise(random() % 300 + 1, ' ');
    for (char& byte : noise) byte = static_cast<char>(random());
    Report report = reportOf(launchOf(stridedShared(32)), noise);
    const auto column = static_cast<uint32_t>(random() % 200);
    report.findings = {{.message = noise, .locations = {{{"k.cu", 1, column}, noise}, {{noise, 1}}}, .fix = noise}};
    CHECK(parseReport(toJson(report), "r").findings.at(0).message == toUtf8(noise));
    const std::string text = renderText(report);
    CHECK(text.find_first_of("\x1b\r\a\b") == std::string::npos);
    CHECK(text == toUtf8(text));
  }
}

TEST_CASE("a file that is no report of ours is refused with the reason") {
  const std::string json = toJson(reportOf(launchOf(stridedShared(1))));
  const auto refuses = [](const std::string& text, const char* reason) {
    CHECK_THROWS_WITH_AS(parseReport(text, "r"), Contains(reason), InputError);
  };
  refuses("", "empty");
  refuses(json.substr(0, json.size() / 2), "cut short");
  refuses("int main() {}", "not valid JSON");
  refuses("[1]", "not a warpscope report");
  refuses(R"({"a":)" + std::string(100'000, '['), "nests too deeply");
  refuses(R"({"launches": [{}], "format": 2})", "format 2");
  refuses(R"({"format": 1, "findings": []})", "launches is missing");
  refuses(R"({"format": 1, "findings": [], "launches": [{"kernel": "k", "counters": {"branches": -1}}]})",
          "launches[0].counters.branches should be a count");
}

TEST_CASE("a budget names the offending line, and holds at its limit") {
  const Report report = reportOf(launchOf(loads(AccessSample::Space::Global, [](int lane) { return 2 * lane; })));
  CHECK(checkBudget(report, {.maxBankConflicts = 0, .maxSectorsPerRequest = 8, .minOccupancy = 100}).empty());
  const std::vector<Finding> findings = checkBudget(report, {.maxSectorsPerRequest = 4});
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].message == "`k` has 8 sectors per request, and the budget is at most 4");
  CHECK(has(renderFinding(findings[0], report), "v = a[i];"));
  CHECK(checkBudget(reportOf(launchOf({}, {1}, {32})), {.minOccupancy = 51}).size() == 1);
  CHECK(checkBudget({.analysis = AnalysisLevel::Off}, {.maxBankConflicts = 0}).size() == 1);

  Budget budget;
  for (const char* text : {"", "-1", "nan", "101", "0.5", "5x"}) {
    CHECK_THROWS_AS(setBudgetLimit(budget, kBudgetLimits[2], text), InputError);
  }
}

TEST_CASE("budgets on registers, local memory and time hold at their limits, also in a saved report") {
  LaunchReport launch = launchOf({});
  launch.occupancy.resources.registersPerThread = 40;
  launch.occupancy.resources.frameBytes = 64;
  launch.occupancy.resources.spilledBytes = 8;
  launch.estimatedSeconds = 5e-6;
  Report report = parseReport(toJson(reportOf(launch)), "saved");
  CHECK(checkBudget(report, {.maxRegisters = 40, .maxLocalBytes = 72, .maxEstimatedMicroseconds = 5}).empty());
  const auto broken = checkBudget(report, {.maxRegisters = 39, .maxLocalBytes = 71, .maxEstimatedMicroseconds = 4.5});
  REQUIRE(broken.size() == 3);
  CHECK(broken[0].message == "`k` has 40 registers per thread, and the budget is at most 39");
  CHECK(broken[1].message == "`k` has 72 bytes of local memory per thread, and the budget is at most 71");
  CHECK(broken[2].message == "`k` has 5 microseconds of estimated time, and the budget is at most 4.5");

  report.analysis = AnalysisLevel::Off;
  CHECK(checkBudget(report, {.maxRegisters = 40, .maxLocalBytes = 72}).empty());
  CHECK(checkBudget(report, {.maxEstimatedMicroseconds = 5}).size() == 1);
}

TEST_CASE("a budget does not pass on a report that lacks its amount") {
  LaunchReport launch = launchOf({});
  launch.counters.localRequests = 1;
  launch.estimatedSeconds = 0;
  CHECK(checkBudget(reportOf(launch), {.maxLocalBytes = 100, .maxEstimatedMicroseconds = 100}).size() == 2);
}

TEST_CASE("colour is only there when asked for, and the progress line fits its width") {
  const Report report = reportOf(launchOf(stridedShared(32)));
  CHECK(has(renderText(report, {.color = true}), "\x1b["));
  CHECK_FALSE(has(renderText(report), "\x1b"));
  CHECK(renderProgress("void k<2>(int*)", 1, 4, 5, 80) ==
        "k<2>  [######------------------]  25%  1 of 4 blocks, about 15 s left");
  CHECK(renderProgress("k", 0, 4, 5, 80).ends_with("0 of 4 blocks"));
  CHECK(renderProgress("k", 1, 4, 100, 55).ends_with("25%, about 5 min left"));
  CHECK(renderProgress("k", 1, 4, 5, 10).size() == 10);
}
