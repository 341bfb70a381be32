#include <algorithm>

#include "report/advisers/access_pattern.hpp"
#include "report/advisers/advisers.hpp"
#include "sim/base/text.hpp"
#include "sim/report/names.hpp"

namespace warpscope::advisers {
namespace {

AccessAdvice onConstant(const AccessSample& sample, Terms say) {
  return {{.kind = advice_kinds::kSerializedConstant,
           .message = fmt::format("lanes take turns to read {}", arrayName(sample, say)),
           .cause = fmt::format("constant memory serves a warp one address at a time, and its lanes ask for {}",
                                sample.cost),
           .fix = say("keep a table that is indexed by {{thread}} in {{shared}} or global memory")},
          2};  // One turn was free, and the load that replaces it is not.
}

std::optional<AccessAdvice> onAccess(const AccessSample& sample, const Subject& subject) {
  if (sample.lanes == 0 || sample.bytes == 0 || sample.requests == 0 || sample.ideal == 0) return std::nullopt;
  // Atomics that collide are contention, which has its own advice; scattered ones are what atomics are for.
  if (sample.cost <= sample.ideal || sample.operation == AccessSample::Operation::Atomic) return std::nullopt;
  switch (sample.space) {
    case AccessSample::Space::Global: return onUncoalesced(sample, subject);
    case AccessSample::Space::Shared: return onBankConflict(sample, subject);
    default: return onConstant(sample, subject.say);
  }
}

std::string costText(const AccessSample& sample) {
  const auto average = [&](uint64_t total) { return decimal(static_cast<double>(total) / sample.requests); };
  const char* unit = sample.space == AccessSample::Space::Global   ? "sectors"
                     : sample.space == AccessSample::Space::Shared ? "wavefronts"
                                                                   : "turns";
  const bool varies = average(sample.totalCost) != std::to_string(sample.cost);
  return fmt::format("{} {} per {}{}, ideal {}", average(sample.totalCost), unit, spelling(sample.operation),
                     varies ? fmt::format(" (up to {})", sample.cost) : "", average(sample.totalIdeal));
}

double weightOf(const AccessSample& sample) {
  return sample.space == AccessSample::Space::Global   ? kSectorWeight
         : sample.space == AccessSample::Space::Shared ? kWavefrontWeight
                                                       : kTurnWeight;
}

double excessOf(const AccessSample& sample) {
  return static_cast<double>(sample.totalCost) - static_cast<double>(sample.totalIdeal);
}

}  // namespace

double savedByCoalescing(double sectors, const KernelReport& kernel) {
  if (!kernel.time) return 0;
  const Counters& c = kernel.counters;
  const double excess = static_cast<double>(c.globalLoadSectors + c.globalStoreSectors) -
                        static_cast<double>(c.globalLoadSectorsIdeal + c.globalStoreSectorsIdeal);
  const double share = std::min(1.0, sectors / std::max(1.0, excess));
  TimeEstimate fixed = *kernel.time;
  for (size_t i = 0; i < fixed.seconds.size(); ++i)
    fixed.seconds[i] = std::max(0.0, fixed.seconds[i] - share * fixed.savedByCoalescing[i]);
  // A report of the first release does not say what coalescing would save. L2 at least moves fewer sectors.
  if (fixed.memoryLatency == 0)
    fixed[TimeLimit::L2] *=
        1 - std::min(1.0, sectors / std::max<double>(1, c.globalLoadSectors + c.globalStoreSectors));
  return std::max(0.0, kernel.time->total() - fixed.total());
}

/// Accesses that one fix cures get one piece of advice, about the costliest.
std::vector<Advice> onAccesses(const LineReport& line, const Subject& subject) {
  std::vector<const AccessSample*> samples;
  samples.reserve(line.accesses.size());
  for (const AccessSample& sample : line.accesses) samples.push_back(&sample);
  std::ranges::sort(samples, {}, [](const AccessSample* sample) {
    return std::pair(-weightOf(*sample) * excessOf(*sample), sample);
  });

  std::vector<Advice> all;
  std::vector<double> removed;  // The sectors, wavefronts or turns that each piece of advice does away with.
  for (const AccessSample* sample : samples) {
    std::optional<AccessAdvice> found = onAccess(*sample, subject);
    if (!found) continue;
    Advice& advice = found->advice;
    const auto isAlike = [&](const Advice& other) {
      return other.kind == advice.kind && (other.fix == advice.fix || other.array == sample->array);
    };
    const size_t index = std::ranges::find_if(all, isAlike) - all.begin();
    if (index == all.size()) {
      advice.cost = costText(*sample);
      advice.array = sample->array;
      advice.where = {line.file, line.line, sample->column};
      advice.callers = sample->callers;
      all.push_back(std::move(advice));
      removed.push_back(0);
    }
    all[index].share += subject.shareOf(weightOf(*sample) * excessOf(*sample));
    removed[index] += std::min(excessOf(*sample), sample->totalCost - found->costAfter * sample->requests);
  }
  for (size_t i = 0; i < all.size(); ++i) {
    all[i].secondsSaved = all[i].kind == advice_kinds::kUncoalesced
                              ? savedByCoalescing(removed[i], subject.kernel)
                              : WhatIf(subject.kernel).addWavefronts(-removed[i]).secondsSaved();
  }
  std::erase_if(all, [](const Advice& advice) { return advice.share < kLeastAccessShare; });
  return all;
}

}  // namespace warpscope::advisers
