#include <cstring>

#include "frontend/cuda/runtime/copy_checks.hpp"

namespace warpscope::cuda {
namespace {

/// Through `Memory` wherever it can be, which keeps track of the bytes that hold a value.
bool copyRow(const Transfer& transfer, size_t y, size_t z) {
  Memory& memory = session().memory();
  const uint64_t to = transfer.to.row(y, z), from = transfer.from.row(y, z);
  const size_t size = transfer.extent.width;
  if (transfer.to.allocation && transfer.from.allocation) return memory.copy(to, from, size);
  if (transfer.to.allocation) return memory.write(to, {reinterpret_cast<const std::byte*>(from), size});
  if (transfer.from.allocation) return memory.read({reinterpret_cast<std::byte*>(to), size}, from);
  std::memmove(reinterpret_cast<void*>(to), reinterpret_cast<const void*>(from), size);
  return true;
}

}  // namespace

Seconds executeCopy(const Copy& copy, Device& device, Seconds after) {
  if (isEmpty(copy.parameters.extent)) return after;
  // Resolved afresh, since a graph may outlive the memory that it copies.
  const Transfer transfer = resolve(copy.parameters);
  const auto& [to, from, extent] = transfer;
  for (size_t z = 0; z < extent.depth; ++z) {
    for (size_t y = 0; y < extent.height; ++y) require(copyRow(transfer, y, z), "the memory was freed during the copy");
  }
  if (!to.onDevice && !from.onDevice) return after;
  const CopyDirection direction = !from.onDevice ? CopyDirection::HostToDevice
                                  : !to.onDevice ? CopyDirection::DeviceToHost
                                                 : CopyDirection::DeviceToDevice;
  const uint64_t bytes = extent.width * extent.height * extent.depth;
  const Side& hostSide = from.onDevice ? to : from;
  const bool pageable = !hostSide.onDevice && !hostSide.allocation;
  session().report().addCopy(direction, bytes,
                             session().timeline().copyDuration(device.index, direction, bytes, !pageable));
  const Seconds end = session().timeline().copy(device.index, after, direction, bytes, !pageable);
  // The driver stages pageable memory while the host waits, so such a copy is never asynchronous.
  if (pageable) session().timeline().waitUntil(end);
  return end;
}

Seconds executeFill(const Fill& fill, Device& device, Seconds after) {
  const cudaMemsetParams& set = fill.parameters;
  if (isEmpty({set.width, set.height, fill.slices})) return after;
  const Side side = filledSide(fill);
  const auto pattern = std::as_bytes(std::span(&set.value, 1)).first(set.elementSize);
  for (size_t z = 0; z < fill.slices; ++z) {
    for (size_t y = 0; y < set.height; ++y)
      require(session().memory().fill(side.row(y, z), pattern, set.width), "the memory was freed during the fill");
  }
  return session().timeline().fill(device.index, after, set.width * set.elementSize * set.height * fill.slices);
}

}  // namespace warpscope::cuda
