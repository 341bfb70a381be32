#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sim/memory/address_map.hpp"
#include "sim/memory/allocation.hpp"

namespace warpscope {

class Parts;

/// Whether the host can use the allocation directly.
inline bool isHostVisible(const Allocation& allocation) {
  return allocation.kind == MemoryKind::Managed || allocation.kind == MemoryKind::Pinned ||
         allocation.kind == MemoryKind::Registered;
}

/// Keeps kernels out of an allocation, but for some ranges and some GPUs.
struct Confinement {
  struct Opening {
    DeviceAddress start = 0, end = 0;
    uint32_t gpus = 0;     ///< A bit for each that may use it,
    uint32_t readers = 0;  ///< and for those of them that may only read it.
  };

  std::vector<Opening> openings;  ///< In order, and apart.
  /// For the finding about any other access. The first completes "read of `a[0]`, which ...".
  const char *problem = "", *fix = "";
};

/// The global address space, shared by all simulated GPUs of a process. Any thread may call it.
///
/// Allocations lie far apart in a reserved range that the host cannot touch, so a stray index hits nothing, and the
/// nearest allocation is the one that it strayed from.
class Memory {
 public:
  using Handle = std::shared_ptr<const Allocation>;

  /// `shadowed` keeps what the checks for races and uninitialised reads need.
  explicit Memory(bool shadowed);
  ~Memory();

  /// Aligned to 512 bytes and filled with zeros. Null if the host cannot give that much.
  Handle allocate(size_t size, MemoryKind kind, HostSite site = nullptr, std::string name = {});

  /// Device memory of which little will be used, so that it may be larger than the host's.
  Handle reserve(size_t size, HostSite site = nullptr);

  /// Lets kernels use memory that the caller owns, at its own address. Null if it overlaps a live allocation.
  Handle adopt(void* bytes, size_t size, MemoryKind kind, HostSite site = nullptr, std::string name = {});

  // Processes share device memory through a file. It counts as written, since the others write to it unseen.
  /// Makes a file that has the same contents the allocation's memory. False if it cannot be mapped.
  bool moveToFile(DeviceAddress base, int file);
  Handle mapFile(int file, size_t size, HostSite site = nullptr);

  /// False unless `base` is the start of a live allocation.
  bool release(DeviceAddress base, HostSite site = nullptr);

  /// The live allocation that holds `address`, or null.
  Handle find(DeviceAddress address) const;

  /// The same for a kernel that runs, so null where it is kept out. It takes no lock in most cases.
  const Allocation* locate(DeviceAddress address) const { return regionAt(address).allocation; }
  /// A part of that allocation, usually the whole, which holds `address` and which a kernel may use. Empty if none
  /// does.
  Region regionAt(DeviceAddress address) const {
    const Region& region = regions_[granuleOf(address)];
    return address - region.base < region.size ? region : regionAround(address);
  }

  /// The same for a store or an atomic.
  Region writableRegionAt(DeviceAddress address) const {
    const Region& region = regions_[granuleOf(address)];
    return address - region.base < region.size ? region : regionAround(address, true);
  }

  void confine(DeviceAddress base, Confinement confinement);
  /// Says which GPU's kernel runs next. The table of regions, `locate`, `regionAt` and `confinementAt` then answer for
  /// it.
  void viewFrom(size_t gpu);
  /// What keeps a kernel from `address`, which lies in a live allocation. Empty if nothing does.
  std::optional<Confinement> confinementAt(DeviceAddress address) const;
  /// Whether some GPU may use each byte of a range that lies in one live allocation.
  bool isOpen(DeviceAddress address, size_t size) const;

  /// The allocation, live or recently freed, that `address` lies in or strayed from. Null for a host address.
  Handle nearest(DeviceAddress address) const;

  /// Whether `address` lies in the reserved range. Safe in a signal handler.
  bool isReserved(DeviceAddress address) const noexcept;

  /// Whether any live allocation is managed, pinned or registered memory.
  bool hasHostVisible() const;

  /// For saying how a live allocation is divided. Null if the checks are off.
  Parts* divide(const Allocation& allocation);
  /// Whether `divide` has given any parts.
  bool hasParts() const;

  /// Before a kernel runs: finds out which managed and pinned memory the host may have written by now.
  void noteHostWrites();

  /// The live allocations, in the order in which they were made.
  std::vector<Handle> allocations() const;

  // These keep track of which bytes were written. They return false, and do nothing, unless each device range lies
  // within one live allocation.
  [[nodiscard]] bool write(DeviceAddress to, std::span<const std::byte> from);
  [[nodiscard]] bool read(std::span<std::byte> to, DeviceAddress from) const;
  [[nodiscard]] bool copy(DeviceAddress to, DeviceAddress from, size_t size);
  [[nodiscard]] bool fill(DeviceAddress to, std::span<const std::byte> pattern, size_t repeats);

  /// Hears of each `write`, `copy` and `fill` once it is done. `source` is a copy's, and `pattern` a fill's.
  using WriteObserver = std::function<void(const Handle& target, DeviceAddress to, size_t size, DeviceAddress source,
                                           std::span<const std::byte> pattern)>;
  // These three are for before any other thread uses the memory.
  void onWrite(WriteObserver observer);
  void onRead(std::function<void(DeviceAddress from, std::span<const std::byte> bytes)> observer);
  /// Hears of what `allocate` has made, and again when that is freed. It must not call the memory.
  void onAllocation(std::function<void(const Allocation&)> observer);

  /// The live allocations at the same addresses, but without shadows, and each in the bytes that `bytesOf` gives. One
  /// for which it gives null is left out. The view serves to run a kernel, and nothing may be allocated or freed in it.
  std::unique_ptr<Memory> view(const std::function<std::byte*(const Allocation&)>& bytesOf) const;

  /// The table that compiled kernels check their addresses against. It lacks what they may only read.
  const Region* regions() const { return regions_; }

 private:
  /// As much of the allocation at `address` as a kernel may use without a gap. Empty if it may not use `address`.
  Region regionAround(DeviceAddress address, bool toWrite = false) const;

  struct State;
  explicit Memory(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
  const Region* regions_;
};

}  // namespace warpscope
