#include "sim/streams/host_guard.hpp"

#include <execinfo.h>
#include <sys/mman.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "sim/exec/crew.hpp"
#include "sim/streams/side_threads.hpp"

namespace warpscope::streams {
namespace {

constexpr int kOpen = PROT_READ | PROT_WRITE;
/// Letting an innocent instruction through takes two signals, so only so many are. Each new use earns a few more.
constexpr int64_t kStepsPerUse = 4, kMostSteps = 20'000;
/// Guarding a page that holds other data too slows the program down, so each line's commands get that only a few times.
constexpr unsigned kBorrowingsPerSite = 3;
constexpr int64_t kStepsPerBorrowing = 5000;
/// Changing the protection of this much costs about as much as a fault.
constexpr uint64_t kCheapBytes = 1 << 20;
constexpr size_t kFewFences = 4;

enum class Role { ByThread, Simulator, Program };
thread_local Role role = Role::ByThread;
thread_local uint64_t retriedGeneration = 0;

bool isSimulator() { return role == Role::Simulator || (role == Role::ByThread && isBackgroundThread()); }

/// A constant of the program's must not become writable when its guard is lifted.
bool isWritable(uint64_t address) {
  const AddressRange page = AddressRange{address, address + 1}.outerPages();
  return madvise(reinterpret_cast<void*>(page.begin), page.size(), MADV_POPULATE_WRITE) == 0;
}

}  // namespace

HostGuard& HostGuard::instance() {
  // Not on the heap, whose pages it may protect. It is never destroyed, since the program's code runs to the very end.
  alignas(HostGuard) static std::array<std::byte, sizeof(HostGuard)> place;
  static HostGuard& guard = *new (place.data()) HostGuard;
  return guard;
}

void HostGuard::runAsProgram(const std::function<void()>& code) {
  role = Role::Program;
  code();
  role = Role::ByThread;
}

void HostGuard::enterCall() {
  HostTraps::stopBorrowing();
  if (!isBackgroundThread()) role = Role::Simulator;
}

void HostGuard::leaveCall(bool isIdle) {
  if (!isBackgroundThread()) role = Role::ByThread;
  if (!isWatching_) return;
  close();
  if (borrowedPages_.empty() || borrowedStepsLeft_ <= 0 || !isIdle || isBackgroundThread() || programThreadCount() != 1)
    return;
  --borrowedStepsLeft_;
  HostTraps::borrow(borrowedPages_);
}

void HostGuard::close() {
  const std::lock_guard lock(lock_);
  closeAll();
}

void HostGuard::expectWork() {
  if (!isWatching_) return;
  const std::lock_guard lock(lock_);
  if (fences_.size() > kFewFences) return;
  for (Fence& fence : fences_) {
    if (fence.pages.size() <= kCheapBytes) open(fence, fence.pages);
  }
}

bool HostGuard::hasOwnPages(const Use& use) const {
  return setup_.memory->isReserved(use.bytes.begin() + use.hostOffset);
}

/// MPI lets another process read a long message where it lies, which fails if any of its pages is protected.
bool HostGuard::isReadByOthers(const Use& use) const {
  constexpr size_t kLongMessage = 4096;
  return setup_.hasPeerProcesses && !(hasOwnPages(use) && use.allocation && use.allocation->size < kLongMessage);
}

/// The pages of a use that hold none of the program's other data.
AddressRange HostGuard::ownPagesOf(const Watch& watch) const {
  const Use& use = watch.record->use;
  if (isReadByOthers(use)) return use.bytes.count() == watch.range.size() ? watch.range.innerPages() : AddressRange{};
  if (hasOwnPages(use)) return watch.range.outerPages();
  if (!use.allocation) return watch.range.innerPages();
  const AddressRange whole{use.allocation->base + use.hostOffset, use.allocation->end() + use.hostOffset};
  return whole.innerPages() & watch.range.outerPages();
}

void HostGuard::plan(std::vector<Fence>& fences) {
  // How many watches forbid reads, and how many forbid writes, from each address on.
  struct Change {
    uint64_t address;
    int reads, writes;
  };
  std::vector<Change> changes;
  changes.reserve(2 * watches_.size());
  borrowedPages_.clear();
  for (const Watch& watch : watches_) {
    if (watch.isSettled) continue;
    const AddressRange own = ownPagesOf(watch), all = watch.range.outerPages();
    const int forbidsReads = watch.record->use.manner.writes ? 1 : 0;
    if (!own.empty()) {
      changes.push_back({own.begin, forbidsReads, 1});
      changes.push_back({own.end, -forbidsReads, -1});
    }
    if (own == all || setup_.hasPeerProcesses || borrowings_[watch.record->command->site] > kBorrowingsPerSite)
      continue;
    const AddressRange ends[] = {{all.begin, own.begin}, {own.end, all.end}};
    for (const AddressRange pages : own.empty() ? std::span(&all, 1) : std::span<const AddressRange>(ends)) {
      if (!pages.empty()) borrowedPages_.push_back(pages);
    }
  }
  std::ranges::sort(changes, {}, &Change::address);
  int reads = 0, writes = 0;
  for (auto change = changes.begin(); change != changes.end(); ++change) {
    reads += change->reads;
    writes += change->writes;
    if (writes == 0 || std::next(change)->address == change->address) continue;
    const Fence fence{{change->address, std::next(change)->address}, reads != 0 ? PROT_NONE : PROT_READ, 1, true};
    if (!fences.empty() && fences.back().pages.end == fence.pages.begin &&
        fences.back().protection == fence.protection) {
      fences.back().pages.end = fence.pages.end;
    } else {
      fences.push_back(fence);
    }
  }
  // A page that lies in a fence already is guarded by that.
  std::erase_if(borrowedPages_, [&](AddressRange pages) {
    return std::ranges::any_of(fences, [&](const Fence& fence) { return !(fence.pages & pages).empty(); });
  });
}

void HostGuard::watch(std::vector<RecordPtr> records) {
  if (records.empty() && !isWatching_) return;
  static const bool canGuard = HostTraps::areAvailable() && setup_.prepareSystemCalls();
  if (!canGuard) return;
  const std::lock_guard lock(lock_);
  std::ranges::sort(records);
  std::vector<Watch> earlier = std::exchange(watches_, {});
  watches_.reserve(records.size());
  std::set<const Command*> newCommands;
  for (RecordPtr& record : records) {
    const auto known = std::ranges::lower_bound(earlier, record, {}, &Watch::record);
    if (known != earlier.end() && known->record == record) {
      watches_.push_back(*known);
      known->sighting.reset();
      continue;
    }
    const Use& use = record->use;
    const AddressRange range{use.bytes.begin() + use.hostOffset, use.bytes.end() + use.hostOffset};
    const bool isForeign = !hasOwnPages(use);
    const bool isGuarded = isForeign && std::ranges::any_of(earlier, [&](const Watch& old) {
                             return !old.isSettled && !(old.range.outerPages() & range.outerPages()).empty();
                           });
    if (isForeign && newCommands.insert(record->command.get()).second &&
        ++borrowings_[record->command->site] <= kBorrowingsPerSite) {
      borrowedStepsLeft_ = kStepsPerBorrowing;
    }
    stepsLeft_ = std::min(stepsLeft_ + kStepsPerUse, kMostSteps);
    lowest_ = std::min(lowest_.load(), range.outerPages().begin);
    highest_ = std::max(highest_.load(), range.outerPages().end);
    watches_.push_back({std::move(record), range, isForeign && !isGuarded && !isWritable(range.begin)});
  }
  // Another thread may have met one of these since the news was last collected.
  for (Watch& old : earlier) {
    if (old.sighting) untold_.push_back(std::move(old));
  }

  std::vector<Fence> fences;
  plan(fences);
  // Only what is no longer guarded is opened, since changing the protection of a large buffer takes long.
  auto next = fences.begin();
  for (const Fence& old : fences_) {
    while (next != fences.end() && next->pages.end <= old.pages.begin) ++next;
    uint64_t from = old.pages.begin;
    for (auto kept = next; kept != fences.end() && kept->pages.begin < old.pages.end; ++kept) {
      if (!old.isOpen) AddressRange{from, kept->pages.begin}.protect(kOpen);
      from = kept->pages.end;
      const bool isSame = kept->pages == old.pages && kept->protection == old.protection;
      *kept = isSame ? old : Fence{kept->pages, kept->protection, 1, false};
    }
    if (!old.isOpen) AddressRange{from, old.pages.end}.protect(kOpen);
  }
  fences_ = std::move(fences);
  ++generation_;
  isWatching_ = !watches_.empty();
}

void HostGuard::closeAll() {
  bool isHandled = false;
  for (Fence& fence : fences_) {
    if (fence.openings == 0 || !isNeeded(fence)) continue;
    bool isInUse = false;
    for (const SystemUse* use = systemUses_; use != nullptr; use = use->next_)
      isInUse |= !(use->range_ & fence.pages).empty();
    if (isInUse) continue;
    if (!std::exchange(isHandled, true)) HostTraps::install();
    fence.pages.protect(fence.protection);
    fence.openings = 0;
    fence.isOpen = false;
  }
}

bool HostGuard::isNeeded(const Fence& fence) const noexcept {
  return std::ranges::any_of(
      watches_, [&](const Watch& watch) { return !watch.isSettled && !(watch.range & fence.pages).empty(); });
}

void HostGuard::open(Fence& fence, AddressRange pages) noexcept {
  if (fence.isOpen) return;
  (pages & fence.pages).protect(kOpen);
  ++fence.openings;
  fence.isOpen = (pages & fence.pages) == fence.pages;
}

void HostGuard::openAll() noexcept {
  for (Fence& fence : fences_) open(fence, fence.pages);
}

HostGuard::Fence* HostGuard::fenceAt(uint64_t address) noexcept {
  const auto fence = std::ranges::upper_bound(fences_, address, {}, [](const Fence& one) { return one.pages.end; });
  return fence != fences_.end() && fence->pages.begin <= address ? &*fence : nullptr;
}

bool HostGuard::judge(const Touch& touch) noexcept {
  const auto isTouched = [&](const Watch& watch) {
    const Use& use = watch.record->use;
    return !watch.isSettled &&
           use.bytes.intersects(touch.range.begin - use.hostOffset, touch.range.end - use.hostOffset);
  };
  bool settledAny = false;
  for (Watch& flag : watches_) {
    if (!flag.record->use.mayBeHostsFlag() || (touch.writes && !touch.isAtomic) || !isTouched(flag)) continue;
    // The host has read a flag, and so knows of all that was done before the flag was written.
    for (Watch& watch : watches_) watch.isSettled |= flag.record->command->clock.covers(*watch.record->command);
    flag.wasSignal = settledAny = true;
  }
  const Command* culprit = nullptr;
  for (Watch& watch : watches_) {
    const Use& use = watch.record->use;
    // We cannot tell whether a plain instruction is volatile in the source, so the kernel's side decides.
    const bool isFlag = use.mayBeHostsFlag() || (use.manner.ordered && !use.manner.writes);
    if (isFlag || !conflict(use.manner, {.writes = touch.writes, .ordered = touch.isAtomic}) || !isTouched(watch))
      continue;
    watch.isSettled = settledAny = true;
    // One access is one finding, which names the last of the commands that it should have waited for.
    if (culprit != nullptr && culprit->issuedAt >= watch.record->command->issuedAt) continue;
    for (Watch& other : watches_) {
      if (other.sighting && other.record->command.get() == culprit && other.sighting->range == touch.range)
        other.sighting.reset();
    }
    culprit = watch.record->command.get();
    Sighting& sighting = watch.sighting.emplace(Sighting{touch.range, touch.writes, touch.instruction});
    sighting.depth = backtrace(sighting.callers.data(), static_cast<int>(sighting.callers.size()));
  }
  // That wait would cover the rest of the command's footprint too.
  for (Watch& watch : watches_) watch.isSettled |= culprit != nullptr && culprit->clock.covers(*watch.record->command);
  if (settledAny) hasNews_ = true;
  return settledAny;
}

HostGuard::Verdict HostGuard::onFault(const Touch& touch, bool isBorrowed) noexcept {
  const std::lock_guard lock(lock_);
  Fence* const fence = fenceAt(touch.address);
  if (fence == nullptr && !isBorrowed) {
    // Another thread may have lifted the protection since the fault.
    return std::exchange(retriedGeneration, generation_) != generation_ ? Verdict::Retry : Verdict::NotOurs;
  }
  if (isSimulator()) {
    const AddressRange near = AddressRange{touch.address - kCheapBytes, touch.address + kCheapBytes}.outerPages();
    if (fence != nullptr) open(*fence, fence->openings == 0 ? near : fence->pages);
    return Verdict::Retry;
  }

  if (judge(touch)) {
    for (Fence& other : fences_) {
      if (!isNeeded(other)) open(other, other.pages);
    }
    if (std::ranges::all_of(watches_, &Watch::isSettled)) return Verdict::Retry;
  }
  const AddressRange page = AddressRange{touch.address, touch.address + 1}.outerPages();
  int64_t& stepsLeft = fence != nullptr ? stepsLeft_ : borrowedStepsLeft_;
  const bool steps = stepsLeft > 0;
  if (steps) --stepsLeft;
  if (fence == nullptr) return steps ? Verdict::Step : Verdict::Retry;
  if (fence->isOpen) return Verdict::Retry;
  if (!steps) {
    open(*fence, fence->openings < kFewFences ? page : fence->pages);
    return Verdict::Retry;
  }
  page.protect(kOpen);
  return Verdict::Step;
}

void HostGuard::onStepped(AddressRange page) noexcept {
  const std::lock_guard lock(lock_);
  const Fence* const fence = fenceAt(page.begin);
  if (fence != nullptr && !fence->isOpen && systemUses_ == nullptr) page.protect(fence->protection);
}

void HostGuard::giveUp() noexcept {
  const std::lock_guard lock(lock_);
  openAll();
}

std::vector<CommandPtr> HostGuard::collect(const MissingWaits& findings) {
  std::vector<CommandPtr> signallers;
  std::vector<Watch> sighted;
  {
    const std::lock_guard lock(lock_);
    hasNews_ = false;
    sighted = std::exchange(untold_, {});
    for (Watch& watch : watches_) {
      if (std::exchange(watch.wasSignal, false)) signallers.push_back(watch.record->command);
      if (watch.sighting) sighted.push_back(watch);
      watch.sighting.reset();
    }
  }
  for (const Watch& watch : sighted) {
    const Sighting& sighting = *watch.sighting;
    std::vector<HostSite> callers(sighting.callers.begin(), sighting.callers.begin() + sighting.depth);
    // The frame that faulted holds the address of its instruction, and the others a return address.
    std::ranges::replace(callers, sighting.instruction, static_cast<const std::byte*>(sighting.instruction) + 1);
    findings.byHost(*watch.record, {sighting.range.begin, sighting.range.end, sighting.writes, callers});
  }
  return signallers;
}

HostGuard::SystemUse::SystemUse(const void* bytes, size_t size, bool writes) noexcept
    : range_{reinterpret_cast<uint64_t>(bytes), reinterpret_cast<uint64_t>(bytes) + size} {
  HostGuard& guard = instance();
  if ((range_ & AddressRange{guard.lowest_, guard.highest_}).empty() || guard.lock_.isHeldHere()) return;
  const HostTraps::Pause pause;
  const std::lock_guard lock(guard.lock_);
  if (!isSimulator()) guard.judge({range_.begin, range_, writes});
  for (Fence& fence : guard.fences_) {
    if (!(fence.pages & range_).empty()) open(fence, range_.outerPages());
  }
  next_ = std::exchange(guard.systemUses_, this);
  isListed_ = true;
}

HostGuard::SystemUse::~SystemUse() {
  if (!isListed_) return;
  const int error = errno;
  {
    HostGuard& guard = instance();
    const HostTraps::Pause pause;
    const std::lock_guard lock(guard.lock_);
    SystemUse** link = &guard.systemUses_;
    while (*link != this) link = &(*link)->next_;
    *link = next_;
    if (!isSimulator()) guard.closeAll();
  }
  errno = error;
}

}  // namespace warpscope::streams
