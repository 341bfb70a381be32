#pragma once

#include <vector>

#include "sim/analysis/races/cell.hpp"
#include "sim/analysis/races/polling.hpp"
#include "sim/ptx/scope.hpp"

namespace warpscope::races {

/// What the memory model makes of the accesses at one site.
struct SiteTraits {
  Kind kind = Kind::Read;
  ptx::Scope scope = ptx::Scope::Sys;  ///< Narrower only for an ordered access.
  Polling polling = Polling::None;
  bool isVolatile = false;
  bool isReadOnlyLoad = false;  ///< It goes through a cache that the launch's own writes do not update.
  bool isGroupCopy = false;     ///< Any thread of the block may make it, whichever one does here.
  /// Set where an atomic takes a lock. Two sites that may take the same lock in turn have the same number.
  std::optional<int64_t> lockProtocol;

  bool isVolatileData() const { return isVolatile && polling == Polling::None; }
};

/// What the race check works out once for each kernel.
struct KernelTraits {
  explicit KernelTraits(const ptx::KernelPlan& plan);

  /// The plan has no sites for surfaces. These are numbered on from its own.
  std::vector<ptx::Site> surfaceSites;
  std::map<const ptx::Instruction*, uint32_t> surfaceSiteOfNote;  ///< An index into those.
  std::vector<SiteTraits> sites;
  bool canRelease = false, hasLocks = false, hasGroupCopies = false;
};

}  // namespace warpscope::races
