#pragma once

#include "sim/device/memory_rules.hpp"
#include "sim/exec/events.hpp"

namespace warpscope {

/// The rules for one instruction on a card that has `rules`. Those that only later cards have keep the H100's.
inline MemoryRules rulesOf(const ptx::Site& site, ptx::Space space, MemoryRules rules) {
  const ptx::Instruction& instruction = *site.instruction;
  if (rules == MemoryRules::H100 || instruction.partOf || site.role == ptx::Role::Atomic) return MemoryRules::H100;
  if (space != ptx::Space::Global) return space == ptx::Space::Shared ? rules : MemoryRules::H100;
  const bool skipsL1 = instruction.has("cg") || instruction.has("cv") || instruction.has("volatile");
  return rules == MemoryRules::Fermi && skipsL1 ? MemoryRules::Kepler : rules;
}

/// The request that a card makes. Which accesses are merged is known only of today's ptxas, which has no older cards.
inline LaneAddresses requestOf(const Access& access, MemoryRules siteRules) {
  return siteRules == MemoryRules::H100 ? access.addressesOnCard() : access.addresses();
}

}  // namespace warpscope
