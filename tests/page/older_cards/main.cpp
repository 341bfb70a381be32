// Prints random requests with their costs on older cards, as a JSON list. The page's own rules are tested against them.

#include <fmt/format.h>

#include <random>

#include "sim/device/memory_rules.hpp"
#include "sim/report/names.hpp"

int main() {
  using namespace warpscope;
  constexpr int kRequests = 2000;
  std::seed_seq seed{7};
  std::mt19937 random(seed);
  for (int i = 0; i < kRequests; ++i) {
    const auto rules = static_cast<MemoryRules>(1 + random() % 4);
    const bool isShared = random() % 2 == 0, isLoad = random() % 2 == 0;
    const uint32_t bytes = 1U << random() % 5, phase = bytes * (random() % 16), stride = random() % 5;
    const LaneMask lanes = random() % 2 == 0 ? kAllLanes : random() | 1;
    std::array<uint64_t, kWarpSize> offsets{};
    for (uint64_t lane = 0; lane < kWarpSize; ++lane)
      offsets[lane] = bytes * (stride == 4 ? random() % 100 : lane * stride);
    const Cost cost = (isShared ? sharedRuleOf : globalRuleOf)(rules, isLoad)({lanes, bytes, offsets.data(), phase});
    fmt::print(R"({}{{"memory_rules": "{}", "space": "{}", "operation": "{}", "bytes": {}, "lanes": {}, )",
               i == 0 ? '[' : ',', spelling(rules), isShared ? "shared" : "global", isLoad ? "load" : "store", bytes,
               lanes);
    fmt::print(R"("array_phase": {}, "offsets": [{}], "cost": {}, "ideal": {}}})", phase, fmt::join(offsets, ","),
               cost.actual, cost.ideal);
  }
  fmt::print("]\n");
}
