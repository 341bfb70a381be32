#include "sim/analysis/races/journal.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <utility>

#include "sim/base/host_vectors.hpp"
#include "sim/memory/shadow.hpp"

namespace warpscope::races {
namespace {

constexpr size_t kChunkBytes = size_t{256} << 10;
constexpr size_t kFormsOnSight = 64;
using Values = std::array<uint32_t, kWarpSize>;

uint32_t historyBytesOf(LaneMask lanes, uint32_t bytes) {
  return laneCount(lanes) * std::max(bytes / HistoryLine::kWordBytes, 1U) * uint32_t{sizeof(Cell)};
}

unsigned unitBitsOf(const Launch& launch, const std::vector<SiteWatch>& watches) {
  uint32_t widths = jit::kWidestAccess;
  for (const ptx::Site& site : launch.plan.sites) widths |= watches[site.index].inGlobal ? site.bytes : 0;
  return std::countr_zero(widths);
}

}  // namespace

/// The chunks of earlier launches. Fresh memory would cost a page fault for every few accesses.
class Journal::SpareChunks {
 public:
  /// Never destroyed, since a program may launch kernels while it exits.
  static SpareChunks& instance() {
    static auto& spares = *new SpareChunks;
    return spares;
  }

  std::unique_ptr<Chunk> take() {
    const std::lock_guard lock(mutex_);
    if (chunks_.empty()) return std::make_unique<Chunk>(kChunkBytes);
    std::unique_ptr<Chunk> chunk = std::move(chunks_.back());
    chunks_.pop_back();
    return chunk;
  }

  void put(std::unique_ptr<Chunk> chunk) {
    const std::lock_guard lock(mutex_);
    chunks_.push_back(std::move(chunk));
  }

  /// Histories are about to take the memory that was earned in their place.
  void dropEarned() {
    const std::lock_guard lock(mutex_);
    chunks_.resize(std::min(chunks_.size(), Allowance::kUnearnedBytes / kChunkBytes));
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<Chunk>> chunks_;
};

Journal::Journal(const Launch& launch, const std::vector<SiteWatch>& watches, Allowance& allowance)
    : launch_(launch),
      watches_(watches),
      allowance_(allowance),
      unitBits_(unitBitsOf(launch, watches)),
      owned_(launch.warpsPerBlock()) {}

Journal::~Journal() {
  for (Filled& filled : chunks_) SpareChunks::instance().put(std::move(filled.chunk));
}

Journal::Imprint Journal::imprintOf(const AccessForm& form) const {
  const unsigned first = firstLane(form.lanes);
  Imprint imprint{.firstLane = first,
                  .valueBytes = (std::bit_width(form.lanes) - first) * uint32_t{sizeof(uint32_t)},
                  .historyBytes = historyBytesOf(form.lanes, form.bytes)};
  std::vector<int64_t> starts;
  for (const unsigned lane : LanesOf(form.lanes)) starts.push_back(static_cast<int64_t>(form.bases[lane]) >> unitBits_);
  std::ranges::sort(starts);
  // The lanes are aligned, so two either coincide or lie apart.
  if (std::ranges::adjacent_find(starts) != starts.end()) return imprint;

  const uint32_t units = form.bytes >> unitBits_;
  for (const int64_t start : starts) {
    if (imprint.windows.empty() || start + units > imprint.windows.back().first + TouchedSet::kWordBits)
      imprint.windows.push_back({start, 0});
    imprint.windows.back().bits |= Shadow::lowBits(units) << (start - imprint.windows.back().first);
  }
  return imprint;
}

inline bool Journal::claimBytes(const Access& access, uint32_t form) {
  const Imprint& imprint = imprints_[form];
  if (imprint.windows.empty()) return false;
  const DeviceAddress address = access.origin + access.site.offset;
  const uint64_t block = access.warp.block.index;
  bool areNew = true;
  for (const Imprint::Window& window : imprint.windows)
    areNew &= touched_.add((address >> unitBits_) + window.first, window.bits);

  Owned& owned = owned_[access.warp.index];
  // A load through the read-only cache must not meet even its own thread's store.
  if (!areNew) return owned.has({block, address, form}) && !watches_[access.site.index].isReadOnlyLoad;
  owned.places[owned.count++ % owned.places.size()] = {block, address, form};
  if (!access.shape.allocation->shadow->hasUsedLines()) earned_ += imprint.historyBytes;
  return true;
}

inline std::byte* Journal::append(const Access& access, uint64_t origin, const BlockOrder& order, uint32_t form,
                                  size_t followingBytes) {
  std::byte* const start = chunks_.back().end;
  new (start) Entry{origin,
                    access.warp.block.index,
                    order.now(),
                    order.lastBarrier(),
                    access.site.index,
                    static_cast<uint16_t>(form),
                    static_cast<uint16_t>(access.warp.index)};
  chunks_.back().end = start + paddedSize(followingBytes);
  room_ -= paddedSize(followingBytes);
  return start + sizeof(Entry);
}

bool Journal::add(const Access& access, const BlockOrder& order) {
  const bool isAtomic = access.site.role == ptx::Role::Atomic;
  if (isAtomic ? access.shape.allocation == nullptr : access.shape.pattern == AccessShape::kNoPattern) return false;
  // A kernel may free a block of its heap, and use the address again, before the journal is read.
  const Allocation& allocation = *access.shape.allocation;
  if (allocation.kind == MemoryKind::Heap || allocation.shadow == nullptr) return false;
  if (room_ < sizeof(Entry) + sizeof(Lanes) + sizeof(Values) && !startChunk()) return false;
  if (isAtomic) return addAtomic(access, order);

  // A pattern has no number the first time that it comes, and few others are looked at before it comes again.
  const bool mayHaveForm = access.shape.pattern != AccessShape::kUnnumberedPattern || imprints_.size() < kFormsOnSight;
  const uint32_t form = mayHaveForm ? forms_.numberOf(access) : ptx::kNone;
  if (form == ptx::kNone) return addFormless(access, order);
  if (form == imprints_.size()) [[unlikely]]
    imprints_.push_back(imprintOf(forms_[form]));
  if (!claimBytes(access, form) && !repeatsOwn(access)) return false;

  const Imprint& imprint = imprints_[form];
  const uint32_t valueBytes = access.site.valueEntry != ptx::kNone ? imprint.valueBytes : 0;
  std::byte* const values = append(access, access.origin, order, form, valueBytes);
  // The usual size is a constant, so that it needs no call.
  if (valueBytes == sizeof(Values)) {
    std::memcpy(values, access.values, sizeof(Values));
  } else if (valueBytes != 0) {
    std::memcpy(values, access.values + imprint.firstLane, valueBytes);
  }
  return true;
}

Journal::Lanes Journal::lanesOf(LaneMask active, LaneMask continuing, const uint64_t* bases) {
  Lanes lanes{active, continuing};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) lanes.distances[lane] = static_cast<int32_t>(bases[lane]);
  return lanes;
}

/// One access may have had a form and the other none, though they are the same.
[[gnu::noinline]] bool Journal::repeatsOwn(const Access& access) const {
  if (watches_[access.site.index].isReadOnlyLoad) return false;
  const Lanes lanes = lanesOf(access.lanes, 0, access.bases);
  const auto isHere = [&](const Owned::Place& place) {
    return place.block == access.warp.block.index && place.address == access.origin + access.site.offset;
  };
  return std::ranges::any_of(formless_,
                             [&](const Formless& own) {
                               return isHere(own.place) && own.warp == access.warp.index &&
                                      own.bytes == access.site.bytes && own.lanes.active == lanes.active &&
                                      own.lanes.distances == lanes.distances;
                             }) ||
         std::ranges::any_of(owned_[access.warp.index].places, [&](const Owned::Place& place) {
           if (!isHere(place)) return false;
           const AccessForm& form = forms_[place.form];
           return form.bytes == access.site.bytes && lanesOf(form.lanes, 0, form.bases.data()) == lanes;
         });
}

[[gnu::noinline]] bool Journal::addFormless(const Access& access, const BlockOrder& order) {
  const Lanes lanes = lanesOf(access.lanes, access.shape.continuing, access.bases);
  if (claimLanes(access)) {
    formless_[formlessCount_++ % formless_.size()] = {
        {access.warp.block.index, access.origin + access.site.offset}, access.warp.index, access.site.bytes, lanes};
    if (!access.shape.allocation->shadow->hasUsedLines()) earned_ += historyBytesOf(access.lanes, access.site.bytes);
  } else if (!repeatsOwn(access)) {
    return false;
  }
  const bool hasValues = access.site.valueEntry != ptx::kNone;
  std::byte* const rest =
      append(access, access.origin, order, kFormless, sizeof lanes + (hasValues ? sizeof(Values) : 0));
  std::memcpy(rest, &lanes, sizeof lanes);
  if (hasValues) std::memcpy(rest + sizeof lanes, access.values, sizeof(Values));
  return true;
}

/// Atomics whose scope is the whole card cannot race with each other.
[[gnu::noinline]] bool Journal::addAtomic(const Access& access, const BlockOrder& order) {
  const Allocation& allocation = *access.shape.allocation;
  if (watches_[access.site.index].scope < ptx::Scope::Gpu || allocation.size > INT32_MAX) return false;
  const uint64_t origin = access.origin + access.bases[firstLane(access.lanes)];
  Lanes lanes{access.lanes};
  LaneMask elsewhere = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    lanes.distances[lane] = static_cast<int32_t>(access.origin + access.bases[lane] - origin);
    elsewhere |= lanes.distances[lane] != 0 ? kLaneBits[lane] : 0;
  }
  // One bit at a time, since atomics of two widths may share some of their units.
  for (const unsigned lane : LanesOf((access.lanes & elsewhere) | laneBit(firstLane(access.lanes)))) {
    const uint64_t first = access.address(lane) >> unitBits_;
    for (uint64_t unit = first; unit < first + (access.site.bytes >> unitBits_); ++unit) {
      if (touchedByAtomics_.add(unit, 1) && !touched_.add(unit, 1)) return false;
    }
  }
  std::memcpy(append(access, origin, order, kFormless, sizeof lanes), &lanes, sizeof lanes);
  return true;
}

/// Neighbouring lanes go into the bitmap together.
inline bool Journal::claimLanes(const Access& access) {
  const uint64_t units = access.site.bytes >> unitBits_;
  uint64_t first = access.address(firstLane(access.lanes)) >> unitBits_, bits = 0;
  bool areNew = true;
  for (const unsigned lane : LanesOf(access.lanes)) {
    const uint64_t unit = access.address(lane) >> unitBits_;
    if (unit - first > TouchedSet::kWordBits - units)
      areNew &= touched_.add(std::exchange(first, unit), std::exchange(bits, 0));
    const uint64_t own = Shadow::lowBits(units) << (unit - first);
    areNew &= (bits & own) == 0;
    bits |= own;
  }
  return touched_.add(first, bits) && areNew;
}

bool Journal::startChunk() {
  const size_t bitmap = touched_.bytesInUse() + touchedByAtomics_.bytesInUse();
  const auto cost = static_cast<int64_t>(kChunkBytes + bitmap - std::exchange(paidForBitmap_, bitmap)) -
                    static_cast<int64_t>(std::exchange(earned_, 0));
  if (allowance_.bytes.fetch_sub(cost, std::memory_order_relaxed) < cost) return false;
  std::unique_ptr<Chunk> chunk = SpareChunks::instance().take();
  std::byte* const start = chunk->data();
  chunks_.push_back({std::move(chunk), start});
  room_ = kChunkBytes;
  return true;
}

bool Journal::areApart(std::span<Journal* const> journals) {
  if (!std::ranges::all_of(journals, &Journal::isOpen)) return false;
  if (journals.size() <= 1) return true;
  Journal& all = *journals.front();
  for (Journal* journal : journals) {
    journal->touched_.removeAll(journal->touchedByAtomics_);
    if (journal == &all) continue;
    if (!all.touched_.addAll(journal->touched_)) return false;
    all.touchedByAtomics_.addAll(journal->touchedByAtomics_);
  }
  return all.touched_.addAll(all.touchedByAtomics_);
}

void Journal::close(const std::function<void(const Access&, BlockOrder&)>& check) {
  if (!std::exchange(isOpen_, false)) return;
  // The other journals will have to be checked too, and their own threads can do that side by side.
  allowance_.bytes.store(INT64_MIN / 2, std::memory_order_relaxed);
  touched_.clear();
  touchedByAtomics_.clear();
  SpareChunks& spares = SpareChunks::instance();
  spares.dropEarned();

  // No other access of its block conflicts with an entry, so it does not matter whom its own thread follows.
  BlockOrder order;
  order.start(0, launch_.threadsPerBlock());
  Values values{};
  AccessForm formless{};
  for (Filled& filled : std::exchange(chunks_, {})) {
    for (const std::byte* at = filled.chunk->data(); at != filled.end;) {
      Entry entry{};
      std::memcpy(&entry, at, sizeof entry);
      const ptx::Site& site = launch_.plan.sites[entry.site];
      const bool hasValues = site.valueEntry != ptx::kNone && site.role != ptx::Role::Atomic;
      const std::byte* rest = at + sizeof entry;
      unsigned firstValue = 0;
      uint32_t valueBytes = sizeof(Values);
      if (entry.form == kFormless) {
        Lanes lanes{};
        std::memcpy(&lanes, std::exchange(rest, rest + sizeof lanes), sizeof lanes);
        formless = {lanes.active, lanes.continuing, site.bytes, ptx::Space::Global};
        std::ranges::copy(lanes.distances, formless.bases.begin());
      } else {
        firstValue = imprints_[entry.form].firstLane;
        valueBytes = imprints_[entry.form].valueBytes;
      }
      if (hasValues) std::memcpy(&values[firstValue], std::exchange(rest, rest + valueBytes), valueBytes);
      at += paddedSize(rest - at - sizeof entry);

      const WarpId warp{{entry.block}, entry.warp};
      order.rewind(entry.now, entry.lastBarrier);
      const AccessForm& form = entry.form == kFormless ? formless : forms_[entry.form];
      check(form.at(warp, site, entry.origin, hasValues ? values.data() : nullptr), order);
    }
    spares.put(std::move(filled.chunk));
    spares.dropEarned();
  }
}

}  // namespace warpscope::races
