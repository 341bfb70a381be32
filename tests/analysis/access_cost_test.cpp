#include "sim/device/access_cost.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <map>
#include <random>
#include <set>

namespace warpscope {
namespace {

using Addresses = std::array<uint64_t, kWarpSize>;
constexpr uint64_t kStart = 1 << 20;

Addresses strided(uint64_t stride) {
  Addresses addresses{};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) addresses[lane] = kStart + lane * stride;
  return addresses;
}

Cost costOf(CostRule rule, uint32_t bytes, uint64_t stride, LaneMask lanes = kAllLanes, int64_t offset = 0) {
  return rule({lanes, bytes, strided(stride).data(), offset});
}

/// Mostly the same few shapes, moved about, with an odd lane now and then.
struct RandomRequests {
  LaneAddresses next(uint32_t bytes) {
    if (random() % 8 == 0) shape = strided(bytes * (random() % 35));
    if (random() % 8 == 0) shape[random() % kWarpSize] = kStart + bytes * (random() % 100);
    if (random() % 8 == 0) lanes = random() % 2 == 0 ? kAllLanes : random() | 1U << 9;
    const uint64_t move = bytes * (random() % 64);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      addresses[lane] = hasLane(lanes, lane) ? shape[lane] / bytes * bytes + move : random();
    }
    return {lanes, bytes, addresses.data(), bytes};
  }

  std::mt19937 random{1};
  LaneMask lanes = kAllLanes;
  Addresses shape = strided(0), addresses{};
};

TEST_CASE("the textbook's cases cost what the textbook says") {
  CHECK(costOf(sectorsOf, 4, 4) == Cost{4, 4});
  CHECK(costOf(sectorsOf, 4, 4, kAllLanes, 4) == Cost{5, 4});
  CHECK(costOf(sectorsOf, 4, 128) == Cost{32, 4});
  CHECK(costOf(sectorsOf, 4, 0) == Cost{1, 1});
  CHECK(costOf(loadWavefrontsOf, 4, 8) == Cost{2, 1});
  CHECK(costOf(loadWavefrontsOf, 4, 128) == Cost{32, 1});
  CHECK(costOf(loadWavefrontsOf, 4, 132) == Cost{1, 1});
  CHECK(costOf(constantTurnsOf, 4, 4, 0xFF) == Cost{8, 1});
  CHECK(costOf(atomicTurnsOf, 4, 0) == Cost{32, 1, 31});
}

TEST_CASE("only loads serve twice as many lanes when the lanes pair up") {
  CHECK(costOf(loadWavefrontsOf, 16, 0).actual == 2);
  CHECK(costOf(storeWavefrontsOf, 16, 0).actual == 4);
  CHECK(costOf(loadWavefrontsOf, 8, 0).actual == 1);
  CHECK(costOf(loadWavefrontsOf, 8, 8).actual == 2);
}

TEST_CASE("the rules agree with counting every byte") {
  RandomRequests requests;
  for (unsigned trial = 0; trial < 1000; ++trial) {
    const LaneAddresses request = requests.next(1U << trial % 5);
    const unsigned groupSize = std::min(kWarpSize, kWavefrontBytes / request.bytes);
    std::set<uint64_t> sectors;
    std::map<unsigned, std::array<std::set<uint64_t>, kBanks>> groups;
    for (const unsigned lane : LanesOf(request.lanes)) {
      for (uint64_t byte = request.address(lane); byte < request.address(lane) + request.bytes; ++byte) {
        sectors.insert(byte / kSectorBytes);
        groups[lane / groupSize][byte / kBankBytes % kBanks].insert(byte / kBankBytes);
      }
    }
    size_t wavefronts = 0;
    for (const auto& [group, banks] : groups)
      wavefronts += std::ranges::max(banks, {}, &std::set<uint64_t>::size).size();
    REQUIRE(sectorsOf(request).actual == sectors.size());
    REQUIRE(storeWavefrontsOf(request).actual == wavefronts);
  }
}

TEST_CASE("lanes queue for an address however far apart the others are") {
  RandomRequests requests;
  for (unsigned trial = 0; trial < 2000; ++trial) {
    const LaneAddresses request = requests.next(4);
    if (trial % 3 == 0) requests.addresses[9] += uint64_t{1} << (24 + trial % 17);
    std::map<uint64_t, uint32_t> queues;
    for (const unsigned lane : LanesOf(request.lanes)) ++queues[request.address(lane)];
    const uint32_t longest =
        std::ranges::max_element(queues, {}, [](const auto& queue) { return queue.second; })->second;
    REQUIRE(atomicTurnsOf(request) ==
            Cost{longest, 1, laneCount(request.lanes) - static_cast<uint32_t>(queues.size())});
  }
}

}  // namespace
}  // namespace warpscope
