// The simulator against a card's results.

#include <doctest/doctest.h>

#include "tests/instructions/recorded.hpp"
#include "tests/instructions/simulator.hpp"
#include "tests/instructions/tolerance.hpp"
#include "tests/support/end_to_end.hpp"

namespace warpscope::test {
namespace {

void compare(const RecordedForm& recorded, std::span<const uint64_t> results) {
  const bool approximate = isApproximate(recorded.form);
  Differences differences(recorded.form);
  for (size_t i = 0; i < recorded.samples.size(); ++i) {
    const size_t index = i * recorded.stride;
    const uint64_t ours = results[index], card = recorded.samples[i];
    if (approximate ? !agreeWithinTolerance(recorded.form, index, ours, card) : ours != card)
      differences.add(index, ours, card);
  }
  differences.checkNone();
  CHECK_MESSAGE((approximate ? !recorded.samples.empty() : digestOf(results) == recorded.digest), recorded.form);
}

TEST_CASE("every form gives what the card gave") {
  const Recording recording = loadRecording();
  REQUIRE(recording.card != Recording::kNoCard);
  SUBCASE("on warps") { simulate(recording, Executor::Warps, compare); }
  SUBCASE("on threads") { simulate(recording, Executor::Threads, compare); }
}

TEST_CASE("textures and surfaces give what the card gave") {
  CHECK(runFile("tests/instructions/textures.cu").out == readFile(projectFile("tests/instructions/textures.txt")));
}

}  // namespace
}  // namespace warpscope::test
