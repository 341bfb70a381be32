#include "sim/report/finding.hpp"

#include <array>
#include <utility>

namespace warpscope {
namespace {

using enum FindingKind;

constexpr auto kKinds = std::to_array<FindingKindInfo>({
    {OutOfBounds, "out-of-bounds", "An access falls outside its array or {{allocation}}"},
    {UseAfterFree, "use-after-free", "Memory is used after it was {{freed}}"},
    {InvalidAddress, "invalid-address", "A kernel follows a null, host or wild pointer"},
    {Misaligned, "misaligned", "An address is not a multiple of the access's size"},
    {UninitializedRead, "uninitialized-read", "A kernel reads memory that nothing wrote"},
    {DataRace, "data-race", "Two {{threads}} use one address, one of them writing, in no set order"},
    {BarrierDivergence, "barrier-divergence", "The {{threads}} of a {{block}} do not all reach the same barrier"},
    {WarpMask, "warp-mask", "A warp operation's mask does not match the lanes that take part"},
    {Deadlock, "deadlock", "{{Threads}} wait for something that can never happen"},
    {InvalidLaunch, "invalid-launch", "A launch failed and the program never read the error"},
    {HostAccess, "host-access", "Host code touches device memory"},
    {Assertion, "assertion", "An assertion in a kernel failed"},
    {Unsupported, "unsupported", "The program uses something that warpscope cannot run"},
    {StackOverflow, "stack-overflow", "A {{thread}}'s calls nest deeper than its stack allows"},
    {Timeout, "timeout", "A kernel ran past the time limit"},
    {Budget, "budget", "A launch costs more than the limit that was set for it"},
    {MissingWait, "missing-wait", "Something is used before the asynchronous work on it was awaited"},
    {LockstepReliance, "lockstep-reliance", "Volatile code counts on a warp's lanes running in step"},
    {SameValueRace, "same-value-race", "Several {{threads}} store the same value to one address"},
    {ExitBeforeBarrier, "exit-before-barrier",
     "Some {{threads}} finish without reaching a barrier that the others wait at"},
    {Leak, "leak", "Device memory is never {{freed}}"},
    {ApiError, "api-error", "An API call returned an error"},
    {Legacy, "legacy", "The program uses a feature that today's toolkits have dropped"},
    {ProgramEnded, "program-ended", "The program crashed or was interrupted, so the report is partial"},
    {NoLaunch, "no-launch", "The program launched no kernel, so nothing was checked"},
    {StandIn, "stand-in", "A kernel of warpscope's own did the work of one of NVIDIA's libraries"},
    {Aliasing, "aliasing", "Two names that the code takes for separate memory are the same memory"},
    {MissingFence, "missing-fence", "A flag or a barrier orders less than the code needs"},
    {MbarrierMisuse, "mbarrier-misuse", "An mbarrier is not set up, or its arrivals or bytes do not add up"},
    {IncompleteCheck, "incomplete-check", "A check ran out of room, and may have missed something"},
});

constexpr bool inEnumerationOrder() {
  for (size_t i = 0; i < kKinds.size(); ++i) {
    if (static_cast<size_t>(kKinds[i].kind) != i) return false;
  }
  return true;
}
static_assert(inEnumerationOrder());

}  // namespace

void Finding::addRepeat(Finding repeat) {
  const uint64_t total = count + repeat.count;
  if (repeat.reach > reach) *this = std::move(repeat);
  count = total;
}

std::span<const FindingKindInfo> findingKinds() { return kKinds; }

std::string_view nameOf(FindingKind kind) { return kKinds.at(static_cast<size_t>(kind)).name; }

std::optional<FindingKind> findingKindNamed(std::string_view name) {
  for (const FindingKindInfo& info : kKinds) {
    if (info.name == name) return info.kind;
  }
  return std::nullopt;
}

}  // namespace warpscope
