#include "tests/learn/classroom.hpp"

namespace warpscope::test {

TEST_CASE("each starter fails for the stated reason, and each solution passes") {
  const std::pair<const char*, const char*> kStarterFails[] = {{"indexing", "results"},
                                                               {"grid-stride", "results"},
                                                               {"divergence", "active lanes, instructions"},
                                                               {"coalescing", "sectors"},
                                                               {"data-layout", "sectors"},
                                                               {"shared-memory", "global loads"},
                                                               {"bank-conflicts", "bank conflicts"},
                                                               {"races", "findings, results, stores"},
                                                               {"reduction", "atomics"},
                                                               {"shuffles", "barriers, shared accesses"},
                                                               {"tiling", "sectors"},
                                                               {"occupancy", "blocks, microseconds, occupancy"},
                                                               {"copies", "bytes to the device, bytes to the host"},
                                                               {"waiting", "findings"},
                                                               {"overlap", "overlap"},
                                                               {"amdahl", "microseconds, results"},
                                                               {"gustafson", "bytes, microseconds, results"},
                                                               {"index-order", "sectors"},
                                                               {"precision", "FP64 operations, results"},
                                                               {"tensor-cores", "bank conflicts, findings"},
                                                               {"hopper", "global loads"},
                                                               {"online-softmax", "sectors"}};
  const std::string verified = succeed(runWarpscope({"learn", "verify", "--seed", "1"}));
  const std::string listed = succeed(runWarpscope({"learn"})), manual = readFile(projectFile("docs/learning.md"));
  for (const auto& [lesson, checks] : kStarterFails) {
    CAPTURE(std::string(lesson));
    CHECK(contains(verified, fmt::format("{}/starter.cu should fail {}: it does", lesson, checks)));
    CHECK(contains(verified, fmt::format("{}/solution.cu should pass: it does", lesson)));
    CHECK(contains(listed, fmt::format("  {}  ", lesson)));
    CHECK(contains(manual, fmt::format("`{}`", lesson)));
  }
}

}  // namespace warpscope::test
