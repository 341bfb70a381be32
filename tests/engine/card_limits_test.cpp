#include <doctest/doctest.h>

#include "tests/support/end_to_end.hpp"

namespace warpscope::test {
namespace {

/// What the launch returns, and then the kind and severity of each finding.
std::string limitOutcome(const std::string& name, int size) {
  const Outcome outcome = runFile("tests/engine/programs/card_limits.cu", {}, {name, std::to_string(size)});
  std::string text = outcome.out.substr(0, outcome.out.find('\n'));
  for (const Finding& finding : outcome.report.findings)
    text += std::string(", ") + std::string(nameOf(finding.kind)) + ' ' + std::string(nameOf(finding.severity));
  return text;
}

TEST_CASE("recursion gets a warning where a card's stack is probably full, and faults where it surely is") {
  CHECK(limitOutcome("recursion", 31) == "cudaSuccess");
  CHECK(limitOutcome("recursion", 32) == "cudaSuccess, stack-overflow warning");
  CHECK(limitOutcome("recursion", 100) == "cudaErrorIllegalAddress, stack-overflow error");
  CHECK(limitOutcome("raised", 100) == "cudaSuccess");
}

TEST_CASE("a grid may have only so many launches pending") {
  CHECK(limitOutcome("children", 40) == "cudaSuccess");
  CHECK(limitOutcome("children", 41) == "cudaSuccess, invalid-launch warning");
  CHECK(limitOutcome("tails", 40) == "cudaSuccess");
  CHECK(limitOutcome("tails", 41).find("invalid-launch error") != std::string::npos);
}

TEST_CASE("local arrays must fit into the card's memory for all the threads that it can hold") {
  CHECK(limitOutcome("local", 0).starts_with("cudaErrorMemoryAllocation, invalid-launch"));
}

TEST_CASE("a barrier that counts more threads than the block has never fills") {
  CHECK(limitOutcome("barrier", 64) == "cudaSuccess");
  CHECK(limitOutcome("barrier", 96).ends_with("deadlock error"));
}

TEST_CASE("a fault ends the threads that wait for its thread") {
  CHECK(limitOutcome("waiting", 0) == "cudaErrorIllegalAddress, out-of-bounds error");
}

TEST_CASE("a WMMA matrix faults where it does on an H100") {
  for (const auto& [name, bytes] :
       {std::pair("shared halves", 16), {"shared bytes", 16}, {"global halves", 4}, {"shared bfloat16", 4}}) {
    CAPTURE(name);
    CHECK(limitOutcome(name, bytes) == "cudaSuccess");
    CHECK(limitOutcome(name, bytes / 2) == "cudaErrorMisalignedAddress, misaligned error");
  }
}

}  // namespace
}  // namespace warpscope::test
