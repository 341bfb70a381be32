#include "sim/analysis/races/race_finding.hpp"

#include <algorithm>

#include "sim/analysis/races/race_fixes.hpp"
#include "sim/analysis/wording.hpp"
#include "sim/base/lanes.hpp"
#include "sim/exec/array_view.hpp"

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

std::string headlineOf(const Race& race, const std::string& element, const Launch& launch) {
  const auto who = [&](const Side& side) {
    return race.reach() != Reach::Grid ? launch.say("{{thread}} {}", positionText(launch.block, side.thread))
                                       : threadText(launch, side.block, side.thread);
  };
  if (race.kind == FindingKind::SameValueRace) {
    return fmt::format("{} and {} both store the same value to {}, in no set order", who(race.first), who(race.second),
                       element);
  }
  return fmt::format("{} on {}: {} {} while {} {}",
                     race.kind == FindingKind::DataRace ? "data race" : "volatile code relies on lockstep", element,
                     who(race.first), verbOf(*race.first.site).present, who(race.second),
                     verbOf(*race.second.site).present);
}

std::string causeOf(const Race& race, Terms say) {
  if (race.kind == FindingKind::SameValueRace)
    return "the result is the same in either order, as long as the values stay equal";
  switch (race.reach()) {
    case Reach::Warp: return say("the two {{threads}} are lanes of one warp, which since Volta need not run in step");
    case Reach::Block:
      return say("the two {{threads}} are in different warps, and no barrier lies between their accesses");
    default: return say("{{blocks}} run in any order, and {{`__syncthreads()`}} does not reach from one to another");
  }
}

Finding describe(const Race& race, const Launch& launch) {
  const auto label = [&](const Side& side) {
    return fmt::format("{} here by {}", verbOf(*side.site).participle, threadText(launch, side.block, side.thread));
  };
  Finding finding =
      launch.findingAt(race.kind, race.kind == FindingKind::DataRace ? Severity::Error : Severity::Warning,
                       *race.first.site->instruction, label(race.first), race.first.block, race.first.thread);
  launch.blame(finding, *race.second.site->instruction, label(race.second));

  const std::optional<ArrayView> array = findArray(launch, *race.first.site, race.space, race.address);
  if (const auto allocated = array ? array->allocatedAt(launch) : std::nullopt) finding.locations.push_back(*allocated);
  finding.message = headlineOf(race, array ? array->elementAt(race.address) : "a word of memory", launch);
  finding.notes = {causeOf(race, launch.say)};
  finding.reach = race.reach();
  return finding;
}

}  // namespace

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
  const auto merit = [](const Race& of) { return std::pair(of.reach(), ~std::max(of.first.block, of.second.block)); };
  Entry& entry = entries_.try_emplace(race.key(), Entry{race}).first->second;
  if (merit(race) > merit(entry.race)) entry.race = race;
  entry.count += count;
}

void RaceTally::merge(const RaceTally& other) {
  for (const auto& [key, entry] : other.entries_) add(entry.race, entry.count);
}

std::vector<Finding> RaceTally::findings(const Launch& launch) const {
  const auto isContended = [&](const Race& race) {
    const uint32_t store = race.first.site->index;
    // Threads may all set a flag to one value, but if they update it, equal values are lost updates.
    const bool updates =
        launch.locationOf(*race.first.site->instruction).line == launch.locationOf(*race.second.site->instruction).line;
    return entries_.contains({FindingKind::DataRace, store, store}) ||
           (updates && entries_.contains({FindingKind::SameValueRace, store, store}));
  };
  std::vector<Finding> findings;
  for (const auto& [key, entry] : entries_) {
    Finding& finding = findings.emplace_back(describe(entry.race, launch));
    finding.fix = fixForRace(entry.race, isContended(entry.race), launch);
    finding.count = entry.count;
  }
  return findings;
}

}  // namespace warpscope::races
