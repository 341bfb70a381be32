#include <doctest/doctest.h>

#include "report/advice.hpp"
#include "report/performance.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "tests/support/end_to_end.hpp"

namespace warpscope::test {
namespace {

const std::string kFolder = "tests/tensors/programs/";

Outcome runOnHopper(const std::string& file, const char* executor, const Arguments& arguments = {}) {
  return runFile(kFolder + file, {"-arch=sm_90a", "--executor", executor}, arguments);
}

void checkAgainstCard(const Outcome& outcome, const std::string& recording) {
  INFO(outcome.err);
  const std::vector<std::string> ours = splitLines(outcome.out),
                                 card = splitLines(readFile(projectFile(kFolder + recording)));
  REQUIRE(ours.size() == card.size());
  for (size_t i = 0; i < card.size(); ++i) CHECK(ours[i] == card[i]);
  for (const Finding& finding : outcome.report.findings) CHECK(finding.kernel.empty());
}

TEST_CASE("wgmma, and mma on 8-bit floats, give the card's bits") {
  for (const char* executor : {"warps", "threads"})
    checkAgainstCard(runOnHopper("products.cu", executor), "products.txt");
}

TEST_CASE("tensor maps and their copies give the card's bits and codes") {
  for (const char* executor : {"warps", "threads"}) checkAgainstCard(runOnHopper("copies.cu", executor), "copies.txt");
}

TEST_CASE("a tensor copy fails with the card's error where the card's does") {
  const std::vector<std::string> card = splitLines(readFile(projectFile(kFolder + "faults.txt")));
  for (size_t i = 0; i < card.size(); ++i) {
    const Outcome outcome = runOnHopper("copies.cu", "warps", {"fault", std::to_string(i)});
    CHECK(outcome.out == card[i] + "\n");
    CHECK(outcome.errors().empty() == (card[i].find("cudaError") == std::string::npos));
  }
}

TEST_CASE("a pipeline with multicast is clean, and its work is counted") {
  for (const char* executor : {"warps", "threads"}) {
    const Outcome outcome = runOnHopper("hazards.cu", executor);
    INFO(outcome.err);
    CHECK(outcome.out == "correct\n");
    CHECK(outcome.report.findings.empty());
    const Counters& counters = outcome.launchOf("multiply").counters;
    CHECK(counters.tensorFlops16 == 2 * 128 * 8 * 64);
    CHECK(counters.tensorCopyLoadBytes == (128 + 8) * 64 * 2);
    CHECK(counters.tensorCopyStoreBytes == 128 * 8 * 4);
    CHECK(counters.globalLoadRequests + counters.globalStoreRequests == 0);
    CHECK(rooflineOf(outcome.report.kernels.front(), outcome.report.device)->pipe == Roofline::Pipe::Tensor);
  }
}

TEST_CASE("each bug of that pipeline is found at its line") {
  using enum FindingKind;
  // In the order of the program's `Bug`, from 1.
  const std::pair<FindingKind, const char*> kFindings[] = {
      {MissingWait, "// load"},     {MissingWait, "// multicast"}, {MissingWait, "// load"},
      {MissingWait, "// load"},     {MissingWait, "// early"},     {MissingWait, "// sums"},
      {MissingFence, "// product"}, {MissingFence, "// store"},    {MissingWait, "// sums"},
      {MissingWait, "// store"},    {MissingWait, "// reuse"},     {WarpMask, "// product"},
      {OutOfBounds, "// product"},  {InvalidAddress, "// load"},   {OutOfBounds, "// store"}};
  const std::string source = readFile(projectFile(kFolder + "hazards.cu"));
  for (size_t i = 0; i < std::size(kFindings); ++i) {
    const Outcome outcome = runOnHopper("hazards.cu", i % 2 == 0 ? "warps" : "threads", {std::to_string(i + 1)});
    INFO("bug ", i + 1, "\n", outcome.err);
    CHECK(outcome.find(kFindings[i].first, lineOf(source, kFindings[i].second)) != nullptr);
  }
}

TEST_CASE("a tensor copy races with another block's store to its tensor, by a copy or by a thread") {
  CHECK(runOnHopper("in_place.cu", "warps", {"apart"}).report.findings.empty());
  const Outcome outcome = runOnHopper("in_place.cu", "warps", {"same"});
  INFO(outcome.err);
  CHECK(std::ranges::count(outcome.errors(), FindingKind::DataRace, &Finding::kind) == 2);
}

}  // namespace
}  // namespace warpscope::test
