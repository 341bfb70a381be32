#include "sim/analysis/races/site_traits.hpp"

#include <algorithm>

#include "sim/analysis/races/first_guesses.hpp"
#include "sim/ptx/definitions.hpp"
#include "sim/ptx/note_calls.hpp"

namespace warpscope::races {
namespace {

/// The value of an immediate, or of a register that only ever holds one.
std::optional<int64_t> constantIn(const ptx::Operand& operand, const ptx::FunctionPlan& function) {
  if (operand.is(ptx::Operand::Integer)) return operand.value;
  const ptx::Definitions all(function);
  const std::span<const ptx::Instruction* const> definitions = all.of(operand);
  if (definitions.size() != 1 || definitions[0]->opcode != ptx::Opcode::Mov) return std::nullopt;
  const ptx::Operand& source = definitions[0]->operands[1];
  return source.is(ptx::Operand::Integer) ? std::optional(source.value) : std::nullopt;
}

/// A lock is taken by waiting until a swap finds it free. The constant in the swap says what that means.
std::optional<int64_t> lockProtocolOf(const ptx::Site& site, Polling polling, const ptx::FunctionPlan& function) {
  const bool compares = site.operation == ptx::Site::Operation::Cas;
  const bool swaps = compares || site.operation == ptx::Site::Operation::Exch;
  if (site.instruction->opcode != ptx::Opcode::Atom || !swaps || polling != Polling::Waits) return std::nullopt;
  const std::optional<int64_t> constant = constantIn(site.instruction->operands[2], function);
  return constant && !compares ? ~*constant : constant;
}

SiteTraits traitsOf(const ptx::Site& site, Polling polling, const ptx::FunctionPlan& function) {
  const ptx::Instruction& instruction = *site.instruction;
  if (!site.ordered) return {.kind = kindOf(site), .isReadOnlyLoad = instruction.has("nc")};
  const bool isVolatile = instruction.has("volatile") || instruction.has("cv");
  // Whoever writes an atomic load means it to meet other threads' stores.
  const bool isAtomicLoad = site.role == ptx::Role::Load && !isVolatile;
  return {.kind = kindOf(site),
          .scope = ptx::scopeOf(instruction),
          .polling = isAtomicLoad ? std::max(polling, Polling::Tests) : polling,
          .isVolatile = isVolatile,
          .lockProtocol = lockProtocolOf(site, polling, function)};
}

}  // namespace

KernelTraits::KernelTraits(const ptx::KernelPlan& plan) : sites(plan.sites.size()) {
  const std::vector<Polling> polling = pollingOf(plan);
  const std::vector<bool> isGroupCopy = ptx::sitesOfGroupCopies(plan);
  for (const ptx::FunctionPlan& function : plan.functions) {
    for (const uint32_t index : function.siteOf) {
      if (index == ptx::kNone) continue;
      SiteTraits& site = sites[index] = traitsOf(plan.sites[index], polling[index], function);
      site.isGroupCopy = isGroupCopy[index];
      canRelease |= plan.sites[index].releases;
      hasLocks |= site.lockProtocol.has_value();
      hasGroupCopies |= site.isGroupCopy;
    }
  }
  for (const uint32_t load : firstGuessesOf(plan)) {
    sites[load].kind = Kind::OrderedRead;
    sites[load].isReadOnlyLoad = false;
    sites[load].polling = std::max(sites[load].polling, Polling::Tests);
  }

  for (const ptx::Segment& segment : plan.segments) {
    canRelease |= segment.ending == ptx::Segment::Ending::Fence || segment.last().opcode == ptx::Opcode::ClusterArrive;
    if (ptx::noteOf(plan, segment) != ptx::Note::SurfaceAccess) continue;
    const ptx::Instruction& access = ptx::surfaceAccessAfter(segment.last());
    const bool loads = access.opcode == ptx::Opcode::Suld;
    surfaceSiteOfNote[&segment.last()] = surfaceSites.size();
    surfaceSites.push_back({.instruction = &access,
                            .index = static_cast<uint32_t>(sites.size()),
                            .role = loads ? ptx::Role::Load : ptx::Role::Store,
                            .space = ptx::Space::Global,
                            .bytes = access.type().bytes() * access.vectorSize()});
    sites.push_back({.kind = loads ? Kind::Read : Kind::Write, .isReadOnlyLoad = loads});
  }
}

}  // namespace warpscope::races
