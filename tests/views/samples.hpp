#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <set>
#include <string>

#include "sim/device/occupancy.hpp"
#include "sim/report/report_builder.hpp"

namespace warpscope::samples {

inline std::string pathOf(const std::string& name) { return WARPSCOPE_SOURCE_DIR "/tests/views/" + name; }
inline std::string deviceFolder() { return WARPSCOPE_SOURCE_DIR "/sim/device/profiles"; }

inline const DeviceProfile& h100() {
  static const DeviceProfile device = loadDevice("h100", deviceFolder());
  return device;
}

inline bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// A launch whose work is all on line 1 of k.cu.
inline LaunchReport launchOf(const LineReport& work, Dim3 grid = {8}, Dim3 block = {256}) {
  LaunchReport launch{"k(float*)", grid, block, work.counters};
  launch.occupancy = computeOccupancy(h100(), {static_cast<uint32_t>(block.count()), 16}, grid.count());
  launch.lines = {work};
  launch.lines[0].file = "k.cu";
  launch.lines[0].line = 1;
  return launch;
}

inline Report reportOf(const LaunchReport& launch, std::string_view source = "v = a[i];") {
  ReportBuilder builder;
  builder.describeRun("k.cu", h100().summary(), AnalysisLevel::All);
  builder.addSource("k.cu", source);
  builder.addLaunch(launch);
  return builder.snapshot();
}

/// 64 warps that each load floats from `a`, lane `i` the one at `indexOf(i)`.
inline LineReport loads(AccessSample::Space space, const std::function<int(int)>& indexOf, Dim3 block = {256}) {
  constexpr uint64_t kWarps = 64;
  const bool shared = space == AccessSample::Space::Shared;
  AccessSample sample{
      .space = space, .array = "a", .elementBytes = 4, .bytes = 4, .lanes = kAllLanes, .blockShape = block};
  std::array<std::set<int>, 32> queues;
  for (int lane = 0; lane < 32; ++lane) {
    const int index = indexOf(lane);
    sample.offsets[lane] = 4 * int64_t{index};
    std::set<int>& queue = queues[shared ? index % 32 : 0];
    queue.insert(shared ? index : index / 8);
    sample.cost = std::max<uint32_t>(sample.cost, queue.size());
  }
  sample.ideal = shared ? 1 : std::min(sample.cost, 4U);
  sample.requests = kWarps;
  sample.totalCost = kWarps * sample.cost;
  sample.totalIdeal = kWarps * sample.ideal;

  LineReport line{.counters = {.warpInstructions = 20 * kWarps, .threadInstructions = 640 * kWarps}};
  Counters& c = line.counters;
  c.globalStoreRequests = kWarps;
  c.globalStoreSectors = c.globalStoreSectorsIdeal = 4 * kWarps;
  (shared ? c.sharedLoadRequests : c.globalLoadRequests) = kWarps;
  (shared ? c.sharedLoadWavefronts : c.globalLoadSectors) = sample.totalCost;
  (shared ? c.sharedLoadWavefrontsIdeal : c.globalLoadSectorsIdeal) = sample.totalIdeal;
  c.bankConflicts = shared ? sample.totalCost - sample.totalIdeal : 0;
  if (sample.cost > sample.ideal) line.accesses = {sample};
  return line;
}

inline LineReport stridedShared(int stride) {
  return loads(AccessSample::Space::Shared, [=](int lane) { return lane * stride; });
}

inline Finding raceAt(uint32_t first, uint32_t second) {
  return {.kind = FindingKind::DataRace,
          .message = "race on `a`",
          .locations = {{{"/src/k.cu", first, 3}, "written here"}, {{"/src/k.cu", second}, "read here", true}}};
}

}  // namespace warpscope::samples
