// Clusters, mbarriers and the copies that they stand for.

#include <doctest/doctest.h>

#include "sim/base/text_file.hpp"
#include "tests/analysis/expectations.hpp"

namespace warpscope::test {
namespace {

Outcome runFailing(const std::string& kernel, const std::string& executor) {
  return runFile(pathOf("stuck_or_failing.cu"), {"-arch=sm_90a", "--executor", executor}, {kernel});
}

TEST_CASE("Hopper's bugs are found on both executors") {
  for (const std::string name : {"bulk_copies.cu", "clusters.cu"}) {
    CAPTURE(name);
    checkOnBothExecutors(name);
  }
}

TEST_CASE("the instructions for clusters give an H100's results, and no finding") {
  const std::string program = projectFile("tests/runtime/edges/cluster_results");
  for (const Arguments& options : {Arguments{"--executor", "warps"}, {"--executor", "threads"}, {"--seed", "7"}}) {
    INFO(options.back());
    const Outcome outcome = runFile(program + ".cu", options);
    CHECK(outcome.out == readFile(program + ".txt"));
    CHECK_MESSAGE(outcome.report.findings.empty(), outcome.err);
  }
}

TEST_CASE("a kernel that a card would fail or hang in is told why") {
  using enum FindingKind;
  const struct {
    std::string kernel;
    FindingKind kind;
    std::string_view words;
  } cases[] = {{"bytes", Deadlock, "`filled`, which expects 512 bytes, and copies have brought 256"},
               {"parity", Deadlock, "the last with parity 1, while they wait for parity 0"},
               {"few", Deadlock, "has had 64 of its 65 arrivals"},
               {"half", Deadlock, "barriers"},
               {"registers", Deadlock, "66560 registers in all, and the block has 64512"},
               {"range", MbarrierMisuse, "a count of 1048576 bytes"},
               {"many", MbarrierMisuse, "32 arrivals where its phase has room for 20"},
               {"zero", MbarrierMisuse, "a count of 0"},
               {"unset", MbarrierMisuse, "before it is initialised"},
               {"rank", InvalidAddress, "rank 2, in a cluster of 2 blocks"}};
  for (const std::string executor : {"warps", "threads"}) {
    for (const auto& expected : cases) {
      const Outcome outcome = runFailing(expected.kernel, executor);
      INFO(expected.kernel, " on ", executor, ": ", outcome.err);
      REQUIRE(outcome.errors().size() == 1);
      CHECK(outcome.errors().front().kind == expected.kind);
      CHECK(outcome.errors().front().message.find(expected.words) != std::string::npos);
      if (expected.kind != Deadlock) CHECK(outcome.out == "cudaErrorLaunchFailure\n");
    }
  }
}

TEST_CASE("a fault ends the threads that back off at an mbarrier, and is the only error") {
  for (const std::string executor : {"warps", "threads"}) {
    const Outcome outcome = runFailing("backOff", executor);
    INFO(executor, ": ", outcome.err);
    CHECK(outcome.out == "cudaErrorIllegalAddress\n");
    CHECK(outcome.errors().size() == 1);
    CHECK(outcome.find(FindingKind::Deadlock) == nullptr);
  }
}

TEST_CASE("each wait and each barrier of a flash attention is missed when it is left out") {
  for (const std::string executor : {"warps", "threads"}) {
    for (int omitted = 0; omitted <= 6; ++omitted) {
      const Outcome outcome =
          runFile(pathOf("flash_attention.cu"), {"--executor", executor}, {std::to_string(omitted)});
      INFO(omitted, " on ", executor, ": ", outcome.err);
      CHECK(outcome.errors().empty() == (omitted == 0));
      if (omitted == 0) CHECK(outcome.out == "1\n");
      if (omitted % 2 == 1) CHECK(outcome.find(FindingKind::MissingWait) != nullptr);
    }
  }
}

}  // namespace
}  // namespace warpscope::test
