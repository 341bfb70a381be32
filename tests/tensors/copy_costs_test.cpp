#include <doctest/doctest.h>

#include <array>
#include <sstream>

#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "sim/device/async_copy_cost.hpp"
#include "tests/support/end_to_end.hpp"

namespace warpscope::test {

TEST_CASE("a cp.async costs the sectors that it cost on the card, and nearly always the wavefronts") {
  unsigned throughL1 = 0, pastL1 = 0, otherWavefronts = 0, otherWavefrontsPastL1 = 0;
  for (const std::string& line : splitLines(readFile(projectFile("tests/tensors/programs/copy_costs.txt")))) {
    if (line.starts_with('#')) continue;
    std::istringstream words(line);
    std::string kind;
    uint32_t bytes = 0, lanes = 0, sectors = 0, wavefronts = 0;
    std::array<uint64_t, 2 * kWarpSize> addresses{};
    words >> kind >> bytes >> lanes >> sectors >> wavefronts;
    for (uint64_t& address : addresses) {
      words >> address;
      address *= bytes;
    }
    const LaneAddresses from{lanes, bytes, addresses.data()}, to{lanes, bytes, &addresses[kWarpSize]};
    INFO(line);
    if (kind == "cg") {
      ++pastL1;
      CHECK(costPastL1(from, to).sectors == sectors);
      otherWavefrontsPastL1 += costPastL1(from, to).wavefronts == wavefronts ? 0 : 1;
    } else {
      ++throughL1;
      CHECK(sectorsOf(from).actual == sectors);
      otherWavefronts += wavefrontsThroughL1(from, to) == wavefronts ? 0 : 1;
    }
  }
  CHECK(pastL1 == 256);
  CHECK(throughL1 == 768);
  CHECK(otherWavefronts <= 30);
  CHECK(otherWavefrontsPastL1 <= 28);
}

}  // namespace warpscope::test
