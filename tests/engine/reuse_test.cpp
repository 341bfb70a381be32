// Launches that are reused, against the same launches when they all run.

#include <map>

#include "sim/base/text.hpp"
#include "tests/support/project.hpp"
#include "tests/support/same_runs.hpp"

namespace warpscope::test {
namespace {

/// For each kernel, a letter for each launch: `r` if it was reused.
using Reuses = std::map<std::string, std::string>;

Reuses checkAgainstRunningAll(Arguments options) {
  const Outcome reusing = runFile("tests/engine/programs/repeats.cu", options);
  options.emplace_back("--no-reuse");
  const Outcome running = runFile("tests/engine/programs/repeats.cu", options);
  INFO(running.err);
  REQUIRE(contains(running.out, "cudaErrorIllegalAddress"));
  CHECK(firstDifference(reusing.out, running.out) == "");
  CHECK(firstDifference(findingsAndCostsOf(reusing.report), findingsAndCostsOf(running.report)) == "");
  CHECK(std::ranges::none_of(running.report.launches, &LaunchReport::reused));
  CHECK(contains(reusing.err, "repeated an earlier one"));

  Reuses reuses;
  for (const LaunchReport& launch : reusing.report.launches)
    reuses[shortKernelName(launch.kernel)] += launch.reused ? 'r' : '.';
  return reuses;
}

TEST_CASE("a launch is reused only while nothing that it depends on has changed, and nothing else shows it") {
  Reuses reuses = checkAgainstRunningAll({"--jobs", "2"});
  CHECK(reuses["plain"] == "..rrrr..rrrr");
  CHECK(reuses["variables"] == "..rr..rrrr..");
  CHECK(reuses["indirect"].starts_with("...r."));
  CHECK(reuses["summed"] == "...rrr");
  CHECK(reuses["arguments"] == "..rr..");
  CHECK(reuses["unwrittenAgain"] == "..rr..");
  CHECK(reuses["reallocated"] == "..rrr.");
  for (const char* kernel : {"withGaps", "racing", "unawaited", "otherStream"})
    CHECK_MESSAGE(reuses[kernel] == "..rrrr", kernel);
  for (const char* kernel : {"byteCopied", "backwards", "byteByKernel", "managed", "pinned", "registered", "evicted"})
    CHECK_MESSAGE(reuses[kernel].starts_with("..rr."), kernel, " ", reuses[kernel]);
  for (const char* kernel : {"inPlace", "clocked", "printing", "textured"})
    CHECK_MESSAGE(reuses[kernel] == "......", kernel);
}

TEST_CASE("reuse works with the analysis off, and on threads") {
  CHECK(checkAgainstRunningAll({"--analysis", "off"})["managed"].starts_with("..rr."));
  CHECK(checkAgainstRunningAll({"--executor", "threads"})["managed"].starts_with("..rr."));
}

TEST_CASE("a launch that is to be traced runs, and the others add to the listing as if they had") {
  // The one after it runs too: a trace is added after its launch has been recorded.
  CHECK(checkAgainstRunningAll({"--trace", "racing#4@3"})["racing"] == "..r..r");
}

}  // namespace
}  // namespace warpscope::test
