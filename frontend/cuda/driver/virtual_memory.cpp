// A reservation is one allocation, and holds the contents of whatever is mapped into it. Physical memory keeps its
// contents itself only while it is not mapped. What other processes may use is a file, which is mapped over its place.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>

#include "frontend/cuda/driver/context.hpp"
#include "frontend/cuda/runtime/allocations.hpp"
#include "frontend/system/descriptor.hpp"
#include "sim/memory/shadow.hpp"

namespace warpscope::cuda {

struct PhysicalMemory {
  PhysicalMemory(Device& owner, size_t bytes) : device(owner), size(bytes) { reserveDeviceBytes(device, size); }
  PhysicalMemory(const PhysicalMemory&) = delete;
  PhysicalMemory& operator=(const PhysicalMemory&) = delete;
  ~PhysicalMemory() { device.bytesInUse -= std::min<uint64_t>(size, device.bytesInUse); }

  Device& device;
  size_t size;
  CUmemAllocationProp properties{};
  bool mapped = false;
  std::vector<std::byte> saved;
  Descriptor file;  ///< If it can be shared: its contents, and then `properties`.
};

struct MappedRange {
  size_t size;
  std::shared_ptr<PhysicalMemory> memory;
  uint32_t devices = 0;  ///< A bit for each that has been given access, by its index,
  uint32_t readers = 0;  ///< and for those of them that may only read.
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
  require(properties.location.type != CU_MEM_LOCATION_TYPE_INVALID, "the location has no type");
  if (properties.location.type != CU_MEM_LOCATION_TYPE_DEVICE)
    failUnsupported("virtual memory that is not on a device is not supported");
  return deviceAt(properties.location.id);
}

void confineToMappings(const Reservation& reservation) {
  Confinement confinement{
      .problem = "lies in reserved addresses that have no memory mapped, or none that this device may use",
      .fix = "Map memory there with `cuMemMap`, and then allow its use with `cuMemSetAccess`."};
  for (const auto& [start, range] : reservation.mapped)
    confinement.openings.push_back({start, start + range.size, range.devices, range.readers});
  session().memory().confine(reservation.allocation->base, std::move(confinement));
}

CUdeviceptr reserve(size_t size, size_t alignment) {
  Memory& memory = session().memory();
  const auto take = [&](size_t bytes) {
    Memory::Handle allocation = bytes < size ? nullptr : memory.reserve(bytes, currentCall().site);
    if (!allocation) fail(cudaErrorMemoryAllocation, "this host has no range of addresses that large");
    return allocation;
  };
  Memory::Handle allocation = take(size);
  if (allocation->base % alignment != 0) {
    memory.release(allocation->base);
    allocation = take(size + alignment);
  }
  const CUdeviceptr address = (allocation->base + alignment - 1) / alignment * alignment;
  driver().reservations[address] = std::make_shared<Reservation>(Reservation{allocation, size});
  confineToMappings(*driver().reservations[address]);
  return address;
}

Reservation& reservationHolding(CUdeviceptr address, size_t size) {
  for (auto& [base, reservation] : driver().reservations) {
    if (address >= base && size <= reservation->size && address - base <= reservation->size - size) return *reservation;
  }
  fail(cudaErrorInvalidValue, "the range does not lie in one from cuMemAddressReserve");
}

/// The starts of the mappings in a range. Fails if one lies there only in part.
std::vector<CUdeviceptr> mappingsOf(const Reservation& reservation, CUdeviceptr address, size_t size) {
  std::vector<CUdeviceptr> starts;
  for (const auto& [start, range] : reservation.mapped) {
    if (start >= address + size || start + range.size <= address) continue;
    require(start >= address && start + range.size <= address + size, "the range holds only a part of a mapping");
    starts.push_back(start);
  }
  return starts;
}

void setAccess(CUdeviceptr address, size_t size, std::span<const CUmemAccessDesc> rights) {
  Reservation& reservation = reservationHolding(address, size);
  const std::vector<CUdeviceptr> starts = mappingsOf(reservation, address, size);
  size_t mapped = 0;
  for (const CUdeviceptr start : starts) mapped += reservation.mapped.at(start).size;
  require(mapped == size, "part of the range has no memory mapped");
  for (const auto& [location, access] : rights) {
    require(access == CU_MEM_ACCESS_FLAGS_PROT_NONE || access == CU_MEM_ACCESS_FLAGS_PROT_READ ||
                access == CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
            "the flags are not a CUmemAccess_flags");
    require(location.type != CU_MEM_LOCATION_TYPE_DEVICE || static_cast<size_t>(location.id) < devicesInView().size(),
            "the location names no device");
    const uint32_t bit = 1U << deviceOf({.location = location}).index;
    for (const CUdeviceptr start : starts) {
      MappedRange& range = reservation.mapped.at(start);
      range.devices = access == CU_MEM_ACCESS_FLAGS_PROT_NONE ? range.devices & ~bit : range.devices | bit;
      range.readers = access == CU_MEM_ACCESS_FLAGS_PROT_READ ? range.readers | bit : range.readers & ~bit;
    }
    confineToMappings(reservation);
  }
}

Descriptor fileFor(const PhysicalMemory& memory) {
  Descriptor file(memfd_create("warpscope-physical-memory", MFD_CLOEXEC));
  if (!file || pwrite(file.number(), &memory.properties, sizeof memory.properties, memory.size) < 0)
    fail(cudaErrorOperatingSystem, "no file can be made to share: {}", std::strerror(errno));
  return file;
}

void requireFileDescriptorType(CUmemAllocationHandleType type) {
  if (type != CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR)
    failUnsupported("virtual memory can be shared only as a file descriptor");
}

/// Puts a file, or else new pages, behind a part of a reservation.
void backWith(const Descriptor& file, const Reservation& reservation, CUdeviceptr address, size_t size) {
  const int flags = MAP_FIXED | (file ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE);
  if (mmap(reservation.allocation->bytesAt(address), size, PROT_READ | PROT_WRITE, flags, file.number(), 0) ==
      MAP_FAILED)
    fail(cudaErrorMapBufferObjectFailed, "the memory cannot be mapped: {}", std::strerror(errno));
}

void map(CUdeviceptr address, size_t size, const std::shared_ptr<PhysicalMemory>& memory) {
  require(address % kGranularity == 0, "the address is not a multiple of 2 MiB");
  if (size != memory->size) fail(cudaErrorNotSupported, "memory is mapped whole, and this has {} bytes", memory->size);
  Reservation& reservation = reservationHolding(address, size);
  for (const auto& [start, other] : reservation.mapped)
    require(start >= address + size || start + other.size <= address, "part of the range is mapped already");
  if (memory->mapped) failUnsupported("mapping the same memory at two addresses at once is not supported");
  require(session().memory().write(address, memory->saved), "the reservation was freed");
  if (memory->file) {
    // It counts as written, since other processes write to it unseen.
    const Allocation& reserved = *reservation.allocation;
    if (reserved.shadow) reserved.shadow->markWritten(address - reserved.base, size);
    backWith(memory->file, reservation, address, size);
  }
  memory->mapped = true;
  reservation.mapped[address] = {size, memory};
}

void unmap(Reservation& reservation, CUdeviceptr address) {
  const auto [size, memory, devices, readers] = std::move(reservation.mapped.extract(address).mapped());
  memory->mapped = false;
  if (memory->file) return backWith(Descriptor(), reservation, address, size);
  if (memory.use_count() == 1) return;
  memory->saved.resize(size);
  require(session().memory().read(memory->saved, address), "the reservation was freed");
}

}  // namespace

std::optional<std::pair<CUdeviceptr, size_t>> extentAt(CUdeviceptr address) {
  const Memory::Handle allocation = session().memory().find(address);
  if (!allocation) return std::nullopt;
  for (const auto& [base, reservation] : driver().reservations) {
    if (reservation->allocation != allocation) continue;
    for (const auto& [start, range] : reservation->mapped) {
      if (address - start < range.size) return std::pair(start, range.size);
    }
    return std::nullopt;
  }
  return std::pair(allocation->base, allocation->size);
}

extern "C" {

CUresult cuMemGetAllocationGranularity(size_t* granularity, const CUmemAllocationProp* properties,
                                       CUmemAllocationGranularity_flags /*option*/) {
  return afterInit([&] {
    deviceOf(in(properties));
    out(granularity) = kGranularity;
  });
}

CUresult cuMemAddressReserve(CUdeviceptr* address, size_t size, size_t alignment, CUdeviceptr hint,
                             unsigned long long flags) {
  return afterInit([&] {
    out(address) = 0;
    requireGranular(size);
    require(flags == 0, "the flags must be 0");
    require(hint % kGranularity == 0, "the address that is asked for is not a multiple of 2 MiB");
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
    require(in(properties).type != CU_MEM_ALLOCATION_TYPE_INVALID, "the allocation's type is not set");
    auto memory = std::make_shared<PhysicalMemory>(deviceOf(*properties), size);
    memory->properties = *properties;
    if ((properties->requestedHandleTypes & CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR) != 0)
      memory->file = fileFor(*memory);
    *handle = addressOf(driver().physicalMemory.add(std::move(memory)));
  });
}

CUresult cuMemExportToShareableHandle(void* shareable, CUmemGenericAllocationHandle handle,
                                      CUmemAllocationHandleType type, unsigned long long flags) {
  return afterInit([&] {
    requireFileDescriptorType(type);
    require(flags == 0, "the flags must be 0");
    const Descriptor& file = driver().physicalMemory[pointerTo(handle)].file;
    require(static_cast<bool>(file), "the memory was not created with CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR");
    int& exported = out(static_cast<int*>(shareable));
    exported = dup(file.number());
    if (exported < 0) fail(cudaErrorOperatingSystem, "no descriptor can be made: {}", std::strerror(errno));
  });
}

CUresult cuMemImportFromShareableHandle(CUmemGenericAllocationHandle* handle, void* shareable,
                                        CUmemAllocationHandleType type) {
  return afterInit([&] {
    out(handle) = 0;
    requireFileDescriptorType(type);
    Descriptor file(fcntl(static_cast<int>(reinterpret_cast<intptr_t>(shareable)), F_DUPFD_CLOEXEC, 0));
    struct stat status{};
    CUmemAllocationProp properties{};
    require(fstat(file.number(), &status) == 0 && status.st_size % kGranularity == sizeof properties &&
                pread(file.number(), &properties, sizeof properties, status.st_size - sizeof properties) > 0,
            "the handle is not a file descriptor from cuMemExportToShareableHandle");
    auto memory = std::make_shared<PhysicalMemory>(deviceOf(properties), status.st_size - sizeof properties);
    memory->properties = properties;
    memory->file = std::move(file);
    *handle = addressOf(driver().physicalMemory.add(std::move(memory)));
  });
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp* properties, CUmemGenericAllocationHandle handle) {
  return afterInit([&] { out(properties) = driver().physicalMemory[pointerTo(handle)].properties; });
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  return afterInit([&] { driver().physicalMemory.remove(pointerTo(handle)); });
}

CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags) {
  return afterInit([&] {
    requireGranular(size);
    require(flags == 0, "the flags must be 0");
    if (offset != 0) fail(cudaErrorNotSupported, "the offset must be 0");
    map(address, size, driver().physicalMemory.share(pointerTo(handle)));
  });
}

CUresult cuMemUnmap(CUdeviceptr address, size_t size) {
  return afterInit([&] {
    Reservation& reservation = reservationHolding(address, size);
    for (const CUdeviceptr start : mappingsOf(reservation, address, size)) unmap(reservation, start);
    confineToMappings(reservation);
  });
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc* rights, size_t count) {
  return afterInit([&] { setAccess(address, size, {&in(rights), count}); });
}

}  // extern "C"
}  // namespace warpscope::cuda
