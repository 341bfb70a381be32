#include "sim/timing/traffic_meter.hpp"

#include <algorithm>
#include <bit>

#include "sim/device/access_cost.hpp"
#include "sim/ptx/mbarrier.hpp"
#include "sim/timing/atomic_turns.hpp"

namespace warpscope::timing {
namespace {

using ptx::Role;
using ptx::Space;

// These bound the time and the memory that examining takes.
constexpr uint64_t kMostSamples = 32, kFewestBlocksPerSample = 32;
constexpr uint32_t kExaminedPerBlock = 8192;

constexpr uint64_t kMostPeriods = 16;
/// L1 looks up this many lines in a cycle.
constexpr unsigned kLinesPerWavefront = 4;
constexpr unsigned kFewestJumpsBack = 5;

uint64_t scramble(uint64_t value) { return value * 0x9E3779B97F4A7C15 >> 32; }

template <typename Counts>
void addEach(Counts& sums, const Counts& added) {
  if constexpr (requires { sums.resize(0); }) sums.resize(std::max(sums.size(), added.size()));
  for (size_t i = 0; i < added.size(); ++i) sums[i] += added[i];
}

/// Two slices of L2 share each KiB, and take turns every 256 bytes. This was fitted to the times of histograms.
uint64_t sliceOf(uint64_t offset) { return offset / 1024 * 2 + offset / 256 % 2; }

unsigned burstsOf(unsigned sectors) { return (sectors | sectors >> 1) & 0b0101; }

/// One lane stands for the request, and another in each warp.
void noteWhereAtomicGoes(const Access& access, uint64_t period, ArrayUse& array) {
  const unsigned from = scramble(access.warp.block.index * kWarpSize + access.warp.index) % kWarpSize;
  const uint64_t offset = access.address((from + firstLane(std::rotr(access.lanes, from))) % kWarpSize) - array.base;
  const auto note = [&](std::vector<uint64_t>& counts, uint64_t place) {
    counts.resize(std::max(counts.size(), (period + 1) * kAtomicCounters));
    ++counts[period * kAtomicCounters + scramble(place) % kAtomicCounters];
  };
  note(array.atomicsBySlice, sliceOf(offset));
  if (access.site.instruction->type().isFloat()) note(array.floatAtomicsBySector, offset / kSectorBytes);
}

}  // namespace

void Requests::add(const Requests& other) {
  using R = Requests;
  for (const auto sum :
       {&R::count, &R::examined, &R::wavefronts, &R::bytes, &R::sectors, &R::partialLines, &R::turns, &R::scattered,
        &R::missed, &R::waited, &R::missedLines, &R::newSectors, &R::newBursts, &R::newLines, &R::knownSectors}) {
    this->*sum += other.*sum;
  }
  addEach(reusedSectors, other.reusedSectors);
}

void MemoryUse::add(const MemoryUse& other) {
  for (const auto& [base, theirs] : other.arrays) {
    const auto [entry, isNew] = arrays.try_emplace(base, theirs);
    if (isNew) continue;
    ArrayUse& ours = entry->second;
    ours.first = std::min(ours.first, theirs.first);
    ours.last = std::max(ours.last, theirs.last);
    for (const auto kind : {&ArrayUse::loads, &ArrayUse::stores, &ArrayUse::atomics}) (ours.*kind).add(theirs.*kind);
    addEach(ours.atomicsBySlice, theirs.atomicsBySlice);
    addEach(ours.floatAtomicsBySector, theirs.floatAtomicsBySector);
  }
  sharedAtomics.add(other.sharedAtomics);
  sharedRetries.add(other.sharedRetries);
  local.add(other.local);
  newLines += other.newLines;
  addEach(reusedLines, other.reusedLines);
}

TrafficMeter::TrafficMeter(const Launch& launch, const Occupancy& occupancy)
    : launch_(launch),
      blocksPerSample_(std::max(kFewestBlocksPerSample, launch.grid.count() / kMostSamples)),
      blocksPerPeriod_(
          std::max(uint64_t{occupancy.smCount} * occupancy.blocksPerSm, launch.grid.count() / kMostPeriods + 1)),
      examinedPerWarp_(kExaminedPerBlock / launch.warpsPerBlock()),
      lastArrays_(launch.plan.sites.size()) {}

void TrafficMeter::blockStarted(BlockId block) {
  if (block.slot >= samples_.size()) samples_.resize(block.slot + 1);
  // One block of each stretch of the grid, at a place that keeps out of step with the grid's rows.
  const uint64_t stretch = block.index / blocksPerSample_, start = stretch * blocksPerSample_;
  const uint64_t length = std::min(blocksPerSample_, launch_.grid.count() - start);
  const bool isRemnant = stretch > 0 && 2 * length < blocksPerSample_;
  if (!isRemnant && block.index - start == scramble(stretch) % length) samples_[block.slot].emplace();
}

void TrafficMeter::count(const Access& access, const Repeats& repeats) {
  const ptx::Site& site = access.site;
  if (access.space == Space::Local) use_.local.add(access.addresses(), site.role == Role::Load, repeats.times);
  if (Requests* requests = requestsLike(access)) requests->count += repeats.times;
  if (access.space != Space::Global) return;

  ArrayUse& array = arrayOf(access);
  const uint64_t low = access.address(firstLane(access.lanes)) - array.base;
  const uint64_t high = access.address(std::bit_width(access.lanes) - 1) - array.base;
  array.first = std::min(array.first, std::min(low, high) + repeats.lowestShift);
  array.last = std::max(array.last, std::max(low, high < array.size ? high : 0) + repeats.highestShift);
  if (site.role == Role::Atomic) noteWhereAtomicGoes(access, access.warp.block.index / blocksPerPeriod_, array);
}

Requests* TrafficMeter::requestsLike(const Access& access) {
  const Role role = access.site.role;
  if (access.space == Space::Shared && role == Role::Atomic && !ptx::usesMbarrier(*access.site.instruction)) {
    return isRetried(access.site) ? &use_.sharedRetries : &use_.sharedAtomics;
  }
  if (access.space != Space::Global || access.site.cardBytes == 0) return nullptr;
  ArrayUse& array = arrayOf(access);
  return role == Role::Load ? &array.loads : role == Role::Store ? &array.stores : &array.atomics;
}

ArrayUse& TrafficMeter::arrayOf(const Access& access) {
  const DeviceAddress address = access.address(firstLane(access.lanes));
  ArrayUse*& last = lastArrays_[access.site.index];
  if (last != nullptr && address - last->base < last->size) return *last;

  const Allocation* allocation = launch_.memory.locate(address);
  // The pieces of a kernel's heap count as one array, which only requests that start in it use.
  const bool isPiece = allocation == nullptr || allocation->kind == MemoryKind::Heap;
  const ArrayUse found =
      isPiece ? ArrayUse{.size = 0}
              : ArrayUse{allocation->base, allocation->size,
                         allocation->kind == MemoryKind::Pinned || allocation->kind == MemoryKind::Registered};
  return *(last = &use_.arrays.try_emplace(found.base, found).first->second);
}

bool TrafficMeter::examine(const Access& access) {
  std::optional<Sample>& sample = samples_[access.warp.block.slot];
  if (!sample || sample->requestsOfWarp[access.warp.index] == examinedPerWarp_) return true;
  Requests* const requests = requestsLike(access);
  if (requests == nullptr) return false;
  ++sample->requestsOfWarp[access.warp.index];
  ++requests->examined;
  if (access.space == Space::Global) {
    examineInGlobal(access, *requests, *sample);
  } else {
    requests->turns += isCombined(access.site) ? 1 : sharedTurnsOf(access.site, access.addresses());
  }
  return true;
}

void TrafficMeter::examineInGlobal(const Access& access, Requests& requests, Sample& sample) {
  const TouchedLines& touched = touchedLines_.of(access);
  const uint64_t firstLine = access.address(firstLane(access.lanes)) / kLineBytes;
  const bool loads = access.site.role == Role::Load;
  // On the card a block's warps advance together, so a warp's own count of requests can stand for the time.
  const uint16_t now = sample.requestsOfWarp[access.warp.index];
  const uint64_t newBefore = requests.newSectors;
  unsigned sectors = 0;
  bool waits = false;
  for (unsigned i = 0; i < touched.count; ++i) {
    LineHistory::Entry& line = sample.lines[firstLine + touched.lines[i]];
    uint8_t& known = loads ? line.loaded : line.stored;
    const unsigned wanted = touched.sectors[i];
    sectors += std::popcount(wanted);
    requests.newSectors += std::popcount(wanted & ~known);
    requests.newBursts += std::popcount(burstsOf(wanted) & ~burstsOf(known));
    requests.knownSectors += std::popcount(wanted & (line.loaded | line.stored));
    requests.newLines += known == 0;
    requests.missedLines += (wanted & ~known) != 0;
    if (loads) {
      const auto distance = std::bit_width<unsigned>(std::abs(now - line.usedAt));
      requests.reusedSectors[distance] += std::popcount(wanted & known);
      ++(known == 0 ? use_.newLines : use_.reusedLines[distance]);
      line.usedAt = now;
      for (const unsigned sector : LanesOf(wanted)) {
        if ((known >> sector & 1) == 0) line.fetchedAt[sector] = now;
        waits |= now <= line.fetchedAt[sector];
      }
    }
    known |= wanted;
  }

  const unsigned bytes = laneCount(access.lanes) * access.site.cardBytes;
  requests.sectors += sectors;
  requests.bytes += bytes;
  requests.partialLines += bytes <= sectors * kSectorBytes / 2 ? touched.count : 0;
  requests.missed += requests.newSectors > newBefore;
  requests.waited += waits;
  requests.scattered += touched.jumpsBack >= kFewestJumpsBack;
  const unsigned fewest = access.site.cardBytes > kBankBytes ? 2 : 1;
  requests.wavefronts +=
      std::max({fewest, touched.passes, (touched.count + kLinesPerWavefront - 1) / kLinesPerWavefront});
  if (access.site.role == Role::Atomic)
    requests.turns += isCombined(access.site) ? 1 : globalTurnsOf(access.addresses());
}

bool TrafficMeter::isCombined(const ptx::Site& site) {
  const auto [entry, isNew] = combined_.try_emplace(site.index);
  if (isNew) entry->second = isCombinedInWarp(site, launch_.plan);
  return entry->second;
}

}  // namespace warpscope::timing
