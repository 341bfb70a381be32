#include "sim/report/listing.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "sim/base/stable_sort.hpp"

namespace warpscope {
namespace {

void addAccess(std::vector<InstructionAccess>& accesses, InstructionAccess added) {
  const auto key = [](const InstructionAccess& a) {
    return std::tuple(a.instruction, a.sample.space, a.sample.operation);
  };
  const auto kept = std::ranges::lower_bound(accesses, key(added), std::less<>(), key);
  if (kept == accesses.end() || key(*kept) != key(added)) {
    accesses.insert(kept, std::move(added));
    return;
  }
  AccessSample &worse = kept->sample, &other = added.sample;
  if (other.cost - other.ideal > worse.cost - worse.ideal) std::swap(worse, other);
  worse.requests += other.requests;
  worse.totalCost += other.totalCost;
  worse.totalIdeal += other.totalIdeal;
}

/// Of two rivals the one that wastes more stays, and in a tie the older one.
void settleRivals(std::vector<TraceReason>& older, std::vector<TraceReason>& newer) {
  const auto eraseBeaten = [](std::vector<TraceReason>& losers, const std::vector<TraceReason>& by) {
    std::erase_if(losers, [&](const TraceReason& reason) {
      return std::ranges::any_of(
          by, [&](const TraceReason& rival) { return rival.rivals(reason) && rival.waste >= reason.waste; });
    });
  };
  eraseBeaten(newer, older);
  eraseBeaten(older, newer);
}

void dropLeastReasons(std::vector<WarpTrace>& traces) {
  std::vector<TraceReason> worst;
  for (const WarpTrace& trace : traces)
    std::ranges::copy_if(trace.reasons, std::back_inserter(worst), &TraceReason::isWorst);
  stableSortBy(worst, &TraceReason::waste, std::greater());
  for (size_t i = Listing::kMostWorstReasons; i < worst.size(); ++i) {
    for (WarpTrace& trace : traces) std::erase(trace.reasons, worst[i]);
  }
  std::erase_if(traces, [](const WarpTrace& trace) { return trace.reasons.empty(); });
}

bool pointsWithin(const WarpTrace& trace, const Listing& listing) {
  using std::ranges::all_of;
  const size_t size = listing.instructions.size();
  const auto isListed = [&](const auto& part) { return part.instruction < size; };
  return all_of(trace.steps,
                [&](const TraceStep& step) {
                  return step.count > 0 && uint64_t{step.first} + step.count <= size &&
                         step.stack < trace.stacks.size();
                }) &&
         all_of(trace.stacks, [&](const std::vector<StackFrame>& stack) { return all_of(stack, isListed); }) &&
         all_of(trace.sites, isListed) && all_of(trace.values, isListed) &&
         all_of(trace.names, [&](const TracedName& name) { return name.file < listing.files.size(); }) &&
         all_of(trace.values,
                [&](const TracedValues& row) {
                  const auto fits = [&](size_t texts) { return texts <= 1 || texts == laneCount(row.lanes); };
                  return row.step < trace.steps.size() && row.name < trace.names.size() && fits(row.values.size()) &&
                         fits(row.elements.size());
                }) &&
         all_of(trace.reasons, [&](const TraceReason& reason) { return reason.file < listing.files.size(); }) &&
         all_of(trace.accesses, [&](const TracedAccess& access) {
           return access.step < trace.steps.size() && access.site < trace.sites.size() &&
                  access.offsets.size() == laneCount(access.lanes);
         });
}

}  // namespace

bool TraceHistory::welcomes(const TraceReason& reason) const {
  const auto rival = std::ranges::find_if(reasons, [&](const TraceReason& kept) { return kept.rivals(reason); });
  if (rival != reasons.end()) return reason.waste > rival->waste;
  const auto outranks = [&](const TraceReason& kept) { return kept.isWorst() && kept.waste >= reason.waste; };
  return !reason.isWorst() || std::cmp_less(std::ranges::count_if(reasons, outranks), Listing::kMostWorstReasons);
}

void Listing::add(LaunchTraces launch) {
  for (InstructionAccess& access : launch.accesses) addAccess(accesses, std::move(access));
  if (launch.traces.empty()) return;
  for (WarpTrace& added : launch.traces) {
    for (WarpTrace& kept : traces) settleRivals(kept.reasons, added.reasons);
    traces.push_back(std::move(added));
  }
  dropLeastReasons(traces);
}

bool Listing::isConsistent() const {
  using std::ranges::all_of;
  return all_of(instructions, [&](const ListedInstruction& listed) { return listed.file < files.size(); }) &&
         all_of(accesses, [&](const InstructionAccess& access) { return access.instruction < instructions.size(); }) &&
         all_of(traces, [&](const WarpTrace& trace) { return pointsWithin(trace, *this); });
}

}  // namespace warpscope
