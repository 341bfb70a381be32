#pragma once

#include <optional>

#include "sim/analysis/guarded_copy.hpp"
#include "sim/analysis/site_rules.hpp"
#include "sim/exec/events.hpp"
#include "sim/ptx/engine_parts.hpp"
#include "sim/ptx/mbarrier.hpp"
#include "sim/report/listing.hpp"

namespace warpscope {

/// What an access costs on the card, and the way in which it may waste.
struct Price {
  LaneAddresses request;
  Cost cost;
  TraceReason::Kind way;
};

/// Empty for an access that traces leave out.
inline std::optional<Price> priceOf(const Access& access, MemoryRules ofCard) {
  using Way = TraceReason::Kind;
  const ptx::Site& site = access.site;
  const MemoryRules rules = rulesOf(site, access.space, ofCard);
  const LaneAddresses request = requestOf(access, rules);
  const bool isPriced = access.space != ptx::Space::Parameter && access.space != ptx::Space::Local &&
                        !ptx::isPartOfEngine(*site.instruction) && !ptx::usesMbarrier(*site.instruction) &&
                        site.instruction->partOf != ptx::Opcode::MbarrierInit;
  if (!isPriced || request.bytes == 0 || (site.usedElements == 0 && isGuardedCopy(site))) return std::nullopt;
  if (site.role == ptx::Role::Atomic) return Price{request, atomicTurnsOf(request), Way::Atomics};
  if (access.space == ptx::Space::Constant) return Price{request, constantTurnsOf(request), Way::Constants};
  const bool loads = site.role == ptx::Role::Load;
  if (access.space != ptx::Space::Shared) return Price{request, globalRuleOf(rules, loads)(request), Way::Sectors};
  const bool mayPairUp = loads && site.instruction->partOf != ptx::Opcode::Ldmatrix;
  return Price{request, sharedRuleOf(rules, mayPairUp)(request), Way::Banks};
}

}  // namespace warpscope
