#include "sim/exec/site_targets.hpp"

#include <cstring>

namespace warpscope {
namespace {

std::optional<DeviceAddress> addressOf(const ptx::Origin& origin, const Launch& launch) {
  if (origin.variable == ptx::kNone) return std::nullopt;
  if (!origin.pointerOffset) return launch.variables[origin.variable];
  const auto parameter = launch.plan.parameterOffsets.find(origin.variable);
  if (parameter == launch.plan.parameterOffsets.end()) return std::nullopt;
  DeviceAddress pointer = 0;
  const size_t offset = size_t{parameter->second} + *origin.pointerOffset;
  if (offset + sizeof pointer > launch.parameters.size()) return std::nullopt;
  std::memcpy(&pointer, &launch.parameters[offset], sizeof pointer);
  return pointer;
}

}  // namespace

std::optional<const Allocation*> allocationOf(const ptx::Origin& origin, const Launch& launch) {
  const std::optional<DeviceAddress> address = addressOf(origin, launch);
  if (address == 0) return nullptr;
  const Allocation* const allocation = address ? launch.memory.locate(*address) : nullptr;
  return allocation != nullptr ? std::optional(allocation) : std::nullopt;
}

}  // namespace warpscope
