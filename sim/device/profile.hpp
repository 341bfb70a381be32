#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/report/report.hpp"

namespace warpscope {

inline constexpr int kProfileFormat = 1;
inline constexpr std::string_view kDefaultDevice = "h100";

struct TimingConstants;

/// A GPU's limits and speeds, as read from its data file. docs/devices.md describes the fields.
struct DeviceProfile {
  std::string name;          ///< "h100"
  std::string productName;   ///< "NVIDIA H100 80GB HBM3"
  std::string architecture;  ///< "Hopper"
  bool measured = false;     ///< Read from a real card, not from documentation.
  uint32_t computeMajor = 0, computeMinor = 0;

  // What one SM holds.
  uint32_t smCount = 0;
  uint32_t maxWarpsPerSm = 0;
  uint32_t maxBlocksPerSm = 0;
  uint32_t registersPerSm = 0;
  uint32_t sharedBytesPerSm = 0;

  // What one launch may ask for.
  uint32_t maxThreadsPerBlock = 0;
  Dim3 maxBlock, maxGrid;
  uint32_t maxRegistersPerBlock = 0;
  uint32_t maxRegistersPerThread = 0;
  uint32_t maxSharedBytesPerBlock = 0;
  uint32_t maxSharedBytesPerBlockOptIn = 0;  ///< After cudaFuncSetAttribute.
  uint32_t maxParameterBytes = 0;
  uint32_t maxLocalBytesPerThread = 0;

  // How an SM hands out registers and shared memory.
  bool registersAllocatedPerBlock = false;  ///< Compute capability 1.x; later cards allocate for each warp.
  uint32_t registerAllocationUnit = 0;
  uint32_t warpAllocationUnit = 0;
  uint32_t sharedAllocationUnit = 0;
  uint32_t reservedSharedBytesPerBlock = 0;

  uint64_t globalMemoryBytes = 0;
  uint32_t constantMemoryBytes = 0;
  uint32_t l2CacheBytes = 0;
  uint32_t memoryBusBits = 0;

  double clockHz = 0;
  double memoryClockHz = 0;
  double memoryBytesPerSecond = 0;  ///< Peak.
  double pcieBytesPerSecond = 0;    ///< Peak, one way.
  uint32_t schedulersPerSm = 0;
  uint32_t fp32LanesPerSm = 0;  ///< Fused multiply-adds an SM finishes each cycle.
  uint32_t fp64LanesPerSm = 0;
  std::shared_ptr<const TimingConstants> timing;  ///< Never null in a profile that was loaded.

  MemoryRules memoryRules = MemoryRules::H100;
  /// How this card's own bank and coalescing rules differ from those; often empty.
  std::string memoryRulesNote;

  /// Every answer of cudaDeviceGetAttribute, by the enumerator's name without `cudaDevAttr`: "MaxTexture1DWidth".
  /// Those that follow from the members above are filled in from them.
  std::map<std::string, int64_t, std::less<>> attributes;

  /// One of `attributes`, or 0 for a feature that the card lacks.
  int64_t attribute(std::string_view attributeName) const;

  uint32_t computeCapability() const { return computeMajor * 10 + computeMinor; }
  uint32_t maxThreadsPerSm() const { return maxWarpsPerSm * kWarpSize; }
  double fp32FlopsPerSecond() const { return 2.0 * fp32LanesPerSm * smCount * clockHz; }
  double fp64FlopsPerSecond() const { return 2.0 * fp64LanesPerSm * smCount * clockHz; }

  /// What a report says about this device.
  DeviceSummary summary() const;
};

/// The profile called `nameOrPath` in `folder`, or the user's own file. Throws `InputError`.
DeviceProfile loadDevice(const std::string& nameOrPath, const std::string& folder);

/// Every profile in `folder`, newest first.
std::vector<DeviceProfile> loadDevices(const std::string& folder);

/// Reads and validates a profile's JSON. `origin` names it in errors, and `folder` holds the profile it may extend.
DeviceProfile parseDevice(std::string_view json, const std::string& origin, const std::string& folder);

/// A complete profile file, for a user to start their own from.
std::string toJson(const DeviceProfile& device);

}  // namespace warpscope
