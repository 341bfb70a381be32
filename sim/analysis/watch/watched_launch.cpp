#include "sim/analysis/watch/watched_launch.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/base/stable_sort.hpp"

namespace warpscope {
namespace {

/// Each costs the replay of a whole block. A watched element's own NaN is always looked into.
constexpr uint64_t kMostNanSearches = 256;

bool holdsFloats(const ptx::SourceType& type) {
  return type.isFloat() || (type.kind == ptx::SourceType::Kind::Array && holdsFloats(*type.element)) ||
         std::ranges::any_of(type.members, [](const auto& member) { return holdsFloats(*member.type); });
}

bool holdsNan(const Memory& memory, DeviceAddress address, ptx::Type type) {
  uint64_t bits = 0;
  return memory.read(std::as_writable_bytes(std::span(&bits, 1)).first(type.bytes()), address) &&
         looksLikeNan(type, bits);
}

ptx::Type floatTypeOf(const ptx::SourceType& number) {
  return {number.kind == ptx::SourceType::Kind::BrainFloat ? ptx::Type::BrainFloat : ptx::Type::Float,
          static_cast<uint8_t>(8 * number.bytes)};
}

std::string operationOf(const LaneAccess& atomic, const LaunchNames& names) {
  constexpr std::string_view kNames[] = {
      "exchange", "add", "and", "or", "xor", "min", "max", "increment up to", "decrement from", "swap in"};
  LaneAccess operand = atomic;
  operand.data = KnownBytes(&atomic.operand, std::min<size_t>(atomic.site->bytes, sizeof atomic.operand));
  return fmt::format("{} {}", kNames[static_cast<size_t>(atomic.site->operation)], names.describe(operand).value);
}

}  // namespace

WatchedLaunch::WatchedLaunch(Watcher& watcher, const LaunchNames& names, KernelKey kernel)
    : watcher_(watcher), names_(names), kernel_(std::move(kernel)) {
  const std::scoped_lock lock(watcher.mutex_);
  for (const auto& [subject, element] : watcher.startLaunch(names)) {
    elements_.push_back(element);
    written_.push_back({subject, element});
  }
  number_ = ++watcher.launchesOf_[kernel_];
  runLaunch_ = watcher.launches_;
  seeksNans_ = watcher.nanSearches_ < kMostNanSearches &&
               std::ranges::any_of(
                   watcher.subjects_,
                   [](const Watcher::Subject& subject) {
                     const auto named = std::ranges::find(subject.elements, true, &WatchedElement::isNamed);
                     return !subject.nan && (named == subject.elements.end() || holdsFloats(*named->target.type));
                   });
  for (const NamedMemory& memory : names.memories) {
    const auto past = watcher.pasts_.find(memory.start);
    if (past != watcher.pasts_.end() && past->second.nan &&
        !holdsNan(names.launch.memory, past->second.nanAddress, past->second.nanType))
      past->second.nan.reset();
  }
}

bool WatchedLaunch::mayNeedReplay() const {
  return seeksNans_ || std::ranges::any_of(elements_, [](const WatchedElement* element) {
           return element->isNamed && element->room() != 0;
         });
}

Listener& WatchedLaunch::addListener() {
  // Blocks that wait for each other do not write in the order of their numbers.
  return listeners_.emplace_back(names_.launch, elements_, seeksNans_, names_.launch.plan.mayWait ? &clock_ : nullptr);
}

void WatchedLaunch::gather(Written& written, size_t index) {
  std::optional<HeardWrite> firstNan, last;
  for (const WriteListener& listener : listeners_) {
    const WriteListener::Writes& heard = listener.writes[index];
    written.count += heard.count;
    written.writes.insert(written.writes.end(), heard.first.begin(), heard.first.end());
    if (heard.firstNan && (!firstNan || heard.firstNan->order < firstNan->order)) firstNan = heard.firstNan;
    if (heard.last && (!last || heard.last->order > last->order)) last = heard.last;
  }
  stableSortBy(written.writes, &HeardWrite::order);
  written.complete = std::min(written.writes.size(), written.element->room());
  written.writes.resize(written.complete);

  const WatchedElement& element = *written.element;
  if (firstNan) {
    KnownBytes value;
    value.overlay(static_cast<int64_t>(firstNan->address - element.target.address), firstNan->data,
                  firstNan->site->bytes);
    if (const auto nan = findNan(*element.target.type, value))
      written.nan = {firstNan->block, element.target.address + nan->first, floatTypeOf(*nan->second)};
    const auto isIt = [&](const HeardWrite& write) {
      return write.order == firstNan->order && write.data == firstNan->data;
    };
    if (!element.hasHadNan && written.count > written.complete + 1 && std::ranges::none_of(written.writes, isIt))
      written.writes.push_back(*firstNan);
  }
  if (last && written.count > written.writes.size()) written.writes.push_back(*last);
}

void WatchedLaunch::finish(LaunchResults& /*results*/) {
  const std::scoped_lock lock(watcher_.mutex_);
  for (size_t index = 0; index < written_.size(); ++index) gather(written_[index], index);
  for (const WriteListener& listener : listeners_) {
    for (const auto& [base, nan] : listener.nans) {
      const Memory::Handle allocation = names_.launch.memory.find(base);
      if (!allocation || watcher_.pastOf(allocation).nan) continue;
      HeardNan& first = nans_.try_emplace(base, nan).first->second;
      if (nan.block < first.block) first = nan;
    }
  }
}

/// The values of atomics are not heard while the launch runs.
void WatchedLaunch::seekAtomicNan(Written& written, const Replay& replay) const {
  const WatchedElement& element = *written.element;
  if (written.count == 0 || element.isShared() || findNan(*element.target.type, element.value)) return;
  const auto nan = findNan(*element.target.type, element.inMemory());
  if (!nan) return;
  const DeviceAddress address = element.target.address + nan->first;
  const ptx::Type type = floatTypeOf(*nan->second);
  if (const auto block = replay.findBlock([&](const Memory& memory) { return holdsNan(memory, address, type); }))
    written.nan = {*block, address, type};
}

void WatchedLaunch::prepare(Replay& replay) {
  const std::scoped_lock lock(watcher_.mutex_);
  std::map<uint64_t, std::vector<DeviceAddress>> targets;
  for (Written& written : written_) {
    const WatchedElement& element = *written.element;
    if (!element.isNamed || written.count == 0) continue;
    // The last write of a long list is soon replaced by a later one, and is not worth a replay.
    const size_t wanted = written.writes.size() - (written.writes.size() > written.complete ? 1 : 0);
    written.spotter =
        std::make_unique<WriteSpotter>(replay, element, std::span(written.writes).first(wanted), written.complete);
    if (written.subject->nan || !holdsFloats(*element.target.type)) continue;
    if (!written.nan) seekAtomicNan(written, replay);
    if (written.nan) targets[written.nan->block].push_back(written.nan->address);
  }
  for (const auto& [base, nan] : nans_) targets[nan.block].push_back(nan.address);
  watcher_.nanSearches_ += targets.size();
  for (const auto& [block, addresses] : targets) trackers_.try_emplace(block, replay, names_.launch, block, addresses);
}

std::optional<NanOrigin> WatchedLaunch::originOf(const HeardNan& nan, std::set<std::string>* notes) const {
  const auto tracker = trackers_.find(nan.block);
  const NanTracker::Source* source = tracker == trackers_.end() ? nullptr : tracker->second.sourceAt(nan.address);
  if (source == nullptr) return std::nullopt;
  if (const Memory::Handle allocation = source->foundAt != 0 ? names_.launch.memory.find(source->foundAt) : nullptr) {
    if (const Watcher::Past& past = watcher_.pastOf(allocation); past.nan) {
      if (notes != nullptr) {
        notes->insert(fmt::format("the NaN came through `{}`{}", source->origin.how,
                                  past.nanAddress == source->foundAt
                                      ? ""
                                      : ", and the line that is shown led to the first NaN in that array"));
      }
      return past.nan;
    }
  }
  source->warp->keepFor({TraceReason::Kind::Watched});
  NanOrigin origin = source->origin;
  std::tie(origin.kernel, origin.kernelFile) = kernel_;
  origin.runLaunch = runLaunch_;
  return origin;
}

void WatchedLaunch::addWrites(Written& written) {
  WatchedElement& element = *written.element;
  const Launch& launch = names_.launch;
  for (size_t index = 0; index < written.writes.size(); ++index) {
    const HeardWrite& heard = written.writes[index];
    const bool isAtomic = heard.site->role == ptx::Role::Atomic, isLast = index + 1 == written.writes.size();
    WatchedWrite write{.kind = isAtomic ? WatchedWrite::Kind::Atomic : WatchedWrite::Kind::Store,
                       .where = launch.locationOf(*heard.site->instruction),
                       .kernel = kernel_.first,
                       .kernelFile = kernel_.second,
                       .runLaunch = runLaunch_};
    write.by = {number_,
                heard.block,
                heard.thread,
                launch.grid.positionOf(heard.block),
                launch.block.positionOf(heard.thread),
                write.where};
    const WriteSpotter::Sighting* seen = written.spotter ? written.spotter->sightingOf(index) : nullptr;
    // Where blocks race, the replay may have gone another way than the launch did.
    const bool isExact = !heard.site->ordered && heard.site->bytes <= sizeof(uint32_t);
    if (seen != nullptr && isExact && seen->access.data != heard.data) seen = nullptr;
    if (seen != nullptr) {
      std::tie(write.by, write.loads, write.earlierLoads, write.variables) =
          std::tie(seen->by, seen->loads, seen->earlierLoads, seen->variables);
      if (isAtomic) write.operation = operationOf(seen->access, names_);
    }
    if (index >= written.complete) element.value = {};
    element.value.overlay(static_cast<int64_t>(heard.address - element.target.address),
                          seen != nullptr ? seen->access.data : heard.data, heard.site->bytes);
    if (isLast && !element.isShared() && !element.value.knows(0, element.bytes())) element.value = element.inMemory();
    if (element.value != KnownBytes()) write.value = names_.textOf(*element.target.type, element.value);
    const bool isFirstAfterGap = index == written.complete;
    element.add(std::move(write), ++watcher_.order_, isFirstAfterGap ? written.count - written.writes.size() : 0);
  }
  if (element.isShared() || element.target.allocation->freed || element.value == element.inMemory()) return;
  element.value = element.inMemory();
  if (written.count == 0) {
    element.add({.kind = WatchedWrite::Kind::Host,
                 .kernel = kernel_.first,
                 .kernelFile = kernel_.second,
                 .runLaunch = runLaunch_},
                ++watcher_.order_);
  } else if (element.isNamed) {
    written.subject->notes.insert(launch.say("some of the writes came in no set order, and are listed by {{block}}"));
  }
}

void WatchedLaunch::conclude() {
  const std::scoped_lock lock(watcher_.mutex_);
  for (Written& written : written_) {
    Watcher::Subject& subject = *written.subject;
    if (written.nan && written.element->isNamed && !subject.nan && holdsFloats(*written.element->target.type))
      subject.nan = originOf(*written.nan, &subject.notes);
    addWrites(written);
  }
  std::map<DeviceAddress, std::optional<NanOrigin>> origins;
  for (const auto& [base, nan] : nans_) origins[base] = originOf(nan, nullptr);
  for (const auto& [base, nan] : nans_) {
    const Memory::Handle allocation = names_.launch.memory.find(base);
    if (!allocation) continue;
    Watcher::Past& past = watcher_.pastOf(allocation);
    std::tie(past.nan, past.nanAddress, past.nanType) = std::tie(origins[base], nan.address, nan.type);
  }
}

}  // namespace warpscope
