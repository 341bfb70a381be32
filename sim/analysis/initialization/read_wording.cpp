#include "sim/analysis/initialization/read_wording.hpp"

#include "sim/analysis/wording.hpp"
#include "sim/base/text.hpp"
#include "sim/exec/array_view.hpp"
#include "sim/memory/shadow.hpp"
#include "sim/ptx/passes/mark_missing_values.hpp"

namespace warpscope {
namespace {

std::string howMuchIsWritten(const ArrayView& array) {
  Shadow& shadow = *array.allocation->shadow;
  shadow.settle();
  if (isHostVisible(*array.allocation))
    return "new managed and pinned memory need not be cleared, and the host has not touched this page of it";
  return shadow.writtenPrefix() == 0
             ? fmt::format("new device memory is not cleared, and {} is unwritten from its start", array.description())
             : fmt::format("{} is written without a gap only for its first {} of {}", array.description(),
                           grouped(shadow.writtenPrefix()), counted(array.size, "byte"));
}

Finding unwrittenReadAt(const Launch& launch, const ptx::Instruction& instruction, std::string_view verb,
                        const WarpId& warp, unsigned lane) {
  const uint64_t block = warp.block.index;
  return launch.findingAt(FindingKind::UninitializedRead, Severity::Error, instruction,
                          fmt::format("{} here by {}", verb, threadText(launch, block, warp.thread(lane))), block,
                          warp.thread(lane));
}

std::string describeLocal(const Launch& launch, const ptx::Site& site) {
  const uint32_t variable = site.origin.variable;
  const std::string name = variable == ptx::kNone ? "" : ptx::sourceName(launch.plan.program->variables[variable]);
  return name.empty() ? launch.say("part of a {{local}} array or struct")
                      : launch.say("part of {{local}} array `{}`", name);
}

}  // namespace

Finding describeUnwrittenRead(const Launch& launch, const Access& access, unsigned lane, DeviceAddress address) {
  const bool updates = access.site.role == ptx::Role::Atomic;
  Finding finding = unwrittenReadAt(launch, *access.site.instruction, updates ? "updated" : "read", access.warp, lane);
  const std::optional<ArrayView> array = findArray(launch, access.site, access.space, address);
  const bool isLocal = access.space == ptx::Space::Local;
  finding.message = fmt::format("{} of {}, which nothing has written", updates ? "atomic update" : "read",
                                array     ? array->elementAt(address)
                                : isLocal ? describeLocal(launch, access.site)
                                          : "memory");
  if (const auto allocated = array ? array->allocatedAt(launch) : std::nullopt) finding.locations.push_back(*allocated);

  if (isLocal) {
    finding.notes = {launch.say("a {{thread}}'s own variables are not cleared")};
    finding.fix = "give it first values where it is declared, as in `float sums[8] = {0};`";
  } else if (access.space == ptx::Space::Shared) {
    finding.notes = {
        launch.say("{{shared}} memory is not cleared: each {{block}} finds whatever an earlier one left there")};
    finding.fix = launch.say(
        "give every element that is read a value first, and call {{`__syncthreads()`}} before other {{threads}} use "
        "it");
  } else if (array && array->allocation && array->allocation->shadow) {
    finding.notes = {howMuchIsWritten(*array)};
    finding.fix =
        isHostVisible(*array->allocation)
            ? "give the memory first values before the launch"
            : "copy or set the memory before the launch, and check that the copy's size is in bytes, not elements";
  }
  return finding;
}

Finding describeUnwrittenTexel(const Launch& launch, const ptx::Instruction& fetch, const WarpId& warp, unsigned lane) {
  Finding finding = unwrittenReadAt(launch, fetch, "read", warp, lane);
  finding.message = "read of a texel that nothing has written";
  finding.notes = {"new device memory and new CUDA arrays are not cleared"};
  finding.fix = "fill all of the texture's memory before the launch, and check that a 2D copy's width is in bytes";
  return finding;
}

Finding describeMissingValue(const Launch& launch, const ptx::Instruction& mark) {
  const ptx::MissingValue value = ptx::missingValueOf(mark);
  Finding finding{.kind = FindingKind::UninitializedRead, .kernel = launch.kernelName};
  launch.blame(finding, mark, "used here");
  finding.message = value.name.empty() ? "use of a variable that was never given a value"
                                       : fmt::format("use of {}`{}` that was never given a value",
                                                     value.isPart ? "a part of " : "the variable ", value.name);
  finding.notes = {launch.say("a {{thread}}'s own variables are not cleared")};
  finding.fix = value.isPart ? "give it first values where it is declared, as in `float sums[8] = {0};`"
                             : "give it a first value where it is declared, as in `float sum = 0;`";
  return finding;
}

}  // namespace warpscope
