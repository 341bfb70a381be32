#include "sim/analysis/initialization/flows.hpp"

#include <algorithm>
#include <utility>

#include "sim/analysis/initialization/flow_rules.hpp"
#include "sim/memory/shadow.hpp"
#include "sim/ptx/passes/list_probes.hpp"
#include "sim/ptx/passes/mark_missing_values.hpp"
#include "sim/ptx/passes/passes.hpp"

namespace warpscope {
namespace {

constexpr uint32_t kBytesOfSlot = 8;

class FlowBuilder {
 public:
  FlowBuilder(const ptx::KernelPlan& plan, Flows& flows)
      : plan_(plan), flows_(flows), carry_(flows.slotCount++), unguarded_(flows.slotCount++) {}

  void build(const ptx::Segment& segment) {
    segment_ = &segment;
    probes_.clear();
    if (segment.index != 0 && isFollowedCall(plan_.segments[segment.index - 1]))
      takeResults(plan_.segments[segment.index - 1]);
    const std::span<const ptx::Probe> probes = plan_.probesOf(segment);
    for (uint8_t next = 0; const ptx::Instruction& instruction : segment.instructions) {
      Sources texels;
      for (; next < probes.size() && probes[next].instruction == &instruction; ++next) {
        if (probes[next].operand == ptx::kProbeOfTexels) {
          texels.push_back({.probe = next});
        } else {
          probes_[operandOf(probes[next]).index] = next;
        }
      }
      instruction_ = &instruction;
      addInstruction(instruction);
      if (!texels.empty()) add(Kind::Texels, ptx::kNone, texels);
      instruction.forEachWritten([&](uint32_t index) { probes_.erase(index); });
    }
  }

 private:
  using Kind = Flow::Kind;
  using Sources = FlowRules::Sources;
  using Ending = ptx::Segment::Ending;
  static constexpr Flow::Source::Spread kUnspread = Flow::Source::Spread::None;

  FlowRules rules() const { return {flows_.firstSlots[segment_->function], probes_}; }

  void add(Kind kind, uint32_t destination, const Sources& sources) {
    Flows::OfSegment& own = flows_.segments[segment_->index];
    own.flows.push_back({kind, destination, static_cast<uint32_t>(own.sources.size()),
                         static_cast<uint32_t>(sources.size()), instruction_});
    own.sources.insert(own.sources.end(), sources.begin(), sources.end());
  }

  /// One for a register, several for a parameter, and none for anything else.
  std::vector<uint32_t> slotsOf(uint32_t function, const ptx::Operand& operand) {
    if (operand.is(ptx::Operand::Register)) return {flows_.slotOf(function, operand.index)};
    if (!operand.is(ptx::Operand::Variable) || plan_.parameterOffsets.contains(operand.index)) return {};
    std::vector<uint32_t> slots((plan_.program->variables[operand.index].size + kBytesOfSlot - 1) / kBytesOfSlot);
    const auto [first, isNew] = parameters_.try_emplace(operand.index, flows_.slotCount);
    if (isNew) flows_.slotCount += slots.size();
    for (uint32_t next = first->second; uint32_t& slot : slots) slot = next++;
    return slots;
  }
  std::vector<uint32_t> slotsOf(const ptx::Operand& operand) { return slotsOf(segment_->function, operand); }

  Sources allOf(std::span<const ptx::Operand> operands, Flow::Source how = {}) {
    Sources sources;
    for (const ptx::Operand& operand : operands) {
      for (const ptx::Operand& piece : piecesOf(operand)) {
        for (const uint32_t slot : slotsOf(piece)) sources.emplace_back(how).slot = slot;
      }
    }
    return sources;
  }
  void addToEach(Kind kind, const ptx::Operand& result, const Sources& sources) {
    for (const Flow::Source& piece : allOf({&result, 1})) add(kind, piece.slot, sources);
  }
  void clearParameters(std::span<const ptx::Operand> operands) {
    for (const ptx::Operand& operand : operands) {
      if (operand.is(ptx::Operand::Variable)) addToEach(Kind::Compute, operand, {});
    }
  }

  void addInstruction(const ptx::Instruction& instruction) {
    const std::span<const ptx::Operand> operands = instruction.operands;
    if (ptx::isSite(instruction)) {
      if (!ptx::isOrdered(instruction)) add(Kind::Access, ptx::kNone, {});
      return;
    }
    if (ptx::marksMissingValue(instruction)) return addToEach(Kind::Unset, operands[0], {});
    switch (instruction.role()) {
      case ptx::Role::Compute: return addComputation(instruction);
      case ptx::Role::Load:
      case ptx::Role::Store: return addParameterAccess(instruction);
      case ptx::Role::Collective: return addCollective(instruction);
      case ptx::Role::Control: return addControl(instruction);
      case ptx::Role::Effect:
      case ptx::Role::Barrier:
        add(Kind::Escape, ptx::kNone, allOf(operands.subspan(instruction.hasDestination() ? 1 : 0)));
        if (instruction.hasDestination()) addToEach(Kind::Compute, operands[0], {});
        return;
      default: return;
    }
  }

  void addComputation(const ptx::Instruction& instruction) {
    using enum ptx::Opcode;
    const std::span<const ptx::Operand> results = piecesOf(instruction.operands[0]);
    for (size_t part = 0; part < results.size(); ++part) {
      for (const Flow::Source& result : allOf(results.subspan(part, 1))) {
        Sources sources = rules().sourcesOf(instruction, part, results.size());
        if (instruction.opcode == Addc || instruction.opcode == Subc || instruction.opcode == Madc)
          sources.push_back({carry_});
        instruction.guard ? addGuarded(*instruction.guard, result.slot, sources)
                          : add(Kind::Compute, result.slot, sources);
        if (instruction.has("cc")) add(Kind::Compute, carry_, {{result.slot}});
      }
    }
  }

  /// A source has room for one gate, so what has passed another already waits in a slot of its own for the guard's.
  void addGuarded(const ptx::Operand& guard, uint32_t destination, Sources sources) {
    const bool areGated = std::ranges::any_of(
        sources, [](const Flow::Source& source) { return source.gate != Flow::Source::Gate::Open; });
    if (areGated) add(Kind::Compute, unguarded_, std::exchange(sources, {{unguarded_, kUnspread}}));
    rules().applyGuard(guard, destination, sources);
    add(Kind::Compute, destination, sources);
    if (areGated) add(Kind::Compute, unguarded_, {});
  }

  void addParameterAccess(const ptx::Instruction& access) {
    const bool loads = access.role() == ptx::Role::Load;
    const std::vector<uint32_t> slots = slotsOf(access.address().parts[0]);
    const unsigned bytes = access.type().bytes();
    for (uint64_t offset = access.address().value;
         const ptx::Operand& data : piecesOf(access.operands[loads ? 0 : 1])) {
      const uint32_t slot = offset / kBytesOfSlot < slots.size() ? slots[offset / kBytesOfSlot] : ptx::kNone;
      const auto shift = static_cast<uint8_t>(offset % kBytesOfSlot * 8);
      const uint64_t mask = Shadow::lowBits(size_t{8} * bytes);
      offset += bytes;
      if (loads) {
        addToEach(Kind::Compute, data,
                  slot == ptx::kNone ? Sources() : Sources{{slot, kUnspread, mask << shift, shift}});
      } else if (slot != ptx::kNone) {
        Sources sources{{slot, kUnspread, ~(mask << shift)}};
        rules().add(sources, data, {.spread = kUnspread, .mask = mask, .left = shift});
        add(Kind::Compute, slot, sources);
      }
    }
  }

  void addCollective(const ptx::Instruction& instruction) {
    if (!instruction.hasDestination()) return;
    const std::span<const ptx::Operand> operands = instruction.operands, results = piecesOf(operands[0]);
    if (instruction.opcode == ptx::Opcode::Shfl && operands[3].is(ptx::Operand::Integer)) {
      const Flow::Source distance =
          operands[2].is(ptx::Operand::Integer) ? Flow::Source{} : rules().gatedBy(operands[2], true);
      if (distance.gate != Flow::Source::Gate::Unknown) {
        addToEach(Kind::Shuffle, results[0], allOf(operands.subspan(1, 1), distance));
        // Its predicate only says whether the other lane is in range.
        if (results.size() > 1) addToEach(Kind::Compute, results[1], {});
        return add(Kind::Decide, ptx::kNone, allOf(operands.subspan(2, 1)));
      }
    }
    // `wgmma` adds to its destination, unless its fourth operand is false. If that is no constant, it is taken to be.
    const bool addsInPlace = instruction.opcode == ptx::Opcode::WarpgroupMma && operands[3].is(ptx::Operand::Integer) &&
                             operands[3].value != 0;
    const bool isProduct = instruction.opcode == ptx::Opcode::Mma || instruction.opcode == ptx::Opcode::WmmaMma;
    if (!addsInPlace && (!isProduct || operands.size() < 4 || operands[3].parts.size() != results.size())) {
      const bool isVote = instruction.opcode == ptx::Opcode::Vote || instruction.opcode == ptx::Opcode::Redux;
      const Sources sources =
          allOf(operands.subspan(1), {.gate = isVote ? Flow::Source::Gate::Open : Flow::Source::Gate::Unknown});
      return addToEach(instruction.has("ballot") ? Kind::Ballot : Kind::Gather, operands[0], sources);
    }
    // The factors' marks wait in the carry flag, while each element of the sum gets that of its own addend.
    add(Kind::Gather, carry_, allOf(operands.subspan(1, 2), {.gate = Flow::Source::Gate::Unknown}));
    for (size_t part = 0; part < results.size(); ++part) {
      Sources sources{{carry_}};
      rules().add(sources, operands[addsInPlace ? 0 : 3].parts[part]);
      addToEach(Kind::Compute, results[part], sources);
    }
    add(Kind::Compute, carry_, {});
  }

  /// All calls of a function share its slots, so marks are not followed into one that may be recursive.
  bool isFollowedCall(const ptx::Segment& segment) const {
    return !plan_.recursive && (segment.ending == Ending::Call || segment.ending == Ending::IndirectCall);
  }

  void addControl(const ptx::Instruction& instruction) {
    const std::span<const ptx::Operand> operands = instruction.operands;
    if (instruction.guard) add(Kind::Decide, ptx::kNone, allOf({&*instruction.guard, 1}));
    if (instruction.opcode == ptx::Opcode::Brx) add(Kind::Decide, ptx::kNone, allOf(operands.first(1)));
    const ptx::Function& function = *plan_.functions[segment_->function].source;
    if (instruction.opcode == ptx::Opcode::Ret && !function.isKernel) {
      clearParameters(function.parameters);
      if (plan_.recursive) add(Kind::Escape, ptx::kNone, allOf(function.results));
      if (plan_.recursive) clearParameters(function.results);
    }
    if (instruction.opcode != ptx::Opcode::Call) return;

    const bool isMath = &instruction != &segment_->last() || segment_->ending == Ending::Continue;
    add(Kind::Decide, ptx::kNone, allOf(operands.subspan(1, 1)));
    if (!isMath && isFollowedCall(*segment_)) {
      for (const uint32_t target : segment_->targets) passArguments(operands[2].parts, plan_.segments[target].function);
    } else if (!isMath) {
      add(Kind::Escape, ptx::kNone, allOf(operands[2].parts));
    }
    addToEach(Kind::Compute, operands[0], isMath ? allOf(operands[2].parts) : Sources());
    clearParameters(operands[2].parts);
  }

  void passArguments(std::span<const ptx::Operand> arguments, uint32_t callee) {
    for (size_t position = 0; const ptx::Operand& formal : plan_.functions[callee].source->parameters) {
      const std::vector<uint32_t> from = slotsOf(arguments[position++]);
      for (size_t word = 0; const uint32_t slot : slotsOf(callee, formal))
        add(Kind::Compute, slot, word < from.size() ? Sources{{from[word++], kUnspread}} : Sources());
    }
  }

  void takeResults(const ptx::Segment& call) {
    instruction_ = &call.last();
    const std::vector<ptx::Operand>& results = instruction_->operands[0].parts;
    for (const uint32_t target : call.targets) {
      const uint32_t callee = plan_.segments[target].function;
      for (size_t position = 0; const ptx::Operand& formal : plan_.functions[callee].source->results) {
        const auto to = position < results.size() ? slotsOf(results[position++]) : std::vector<uint32_t>();
        for (size_t word = 0; const uint32_t slot : slotsOf(callee, formal)) {
          if (word < to.size()) add(Kind::Compute, to[word], {{to[word], kUnspread}, {slot, kUnspread}});
          add(Kind::Compute, slot, {});
          ++word;
        }
      }
    }
  }

  const ptx::KernelPlan& plan_;
  Flows& flows_;
  const uint32_t carry_, unguarded_;
  const ptx::Segment* segment_ = nullptr;
  const ptx::Instruction* instruction_ = nullptr;
  std::map<uint32_t, uint8_t> probes_;       ///< By register.
  std::map<uint32_t, uint32_t> parameters_;  ///< The first slot, by variable.
};

Flows::OfSite describeSite(const ptx::KernelPlan& plan, const ptx::Segment& segment, const ptx::Site& site) {
  Flows::OfSite facts{segment.index};
  if (site.role != ptx::Role::Store) return facts;
  const auto setsBits = [&](const ptx::Instruction& other) {
    return (other.opcode == ptx::Opcode::And || other.opcode == ptx::Opcode::Or || other.opcode == ptx::Opcode::Bfi) &&
           other.operands[0].index == site.instruction->operands[1].index;
  };
  const auto loadsThere = [&](const ptx::Site& other) {
    return other.role == ptx::Role::Load && other.logEntry == site.logEntry && other.offset == site.offset;
  };
  facts.setsBitField =
      std::ranges::any_of(plan.sitesOf(segment), loadsThere) && std::ranges::any_of(segment.instructions, setsBits);
  if (segment.ending == ptx::Segment::Ending::SystemCall &&
      plan.program->locationOf(*site.instruction).line == plan.program->locationOf(segment.last()).line)
    facts.systemCall = plan.program->functions[segment.last().operands[1].index].symbol;
  return facts;
}

void findWaysToUnset(const ptx::KernelPlan& plan, std::vector<Flows::OfSegment>& segments) {
  std::vector<bool> hasUnset(segments.size());
  for (size_t index = 0; index < segments.size(); ++index)
    hasUnset[index] = std::ranges::any_of(segments[index].flows, [](const Flow& flow) {
      return flow.kind == Flow::Kind::Unset || flow.kind == Flow::Kind::Texels;
    });
  if (std::ranges::count(hasUnset, true) == 0) return;
  const auto leadsThere = [&](uint32_t next) {
    return next != ptx::kNone && (hasUnset[next] || segments[next].leadsToUnset);
  };
  for (bool changed = true; std::exchange(changed, false);) {
    for (auto segment = plan.segments.rbegin(); segment != plan.segments.rend(); ++segment) {
      const bool leads = segment->ending == ptx::Segment::Ending::Return || leadsThere(segment->next) ||
                         std::ranges::any_of(segment->targets, leadsThere);
      changed |= leads != std::exchange(segments[segment->index].leadsToUnset, leads);
    }
  }
}

}  // namespace

Flows::Flows(const ptx::KernelPlan& plan) : segments(plan.segments.size()), sites(plan.sites.size()) {
  liveness.reserve(plan.functions.size());
  for (const ptx::FunctionPlan& function : plan.functions) {
    firstSlots.push_back(std::exchange(slotCount, slotCount + function.source->registers.size()));
    firstSegments.push_back(function.firstSegment);
    liveness.emplace_back(plan, function);
  }
  firstSlots.push_back(slotCount);

  FlowBuilder builder(plan, *this);
  for (const ptx::Segment& segment : plan.segments) {
    builder.build(segment);
    for (const ptx::Site& site : plan.sitesOf(segment)) sites[site.index] = describeSite(plan, segment, site);
    if (segment.ending == ptx::Segment::Ending::OrderedAccess) sites[segment.orderedSite()].segment = segment.index;
    hasFenceOrRelease |= segment.ending == ptx::Segment::Ending::Fence;
  }
  hasFenceOrRelease |= std::ranges::any_of(plan.sites, &ptx::Site::releases);
  findWaysToUnset(plan, segments);
}

}  // namespace warpscope
