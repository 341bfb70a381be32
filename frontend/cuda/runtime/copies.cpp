#include <cstring>

#include "frontend/cuda/runtime/copy_checks.hpp"
#include "frontend/session/unwritten_bytes.hpp"
#include "sim/memory/shadow.hpp"

namespace warpscope::cuda {
namespace {

/// Through `Memory` wherever it can be, which keeps track of the bytes that hold a value.
bool copyRow(const Transfer& transfer, size_t y, size_t z) {
  Memory& memory = session().memory();
  const uint64_t to = transfer.to.row(y, z), from = transfer.from.row(y, z);
  const size_t size = transfer.extent.width;
  if (transfer.to.image != nullptr) transfer.to.image->noteWritten(reinterpret_cast<const std::byte*>(to), size);
  if (transfer.to.allocation && transfer.from.allocation) return memory.copy(to, from, size);
  if (transfer.to.allocation) return memory.write(to, {reinterpret_cast<const std::byte*>(from), size});
  if (transfer.from.allocation) return memory.read({reinterpret_cast<std::byte*>(to), size}, from);
  std::memmove(reinterpret_cast<void*>(to), reinterpret_cast<const void*>(from), size);
  return true;
}

/// Unwritten values are followed from one allocation on the device to another, and no further.
void handOverRow(const Transfer& transfer, size_t y, size_t z, HostSite site) {
  const auto& [to, from, extent] = transfer;
  if (!from.allocation || !from.allocation->shadow) return;
  if (to.hostMayTouch()) return handBytesToHost(*from.allocation, from.row(y, z), extent.width, site);
  if (!to.allocation || !to.allocation->shadow->mayHoldUnwritten())
    handOverBytes(*from.allocation, from.row(y, z), extent.width, site, "is copied out of the checks' sight");
}

/// Pageable memory is left out, since a call is done with it when it returns.
void addToFootprint(Command& command, const Side& side, cudaExtent extent, streams::Manner manner) {
  if (!scheduler().checks() || side.isPageable()) return;
  streams::ByteSetBuilder& bytes = command.footprint.of(side.allocation, manner);
  for (size_t z = 0; z < extent.depth; ++z) {
    for (size_t y = 0; y < extent.height; ++y) bytes.add(side.row(y, z), side.row(y, z) + extent.width);
  }
}

}  // namespace

/// A card waits for any copy into pageable memory, and for one between the host's own buffers, pinned or not.
Copy classify(const cudaMemcpy3DParms& parameters, const Transfer& transfer) {
  const auto& [to, from, extent] = transfer;
  const auto isHostsOwn = [](const Side& side) {
    return side.hostMayTouch() && !(side.allocation && side.allocation->kind == MemoryKind::Managed);
  };
  return {.parameters = parameters,
          .isWithinDevice = !to.hostMayTouch() && !from.hostMayTouch(),
          .alwaysWaits = to.isPageable() || (isHostsOwn(to) && isHostsOwn(from)),
          .fromPageable = from.isPageable()};
}

void stageSource(Copy& copy) {
  const auto [to, from, extent] = resolve(copy.parameters);
  copy.staged = std::make_shared<std::vector<std::byte>>(extent.width * extent.height * extent.depth);
  for (size_t row = 0; row < extent.height * extent.depth; ++row) {
    std::memcpy(copy.staged->data() + row * extent.width,
                reinterpret_cast<const void*>(from.row(row % extent.height, row / extent.height)), extent.width);
  }
  copy.parameters.srcPtr = {copy.staged->data(), extent.width, extent.width, extent.height};
  copy.parameters.srcPos = {};
}

Seconds executeCopy(const Copy& copy, Device& device, Command& command) {
  const Seconds after = command.followsUntil;
  if (isEmpty(copy.parameters.extent)) return after;
  // Resolved afresh, since a graph may outlive the memory that it copies.
  const Transfer transfer = resolve(copy.parameters);
  const auto& [to, from, extent] = transfer;
  for (size_t z = 0; z < extent.depth; ++z) {
    for (size_t y = 0; y < extent.height; ++y) {
      require(copyRow(transfer, y, z), "the memory was freed during the copy");
      handOverRow(transfer, y, z, command.site);
    }
  }
  addToFootprint(command, to, extent, streams::kWrites);
  addToFootprint(command, from, extent, streams::kReads);
  if (!to.onDevice && !from.onDevice) return after;
  const CopyDirection direction = !from.onDevice ? CopyDirection::HostToDevice
                                  : !to.onDevice ? CopyDirection::DeviceToHost
                                                 : CopyDirection::DeviceToDevice;
  const uint64_t bytes = extent.width * extent.height * extent.depth;
  const bool pageable = (from.onDevice ? to : from).isPageable();
  session().report().addCopy(direction, bytes,
                             session().timeline().copyDuration(device.index, direction, bytes, !pageable));
  const Seconds end = session().timeline().copy(device.index, after, direction, bytes, !pageable);
  // The driver stages pageable memory while the host waits, so such a copy overlaps nothing that follows.
  if (pageable && !copy.staged) session().timeline().waitUntil(end);
  return end;
}

Seconds executeFill(const Fill& fill, Device& device, Command& command) {
  const Seconds after = command.followsUntil;
  const cudaMemsetParams& set = fill.parameters;
  if (isEmpty({set.width, set.height, fill.slices})) return after;
  const Side side = filledSide(fill);
  const auto pattern = std::as_bytes(std::span(&set.value, 1)).first(set.elementSize);
  for (size_t z = 0; z < fill.slices; ++z) {
    for (size_t y = 0; y < set.height; ++y)
      require(session().memory().fill(side.row(y, z), pattern, set.width), "the memory was freed during the fill");
  }
  addToFootprint(command, side, {set.width * set.elementSize, set.height, fill.slices}, streams::kWrites);
  return session().timeline().fill(device.index, after, set.width * set.elementSize * set.height * fill.slices);
}

}  // namespace warpscope::cuda
