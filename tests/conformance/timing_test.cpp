#include <doctest/doctest.h>

#include <cmath>

#include "tests/conformance/recording.hpp"

using namespace warpscope::test;

namespace {

/// Both hold names, each followed by its time.
double meanError(const std::vector<std::string>& ours, const std::vector<std::string>& card) {
  REQUIRE(ours.size() == card.size());
  double errors = 0;
  for (size_t i = 1; i < card.size(); i += 2) errors += std::abs(std::stod(ours[i]) / std::stod(card[i]) - 1);
  return 2 * errors / card.size();
}

}  // namespace

TEST_CASE("event times are within the published error of the card's, and keep their order") {
  for (const Recording& recording : recordingsIn("timing")) {
    const auto card = wordsOf(recording.out), ours = wordsOf(runFile(recording.path, {"--analysis", "counters"}).out);
    CHECK(meanError(ours, card) < 0.095);
    for (size_t i = 1; i < card.size(); i += 2) {
      for (size_t j = 1; j < card.size(); j += 2) {
        INFO(card[i - 1], " against ", card[j - 1]);
        if (1.5 * std::stod(card[i]) < std::stod(card[j])) CHECK(std::stod(ours[i]) < std::stod(ours[j]));
      }
    }
  }
}

TEST_CASE("kernels that the model was not fitted to are within their published error too") {
  const std::string card = warpscope::readFile(projectFile("benchmarks/time_model/h100/held_out.txt"));
  const Outcome ours = runFile("benchmarks/time_model/held_out.cu", {"--analysis", "counters"});
  CHECK(meanError(wordsOf(ours.out), wordsOf(card)) < 0.105);
}
