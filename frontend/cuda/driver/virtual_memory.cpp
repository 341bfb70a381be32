// A reservation is one allocation, and holds the contents of whatever is mapped into it. Physical memory keeps its
// contents itself only while it is not mapped.

#include <algorithm>
#include <bit>
#include <span>

#include "frontend/cuda/driver/context.hpp"
#include "frontend/cuda/runtime/allocations.hpp"

namespace warpscope::cuda {

struct PhysicalMemory {
  PhysicalMemory(Device& owner, size_t bytes) : device(owner), size(bytes) { reserveDeviceBytes(device, size); }
  PhysicalMemory(const PhysicalMemory&) = delete;
  PhysicalMemory& operator=(const PhysicalMemory&) = delete;
  ~PhysicalMemory() { device.bytesInUse -= std::min<uint64_t>(size, device.bytesInUse); }

  Device& device;
  size_t size;
  bool mapped = false;
  std::vector<std::byte> saved;
};

struct MappedRange {
  size_t size;
  std::shared_ptr<PhysicalMemory> memory;
};

struct Reservation {
  Memory::Handle allocation;
  size_t size;
  std::map<CUdeviceptr, MappedRange> mapped;
};

namespace {

constexpr size_t kGranularity = size_t{2} << 20;

void requireGranular(size_t size) {
  require(size > 0 && size % kGranularity == 0, "the size is not a multiple of 2 MiB");
}

Device& deviceOf(const CUmemAllocationProp& properties) {
  if (properties.location.type != CU_MEM_LOCATION_TYPE_DEVICE)
    failUnsupported("virtual memory that is not on a device is not supported");
  return deviceAt(properties.location.id);
}

CUdeviceptr reserve(size_t size, size_t alignment) {
  Memory& memory = session().memory();
  const auto take = [&](size_t bytes) {
    Memory::Handle allocation = bytes < size ? nullptr : memory.allocate(bytes, MemoryKind::Device, currentCall().site);
    if (!allocation) fail(cudaErrorMemoryAllocation, "a reservation cannot be larger than the host's memory");
    return allocation;
  };
  Memory::Handle allocation = take(size);
  if (allocation->base % alignment != 0) {
    memory.release(allocation->base);
    allocation = take(size + alignment);
  }
  const CUdeviceptr address = (allocation->base + alignment - 1) / alignment * alignment;
  driver().reservations[address] = std::make_shared<Reservation>(Reservation{allocation, size});
  return address;
}

Reservation& reservationHolding(CUdeviceptr address, size_t size) {
  for (auto& [base, reservation] : driver().reservations) {
    if (address >= base && size <= reservation->size && address - base <= reservation->size - size) return *reservation;
  }
  fail(cudaErrorInvalidValue, "the range does not lie in one from cuMemAddressReserve");
}

/// The starts of the mappings that make up a range. Fails unless they fill it exactly.
std::vector<CUdeviceptr> mappingsOf(const Reservation& reservation, CUdeviceptr address, size_t size) {
  std::vector<CUdeviceptr> starts;
  CUdeviceptr next = address;
  for (; next < address + size && reservation.mapped.contains(next); next += reservation.mapped.at(next).size)
    starts.push_back(next);
  require(next == address + size, "the range is not made of whole mappings");
  return starts;
}

void map(CUdeviceptr address, size_t size, const std::shared_ptr<PhysicalMemory>& memory) {
  Reservation& reservation = reservationHolding(address, size);
  require(address % kGranularity == 0, "the address is not a multiple of 2 MiB");
  require(size <= memory->size, "the range is larger than the memory");
  for (const auto& [start, other] : reservation.mapped)
    require(start >= address + size || start + other.size <= address, "part of the range is mapped already");
  if (memory->mapped) failUnsupported("mapping the same memory at two addresses at once is not supported");
  const auto contents = std::span(memory->saved).first(std::min(size, memory->saved.size()));
  require(session().memory().write(address, contents), "the reservation was freed");
  memory->mapped = true;
  reservation.mapped[address] = {size, memory};
}

void unmap(Reservation& reservation, CUdeviceptr address) {
  const auto [size, memory] = std::move(reservation.mapped.extract(address).mapped());
  memory->mapped = false;
  if (memory.use_count() == 1) return;
  memory->saved.resize(std::max(size, memory->saved.size()));
  require(session().memory().read(std::span(memory->saved).first(size), address), "the reservation was freed");
}

}  // namespace

extern "C" {

CUresult cuMemGetAllocationGranularity(size_t* granularity, const CUmemAllocationProp* properties,
                                       CUmemAllocationGranularity_flags /*option*/) {
  return afterInit([&] {
    deviceOf(in(properties));
    out(granularity) = kGranularity;
  });
}

CUresult cuMemAddressReserve(CUdeviceptr* address, size_t size, size_t alignment, CUdeviceptr /*hint*/,
                             unsigned long long flags) {
  return afterInit([&] {
    out(address) = 0;
    requireGranular(size);
    require(flags == 0, "the flags must be 0");
    require(alignment == 0 || std::has_single_bit(alignment), "the alignment is not a power of two");
    *address = reserve(size, std::max(alignment, kGranularity));
  });
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t size) {
  return afterInit([&] {
    const Reservation& reservation = reservationHolding(address, size);
    require(size == reservation.size, "the range is only a part of a reservation");
    require(reservation.mapped.empty(), "memory is still mapped in the range");
    session().memory().release(reservation.allocation->base, currentCall().site);
    driver().reservations.erase(address);
  });
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t size, const CUmemAllocationProp* properties,
                     unsigned long long flags) {
  return afterInit([&] {
    out(handle) = 0;
    requireGranular(size);
    require(flags == 0, "the flags must be 0");
    *handle = addressOf(driver().physicalMemory.add(std::make_shared<PhysicalMemory>(deviceOf(in(properties)), size)));
  });
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  return afterInit([&] { driver().physicalMemory.remove(pointerTo(handle)); });
}

CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags) {
  return afterInit([&] {
    requireGranular(size);
    require(offset == 0 && flags == 0, "the offset and the flags must be 0");
    map(address, size, driver().physicalMemory.share(pointerTo(handle)));
  });
}

CUresult cuMemUnmap(CUdeviceptr address, size_t size) {
  return afterInit([&] {
    Reservation& reservation = reservationHolding(address, size);
    for (const CUdeviceptr start : mappingsOf(reservation, address, size)) unmap(reservation, start);
  });
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc* rights, size_t count) {
  return afterInit([&] {
    mappingsOf(reservationHolding(address, size), address, size);
    for (const CUmemAccessDesc& right : std::span(&in(rights), count)) deviceOf({.location = right.location});
  });
}

}  // extern "C"
}  // namespace warpscope::cuda
