// What a device says of the memory that it holds for graphs. The rounding was measured on an H100.

#include "frontend/cuda/runtime/graph_memory.hpp"

#include <algorithm>

namespace warpscope::cuda {

void GraphMemoryUse::update() {
  uint64_t used = 0, reserved = 0;
  for (const auto& [memory, bytes] : held) {
    used += bytes;
    reserved += inPoolSteps(bytes);
  }
  for (const auto& [current, bytes] :
       {std::pair(cudaGraphMemAttrUsedMemCurrent, inPoolSteps(used)), {cudaGraphMemAttrReservedMemCurrent, reserved}}) {
    attributes[current] = bytes;
    attributes[current + 1] = std::max(attributes[current + 1], bytes);
  }
}

void holdGraphMemory(Device& device, const std::shared_ptr<GraphMemory>& memory) {
  GraphMemoryUse& use = device.graphMemory;
  if (!use.held.emplace(memory, memory->allocation->size).second) return;
  // The memory of a graph that is gone serves the next.
  std::erase_if(use.held, [](const auto& entry) { return entry.first.expired(); });
  use.update();
}

extern "C" {

cudaError_t cudaDeviceGraphMemTrim(int device) {
  return serve([&] {
    GraphMemoryUse& use = deviceAt(device).graphMemory;
    std::erase_if(use.held, [](const auto& entry) { return entry.first.expired() || !entry.first.lock()->live; });
    use.update();
  });
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void* value) {
  return serve([&] {
    const GraphMemoryUse& use = deviceAt(device).graphMemory;
    require(static_cast<size_t>(attribute) < use.attributes.size(), "the attribute is not a cudaGraphMemAttributeType");
    out(static_cast<uint64_t*>(value)) = use.attributes[attribute];
  });
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void* value) {
  return serve([&] {
    GraphMemoryUse& use = deviceAt(device).graphMemory;
    require(attribute == cudaGraphMemAttrUsedMemHigh || attribute == cudaGraphMemAttrReservedMemHigh,
            "only the two highest marks can be set");
    require(in(static_cast<uint64_t*>(value)) == 0, "a highest mark can only be set to 0");
    use.attributes[attribute] = 0;
    use.update();
  });
}

}  // extern "C"
}  // namespace warpscope::cuda
