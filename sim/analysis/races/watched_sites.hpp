#pragma once

#include <set>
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

/// What a launch may write in global memory. It spares the reads whose allocation shows only as they are made, such as
/// those through a tensor map or a table of pointers.
class WrittenArrays {
 public:
  explicit WrittenArrays(const Launch& launch);

  /// True also for null, which stands for an unknown allocation.
  bool mayInclude(const Allocation* allocation) const;

 private:
  std::set<uint64_t> keys_;
};

}  // namespace warpscope::races
