#include <algorithm>
#include <bit>
#include <cstdlib>
#include <map>

#include "report/advisers/access_pattern.hpp"
#include "report/advisers/advisers.hpp"
#include "sim/base/text.hpp"
#include "sim/device/memory_rules.hpp"
#include "sim/report/names.hpp"

namespace warpscope::advisers {
namespace {

using Space = AccessSample::Space;
using Operation = AccessSample::Operation;

/// A stencil reads an array at several neighbouring offsets for each result, and they cannot all be aligned.
bool isStencil(const KernelReport& kernel) {
  std::map<std::string_view, uint64_t> loads;
  for (const LineReport& line : kernel.lines) {
    for (const AccessSample& sample : line.accesses) {
      if (sample.space != Space::Global || sample.operation != Operation::Load) continue;
      loads[sample.array] += sample.requests;
      // Most of the line's loads are shifted, but not all: a loop over the neighbours, with a result for each.
      const uint64_t onLine = line.counters.globalLoadRequests;
      if (5 * sample.requests > 3 * onLine && 5 * sample.requests < 4 * onLine) return true;
    }
  }
  return std::ranges::any_of(loads, [&](auto& array) { return array.second > kernel.counters.globalStoreRequests; });
}

std::optional<Advice> explainContiguous(const AccessSample& sample, const Pattern& pattern, const KernelReport& kernel,
                                        Terms say) {
  Advice advice{.kind = advice_kinds::kUncoalesced};
  const int64_t rowBytes = int64_t{sample.blockShape.x} * sample.bytes;
  const int64_t unitBytes = segmentBytesOf(sample.rules, sample.operation == Operation::Load, sample.bytes);
  const char* const unit = unitBytes == kSectorBytes            ? "sector"
                           : sample.rules == MemoryRules::Fermi ? "line"
                                                                : "segment";
  // A segment shrinks to the sector that is used.
  if (pattern.rowStride && rowBytes < (sample.rules == MemoryRules::Tesla ? kSectorBytes : unitBytes)) {
    advice.message = say("narrow {{blocks}} split each warp's access to {}", arrayName(sample, say));
    advice.cause =
        say("{{blocks}} are {} wide, so a warp covers {} rows and uses only {} of each {}",
            say.count(sample.blockShape.x, "{{thread}}"), kWarpSize / sample.blockShape.x, counted(rowBytes, "byte"),
            sample.rules == MemoryRules::Tesla ? "32-byte sector" : fmt::format("{}-byte {}", unitBytes, unit));
    advice.fix =
        say("make {{blockDim.x 32, as in dim3|work-groups 32 wide, as in a local size of }}(32, {}), so that a warp "
            "stays within one row",
            std::max<uint64_t>(1, sample.blockShape.count() / kWarpSize));
    return advice;
  }
  // Lanes that a branch has switched off leave gaps, which no alignment would close.
  if (!std::has_single_bit(uint64_t{sample.lanes >> firstLane(sample.lanes)} + 1) && !pattern.rowStride)
    return std::nullopt;
  if (isStencil(kernel) || sample.blockShape.count() % kWarpSize != 0) return std::nullopt;
  advice.message = fmt::format("misaligned access to {}", arrayName(sample, say));
  const int64_t phase = (sample.arrayPhase + sample.offsets[firstLane(sample.lanes)]) & (unitBytes - 1);
  if (pattern.rowStride && *pattern.rowStride % unitBytes != 0) {
    const int64_t pitch = std::abs(*pattern.rowStride);
    advice.cause = fmt::format("rows are {} apart, which is no multiple of {}, so they start in mid-{}",
                               counted(pitch, "byte"), unitBytes, unit);
    advice.fix = say("pad each row to {} bytes{{, or allocate with cudaMallocPitch|}}",
                     grouped((pitch / unitBytes + 1) * unitBytes));
  } else if (phase != 0 && *pattern.stride > 0) {
    advice.cause = fmt::format("the lanes are contiguous but start {} into a {}-byte {}, so they spill into one more",
                               counted(phase, "byte"), unitBytes, unit);
    advice.fix = fmt::format(
        "start each warp at a multiple of {} elements: shift the index, or pad the array's front "
        "and its rows",
        std::max<int64_t>(1, unitBytes / sample.bytes));
  } else {
    return std::nullopt;
  }
  return advice;
}

std::string strideFix(const AccessSample& sample, int64_t stride, Terms say) {
  constexpr int64_t kMostFields = 15;
  if (sample.blockShape.y > 1 && sample.blockShape.x > 1 && stride >= kSectorBytes) {
    return say(
        "let {{threadIdx.x}} run along a row: swap the roles of {{threadIdx.x}} and {{threadIdx.y}}. If another access "
        "needs "
        "them as they are, as in a transpose, pass a tile through {{shared}} memory");
  }
  const std::string fix =
      say("give neighbouring {{threads}} neighbouring elements: step through the data by the number of {{threads}}");
  const int64_t elements = stride / sample.bytes;
  if (stride % sample.bytes != 0 || elements > kMostFields) return fix + ", or store it transposed";
  return fmt::format("{}. If each {} elements are the fields of one item, keep each field in an array of its own", fix,
                     elements);
}

std::optional<Advice> explainUncoalesced(const AccessSample& sample, const KernelReport& kernel, Terms say) {
  // A few lanes at a tile's edge, or in a loop's last round, have nothing to coalesce with.
  if (laneCount(sample.lanes) < 8) return std::nullopt;
  const Pattern pattern = patternOf(sample);
  const int64_t stride = std::abs(pattern.stride.value_or(0));
  if (stride == sample.bytes) return explainContiguous(sample, pattern, kernel, say);
  if (2 * sample.totalCost < 3 * sample.totalIdeal) return std::nullopt;
  // A gather that is about as dense as irregular data gets. Its worst warp may have a stride by chance.
  const bool irregular = !pattern.stride || 4 * sample.totalCost < 3 * sample.requests * sample.cost;
  if (irregular && sample.totalCost < 2 * sample.totalIdeal) return std::nullopt;

  Advice advice{.kind = advice_kinds::kUncoalesced,
                .message = fmt::format("uncoalesced {} {} {}", spelling(sample.operation),
                                       sample.operation == Operation::Load ? "from" : "to", arrayName(sample, say))};
  if (picksOneField(sample, pattern)) {
    advice.cause = fmt::format("each lane takes {} of a {}-byte struct, so the warp drags the other fields along",
                               counted(sample.bytes, "byte"), sample.elementBytes);
    advice.fix = "turn the array of structs into a struct of arrays, one array for each field";
  } else if (stride > sample.bytes) {
    advice.cause = fmt::format("{}, so {} spread over {}", strideText(sample, stride),
                               counted(laneCount(sample.lanes), "lane"), counted(sample.cost, "sector"));
    advice.fix = strideFix(sample, stride, say);
  } else if (pattern.stride && pattern.rowStride) {
    return std::nullopt;  // One element for each row of the block, shared by the row's lanes.
  } else {
    advice.cause = fmt::format("the addresses follow no fixed stride, and {} land in {}",
                               counted(laneCount(sample.lanes), "lane"), counted(sample.cost, "sector"));
    advice.fix =
        say("sort or group the data so that neighbouring {{threads}} use nearby elements, or let a whole warp share "
            "each {{thread}}'s run of elements");
  }
  return advice;
}

}  // namespace

std::optional<AccessAdvice> onUncoalesced(const AccessSample& sample, const Subject& subject) {
  const std::optional<Advice> advice = explainUncoalesced(sample, subject.kernel, subject.say);
  return advice ? std::optional(AccessAdvice{*advice}) : std::nullopt;
}

}  // namespace warpscope::advisers
