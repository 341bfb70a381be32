#include "sim/timing/segment_cost.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "sim/timing/model.hpp"

namespace warpscope::timing {
namespace {

/// Only a constant time is known here. A card sleeps for at most a millisecond.
double sleepSecondsOf(const ptx::Instruction& sleep) {
  const ptx::Operand& time = sleep.operands.front();
  return time.is(ptx::Operand::Integer) ? std::min(1e-9 * static_cast<uint32_t>(time.value), 1e-3) : 0;
}

using ptx::Instruction;
using ptx::Opcode;
using ptx::Operand;
using ptx::Role;
using ptx::Segment;
using ptx::Space;

/// ptxas unrolls a short counted loop again, so that its rounds share one test and their loads overlap.
constexpr unsigned kUnrolling = 4;
constexpr double kLongestUnrolledLoop = 28;  ///< In issue slots.
/// It spends registers on no more loads at a time than this, and on no more addresses, beyond those of one round.
constexpr double kOverlappedLoads = 16, kOverlappedAddresses = 4;
/// A warp issues in order, so its other instructions fill the waits of its longest chain only in part.
constexpr double kUnfilledShare = 0.25;
/// What a warp loses at a branch, in the latencies of arithmetic.
constexpr double kBranchBubble = 3;

const Instruction* lastWriter(const Segment& segment, uint32_t registerIndex) {
  const Instruction* writer = nullptr;
  for (const Instruction& instruction : segment.instructions) {
    instruction.forEachWritten([&](uint32_t index) { writer = index == registerIndex ? &instruction : writer; });
  }
  return writer;
}

/// Whether the segment lies in a loop that does not change the register.
bool isLoopInvariant(uint32_t registerIndex, const Segment& segment, const ptx::KernelPlan& plan) {
  const std::span<const Segment> all = plan.segments;
  for (const Segment& end : all.subspan(segment.index)) {
    if (end.function != segment.function) break;
    const uint32_t start = std::min(end.next, end.ending == Segment::Ending::Branch ? end.targets.front() : ptx::kNone);
    if (start > segment.index) continue;
    return std::ranges::none_of(all.subspan(start, end.index - start + 1),
                                [&](const Segment& part) { return lastWriter(part, registerIndex) != nullptr; });
  }
  return false;
}

/// Such as `i += 4`.
bool isStep(const Instruction& instruction) {
  return instruction.opcode == Opcode::Add && instruction.operands[2].is(Operand::Integer) &&
         instruction.operands[1].index == instruction.operands[0].index;
}

bool isCountedLoop(const Segment& segment, const ptx::KernelPlan& plan) {
  if (!loopsOnItself(segment, plan)) return false;
  const Instruction* test = lastWriter(segment, segment.last().guard->index);
  bool counted = test != nullptr && test->opcode == Opcode::Setp;
  if (!counted) return false;
  test->forEachRead([&](uint32_t index) {
    const Instruction* writer = lastWriter(segment, index);
    counted &= writer == nullptr || isStep(*writer);
  });
  return counted;
}

/// Starts each instruction as soon as its operands are there, as a compiler's scheduler tries to.
class Scheduler {
 public:
  Scheduler(const ptx::KernelPlan& plan, const DeviceProfile& device) : plan_(plan), device_(device) {}

  /// Segments must come in their order.
  SegmentCost schedule(const Segment& segment) {
    if (segment.index == plan_.functions[segment.function].firstSegment) inFlight_.clear();
    const std::set<uint32_t> inFlightBefore = inFlight_;
    const SegmentCost plain = scheduleRounds(segment, 1);
    if (plain.mix.issued > kLongestUnrolledLoop || !isCountedLoop(segment, plan_)) return plain;
    inFlight_ = inFlightBefore;
    return scheduleRounds(segment, kUnrolling);
  }

 private:
  /// Gives the cost of one round.
  SegmentCost scheduleRounds(const Segment& segment, unsigned rounds) {
    cost_ = {};
    loads_ = 0;
    floor_ = {};
    addresses_.clear();
    readyAt_.clear();
    lastStoreAt_.clear();
    for (const uint32_t index : inFlight_) readyAt_[index] = {.loads = 1};

    const Instruction* test = rounds == 1 ? nullptr : lastWriter(segment, segment.last().guard->index);
    for (unsigned round = 1; round <= rounds; ++round) {
      for (const Instruction& instruction : segment.instructions) {
        const bool steers = isStep(instruction) || &instruction == test || &instruction == &segment.last();
        if (round == rounds || !steers) place(instruction, segment);
      }
    }
    if (segment.jumpsBack || loopsOnItself(segment, plan_)) waitForLoads();

    // One warp has only its own scheduler's share of the pipes.
    const double issuing = busiestPipeCycles(cost_.mix, device_) * device_.schedulersPerSm;
    const auto [shorter, longer] = std::minmax(cost_.chain.cycles, issuing);
    const bool branches = segment.ending == Segment::Ending::Branch;
    const double bubble = branches ? kBranchBubble * device_.timing->arithmeticLatency : 0;
    const double batches = std::max(loads_ / kOverlappedLoads, addresses_.size() * rounds / kOverlappedAddresses);
    const double leastWaits = rounds == 1 ? 0 : std::min<double>(rounds, std::ceil(batches));

    SegmentCost cost;
    cost.mix.add(cost_.mix, 1.0 / rounds);
    cost.chain = {(longer + kUnfilledShare * shorter + bubble) / rounds,
                  std::max(cost_.chain.loads, leastWaits) / rounds};
    return cost;
  }

  const ptx::Site* siteOf(const Instruction& instruction, const Segment& segment) const {
    const ptx::FunctionPlan& function = plan_.functions[segment.function];
    const uint32_t index = function.siteOf[&instruction - function.body.data()];
    return index == ptx::kNone ? nullptr : &plan_.sites[index];
  }

  Delay earliestStart(const Instruction& instruction) {
    Delay start = floor_;
    bool waits = false;
    instruction.forEachRead([&](uint32_t index) {
      start = std::max(start, readyAt_[index]);
      waits |= inFlight_.contains(index);
    });
    // Loads that were issued together come back together.
    if (waits) std::erase_if(inFlight_, [&](uint32_t index) { return readyAt_[index].loads <= start.loads; });
    // A load may read what a store before it wrote.
    const bool mayAlias = instruction.role() == Role::Load && !instruction.has("nc");
    if (mayAlias) start = std::max(start, lastStoreAt_[instruction.space]);
    if (instruction.opcode == Opcode::Call) start = std::max(start, lastStoreAt_[Space::Parameter]);
    return instruction.role() == Role::Barrier ? std::max(start, cost_.chain) : start;
  }

  void place(const Instruction& instruction, const Segment& segment) {
    InstructionCost own = costOf(instruction, *plan_.program, *device_.timing);
    const InstructionCost first = reciprocalCostOf(instruction, *device_.timing);
    if (first.mix.issued > 0 && !isLoopInvariant(instruction.operands.back().index, segment, plan_)) {
      own.mix.add(first.mix, 1);
      own.latency = own.latency + first.latency;
    }
    if (instruction.opcode == Opcode::Nanosleep) {
      own.latency = {sleepSecondsOf(instruction) * device_.clockHz};
      own.branches = true;
    }
    const ptx::Site* site = siteOf(instruction, segment);
    if (instruction.synthetic || (site != nullptr && site->cardBytes == 0)) own.mix = {};
    if (instruction.synthetic || (site != nullptr && site->usedElements == 0)) own.latency = {};
    cost_.mix.add(own.mix, 1);

    const Delay start = earliestStart(instruction), end = start + own.latency;
    if (instruction.role() == Role::Store) lastStoreAt_[instruction.space] = start;
    if (instruction.opcode == Opcode::Call) lastStoreAt_[Space::Parameter] = end;
    // A warp does not wait for a load until it needs the value, which may be in a later segment.
    const bool flies = own.latency.loads > 0;
    if (flies) {
      ++loads_;
      instruction.address().forEachRegister([&](uint32_t index) { addresses_.insert(index); });
    }
    if (own.branches) floor_ = end;
    instruction.forEachWritten([&](uint32_t index) {
      readyAt_[index] = end;
      if (flies) inFlight_.insert(index);
    });
    cost_.chain = std::max(cost_.chain, flies ? start : end);
  }

  void waitForLoads() {
    for (const uint32_t index : inFlight_) cost_.chain = std::max(cost_.chain, readyAt_[index]);
    inFlight_.clear();
  }

  const ptx::KernelPlan& plan_;
  const DeviceProfile& device_;
  SegmentCost cost_;
  unsigned loads_ = 0;                 ///< From global memory, in all rounds.
  std::set<uint32_t> addresses_;       ///< The registers that those loads count from.
  Delay floor_;                        ///< Nothing starts before the last subroutine that branches has ended.
  std::map<uint32_t, Delay> readyAt_;  ///< By register, from the segment's start.
  std::map<Space, Delay> lastStoreAt_;
  std::set<uint32_t> inFlight_;  ///< Registers that a load is still to fill.
};

}  // namespace

std::vector<SegmentCost> costSegments(const ptx::KernelPlan& plan, const DeviceProfile& device) {
  Scheduler scheduler(plan, device);
  std::vector<SegmentCost> costs;
  costs.reserve(plan.segments.size());
  for (const Segment& segment : plan.segments) costs.push_back(scheduler.schedule(segment));
  return costs;
}

}  // namespace warpscope::timing
