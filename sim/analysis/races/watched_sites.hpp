#pragma once

#include <vector>

#include "sim/analysis/races/site_traits.hpp"
#include "sim/exec/launch.hpp"

namespace warpscope::races {

struct SiteWatch : SiteTraits {
  bool inGlobal = false, inShared = false;  ///< Whether the kernel has an access that this one could race with.
  bool byEngine = false;  ///< In place of `inGlobal`, for a site whose lanes are not the threads that access.
};

/// By site. Most reads need no watching: the launch never writes their allocation, or no write to their shared array
/// lies between the same two barriers.
std::vector<SiteWatch> watchedSites(const Launch& launch);

}  // namespace warpscope::races
