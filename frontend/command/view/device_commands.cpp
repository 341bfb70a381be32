#include <fmt/core.h>
#include <unistd.h>

#include <cmath>

#include "frontend/command/view/commands.hpp"
#include "frontend/system/installation.hpp"
#include "frontend/system/output_file.hpp"
#include "report/json.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "viz/occupancy_chart.hpp"

namespace warpscope::view {
namespace {

std::string deviceFolder() { return installation::dataFolder() + "/devices"; }

}  // namespace

void showOccupancy(const OccupancyRequest& request) {
  const OutputFile json(request.json, kindOpeningWith("an occupancy's JSON", R"({"format": 1, "device": {)"));
  json.discardEarlier();
  if (request.block.threads == 0) throw InputError("--threads must be at least 1");
  const DeviceProfile device = loadDevice(request.device, deviceFolder());
  const Occupancy occupancy = computeOccupancy(device, request.block, request.blocks);
  const std::string reason = whyBlockCannotRun(device, request.block);
  json.write(toJson(device.summary(), occupancy, reason));
  if (json.isStandardOutput()) return;
  printWhole(renderOccupancy(device.summary(), occupancy, reason, occupancyByBlockSize(device, request.block),
                             textOptionsFor(STDOUT_FILENO)));
}

void listDevices() {
  constexpr std::string_view kRow = "{:9}{:25}{:>4}{:>5}{:>10}{:>11}{:>11}{:>7}  {}\n";
  printWhole(fmt::format(kRow, "name", "card", "cc", "SMs", "warps/SM", "shared/SM", "memory", "GB/s", "source"));
  for (const DeviceProfile& device : loadDevices(deviceFolder())) {
    printWhole(fmt::format(kRow, device.name, device.productName, device.summary().computeCapability, device.smCount,
                           device.maxWarpsPerSm, byteSize(device.sharedBytesPerSm), byteSize(device.globalMemoryBytes),
                           std::lround(device.memoryBytesPerSecond / 1e9),
                           device.measured ? "measured" : "documentation"));
  }
  printWhole(fmt::format("\nThe default is {}. `warpscope devices NAME > mine.json` starts a profile of your own.\n",
                         kDefaultDevice));
}

void showDevice(const std::string& nameOrPath) { printWhole(toJson(loadDevice(nameOrPath, deviceFolder()))); }

}  // namespace warpscope::view
