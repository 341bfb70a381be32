#include "sim/analysis/races/race_finding.hpp"

#include <tuple>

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

bool inOneBlock(const Race& race) { return race.first.block == race.second.block; }
bool inOneWarp(const Race& race) {
  return inOneBlock(race) && race.first.thread / kWarpSize == race.second.thread / kWarpSize;
}

std::string headlineOf(const Race& race, const std::string& element, const Launch& launch) {
  const auto who = [&](const Side& side) {
    return inOneBlock(race) ? "thread " + positionText(launch.block, side.thread)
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

std::string causeOf(const Race& race) {
  if (race.kind == FindingKind::SameValueRace)
    return "the result is the same in either order, as long as the values stay equal";
  if (inOneWarp(race)) return "the two threads are lanes of one warp, which since Volta need not run in step";
  if (inOneBlock(race)) return "the two threads are in different warps, and no barrier lies between their accesses";
  return "blocks run in any order, and `__syncthreads()` does not reach from one to another";
}

std::string fixOf(const Race& race, const Launch& launch) {
  if (race.kind == FindingKind::SameValueRace) return "let one thread store it, or make the store atomic";
  if (race.kind == FindingKind::LockstepReliance) {
    return "put `__syncwarp()` between each read and each write, or exchange the values with `__shfl_down_sync`";
  }
  const ptx::Site &first = *race.first.site, &second = *race.second.site;
  const bool oneLine = launch.locationOf(*first.instruction).line == launch.locationOf(*second.instruction).line;
  if (first.instruction == second.instruction) {
    return "give each thread an element of its own, or combine the values with an atomic such as `atomicAdd`";
  }
  const bool mixed = first.ordered || second.ordered;
  std::string fix = !inOneBlock(race) ? mixed ? "do the plain access in a launch of its own"
                                              : "write to a separate array, or split the work into two launches"
                    : inOneWarp(race) ? "put `__syncthreads()` or `__syncwarp()` between the two accesses"
                                      : "put `__syncthreads()` between the two accesses";
  if (mixed) return fix + ", or make both accesses atomic";
  if (oneLine) return "if threads update one element together, use an atomic such as `atomicAdd`; otherwise " + fix;
  if (!inOneBlock(race))
    fix += "; if a flag or a lock guards the data, call `__threadfence()` before setting or releasing it";
  return fix;
}

}  // namespace

void Race::sortSides() {
  const auto rank = [](const Side& side) {
    return std::tuple(side.site->role == Role::Load, side.site->ordered, side.site->index, side.block, side.thread);
  };
  if (rank(second) < rank(first)) std::swap(first, second);
}

Finding describe(const Race& race, const Launch& launch) {
  const auto label = [&](const Side& side) {
    return fmt::format("{} here by {}", verbOf(*side.site).participle, threadText(launch, side.block, side.thread));
  };
  Finding finding =
      launch.findingAt(race.kind, race.kind == FindingKind::DataRace ? Severity::Error : Severity::Warning,
                       *race.first.site->instruction, label(race.first), race.first.block, race.first.thread);
  finding.locations.push_back({launch.locationOf(*race.second.site->instruction), label(race.second)});

  const std::optional<ArrayView> array = findArray(launch, *race.first.site, race.space, race.address);
  if (const auto allocated = array ? array->allocatedAt(launch) : std::nullopt) finding.locations.push_back(*allocated);
  finding.message = headlineOf(race, array ? array->elementAt(race.address) : "a word of memory", launch);
  finding.notes = {causeOf(race)};
  finding.fix = fixOf(race, launch);
  return finding;
}

}  // namespace warpscope::races
