#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "sim/base/error.hpp"
#include "sim/base/text_file.hpp"
#include "tests/views/samples.hpp"

using namespace warpscope;
using namespace samples;

namespace {

/// Calls `check` with each line of a recording that is not a comment, and returns how many there were.
int forEachRow(const std::string& name, const std::function<void(std::istream&)>& check) {
  std::ifstream file(pathOf("data/" + name));
  int rows = 0;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('#')) continue;
    CAPTURE(line);
    std::istringstream row(line);
    check(row);
    ++rows;
  }
  return rows;
}

DeviceProfile extended(const std::string& fields) {
  return parseDevice(R"({"format": 1, "extends": "h100", "name": "mine", )" + fields + "}", "mine.json",
                     deviceFolder());
}

}  // namespace

TEST_CASE("blocks per SM equal the H100's own answers") {
  const int rows = forEachRow("occupancy.txt", [](std::istream& row) {
    BlockResources block;
    uint32_t blocks = 0;
    row >> block.threads >> block.registersPerThread >> block.sharedBytes >> blocks;
    CHECK(computeOccupancy(h100(), block, 1).blocksPerSm == blocks);
    CHECK(whyBlockCannotRun(h100(), block).empty() == (blocks > 0));
  });
  CHECK(rows == 1080);
}

TEST_CASE("the h100 profile has every attribute that the card gave") {
  const int rows = forEachRow("h100_attributes.txt", [](std::istream& row) {
    int64_t number = 0, value = 0;
    std::string name;
    row >> number >> name >> value;
    CHECK(h100().attribute(name.substr(std::string_view("cudaDevAttr").size())) == value);
  });
  CHECK(rows > 100);
}

TEST_CASE("old cards give the published occupancies") {
  const Occupancy tesla = computeOccupancy(loadDevice("gtx280", deviceFolder()), {256, 17, 2656}, 1);
  CHECK(tesla.fraction() == 0.75);
  CHECK(tesla.limiter == OccupancyLimiter::Registers);
  CHECK(tesla.limitForOneMoreBlock == 16);
  CHECK(computeOccupancy(loadDevice("m2090", deviceFolder()), {256, 18, 2600}, 1).fraction() == 1);
}

TEST_CASE("waves, the idle tail and a better block size") {
  const Occupancy full = computeOccupancy(h100(), {256, 32}, 1056 + 264);
  CHECK(full.waves() == 1.25);
  CHECK(full.idleTail() == 0.75);
  CHECK(full.betterBlockSize == 0);
  const Occupancy narrow = computeOccupancy(h100(), {32, 32}, 1);
  CHECK(narrow.limiter == OccupancyLimiter::Blocks);
  CHECK(narrow.betterBlockSize == 64);
  CHECK(computeOccupancy(h100(), {UINT32_MAX, UINT32_MAX, UINT32_MAX}, 1).blocksPerSm == 0);
}

TEST_CASE("each shipped profile is printed whole, and only the h100 and h200 claim to be measured") {
  const std::vector<DeviceProfile> devices = loadDevices(deviceFolder());
  CHECK(devices.size() >= 10);
  for (const DeviceProfile& device : devices) {
    // Printing adds the timing constants that the file leaves to the H100's.
    const auto shipped = nlohmann::json::parse(readText(deviceFolder() + '/' + device.name + ".json", 1 << 20));
    auto expected = shipped;
    expected.emplace("memory_rules_note", "");
    expected["timing"] = nlohmann::json::parse(toJson(h100()))["timing"];
    expected["timing"].update(shipped["timing"]);
    CHECK(nlohmann::json::diff(nlohmann::json::parse(toJson(device)), expected) == nlohmann::json::array());
    CHECK(device.measured == (device.name == "h100" || device.name == "h200"));
  }
}

TEST_CASE("every card takes layered arrays, and surfaces from compute capability 2.0") {
  for (const DeviceProfile& device : loadDevices(deviceFolder())) {
    CAPTURE(device.name);
    CHECK(device.attribute("MaxTexture2DLayeredLayers") >= 512);
    CHECK((device.attribute("MaxSurface2DWidth") > 0) == (device.computeMajor >= 2));
  }
}

TEST_CASE("a user's profile may extend a shipped one") {
  const DeviceProfile device = extended(R"("sm_count": 4)");
  CHECK(device.attribute("MultiProcessorCount") == 4);
  CHECK(device.maxWarpsPerSm == 64);
  CHECK_FALSE(device.measured);
}

TEST_CASE("a bad profile is refused with its cause") {
  using doctest::Contains;
  CHECK_THROWS_WITH_AS(loadDevice("h1000", deviceFolder()), Contains("a100, gtx280"), InputError);
  CHECK_THROWS_WITH_AS(loadDevice("./gone.json", deviceFolder()), Contains("No such file"), InputError);
  CHECK_THROWS_WITH_AS(extended(R"("sm_count": 0)"), Contains("\"sm_count\" must be"), InputError);
  CHECK_THROWS_WITH_AS(extended(R"("sm_cuont": 4)"), Contains("\"sm_cuont\" is not a field"), InputError);
  CHECK_THROWS_WITH_AS(extended(R"("attributes": {"MaxPich": 4})"), Contains("\"MaxPich\" is not an"), InputError);
  CHECK_THROWS_WITH_AS(extended(R"("max_warps_per_sm": 2)"), Contains("max_threads_per_block"), InputError);
  CHECK_THROWS_WITH_AS(parseDevice(R"({"format": 1})", "f", ""), Contains("\"name\" is missing"), InputError);
  CHECK_THROWS_WITH_AS(parseDevice(R"({"format": 2})", "f", ""), Contains("format 2"), InputError);
  CHECK_THROWS_WITH_AS(parseDevice("{", "f", ""), Contains("not valid JSON"), InputError);
}
