#include "sim/memory/memory.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <utility>

#include "sim/base/error.hpp"
#include "sim/memory/arena.hpp"
#include "sim/memory/host_capacity.hpp"
#include "sim/memory/shadow.hpp"
#include "sim/memory/touched_pages.hpp"

namespace warpscope {
namespace {

constexpr size_t kAlignment = 512;
constexpr size_t kSmallAllocation = 128 << 10;
/// One this large may well be a pool or a set of stacks, of which little is touched.
constexpr size_t kSparseAllocation = 300 << 20;
constexpr size_t kFreedRemembered = 100'000;
/// Each takes two of the 65,530 mappings that Linux allows. Further ones get plain host addresses.
constexpr size_t kMostOpenRanges = 16'000;
/// Asking which pages the host has touched costs about this many pages' time, and each page its own. Memory that stays
/// untouched counts as written once that has added up to some milliseconds.
constexpr size_t kPagesPerLook = 1000, kMostPagesLookedAt = 1'000'000, kPageBytes = 4096;

struct Entry : Allocation {
  explicit Entry(Allocation allocation) : Allocation(std::move(allocation)) {}

  uint64_t serial = 0;
  size_t pagesLookedAt = 0;
  bool inArena = false, isOpen = false, isOwned = false;
  std::optional<Confinement> confinement;
  Mapping mapping;
  std::unique_ptr<void, decltype(&std::free)> heapBlock{nullptr, &std::free};
};
using Entries = std::map<DeviceAddress, std::shared_ptr<Entry>>;

/// Gives `entry` zeroed bytes of its own; false if the host has none.
bool back(Entry& entry) {
  if (entry.size > kSmallAllocation) {
    entry.mapping = Mapping::zeroed(entry.size);
    if (entry.size < kSparseAllocation) entry.mapping.preferHugePages();
    entry.bytes = entry.mapping.data();
  } else if (void* block = nullptr; posix_memalign(&block, entry.inArena ? 16 : kAlignment, entry.size + 1) == 0) {
    entry.heapBlock.reset(block);
    entry.bytes = static_cast<std::byte*>(std::memset(block, 0, entry.size));
  }
  return entry.bytes != nullptr;
}

/// The first stretch of `entry` that ends after `address` and that some of `gpus` may use throughout.
Region openStretchFrom(const Entry& entry, DeviceAddress address, uint32_t gpus, bool toWrite) {
  if (!entry.confinement) return {entry.base, entry.size, entry.bytes, &entry};
  DeviceAddress start = 0, end = 0;
  for (const Confinement::Opening& opening : entry.confinement->openings) {
    if ((opening.gpus & gpus & ~(toWrite ? opening.readers : 0)) == 0) continue;
    if (opening.start != end && end > address) break;
    if (opening.start != end) start = opening.start;
    end = opening.end;
  }
  return end > address ? Region{start, end - start, entry.bytesAt(start), &entry} : Region{};
}

void lookForHostWrites(Entry& entry) {
  entry.pagesLookedAt += kPagesPerLook + (entry.size - entry.shadow->writtenPrefix()) / kPageBytes;
  markTouchedPages(entry);
}

uint64_t distance(const Allocation& allocation, DeviceAddress address) {
  return address < allocation.base ? allocation.base - address : address - std::min(address, allocation.end());
}

/// The entry that starts at or below `address`, or null.
std::shared_ptr<Entry> atOrBelow(const Entries& entries, DeviceAddress address) {
  const auto above = entries.upper_bound(address);
  return above == entries.begin() ? nullptr : std::prev(above)->second;
}

}  // namespace

struct Memory::State {
  bool shadowed;
  std::shared_ptr<Arena> sharedArena = std::make_shared<Arena>();  ///< With its views.
  Arena& arena = *sharedArena;
  mutable std::mutex mutex;
  WriteObserver onWrite;
  std::function<void(DeviceAddress, std::span<const std::byte>)> onRead;
  std::function<void(const Allocation&)> onAllocation;
  Mapping regions = Mapping::zeroed(kGranules * sizeof(Region));
  Entries live, freed;
  std::deque<DeviceAddress> freedInOrder;
  uint64_t serial = 0, ownedBytes = 0, capacity = hostCapacity();
  size_t openRanges = 0, hostVisible = 0;
  Entries confined;
  Entries partlyUntouched;  ///< The managed and pinned memory that is not known to be written.
  std::atomic<bool> hasParts = false;
  uint32_t viewer = 1;  ///< The bit of a GPU.

  std::span<Region> regionsOf(const Entry& entry) const {
    const uint64_t first = granuleOf(entry.base), last = granuleOf(entry.end() - (entry.size == 0 ? 0 : 1));
    return {reinterpret_cast<Region*>(regions.data()) + first, last < first ? 0 : last - first + 1};
  }

  /// Kernels reach the other stretches of a granule by the slow path.
  void showToViewer(const Entry& entry) const {
    DeviceAddress granule = entry.base;
    for (Region& region : regionsOf(entry)) {
      region = openStretchFrom(entry, granule, viewer, true);
      granule += DeviceAddress{1} << kGranuleBits;
    }
  }

  Handle add(const std::shared_ptr<Entry>& entry, bool written) {
    entry->serial = ++serial;
    if (isHostVisible(*entry)) ++hostVisible;
    if (shadowed) entry->shadow = std::make_shared<Shadow>(entry->size, written, entry->isOpen);
    if (shadowed && !entry->shadow->isComplete() && entry->isOpen) partlyUntouched[entry->base] = entry;
    // Host memory may share a granule with an earlier allocation. Then kernels reach it by the slow path.
    for (Region& region : regionsOf(*entry)) {
      if (region.allocation == nullptr) region = {entry->base, entry->size, entry->bytes, entry.get()};
    }
    freed.erase(entry->base);
    return live[entry->base] = entry;
  }

  bool place(Entry& entry) {
    const std::optional<DeviceAddress> base = arena.take(entry.size);
    entry.base = base.value_or(0);
    return entry.inArena = base.has_value();
  }

  bool placeAndBack(Entry& entry, bool hostSeesIt) {
    if (hostSeesIt && openRanges == kMostOpenRanges) {
      const bool backed = back(entry);
      entry.base = reinterpret_cast<DeviceAddress>(entry.bytes);
      return backed;
    }
    if (!place(entry)) return false;
    if (hostSeesIt && Arena::open(entry.base, entry.size + 1)) {
      entry.bytes = reinterpret_cast<std::byte*>(entry.base);
      entry.isOpen = true;
      ++openRanges;
    } else if (hostSeesIt || !back(entry)) {
      arena.giveBack(entry.base);
    }
    return entry.bytes != nullptr;
  }

  void remember(const std::shared_ptr<Entry>& entry) {
    freed[entry->base] = entry;
    freedInOrder.push_back(entry->base);
    if (freedInOrder.size() <= kFreedRemembered) return;
    freed.erase(freedInOrder.front());
    freedInOrder.pop_front();
  }
};

Memory::Memory(bool shadowed) : Memory(std::make_unique<State>(shadowed)) {}

Memory::Memory(std::unique_ptr<State> state)
    : state_(std::move(state)), regions_(reinterpret_cast<const Region*>(state_->regions.data())) {
  if (regions_ == nullptr) throw InputError("the host has no memory for the table of the GPU's allocations");
}

Memory::~Memory() = default;

Memory::Handle Memory::allocate(size_t size, MemoryKind kind, HostSite site, std::string name) {
  const std::lock_guard lock(state_->mutex);
  if (size > state_->capacity - state_->ownedBytes) return nullptr;
  const auto entry = std::make_shared<Entry>(Allocation{0, size, nullptr, kind, std::move(name), site});
  const bool hostSeesIt = kind == MemoryKind::Managed || kind == MemoryKind::Pinned;
  if (!state_->placeAndBack(*entry, hostSeesIt)) return nullptr;
  entry->isOwned = true;
  state_->ownedBytes += size;
  if (state_->onAllocation) state_->onAllocation(*entry);
  return state_->add(entry, kind != MemoryKind::Device && kind != MemoryKind::Heap && !entry->isOpen);
}

Memory::Handle Memory::reserve(size_t size, HostSite site) {
  const std::lock_guard lock(state_->mutex);
  const auto entry = std::make_shared<Entry>(Allocation{0, size, nullptr, MemoryKind::Device, {}, site});
  return state_->placeAndBack(*entry, false) ? state_->add(entry, false) : nullptr;
}

Memory::Handle Memory::adopt(void* bytes, size_t size, MemoryKind kind, HostSite site, std::string name) {
  const std::lock_guard lock(state_->mutex);
  const auto base = reinterpret_cast<DeviceAddress>(bytes);
  const auto below = atOrBelow(state_->live, base + std::max<size_t>(size, 1) - 1);
  if (below && (below->end() > base || below->base == base)) return nullptr;
  return state_->add(
      std::make_shared<Entry>(Allocation{base, size, static_cast<std::byte*>(bytes), kind, std::move(name), site}),
      true);
}

bool Memory::moveToFile(DeviceAddress base, int file) {
  const std::lock_guard lock(state_->mutex);
  Entry& entry = *state_->live.at(base);
  Mapping shared = Mapping::ofFile(file, entry.size, &entry.mapping);
  if (!shared) return false;
  entry.mapping = std::move(shared);
  entry.bytes = entry.mapping.data();
  for (Region& region : state_->regionsOf(entry)) region.bytes = entry.bytes;
  if (entry.confinement) state_->showToViewer(entry);
  if (entry.shadow) entry.shadow = std::make_shared<Shadow>(entry.size, true);
  return true;
}

Memory::Handle Memory::mapFile(int file, size_t size, HostSite site) {
  const std::lock_guard lock(state_->mutex);
  const auto entry = std::make_shared<Entry>(Allocation{0, size, nullptr, MemoryKind::Device, {}, site});
  entry->mapping = Mapping::ofFile(file, size);
  entry->bytes = entry->mapping.data();
  return entry->mapping && state_->place(*entry) ? state_->add(entry, true) : nullptr;
}

bool Memory::release(DeviceAddress base, HostSite site) {
  const std::lock_guard lock(state_->mutex);
  const auto node = state_->live.extract(base);
  if (!node) return false;
  Entry& entry = *node.mapped();
  for (Region& region : state_->regionsOf(entry)) {
    if (region.allocation == &entry) region = {};
  }
  if (isHostVisible(entry)) --state_->hostVisible;
  state_->confined.erase(base);
  state_->partlyUntouched.erase(base);
  if (entry.isOwned) state_->ownedBytes -= entry.size;
  if (entry.isOpen) {
    Arena::close(base, entry.size + 1);
    --state_->openRanges;
  }
  if (entry.inArena) {
    state_->arena.giveBack(base);
    state_->remember(node.mapped());
  }
  entry.freed = true;
  entry.freedAt = site;
  if (entry.isOwned && state_->onAllocation) state_->onAllocation(entry);
  entry.bytes = nullptr;
  entry.shadow.reset();
  entry.mapping = {};
  entry.heapBlock.reset();
  return true;
}

Memory::Handle Memory::find(DeviceAddress address) const {
  const std::lock_guard lock(state_->mutex);
  const Handle below = atOrBelow(state_->live, address);
  return below && below->holds(address) ? below : nullptr;
}

void Memory::confine(DeviceAddress base, Confinement confinement) {
  const std::lock_guard lock(state_->mutex);
  Entry& entry = *(state_->confined[base] = state_->live.at(base));
  entry.confinement = std::move(confinement);
  state_->showToViewer(entry);
}

void Memory::viewFrom(size_t gpu) {
  const std::lock_guard lock(state_->mutex);
  if (std::exchange(state_->viewer, 1U << gpu) == 1U << gpu) return;
  for (const auto& [base, entry] : state_->confined) state_->showToViewer(*entry);
}

Region Memory::regionAround(DeviceAddress address, bool toWrite) const {
  const std::lock_guard lock(state_->mutex);
  const auto below = atOrBelow(state_->live, address);
  const Region region = below ? openStretchFrom(*below, address, state_->viewer, toWrite) : Region{};
  return address - region.base < region.size ? region : Region{};
}

std::optional<Confinement> Memory::confinementAt(DeviceAddress address) const {
  if (regionAround(address).allocation != nullptr) return std::nullopt;
  const std::lock_guard lock(state_->mutex);
  const auto below = atOrBelow(state_->confined, address);
  return below && below->holds(address) ? below->confinement : std::nullopt;
}

bool Memory::isOpen(DeviceAddress address, size_t size) const {
  const std::lock_guard lock(state_->mutex);
  const auto below = atOrBelow(state_->live, address);
  const Region region = below ? openStretchFrom(*below, address, UINT32_MAX, false) : Region{};
  return address >= region.base && address + size <= region.base + region.size;
}

Memory::Handle Memory::nearest(DeviceAddress address) const {
  if (Handle holder = find(address); holder || !isReserved(address)) return holder;
  const std::lock_guard lock(state_->mutex);
  Handle best;
  for (const Entries* entries : {&state_->live, &state_->freed}) {
    const auto above = entries->upper_bound(address);
    for (const Handle candidate : {atOrBelow(*entries, address), above == entries->end() ? nullptr : above->second}) {
      if (candidate && (!best || distance(*candidate, address) < distance(*best, address))) best = candidate;
    }
  }
  return best;
}

bool Memory::isReserved(DeviceAddress address) const noexcept { return state_->arena.holds(address); }

bool Memory::hasHostVisible() const {
  const std::lock_guard lock(state_->mutex);
  return state_->hostVisible != 0;
}

Parts* Memory::divide(const Allocation& allocation) {
  if (!allocation.shadow) return nullptr;
  state_->hasParts = true;
  return &allocation.shadow->parts;
}

bool Memory::hasParts() const { return state_->hasParts; }

void Memory::noteHostWrites() {
  const std::lock_guard lock(state_->mutex);
  std::erase_if(state_->partlyUntouched, [](const auto& known) {
    Entry& entry = *known.second;
    entry.pagesLookedAt < kMostPagesLookedAt ? lookForHostWrites(entry) : entry.shadow->markWritten(0, entry.size);
    return entry.shadow->isComplete();
  });
}

std::vector<Memory::Handle> Memory::allocations() const {
  const std::lock_guard lock(state_->mutex);
  std::vector<std::shared_ptr<Entry>> entries;
  entries.reserve(state_->live.size());
  for (const auto& [base, entry] : state_->live) entries.push_back(entry);
  std::ranges::sort(entries, {}, &Entry::serial);
  return {entries.begin(), entries.end()};
}

void Memory::onWrite(WriteObserver observer) { state_->onWrite = std::move(observer); }

void Memory::onRead(std::function<void(DeviceAddress, std::span<const std::byte>)> observer) {
  state_->onRead = std::move(observer);
}

void Memory::onAllocation(std::function<void(const Allocation&)> observer) {
  state_->onAllocation = std::move(observer);
}

std::unique_ptr<Memory> Memory::view(const std::function<std::byte*(const Allocation&)>& bytesOf) const {
  const std::lock_guard lock(state_->mutex);
  std::unique_ptr<Memory> view(new Memory(std::make_unique<State>(false, state_->sharedArena)));
  view->state_->viewer = state_->viewer;
  for (const auto& [base, original] : state_->live) {
    const auto entry = std::make_shared<Entry>(static_cast<const Allocation&>(*original));
    entry->bytes = bytesOf(*original);
    if (entry->bytes == nullptr) continue;
    entry->shadow = nullptr;
    view->state_->add(entry, true);
    if (original->confinement) view->confine(base, *original->confinement);
  }
  return view;
}

bool Memory::write(DeviceAddress to, std::span<const std::byte> from) {
  if (from.empty()) return true;
  const Handle target = find(to);
  if (!target || !target->holds(to, from.size())) return false;
  std::memmove(target->bytesAt(to), from.data(), from.size());
  if (target->shadow) target->shadow->markWritten(to - target->base, from.size());
  if (state_->onWrite) state_->onWrite(target, to, from.size(), 0, {});
  return true;
}

bool Memory::read(std::span<std::byte> to, DeviceAddress from) const {
  if (to.empty()) return true;
  const Handle source = find(from);
  if (!source || !source->holds(from, to.size())) return false;
  std::memmove(to.data(), source->bytesAt(from), to.size());
  if (state_->onRead) state_->onRead(from, to);
  return true;
}

bool Memory::copy(DeviceAddress to, DeviceAddress from, size_t size) {
  if (size == 0) return true;
  const Handle target = find(to), source = find(from);
  if (!target || !source || !target->holds(to, size) || !source->holds(from, size)) return false;
  if (source->shadow && isHostVisible(*source) && !source->shadow->isComplete()) noteHostWrites();
  std::memmove(target->bytesAt(to), source->bytesAt(from), size);
  if (target->shadow) target->shadow->copyWritten(to - target->base, *source->shadow, from - source->base, size);
  if (state_->onWrite) state_->onWrite(target, to, size, from, {});
  return true;
}

bool Memory::fill(DeviceAddress to, std::span<const std::byte> pattern, size_t repeats) {
  size_t size = 0;
  if (__builtin_mul_overflow(pattern.size(), repeats, &size)) return false;
  if (size == 0) return true;
  const Handle target = find(to);
  if (!target || !target->holds(to, size)) return false;
  std::byte* bytes = target->bytesAt(to);
  if (pattern.size() == 1) {
    std::memset(bytes, std::to_integer<int>(pattern[0]), size);
  } else {
    for (size_t i = 0; i < repeats; ++i) std::ranges::copy(pattern, bytes + i * pattern.size());
  }
  if (target->shadow) target->shadow->markWritten(to - target->base, size);
  if (state_->onWrite) state_->onWrite(target, to, size, 0, pattern);
  return true;
}

}  // namespace warpscope
