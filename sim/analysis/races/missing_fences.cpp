#include "sim/analysis/races/missing_fences.hpp"

#include "sim/ptx/barrier_flags.hpp"

namespace warpscope::races {
namespace {

/// "thread 1 reads `a[0]` after thread 0 wrote it"
std::string storyOf(const Race& race, const Launch& launch) {
  const auto reads = [](const Side& side) { return side.site->role == ptx::Role::Load; };
  const bool isOneThread = race.first.block == race.second.block && race.first.thread == race.second.thread;
  return fmt::format("{} {} {} after {} {} it", threadOf(race.second, race, launch),
                     reads(race.second) ? "reads" : "writes", elementOf(race, launch),
                     isOneThread ? "it" : threadOf(race.first, race, launch), reads(race.first) ? "read" : "wrote");
}

std::string placeOf(const ptx::Instruction& instruction, std::string_view otherwise, const Launch& launch) {
  const uint32_t line = launch.locationOf(instruction).line;
  return line != 0 ? fmt::format("line {}", line) : std::string(otherwise);
}

void describeNoAcquire(Finding& finding, const Race& race, const Launch& launch) {
  const Terms say = launch.say;
  finding.message += ", with no fence since the flag or lock that orders them";
  launch.blame(finding, *race.unfenced, "the flag or lock is read here");
  finding.notes = {
      say("a flag orders the two only if the {{thread}} that reads it also fences afterwards; until then, "
          "a card may use an older value from its cache")};
  const bool isWide = race.reach() == Reach::Grid;
  if (isWide && say.language != KernelLanguage::OpenCl)
    finding.notes.back() += ", and `__threadfence_block()` is too narrow";
  const std::string fence = isWide || race.space == ptx::Space::Global
                                ? say("{{`__threadfence()`|`mem_fence(CLK_GLOBAL_MEM_FENCE)`}}")
                                : say("{{`__threadfence_block()`|`mem_fence(CLK_LOCAL_MEM_FENCE)`}}");
  finding.fix =
      fmt::format("call {} between {} and this access", fence, placeOf(*race.unfenced, "the read of the flag", launch));
  if (race.unfenced->has("relaxed")) finding.fix += ", or read the flag with `memory_order_acquire`";
}

void describeBarrierFlags(Finding& finding, const Race& race, const Launch& launch) {
  const bool isShared = race.space == ptx::Space::Shared;
  const std::string memory = isShared ? launch.say("{{shared}}") : "global";
  finding.message += fmt::format(", but the barrier between them does not fence {} memory", memory);
  launch.blame(finding, *race.unfenced, "this barrier");
  finding.notes = {
      "a barrier orders only the memory that its flags name; NVIDIA's cards order more, but others need not"};
  const bool fencesOther = ptx::fences(*race.unfenced, isShared ? ptx::Space::Global : ptx::Space::Shared);
  finding.fix = fmt::format("give the barrier on {} the {}", placeOf(*race.unfenced, "the way", launch),
                            fencesOther ? "flags `CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE`"
                            : isShared  ? "flag `CLK_LOCAL_MEM_FENCE`"
                                        : "flag `CLK_GLOBAL_MEM_FENCE`");
}

void describeReadOnlyLoad(Finding& finding, const Race& race, const Launch& launch) {
  if (race.surface != nullptr) {
    finding.message += ", in the same launch";
    finding.notes = {"CUDA leaves undefined what a launch reads from a texel that it has written"};
    finding.fix = "keep the value in a variable or in shared memory, or read it in a later launch";
    return;
  }
  finding.severity = Severity::Error;
  finding.message += ", but through the read-only cache";
  finding.notes = {"that cache is not kept up to date while a kernel runs, so the load may give the old value"};
  finding.fix = launch.say(
      "read what the kernel writes with a plain load: {{without `__ldg`, and not through a `const __restrict__` "
      "pointer|"
      "not through a `const restrict` pointer}}");
}

}  // namespace

Finding describeMissingFence(const Race& race, const Launch& launch) {
  Finding finding = findingBetween(FindingKind::MissingFence, Severity::Warning, race.second, race.first, race, launch);
  finding.message = storyOf(race, launch);
  if (race.cause == Cause::NoAcquire) describeNoAcquire(finding, race, launch);
  if (race.cause == Cause::BarrierFlags) describeBarrierFlags(finding, race, launch);
  if (race.cause == Cause::ReadOnlyLoad) describeReadOnlyLoad(finding, race, launch);
  return finding;
}

}  // namespace warpscope::races
