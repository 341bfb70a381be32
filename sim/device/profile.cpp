#include "sim/device/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "sim/base/error.hpp"
#include "sim/base/text_file.hpp"
#include "sim/device/timing_constants.hpp"
#include "sim/report/names.hpp"

namespace warpscope {
namespace {

using Json = nlohmann::json;

constexpr size_t kMaxProfileBytes = size_t{1} << 20;

struct Range {
  double lowest = 1, highest = 2147483647;
};
constexpr Range kMayBeZero{.lowest = 0}, kRate{1, 1e18};

/// The file's fields, each declared once for reading and for writing.
template <typename Profile, typename Visit>
void forEachField(Profile& device, Visit&& field) {
  field("name", device.name, {});
  field("product_name", device.productName, {});
  field("architecture", device.architecture, {});
  field("measured", device.measured, {});
  field("compute_major", device.computeMajor, {1, 99});
  field("compute_minor", device.computeMinor, {0, 9});
  field("sm_count", device.smCount, {1, 4096});
  field("max_warps_per_sm", device.maxWarpsPerSm, {1, 1024});
  field("max_blocks_per_sm", device.maxBlocksPerSm, {1, 1024});
  field("registers_per_sm", device.registersPerSm, {});
  field("shared_bytes_per_sm", device.sharedBytesPerSm, {1, 1 << 24});
  field("max_threads_per_block", device.maxThreadsPerBlock, {kWarpSize, 1024});
  field("max_block", device.maxBlock, {});
  field("max_grid", device.maxGrid, {});
  field("max_registers_per_block", device.maxRegistersPerBlock, {});
  field("max_registers_per_thread", device.maxRegistersPerThread, {1, 65536});
  field("max_shared_bytes_per_block", device.maxSharedBytesPerBlock, {});
  field("max_shared_bytes_per_block_opt_in", device.maxSharedBytesPerBlockOptIn, {});
  field("max_parameter_bytes", device.maxParameterBytes, {});
  field("max_local_bytes_per_thread", device.maxLocalBytesPerThread, {});
  field("registers_allocated_per_block", device.registersAllocatedPerBlock, {});
  field("register_allocation_unit", device.registerAllocationUnit, {});
  field("warp_allocation_unit", device.warpAllocationUnit, {1, 32});
  field("shared_allocation_unit", device.sharedAllocationUnit, {});
  field("reserved_shared_bytes_per_block", device.reservedSharedBytesPerBlock, kMayBeZero);
  field("global_memory_bytes", device.globalMemoryBytes, {1, 1e15});
  field("constant_memory_bytes", device.constantMemoryBytes, {});
  field("l2_cache_bytes", device.l2CacheBytes, kMayBeZero);
  field("memory_bus_bits", device.memoryBusBits, {});
  field("clock_hz", device.clockHz, {1e3, 1e12});
  field("memory_clock_hz", device.memoryClockHz, {1e3, 1e12});
  field("memory_bytes_per_second", device.memoryBytesPerSecond, kRate);
  field("pcie_bytes_per_second", device.pcieBytesPerSecond, kRate);
  field("schedulers_per_sm", device.schedulersPerSm, {});
  field("fp32_lanes_per_sm", device.fp32LanesPerSm, {});
  field("fp64_lanes_per_sm", device.fp64LanesPerSm, {});
  field("memory_rules", device.memoryRules, {});
  field("memory_rules_note", device.memoryRulesNote, {});
}

std::map<std::string, int64_t> derivedAttributes(const DeviceProfile& device) {
  return {
      {"MaxThreadsPerBlock", device.maxThreadsPerBlock},
      {"MaxBlockDimX", device.maxBlock.x},
      {"MaxBlockDimY", device.maxBlock.y},
      {"MaxBlockDimZ", device.maxBlock.z},
      {"MaxGridDimX", device.maxGrid.x},
      {"MaxGridDimY", device.maxGrid.y},
      {"MaxGridDimZ", device.maxGrid.z},
      {"MaxSharedMemoryPerBlock", device.maxSharedBytesPerBlock},
      {"MaxSharedMemoryPerBlockOptin", device.maxSharedBytesPerBlockOptIn},
      {"MaxSharedMemoryPerMultiprocessor", device.sharedBytesPerSm},
      {"ReservedSharedMemoryPerBlock", device.reservedSharedBytesPerBlock},
      {"TotalConstantMemory", device.constantMemoryBytes},
      {"WarpSize", kWarpSize},
      {"MaxRegistersPerBlock", device.maxRegistersPerBlock},
      {"MaxRegistersPerMultiprocessor", device.registersPerSm},
      {"ClockRate", static_cast<int64_t>(device.clockHz / 1000)},
      {"MemoryClockRate", static_cast<int64_t>(device.memoryClockHz / 1000)},
      {"GlobalMemoryBusWidth", device.memoryBusBits},
      {"L2CacheSize", device.l2CacheBytes},
      {"MultiProcessorCount", device.smCount},
      {"MaxThreadsPerMultiProcessor", device.maxThreadsPerSm()},
      {"MaxBlocksPerMultiprocessor", device.maxBlocksPerSm},
      {"ComputeCapabilityMajor", device.computeMajor},
      {"ComputeCapabilityMinor", device.computeMinor},
      {"SingleToDoublePrecisionPerfRatio", device.fp32LanesPerSm / device.fp64LanesPerSm},
  };
}

void require(bool holds, std::string_view problem) {
  if (!holds) throw InputError(std::string(problem));
}

template <typename T>
void readField(const Json& json, std::string_view name, T& value, Range range) {
  const auto expect = [&](bool holds, std::string_view what) {
    if (!holds) throw InputError(fmt::format("\"{}\" must be {}", name, what));
  };
  if constexpr (std::is_same_v<T, Dim3>) {
    expect(json.is_array() && json.size() == 3, "a list of three numbers");
    readField(json[0], name, value.x, range);
    readField(json[1], name, value.y, range);
    readField(json[2], name, value.z, range);
  } else if constexpr (std::is_enum_v<T>) {
    const auto names = namesOf(value);
    const auto named = json.is_string() ? std::ranges::find(names, json.get<std::string>()) : names.end();
    expect(named != names.end(), fmt::format("one of {}", fmt::join(names, ", ")));
    value = static_cast<T>(named - names.begin());
  } else {
    if constexpr (std::is_same_v<T, std::string>) {
      expect(json.is_string(), "a string");
    } else if constexpr (std::is_same_v<T, bool>) {
      expect(json.is_boolean(), "true or false");
    } else {
      const bool typed = std::is_integral_v<T> ? json.is_number_integer() : json.is_number();
      expect(
          typed && json.get<double>() >= range.lowest && json.get<double>() <= range.highest,
          fmt::format("a {}number from {} to {}", std::is_integral_v<T> ? "whole " : "", range.lowest, range.highest));
    }
    value = json.get<T>();
  }
}

void checkConsistency(const DeviceProfile& device) {
  require(!device.name.empty(), "\"name\" is empty");
  require(device.maxThreadsPerBlock <= device.maxThreadsPerSm(),
          R"("max_threads_per_block" is more than "max_warps_per_sm" can hold)");
  require(device.maxRegistersPerBlock <= device.registersPerSm,
          R"("max_registers_per_block" is more than "registers_per_sm")");
  require(device.maxSharedBytesPerBlock <= device.maxSharedBytesPerBlockOptIn,
          R"("max_shared_bytes_per_block" is more than "max_shared_bytes_per_block_opt_in")");
  require(device.maxSharedBytesPerBlockOptIn + device.reservedSharedBytesPerBlock <= device.sharedBytesPerSm,
          R"("max_shared_bytes_per_block_opt_in" and the reserved bytes are more than "shared_bytes_per_sm")");
}

void readAttributes(const Json& given, DeviceProfile& device) {
  require(given.is_object(), "\"attributes\" must be an object");
  const auto derived = derivedAttributes(device);
  for (const auto& [name, value] : given.items()) {
    require(!derived.contains(name), fmt::format("the attribute \"{}\" follows from another field: set that", name));
    readField(value, name, device.attributes[name], kMayBeZero);
  }
  for (const auto& [name, value] : derived) device.attributes[name] = value;
}

void readTiming(Json given, DeviceProfile& device) {
  require(given.is_object(), "\"timing\" must be an object");
  TimingConstants timing = device.timing ? *device.timing : TimingConstants{};
  timing.measured = false;
  if (given.contains("measured")) readField(given["measured"], "measured", timing.measured, {});
  given.erase("measured");
  for (const auto& [member, name] : kTimingFields) {
    require(given.contains(name) || device.timing, fmt::format("\"{}\" is missing from \"timing\"", name));
    if (given.contains(name)) readField(given[name], name, timing.*member, {1e-9, name.ends_with("_share") ? 1 : 1e9});
    given.erase(name);
  }
  if (!given.empty()) throw InputError(fmt::format("\"{}\" is not a field of \"timing\"", given.begin().key()));
  device.timing = std::make_shared<const TimingConstants>(timing);
}

std::vector<std::string> deviceNames(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (entry.path().extension() == ".json") names.push_back(entry.path().stem());
  }
  require(!names.empty(), fmt::format("no device profiles in {}: the installation is incomplete", folder));
  std::ranges::sort(names);
  return names;
}

/// Where a profile comes from. A shipped one extends no other, which rules out a cycle.
enum class Source { User, Shipped, ShippedReference };
/// The profile whose timing constants stand in for those that another leaves out.
constexpr const char* kReferenceDevice = "h100";

DeviceProfile parseProfile(std::string_view json, const std::string& origin, const std::string& folder, Source source);

DeviceProfile loadShipped(const std::string& name, const std::string& folder) {
  std::string lowered = name, known;
  for (char& letter : lowered) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  for (const std::string& candidate : deviceNames(folder)) {
    const std::string path = fmt::format("{}/{}.json", folder, candidate);
    const Source source = candidate == kReferenceDevice ? Source::ShippedReference : Source::Shipped;
    if (candidate == lowered) return parseProfile(readText(path, kMaxProfileBytes), path, folder, source);
    known += candidate + ", ";
  }
  throw InputError(fmt::format("unknown device '{}': choose one of {}or give the path of a profile", name, known));
}

/// The reference device has every attribute, so any other name is misspelt.
void checkAttributeNames(const DeviceProfile& device, const DeviceProfile& reference) {
  for (const auto& [name, value] : device.attributes)
    require(reference.attributes.contains(name), fmt::format("\"{}\" is not an attribute of a device", name));
}

DeviceProfile readProfile(Json json, const std::string& folder, Source source) {
  require(json.is_object() && json.contains("format"), "it has no \"format\" field, so it is not a device profile");
  int format = 0;
  readField(json["format"], "format", format, {});
  require(format <= kProfileFormat,
          fmt::format("it has format {}, and this warpscope reads up to {}: update warpscope", format, kProfileFormat));

  DeviceProfile device;
  const bool extends = json.contains("extends");
  if (extends) {
    std::string base;
    readField(json["extends"], "extends", base, {});
    require(source == Source::User, "a shipped profile cannot extend another");
    require(json.contains("name"), "\"name\" is missing");
    device = loadShipped(base, folder);
    device.productName = device.productName + " (modified)";
    device.measured = false;
  }
  forEachField(device, [&](const char* name, auto& value, Range range) {
    if (json.contains(name)) readField(json[name], name, value, range);
    const bool optional = extends || std::string_view(name).starts_with("memory_rules");
    if (json.erase(name) == 0 && !optional) throw InputError(fmt::format("\"{}\" is missing", name));
  });
  checkConsistency(device);
  readAttributes(json.contains("attributes") ? std::move(json["attributes"]) : Json::object(), device);
  if (source != Source::ShippedReference) {
    const DeviceProfile reference = loadShipped(kReferenceDevice, folder);
    if (source == Source::User) checkAttributeNames(device, reference);
    if (!extends) device.timing = reference.timing;
  }
  readTiming(json.contains("timing") ? std::move(json["timing"]) : Json::object(), device);
  for (const char* name : {"format", "extends", "attributes", "timing"}) json.erase(name);
  if (!json.empty()) throw InputError(fmt::format("\"{}\" is not a field of a profile", json.begin().key()));
  return device;
}

DeviceProfile parseProfile(std::string_view json, const std::string& origin, const std::string& folder, Source source) {
  try {
    return readProfile(Json::parse(json), folder, source);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw InputError(fmt::format("device profile {} is not valid JSON:{}", origin, what.substr(what.find(']') + 1)));
  } catch (const InputError& error) {
    throw InputError(fmt::format("device profile {}: {}", origin, error.what()));
  }
}

std::string fieldText(const std::string& text) { return Json(text).dump(); }
std::string fieldText(Dim3 shape) { return fmt::format("[{}, {}, {}]", shape.x, shape.y, shape.z); }
std::string fieldText(MemoryRules rules) { return Json(spelling(rules)).dump(); }
std::string fieldText(auto number) { return fmt::format("{}", number); }

}  // namespace

int64_t DeviceProfile::attribute(std::string_view attributeName) const {
  const auto found = attributes.find(attributeName);
  return found == attributes.end() ? 0 : found->second;
}

DeviceSummary DeviceProfile::summary() const {
  constexpr uint32_t kFirstWithTensorCores = 70;
  return {name,
          productName,
          fmt::format("{}.{}", computeMajor, computeMinor),
          measured,
          memoryRulesNote,
          fp32FlopsPerSecond(),
          fp64FlopsPerSecond(),
          memoryBytesPerSecond,
          timing && timing->measured,
          SmLimits{smCount, maxWarpsPerSm, maxBlocksPerSm, registersPerSm, sharedBytesPerSm, maxThreadsPerBlock,
                   maxRegistersPerBlock, maxRegistersPerThread, maxSharedBytesPerBlockOptIn, registersAllocatedPerBlock,
                   registerAllocationUnit, warpAllocationUnit, sharedAllocationUnit, reservedSharedBytesPerBlock},
          timing ? pcieBytesPerSecond * timing->pinnedShare : 0,
          timing ? timing->copySeconds : 0,
          timing && computeCapability() >= kFirstWithTensorCores ? 2 * timing->tensorPeakFmas * smCount * clockHz : 0,
          memoryRules};
}

DeviceProfile parseDevice(std::string_view json, const std::string& origin, const std::string& folder) {
  return parseProfile(json, origin, folder, Source::User);
}

DeviceProfile loadDevice(const std::string& nameOrPath, const std::string& folder) {
  if (nameOrPath.find_first_of("/.") == std::string::npos) return loadShipped(nameOrPath, folder);
  return parseDevice(readText(nameOrPath, kMaxProfileBytes), nameOrPath, folder);
}

std::vector<DeviceProfile> loadDevices(const std::string& folder) {
  std::vector<DeviceProfile> devices;
  for (const std::string& name : deviceNames(folder)) devices.push_back(loadShipped(name, folder));
  std::ranges::sort(devices, {}, [](const DeviceProfile& device) {
    return std::pair(-int64_t{device.computeCapability()}, device.name);
  });
  return devices;
}

std::string toJson(const DeviceProfile& device) {
  std::string text = fmt::format("{{\n  \"format\": {},\n", kProfileFormat);
  forEachField(device, [&](const char* name, const auto& value, Range) {
    text += fmt::format("  \"{}\": {},\n", name, fieldText(value));
  });
  text += fmt::format("  \"timing\": {{\n    \"measured\": {}", device.timing->measured);
  for (const auto& [member, name] : kTimingFields)
    text += fmt::format(",\n    \"{}\": {}", name, *device.timing.*member);
  text += "\n  },\n  \"attributes\": {";
  const auto derived = derivedAttributes(device);
  for (const auto& [name, value] : device.attributes) {
    if (!derived.contains(name))
      text += fmt::format("{}\n    {}: {}", text.back() == '{' ? "" : ",", fieldText(name), value);
  }
  return text + "\n  }\n}\n";
}

}  // namespace warpscope
