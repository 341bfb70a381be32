#include "sim/analysis/races/race_finding.hpp"

#include <algorithm>

#include "sim/analysis/incomplete.hpp"
#include "sim/analysis/races/missing_fences.hpp"
#include "sim/analysis/races/race_fixes.hpp"
#include "sim/analysis/races/releases.hpp"
#include "sim/analysis/races/site_traits.hpp"
#include "sim/analysis/wording.hpp"
#include "sim/base/lanes.hpp"
#include "sim/base/text.hpp"
#include "sim/exec/array_view.hpp"
#include "sim/ptx/plan_facts.hpp"

namespace warpscope::races {
namespace {

using ptx::Role;

struct Verb {
  std::string_view present, participle;
};

Verb verbOf(const ptx::Site& site) {
  if (site.role == Role::Atomic) return {"updates it atomically", "updated atomically"};
  return site.role == Role::Load ? Verb{"reads it", "read"} : Verb{"writes it", "written"};
}

FindingKind findingKindOf(Cause cause) {
  if (cause == Cause::SameValue) return FindingKind::SameValueRace;
  return cause == Cause::Lockstep ? FindingKind::LockstepReliance : FindingKind::DataRace;
}

bool isOfGroupCopy(const Side& side, const Launch& launch) {
  return ptx::factsOf<KernelTraits>(launch.plan).sites[side.site->index].isGroupCopy;
}

std::string headlineOf(const Race& race, const Launch& launch) {
  const std::string element = elementOf(race, launch), first = threadOf(race.first, race, launch),
                    second = threadOf(race.second, race, launch);
  if (race.cause == Cause::SameValue)
    return fmt::format("{} and {} both store the same value to {}, in no set order", first, second, element);
  if (race.cause == Cause::NarrowAtomic)
    return fmt::format("data race on {}: {} and {} both use it, with an atomic of too narrow a scope", element, first,
                       second);
  const std::string_view what = race.cause == Cause::Lockstep   ? "volatile code relies on lockstep"
                                : race.cause == Cause::Volatile ? "volatile data race"
                                                                : "data race";
  return fmt::format("{} on {}: {} {} while {} {}", what, element, first, verbOf(*race.first.site).present, second,
                     verbOf(*race.second.site).present);
}

std::string causeOf(const Race& race, Terms say) {
  if (race.cause == Cause::SameValue) return "the result is the same in either order, as long as the values stay equal";
  if (race.cause == Cause::NarrowAtomic) {
    const bool isOfBlock = std::min(ptx::scopeOf(*race.first.site->instruction),
                                    ptx::scopeOf(*race.second.site->instruction)) == ptx::Scope::Cta;
    return fmt::format("an access with {0} scope is atomic only among the threads of its own {0}",
                       isOfBlock ? "block" : "cluster");
  }
  if (race.hasNarrowRelease)
    return say("a flag lies between the accesses, but the fence before it does not reach the other {{block}}");
  switch (race.reach()) {
    case Reach::Warp: return say("the two {{threads}} are lanes of one warp, which since Volta need not run in step");
    case Reach::Block:
      return say("the two {{threads}} are in different warps, and no barrier lies between their accesses");
    default: return say("{{blocks}} run in any order, and {{`__syncthreads()`}} does not reach from one to another");
  }
}

Finding describe(const Race& race, bool contended, const Launch& launch) {
  const bool isError = race.cause == Cause::PlainAccess || race.cause == Cause::NarrowAtomic;
  Finding finding = findingBetween(findingKindOf(race.cause), isError ? Severity::Error : Severity::Warning, race.first,
                                   race.second, race, launch);
  finding.message = headlineOf(race, launch);
  const bool withCopy =
      race.reach() != Reach::Grid && (isOfGroupCopy(race.first, launch) || isOfGroupCopy(race.second, launch));
  finding.notes = {withCopy ? "a copy is not ordered after earlier accesses unless a barrier lies between them"
                            : causeOf(race, launch.say)};
  if (race.cause == Cause::Volatile)
    finding.notes.emplace_back("`volatile` makes each access go to memory, but puts no two of them in order");
  finding.fix = fixForRace(race, contended, launch);
  return finding;
}

std::string texelOf(const Texture& surface, uint64_t offset) {
  const ImageLevel& image = surface.levels.front();
  const uint64_t x = offset % image.rowPitch / surface.format.bytes(), row = offset / image.rowPitch;
  if (image.slices > 1)
    return fmt::format("texel ({}, {}, {}) of a surface", x, row % image.height, row / image.height);
  return image.height > 1 ? fmt::format("texel ({}, {}) of a surface", x, row)
                          : fmt::format("texel {} of a surface", x);
}

std::optional<ArrayView> arrayOf(const Race& race, const Launch& launch) {
  return race.surface != nullptr ? std::nullopt : findArray(launch, *race.first.site, race.space, race.address);
}

}  // namespace

Finding findingBetween(FindingKind kind, Severity severity, const Side& first, const Side& second, const Race& race,
                       const Launch& launch) {
  const auto label = [&](const Side& side) {
    return fmt::format("{} here by {}", verbOf(*side.site).participle, threadText(launch, side.block, side.thread));
  };
  Finding finding = launch.findingAt(kind, severity, *first.site->instruction, label(first), first.block, first.thread);
  launch.blame(finding, *second.site->instruction, label(second));
  const std::optional<ArrayView> array = arrayOf(race, launch);
  if (const auto allocated = array ? array->allocatedAt(launch) : std::nullopt) finding.locations.push_back(*allocated);
  finding.reach = race.reach();
  const DeviceAddress generic =
      race.space == ptx::Space::Shared ? baseOf(Window::Shared) + static_cast<uint32_t>(race.address) : race.address;
  for (const Side& side : {race.first, race.second})
    finding.witnesses.push_back({.blockIndex = side.block,
                                 .threadIndex = side.thread,
                                 .where = launch.locationOf(*side.site->instruction),
                                 .address = race.surface != nullptr ? 0 : generic});
  return finding;
}

std::string elementOf(const Race& race, const Launch& launch) {
  if (race.surface != nullptr) return texelOf(*race.surface, race.address);
  const std::optional<ArrayView> array = arrayOf(race, launch);
  return array ? array->elementAt(race.address) : "a word of memory";
}

std::string threadOf(const Side& side, const Race& race, const Launch& launch) {
  if (isOfGroupCopy(side, launch)) {
    return race.reach() != Reach::Grid ? "an asynchronous copy"
                                       : launch.say("a copy of {{block}} {}", positionText(launch.grid, side.block));
  }
  return race.reach() != Reach::Grid ? launch.say("{{thread}} {}", positionText(launch.block, side.thread))
                                     : threadText(launch, side.block, side.thread);
}

void Race::sortSides() {
  const auto rank = [](const Side& side) {
    return std::tuple(side.site->role == Role::Load, side.site->ordered, side.site->index, side.block, side.thread);
  };
  if (rank(second) < rank(first)) std::swap(first, second);
}

Reach Race::reach() const {
  if (first.block != second.block) return Reach::Grid;
  return first.thread / kWarpSize != second.thread / kWarpSize ? Reach::Block : Reach::Warp;
}

void RaceTally::add(const Race& race, uint64_t count) {
  // Among equals the lowest block stays, so that the choice depends as little as it can on which host thread ran what.
  const auto merit = [](const Race& of) {
    return std::tuple(of.reach(), of.hasNarrowRelease, ~std::max(of.first.block, of.second.block));
  };
  Entry& entry = entries_.try_emplace(race.key(), Entry{race}).first->second;
  if (merit(race) > merit(entry.race)) entry.race = race;
  entry.count += count;
}

void RaceTally::noteAssumption(const ptx::Site& site) {
  if (assumedAt_ == nullptr || site.index < assumedAt_->index) assumedAt_ = &site;
}

void RaceTally::merge(const RaceTally& other) {
  for (const auto& [key, entry] : other.entries_) add(entry.race, entry.count);
  signals_.insert(other.signals_.begin(), other.signals_.end());
  if (other.assumedAt_ != nullptr) noteAssumption(*other.assumedAt_);
}

bool RaceTally::isExcused(const Race& race) const {
  if (race.cause != Cause::Volatile && race.cause != Cause::Lockstep) return false;
  const uint32_t first = race.first.site->index, second = race.second.site->index;
  return signals_.contains(first) || signals_.contains(second) ||
         (race.cause == Cause::Lockstep && entries_.contains({Cause::Volatile, first, second}));
}

std::vector<Finding> RaceTally::findings(const Launch& launch) const {
  const auto isContended = [&](const Race& race) {
    const uint32_t store = race.first.site->index;
    // Threads may all set a flag to one value, but if they update it, equal values are lost updates.
    const bool updates =
        launch.locationOf(*race.first.site->instruction).line == launch.locationOf(*race.second.site->instruction).line;
    return entries_.contains({Cause::PlainAccess, store, store}) ||
           entries_.contains({Cause::Volatile, store, store}) ||
           (updates && entries_.contains({Cause::SameValue, store, store}));
  };
  std::vector<Finding> findings;
  for (const auto& [key, entry] : entries_) {
    const Race& race = entry.race;
    if (isExcused(race)) continue;
    findings.push_back(race.isOrdered() ? describeMissingFence(race, launch)
                                        : describe(race, isContended(race), launch));
    findings.back().count = entry.count;
  }
  if (assumedAt_ != nullptr) {
    Finding& finding = findings.emplace_back(incompleteCheck(
        launch, "races",
        launch.say("it follows a {{thread}}'s last {} flags and locks, and {} releases in all; beyond those, whatever "
                   "was released counts as ordered",
                   Knowledge::kMostEntries, grouped(Releases::kMostLogs))));
    launch.blame(finding, *assumedAt_->instruction, "taken to be in order");
  }
  return findings;
}

}  // namespace warpscope::races
