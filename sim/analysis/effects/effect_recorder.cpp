#include "sim/analysis/effects/effect_recorder.hpp"

#include <algorithm>

#include "sim/analysis/effects/chunks.hpp"

namespace warpscope {
namespace {

constexpr size_t kMostRecordedAllocations = 1024;

bool isInDeviceMemory(const Access& access) {
  return access.space == ptx::Space::Global || access.space == ptx::Space::Constant;
}

}  // namespace

class EffectRecorder::Watcher final : public Listener {
 public:
  explicit Watcher(EffectRecorder& recorder) : recorder_(recorder), lastOfSite_(recorder.launch_.plan.sites.size()) {}

  unsigned interests() const override { return kAccesses | (recorder_.hasTotals_ ? kAccessTotals : 0U); }

  Attention accessed(const Access& access) override {
    if (!isInDeviceMemory(access) || isCoveredByTotals(access.site) || !recorder_.isRecordable_)
      return Attention::Never;
    note(access, {});
    return Attention::Always;
  }

  void tallied(const Access& access, const Repeats& repeats) override {
    if (isInDeviceMemory(access) && isCoveredByTotals(access.site) && recorder_.isRecordable_) note(access, repeats);
  }

  void handIn() const {
    for (const auto& [use, share] : shares_) {
      use->read.include(share.read.first, share.read.end);
      use->written.include(share.written.first, share.written.end);
    }
  }

 private:
  /// This host thread's part in a `Use`.
  struct Share {
    const Allocation* allocation = nullptr;
    uint64_t* writtenBits = nullptr;
    MemoryRange read, written;
  };

  bool isCoveredByTotals(const ptx::Site& site) const { return recorder_.hasTotals_ && site.role == ptx::Role::Load; }

  void note(const Access& access, const Repeats& repeats) {
    const ptx::Site& site = access.site;
    access.forEachRun([&](unsigned lane, unsigned count) {
      Share* const share = shareAt(site, access.address(lane));
      if (share == nullptr) return;
      const size_t first = access.address(lane) - share->allocation->base, end = first + size_t{count} * site.bytes;
      if (site.role != ptx::Role::Store) share->read.include(first + repeats.lowestShift, end + repeats.highestShift);
      if (site.role == ptx::Role::Load) return;
      share->written.include(first, end);
      forEachChunkBetween(first, end, [&](size_t chunk, uint64_t bits) {
        const std::atomic_ref word(share->writtenBits[chunk]);
        if ((word.load(std::memory_order_relaxed) & bits) != bits) word.fetch_or(bits, std::memory_order_relaxed);
      });
    });
  }

  Share* shareAt(const ptx::Site& site, DeviceAddress address) {
    Share*& last = lastOfSite_[site.index];
    if (last != nullptr && last->allocation->holds(address)) return last;
    Use* const use = recorder_.useAt(address);
    // The host may take part in atomic and volatile accesses while the launch runs.
    if (use == nullptr || (site.ordered && isHostVisible(*use->read.allocation))) {
      recorder_.isRecordable_ = false;
      return nullptr;
    }
    return last = &shares_.try_emplace(use, Share{use->read.allocation.get(), use->writtenBits.data()}).first->second;
  }

  EffectRecorder& recorder_;
  std::map<Use*, Share> shares_;
  std::vector<Share*> lastOfSite_;
};

EffectRecorder::Use::Use(const Memory::Handle& allocation)
    : read{allocation}, written{allocation}, writtenBits(allocation->size / Shadow::kChunkBytes + 1) {}

bool EffectRecorder::Use::isUpdated() const {
  uint64_t both = 0;
  forEachChunkBetween(std::max(read.first, written.first), std::min(read.end, written.end),
                      [&](size_t chunk, uint64_t bits) { both |= writtenBits[chunk] & bits; });
  return both != 0;
}

EffectRecorder::EffectRecorder(const Launch& launch, bool hasTotals, const std::vector<MemoryRange>& updatedRanges)
    : launch_(launch), hasTotals_(hasTotals) {
  for (const MemoryRange& range : updatedRanges) {
    if (!range.allocation->freed) before_.emplace_back(range);
  }
}

EffectRecorder::~EffectRecorder() = default;

Listener& EffectRecorder::addListener() { return watchers_.emplace_back(*this); }

EffectRecorder::Use* EffectRecorder::useAt(DeviceAddress address) {
  const Memory::Handle allocation = launch_.memory.find(address);
  const std::lock_guard lock(mutex_);
  if (!allocation || uses_.size() == kMostRecordedAllocations) return nullptr;
  return &uses_.try_emplace(allocation->base, allocation).first->second;
}

void EffectRecorder::finish(LaunchResults& /*results*/) {
  for (const Watcher& watcher : watchers_) watcher.handIn();
  for (const auto& [base, use] : uses_) {
    // A repeat could not carry on the values that come from unwritten memory, nor see that a pool was cut anew.
    const Allocation& allocation = *use.read.allocation;
    if (allocation.freed ||
        (allocation.shadow && (allocation.shadow->hasOrigins() || allocation.shadow->parts.hasMarkedPieces())))
      isRecordable_ = false;
  }
}

size_t EffectRecorder::bytes() const {
  size_t sum = 0;
  for (const auto& [base, use] : uses_) sum += use.read.size() + use.written.size();
  return sum + sum / 8;
}

std::vector<MemoryRange> EffectRecorder::updatedRanges() const {
  std::vector<MemoryRange> ranges;
  for (const auto& [base, use] : uses_) {
    if (use.isUpdated()) ranges.push_back(use.read);
  }
  return ranges;
}

std::optional<MemoryEffect> EffectRecorder::takeEffect() {
  MemoryEffect effect{.bytes = bytes()};
  for (const MemoryRange& updated : updatedRanges()) {
    const auto copy = std::ranges::find_if(before_, [&](const Snapshot& snapshot) {
      const MemoryRange& range = snapshot.range();
      return range.allocation == updated.allocation && range.first <= updated.first && updated.end <= range.end;
    });
    if (copy == before_.end()) return std::nullopt;
    effect.bytes += copy->range().size() - updated.size();
    effect.inputs.push_back(std::move(*copy));
  }
  for (const auto& [base, use] : uses_) {
    if (!use.read.empty() && !use.isUpdated()) effect.inputs.emplace_back(use.read);
    if (!use.written.empty()) effect.outputs.emplace_back(use.written, use.writtenBits.data());
  }
  return effect;
}

}  // namespace warpscope
