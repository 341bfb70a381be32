#include "sim/analysis/races/journal.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <utility>

#include "sim/memory/shadow.hpp"

namespace warpscope::races {
namespace {

constexpr size_t kChunkBytes = size_t{256} << 10;
using Values = std::array<uint32_t, kWarpSize>;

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
  const uint32_t cellsPerLane = std::max(form.bytes / HistoryLine::kWordBytes, 1U);
  Imprint imprint{.firstLane = first,
                  .valueBytes = (std::bit_width(form.lanes) - first) * uint32_t{sizeof(uint32_t)},
                  .historyBytes = laneCount(form.lanes) * cellsPerLane * uint32_t{sizeof(Cell)}};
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

bool Journal::add(const Access& access, const BlockOrder& order) {
  const uint32_t form = forms_.numberOf(access);
  if (form == ptx::kNone) return false;
  if (form == imprints_.size()) [[unlikely]]
    imprints_.push_back(imprintOf(forms_[form]));
  // A kernel may free a block of its heap, and use the address again, before the journal is read.
  const Allocation& allocation = *access.shape.allocation;
  if (allocation.kind == MemoryKind::Heap || allocation.shadow == nullptr || !claimBytes(access, form)) return false;
  if (room_ < sizeof(Entry) + sizeof(Values) && !startChunk()) return false;

  std::byte* const start = chunks_.back().end;
  new (start) Entry{access.origin,
                    access.warp.block.index,
                    order.now(),
                    order.lastBarrier(),
                    access.site.index,
                    static_cast<uint16_t>(form),
                    static_cast<uint16_t>(access.warp.index)};
  size_t size = sizeof(Entry);
  if (access.site.valueEntry != ptx::kNone) {
    const Imprint& imprint = imprints_[form];
    // The usual size is a constant, so that it needs no call.
    if (imprint.valueBytes == sizeof(Values)) {
      std::memcpy(start + size, access.values, sizeof(Values));
    } else {
      std::memcpy(start + size, access.values + imprint.firstLane, imprint.valueBytes);
    }
    size = paddedSize(imprint.valueBytes);
  }
  chunks_.back().end = start + size;
  room_ -= size;
  return true;
}

bool Journal::startChunk() {
  const size_t bitmap = touched_.bytesInUse();
  const auto cost = static_cast<int64_t>(kChunkBytes + bitmap - std::exchange(paidForBitmap_, bitmap)) -
                    static_cast<int64_t>(std::exchange(earned_, 0));
  if (allowance_.bytes.fetch_sub(cost, std::memory_order_relaxed) < cost) return false;
  std::unique_ptr<Chunk> chunk = SpareChunks::instance().take();
  std::byte* const start = chunk->data();
  chunks_.push_back({std::move(chunk), start});
  room_ = kChunkBytes;
  return true;
}

void Journal::close(const std::function<void(const Access&, BlockOrder&)>& check) {
  if (!std::exchange(isOpen_, false)) return;
  // The other journals will have to be checked too, and their own threads can do that side by side.
  allowance_.bytes.store(INT64_MIN / 2, std::memory_order_relaxed);
  touched_.clear();
  SpareChunks& spares = SpareChunks::instance();
  spares.dropEarned();

  // No other thread of its block has touched an entry's bytes, so it does not matter whom its own thread follows.
  BlockOrder order;
  order.start(0, launch_.threadsPerBlock());
  Values values{};
  for (Filled& filled : std::exchange(chunks_, {})) {
    for (const std::byte* at = filled.chunk->data(); at != filled.end;) {
      Entry entry{};
      std::memcpy(&entry, at, sizeof entry);
      const ptx::Site& site = launch_.plan.sites[entry.site];
      const Imprint& imprint = imprints_[entry.form];
      const uint32_t valueBytes = site.valueEntry != ptx::kNone ? imprint.valueBytes : 0;
      std::memcpy(&values[imprint.firstLane], at + sizeof entry, valueBytes);
      at += paddedSize(valueBytes);

      const WarpId warp{{entry.block}, entry.warp};
      order.rewind(entry.now, entry.lastBarrier);
      check(forms_[entry.form].at(warp, site, entry.origin, valueBytes != 0 ? values.data() : nullptr), order);
    }
    spares.put(std::move(filled.chunk));
    spares.dropEarned();
  }
}

}  // namespace warpscope::races
