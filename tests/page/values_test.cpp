#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "report/json.hpp"
#include "tests/support/project.hpp"

namespace warpscope::test {
namespace {

constexpr const char* kValues = "tests/page/programs/values.cu";

uint32_t valuesLine(std::string_view marker) { return lineOf(readFile(projectFile(kValues)), marker); }

Outcome runValues(const std::string& part, const Arguments& options) { return runFile(kValues, options, {part}); }

Outcome watchValues(const std::string& part, const Arguments& elements, Arguments options = {}) {
  for (const std::string& element : elements) options.insert(options.end(), {"--watch", element});
  const Outcome outcome = runValues(part, options);
  REQUIRE_MESSAGE(outcome.report.watches.size() == elements.size(), outcome.err);
  return outcome;
}

const WarpTrace& traceOf(const Outcome& outcome, const std::string& kernel, uint64_t launch, uint64_t block,
                         uint32_t warp) {
  for (const Listing& listing : outcome.report.listings) {
    for (const WarpTrace& trace : listing.traces) {
      if (listing.kernel.starts_with(kernel + '(') && trace.launch == launch && trace.block == block &&
          trace.warp == warp)
        return trace;
    }
  }
  throw std::runtime_error("no such trace of " + kernel + '\n' + outcome.err);
}

/// What a lane gave a variable or moved in an array, in order, as "[3]=1.5 [4]=2".
std::string historyOf(const WarpTrace& trace, TracedValues::Kind kind, std::string_view name, unsigned lane,
                      uint32_t lastStep = UINT32_MAX) {
  std::vector<std::string> history;
  for (const TracedValues& row : trace.values) {
    if (row.kind != kind || trace.names.at(row.name).name != name || !hasLane(row.lanes, lane) || row.step > lastStep)
      continue;
    const auto own = [&](const std::vector<std::string>& texts) {
      return texts.empty() ? "-" : texts.at(texts.size() == 1 ? 0 : laneCount(row.lanes & firstLanes(lane)));
    };
    history.push_back((row.elements.empty() ? "" : own(row.elements) + '=') + own(row.values));
  }
  // A variable may be in scope before it has a value.
  if (!history.empty() && history.front() == "?") history.erase(history.begin());
  return fmt::format("{}", fmt::join(history, " "));
}

std::string valuesOf(const Watch& watch) {
  std::vector<std::string> values(watch.writes.size());
  std::ranges::transform(watch.writes, values.begin(), &WatchedWrite::value);
  return fmt::format("{}", fmt::join(values, " "));
}

std::string withoutNotes(const std::string& ptx) {
  std::string code;
  std::istringstream lines(ptx);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("//@source") && !line.starts_with("$L__tmp") && !line.starts_with("\t.loc") && !line.empty())
      code += line + '\n';
  }
  return code;
}

TEST_CASE("a trace has each lane's variables, loads and stores, and leaves the results alone") {
  using enum TracedValues::Kind;
  const Outcome outcome = runValues("plain", {"--trace", "scale@1/1,update#2@1/1,draw@1/1"});
  CHECK(outcome.out == "10274\n");
  const WarpTrace& trace = traceOf(outcome, "scale", 1, 1, 1);
  CHECK(historyOf(trace, Variable, "i", 3) == "99");
  CHECK(historyOf(trace, Variable, "sum", 3) == "0 1 3 6");
  CHECK(historyOf(trace, Variable, "isLight", 3) == "true");
  CHECK(historyOf(trace, Variable, "isLight", 4) == "false");
  CHECK(historyOf(trace, Variable, "body", 3).ends_with("{x = 99, mass = 99.5, id = 1099}"));
  CHECK(historyOf(trace, Variable, "grid", 3) == "{width = 128, cells = &grid.cells[0]}");
  CHECK(historyOf(trace, Load, "in", 3) == "[0]=0 [1]=1 [2]=2 [3]=3");
  CHECK(historyOf(trace, Store, "tile", 3) == "[1][3]=105");
  CHECK(historyOf(trace, Load, "tile", 3) == "[1][5]=107");
  CHECK(historyOf(trace, Store, "bodies", 3) == "[99].id=1100");
  CHECK(historyOf(trace, Store, "grid.cells", 4).empty());

  // These depend on what memory held before the launch, and on the blocks before.
  CHECK(historyOf(traceOf(outcome, "update", 2, 1, 1), Load, "out", 0) == "[96]=10273");
  CHECK(historyOf(traceOf(outcome, "draw", 1, 1, 1), Variable, "ticket", 3) == "198");
  CHECK(parseReport(toJson(outcome.report), "report") == outcome.report);
  CHECK(runValues("plain", {"--trace", "scale@1/1,update#2@1/1,draw@1/1", "--executor", "threads"}).report.listings ==
        outcome.report.listings);
}

TEST_CASE("the code is the same with the notes on variables as without") {
  const Project project;
  for (const char* source : {kValues, "kernels/matmul.cu"}) {
    succeed(project.warpscope({"cc", "-ptx", projectFile(source), "-o", "noted.ptx"}));
    succeed(project.warpscope({"cc", "-ptx", projectFile(source), "-o", "plain.ptx", "-Xcompiler",
                               "-Xclang,-debug-info-kind=line-directives-only"}));
    const std::string noted = readFile(project.path("noted.ptx")), plain = readFile(project.path("plain.ptx"));
    CHECK(contains(noted, "//@source after"));
    CHECK(!contains(plain, "//@source"));
    CHECK(withoutNotes(noted) == withoutNotes(plain));
  }
}

TEST_CASE("gdb prints a kernel's variables, arguments and arrays") {
  const Project project;
  succeed(project.warpscope({"cc", "-g", projectFile(kValues), "-o", "values"}));
  Arguments gdb{"gdb", "-nx", "-batch"};
  for (const std::string& command :
       {std::string("set breakpoint pending on"),
        fmt::format("break values.cu:{} -force-condition if i == 99", valuesLine("// scales")), std::string("run")})
    gdb.insert(gdb.end(), {"-ex", command});
  for (const char* expression :
       {"sum", "n", "in[5]", "tile[1][5]", "bodies[i]", "grid.width", "grid.cells[i]", "isLight"})
    gdb.insert(gdb.end(), {"-ex", std::string("print ") + expression});
  gdb.insert(gdb.end(), {"--args", "./values", "plain"});
  const ProcessResult result = project.run(gdb);
  INFO(result.out, result.err);
  CHECK(contains(
      result.out,
      "$1 = 6\n$2 = 4\n$3 = 5\n$4 = 107\n$5 = {x = 99, mass = 99.5, id = 1099}\n$6 = 128\n$7 = 99.5\n$8 = true\n"));
}

TEST_CASE("a watch lists the writes of the host and of each kernel, whatever that calls the array") {
  const Outcome outcome = watchValues("plain", {"out[96]", "d_out[3*32]", "tile[1][3]@1", "bodies[99].id",
                                                "table[2][1]", "scale::grid.cells[99]", "tickets"});
  const std::vector<Watch>& watches = outcome.report.watches;
  CHECK(valuesOf(watches[0]) == "0 7 10272 10273 10274 6");
  REQUIRE(watches[0].writes.size() == 6);
  CHECK(watches[0].writes[0].kind == WatchedWrite::Kind::Fill);
  CHECK(watches[0].writes[0].where.line == valuesLine("// clears"));
  CHECK(watches[0].writes[5].kind == WatchedWrite::Kind::Copy);
  CHECK(watches[0].writes[5].where.line == valuesLine("// copies"));
  const WatchedWrite& scaled = watches[0].writes[2];
  CHECK(std::tuple(scaled.runLaunch, scaled.by->blockIndex, scaled.by->threadIndex, scaled.where.line) ==
        std::tuple(2U, 1U, 32U, valuesLine("// scales")));
  CHECK(std::ranges::count(scaled.variables, NamedValue{"i", "96"}) == 1);
  CHECK(contains(outcome.err, "tile[1][5] = 107"));
  CHECK(contains(outcome.err, "bodies[96].x = 96"));

  CHECK(valuesOf(watches[1]) == valuesOf(watches[0]));
  CHECK(valuesOf(watches[2]) == "105");
  CHECK(valuesOf(watches[3]) == "1099 1100");
  CHECK(watches[4].lastValue == "{x = 0, mass = 70.5, id = 0}");
  CHECK(valuesOf(watches[5]).starts_with("99.5 "));
  CHECK(watches[6].writeCount == 129);
  CHECK(std::tuple(watches[6].writes.at(100).value, watches[6].writes.at(100).operation) == std::tuple("200", "add 2"));
  CHECK(parseReport(toJson(outcome.report), "report") == outcome.report);

  for (const Arguments& options :
       {Arguments{"--jobs", "3"}, Arguments{"--executor", "threads"}, Arguments{"--analysis", "off", "--quiet"}}) {
    const Outcome other = watchValues("plain", {"out[96]"}, options);
    CHECK(other.report.watches[0] == watches[0]);
    CHECK(contains(other.err, "`out[96]` (float) was written 6 times, and ends as 6"));
  }
}

TEST_CASE("a watch sees the host's stores to managed memory, and bounds a long list") {
  CHECK(valuesOf(watchValues("managed", {"out[96]"}).report.watches[0]) == "10 11 20 21");
  const Watch watch = watchValues("long", {"out[5]"}).report.watches[0];
  CHECK(watch.writeCount == 1101);
  REQUIRE(watch.writes.size() == Watch::kMostWrites + 1);
  CHECK(std::tuple(watch.writes.back().value, watch.writes.back().omittedBefore) == std::tuple("1100", 100U));
}

TEST_CASE("a NaN is followed back to the line that made it, through shared memory, launches and atomics") {
  const Outcome outcome = watchValues("nan", {"out[95]", "sum[0]", "out[0]"});
  const std::vector<Watch>& watches = outcome.report.watches;
  REQUIRE_MESSAGE(watches[0].nan, outcome.err);
  const NanOrigin& origin = *watches[0].nan;
  CHECK(std::tuple(origin.runLaunch, origin.by.blockIndex, origin.by.threadIndex, origin.how) ==
        std::tuple(1U, 1U, 32U, "0 / 0"));
  CHECK(origin.by.where.line == valuesLine("makes a NaN"));
  CHECK(origin.callers.at(0).line == valuesLine("calls ratio"));
  REQUIRE_MESSAGE(watches[1].nan, outcome.err);
  CHECK(std::tuple(watches[1].nan->by.blockIndex, watches[1].nan->by.threadIndex, watches[1].nan->how) ==
        std::tuple(23U, 28U, "logf(-1)"));
  CHECK(!watches[2].nan);
}

TEST_CASE("a watch that cannot be kept says why") {
  const Outcome outcome =
      watchValues("plain", {"outt[1]", "out[128]", "out", "sum", "bodies[1].z", "blur::out[1]", "tile[0][0]@2", "n"});
  const char* const problems[] = {
      "no kernel that ran has an argument or an array named `outt`; the run has `array`, `bodies`",
      "`out` has 128 elements, and so no `out[128]`",
      "watch one element, such as `out[0]`",
      "`sum` is each thread's own variable",
      "`bodies[1]` has no member `z`, but `x`, `mass`, `id`",
      "no kernel named `blur` ran",
      "the launch has only 2 blocks",
      "`n` is an argument"};
  for (size_t i = 0; i < std::size(problems); ++i)
    CHECK_MESSAGE(contains(outcome.report.watches[i].problem, problems[i]), outcome.err);
  for (const char* element : {"out[", "out[i]", "out[1,2]", "96", "out[1]x", "out[99999999999999999999]", "a.", "a@"})
    checkRefused(runWarpscope({"run", "--watch", element, projectFile(kValues)}), "is not an element such as out[96]");
}

TEST_CASE("each error has the moment in its warp's trace, and a race has its threads between their barriers") {
  const Outcome outcome = runValues("bugs", {"--trace", "auto"});
  const Finding* stray = outcome.find(FindingKind::OutOfBounds, valuesLine("// strays"));
  REQUIRE_MESSAGE((stray != nullptr && stray->witnesses.size() == 1 && stray->witnesses[0].step), outcome.err);
  const Witness& witness = stray->witnesses[0];
  CHECK(std::tuple(witness.blockIndex, witness.threadIndex) == std::tuple(1U, 58U));
  const WarpTrace& trace = traceOf(outcome, "stray", 1, 1, 1);
  CHECK(historyOf(trace, TracedValues::Kind::Store, "out", 26, *witness.step).ends_with("[128]=invalid"));
  CHECK(historyOf(trace, TracedValues::Kind::Variable, "round", 26, *witness.step).find("- 3000") != std::string::npos);

  const Finding* race = outcome.find(FindingKind::DataRace, valuesLine("// races"));
  REQUIRE((race != nullptr && race->witnesses.size() == 2 && race->witnesses[0].stretch && race->witnesses[1].stretch));
  const Stretch &writer = *race->witnesses[0].stretch, &reader = *race->witnesses[1].stretch;
  // The first round's store, which no barrier precedes, has no rival.
  for (const SourceLocation& barrier : {writer.opening, writer.closing, reader.opening, reader.closing})
    CHECK(barrier.line == valuesLine("the only barrier"));
  CHECK(writer.accesses.at(writer.racing).element == reader.accesses.at(reader.racing).element);
  CHECK(writer.accesses.at(writer.racing).value == "1");
  CHECK(reader.accesses.at(reader.racing).kind == ThreadAccess::Kind::Load);

  // A kernel that reads the clock cannot run again, so it is recorded as it runs.
  const Finding* beside = outcome.find(FindingKind::OutOfBounds, valuesLine("reads the clock"));
  REQUIRE(beside != nullptr);
  CHECK(beside->witnesses.at(0).step.value_or(UINT32_MAX) < traceOf(outcome, "timed", 1, 0, 0).steps.size());
  CHECK(parseReport(toJson(outcome.report), "report") == outcome.report);
  for (const Finding& finding : runValues("bugs", {}).report.findings) CHECK(finding.witnesses.empty());
}

TEST_CASE("under nvcc a watch still knows the arguments' names and types") {
  if (skipWithoutToolkit()) return;
  const Outcome outcome = watchValues("nan", {"out[95]", "tile[32]@1"}, {"--compiler", "nvcc"});
  CHECK(valuesOf(outcome.report.watches[0]) == "0 nan 5");
  CHECK(valuesOf(outcome.report.watches[1]) == "nan");
  REQUIRE(outcome.report.watches[0].nan);
  CHECK(outcome.report.watches[0].nan->by.where.line == valuesLine("makes a NaN"));
}

TEST_CASE("a long watch keeps its first NaN, whatever the members are called") {
  const Outcome outcome = runSource(R"(struct Cell { float determinant; };
__global__ void set(Cell* cells, int round) { cells[0].determinant = round == 1050 ? nanf("") : round; }
int main() {
  Cell* cells;
  cudaMalloc(&cells, sizeof *cells);
  for (int round = 0; round < 1100; ++round) set<<<1, 1>>>(cells, round);
  cudaDeviceSynchronize();
}
)",
                                    {"--watch", "cells[0]"});
  const std::vector<WatchedWrite>& writes = outcome.report.watches.at(0).writes;
  REQUIRE(writes.size() == Watch::kMostWrites + 2);
  CHECK(writes[Watch::kMostWrites].value == "{determinant = nan}");
}

}  // namespace
}  // namespace warpscope::test
