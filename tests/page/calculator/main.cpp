// Prints the occupancy calculator's answers for random blocks on each device in a folder, as a JSON list. The page's
// own calculator is tested against them.

#include <fmt/core.h>

#include <random>

#include "report/json.hpp"
#include "sim/device/occupancy.hpp"

int main(int argc, char** argv) {
  using namespace warpscope;
  if (argc != 2) return 2;
  constexpr int kBlocksPerDevice = 1000;
  std::seed_seq seed{7};
  std::mt19937 random(seed);
  // Often small, and sometimes past the limit.
  const auto near = [&](uint32_t limit) { return static_cast<uint32_t>(random() % (limit * 9 / 8) >> random() % 4); };
  char separator = '[';
  for (const DeviceProfile& device : loadDevices(argv[1])) {
    for (int i = 0; i < kBlocksPerDevice; ++i) {
      const BlockResources block{1 + near(device.maxThreadsPerBlock), near(device.maxRegistersPerThread),
                                 i % 2 == 0 ? 0 : near(device.maxSharedBytesPerBlockOptIn)};
      fmt::print("{}{}", separator, toJson(device.summary(), computeOccupancy(device, block, 1), {}));
      separator = ',';
    }
  }
  fmt::print("]\n");
}
