#include <algorithm>

#include "report/advisers/advisers.hpp"
#include "sim/base/text.hpp"
#include "sim/device/access_cost.hpp"

namespace warpscope::advisers {
namespace {

// Queueing within warps is worth telling of from this share of the work, and any atomics from this share of the time.
constexpr double kLeastAtomicShare = 0.1, kLeastAtomicTime = 0.3;

class AtomicsAdviser {
 public:
  AtomicsAdviser(const LineReport& line, const Subject& subject) : line_(line), subject_(subject) {}

  std::optional<Advice> advise() const {
    const double share = subject_.shareOf(kTurnWeight * c_.atomicConflicts),
                 saved = inShared_ ? savedInShared() : savedInGlobal();
    const bool queues = 2 * c_.atomicConflicts >= c_.atomics && share >= kLeastAtomicShare;
    const TimeLimit limit = inShared_ ? TimeLimit::SharedAndL1 : TimeLimit::Atomics;
    const bool isBottleneck = kernel_.time && kernel_.time->bottleneck() == limit;
    // Bins in shared memory are the cure for a histogram, and what queueing is left there seldom holds a kernel up.
    if (inShared_ && (!queues || (severalAddresses_ && kernel_.time && !isBottleneck))) return std::nullopt;
    if (!queues && !(isBottleneck && subject_.shareOfTime(saved) >= kLeastAtomicTime)) return std::nullopt;

    const auto perWarp = [&](uint64_t total) { return decimal(static_cast<double>(total) / c_.atomicRequests); };
    const bool isSampled = sample_ != line_.accesses.end();
    return Advice{.kind = advice_kinds::kAtomicContention,
                  .message = queues ? "contended atomic" : "global atomics hold the kernel up",
                  .cost = queues ? fmt::format("{} of {} lanes wait for another, ideal 0", perWarp(c_.atomicConflicts),
                                               perWarp(c_.atomics))
                                 : counted(c_.atomics, "atomic operation"),
                  .cause = cause(queues),
                  .fix = fix(),
                  .where = {line_.file, line_.line},
                  .callers = isSampled ? sample_->callers : std::vector<SourceLocation>(),
                  .share = share,
                  .secondsSaved = saved};
  }

 private:
  bool isInShared() const {
    return c_.sharedAtomics > c_.globalAtomics ||
           (sample_ != line_.accesses.end() && sample_->space == AccessSample::Space::Shared);
  }
  bool isDoneByLeaders() const { return c_.atomics < 2 * c_.atomicRequests; }
  /// The compiler adds up a warp's integers where it sees that they go to one address, so L2 gets one update.
  bool isCombinedByCompiler() const {
    return !inShared_ && !severalAddresses_ && !isDoneByLeaders() && kernel_.time &&
           kernel_.time->l2Bytes / kSectorBytes < c_.atomics / 2;
  }
  double shareOfAtomics() const {
    const Counters& all = kernel_.counters;
    const uint64_t ofSpace = inShared_ ? all.sharedAtomics : all.atomics - all.sharedAtomics;
    return std::min(1.0, c_.atomics / std::max<double>(1, ofSpace != 0 ? ofSpace : all.atomics));
  }

  std::string cause(bool queues) const {
    if (isCombinedByCompiler())
      return "all lanes update one address. The compiler combines each warp's updates, but those of the warps are made "
             "one at a time";
    return queues ? "lanes of one warp update the same address, and the updates are made one at a time"
                  : "every update goes to L2, where those of all warps to one place are made one at a time";
  }

  std::string fix() const {
    if (inShared_) {
      return severalAddresses_
                 ? "keep a few copies of the array, let neighbouring lanes update different ones, and add the copies "
                   "up at the end"
                 : say_(
                       "combine the values {{within each warp with `__shfl_down_sync`|in a tree, where half as many "
                       "work-items take part in each round}}, so that only the result needs an atomic");
    }
    if (severalAddresses_) {
      return say_(
          "give each {{block}} a copy of the array in {{shared}} memory, update that, and add it to the global one "
          "at the end; launch few enough {{blocks}} that each makes many updates for each element. If the array is "
          "too large for that, sort the updates by their target");
    }
    if (isDoneByLeaders() || isCombinedByCompiler())
      return say_(
          "launch a 16th as many {{threads}}, and let each add up its values in a loop, so that there are fewer "
          "atomics");
    return say_(
        "combine the values first, {{with `__shfl_down_sync` or in shared memory|in local memory}}, and let one "
        "{{thread}} of each {{warp or block|work-group}} do the atomic");
  }

  double savedInGlobal() const {
    // What is left of the atomics, and the wavefronts that the shuffles or the shared atomics take in their place.
    const bool areFew = isDoneByLeaders() || isCombinedByCompiler();
    const double left = severalAddresses_ || areFew ? 1.0 / 16 : 1.0 / kWarpSize, wavefronts = areFew ? 0 : 5;
    return WhatIf(kernel_)
        .scale(TimeLimit::Atomics, 1 - shareOfAtomics() * (1 - left))
        .addWavefronts(wavefronts * c_.atomicRequests)
        .secondsSaved();
  }

  double savedInShared() const {
    if (!kernel_.time) return 0;
    const Counters& all = kernel_.counters;
    const double others = all.sharedLoadWavefronts + all.sharedStoreWavefronts + all.barriers +
                          (all.globalLoadSectors + all.globalStoreSectors) / 2.0;
    const double ofLine = std::max(0.0, kernel_.time->l1Wavefronts - others) * shareOfAtomics();
    const double left = severalAddresses_ ? ofLine / 4 : 12.0 * c_.atomicRequests;
    return WhatIf(kernel_).addWavefronts(std::min(0.0, left - ofLine)).secondsSaved();
  }

  const LineReport& line_;
  const Subject& subject_;
  const KernelReport& kernel_ = subject_.kernel;
  const Counters& c_ = line_.counters;
  Terms say_ = subject_.say;
  std::vector<AccessSample>::const_iterator sample_ =
      std::ranges::find(line_.accesses, AccessSample::Operation::Atomic, &AccessSample::operation);
  bool inShared_ = isInShared();
  bool severalAddresses_ = c_.atomics - c_.atomicConflicts >= 2 * c_.atomicRequests;
};

}  // namespace

std::optional<Advice> onAtomics(const LineReport& line, const Subject& subject) {
  return line.counters.atomicRequests == 0 ? std::nullopt : AtomicsAdviser(line, subject).advise();
}

}  // namespace warpscope::advisers
