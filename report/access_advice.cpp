#include "report/access_advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include "sim/base/text.hpp"
#include "sim/report/names.hpp"

namespace warpscope {
namespace {

using Space = AccessSample::Space;
using Operation = AccessSample::Operation;

constexpr int64_t kBanks = 32, kBankBytes = 4, kBankRowBytes = kBanks * kBankBytes, kSectorBytes = 32;

/// How a warp's addresses move with threadIdx.
struct Pattern {
  std::optional<int64_t> stride;     ///< From one lane to the next, if most neighbours in a row agree.
  std::optional<int64_t> rowStride;  ///< From one row of the block to the next, if the warp spans several.
};

std::optional<int64_t> dominant(const std::vector<int64_t>& steps) {
  for (const int64_t step : steps) {
    if (4 * static_cast<size_t>(std::ranges::count(steps, step)) >= 3 * steps.size()) return step;
  }
  return std::nullopt;
}

Pattern patternOf(const AccessSample& sample) {
  const uint64_t width = sample.blockShape.x > 1 ? sample.blockShape.x : kWarpSize;
  const auto rowOf = [&](unsigned lane) { return (uint64_t{sample.warp} * kWarpSize + lane) / width; };
  std::vector<int64_t> steps, rowSteps;
  std::optional<unsigned> previous;
  for (const unsigned lane : LanesOf(sample.lanes)) {
    if (previous && rowOf(*previous) == rowOf(lane)) {
      steps.push_back((sample.offsets[lane] - sample.offsets[*previous]) / (lane - *previous));
    }
    if (lane >= width && hasLane(sample.lanes, lane - width)) {
      rowSteps.push_back(sample.offsets[lane] - sample.offsets[lane - width]);
    }
    previous = lane;
  }
  return {dominant(steps), dominant(rowSteps)};
}

/// The wavefronts that the sample would take if each of its offsets were moved by `relocate`.
template <typename Relocate>
uint32_t wavefrontsAfter(const AccessSample& sample, Relocate relocate) {
  const unsigned groupLanes = std::clamp<unsigned>(kBankRowBytes / sample.bytes, 1, kWarpSize);
  uint32_t wavefronts = 0;
  for (unsigned first = 0; first < kWarpSize; first += groupLanes) {
    std::map<uint64_t, std::set<uint64_t>> wordsInBank;
    size_t deepest = 0;
    for (const unsigned lane : LanesOf(sample.lanes & firstLanes(groupLanes) << first)) {
      const uint64_t word = static_cast<uint64_t>(sample.arrayPhase + relocate(sample.offsets[lane])) / kBankBytes;
      wordsInBank[word % kBanks].insert(word);
      deepest = std::max(deepest, wordsInBank[word % kBanks].size());
    }
    wavefronts += deepest;
  }
  return wavefronts;
}

int64_t elementBytesOf(const AccessSample& sample) {
  return sample.elementBytes != 0 ? sample.elementBytes : sample.bytes;
}

std::string arrayName(const AccessSample& sample) {
  return sample.array.empty() ? fmt::format("{} memory", spelling(sample.space)) : '`' + sample.array + '`';
}

/// "neighbouring lanes are 128 bytes (32 elements) apart"
std::string strideText(const AccessSample& sample, int64_t stride) {
  const int64_t bytes = std::abs(stride), element = elementBytesOf(sample);
  const bool wholeElements = bytes % element == 0 && element > 1;
  return fmt::format("neighbouring lanes are {} apart{}", counted(bytes, "byte"),
                     wholeElements ? fmt::format(" (a stride of {})", counted(bytes / element, "element")) : "");
}

/// "all 32 lanes use bank 0", "lanes 0, 8, 16 and 24 use different words of bank 0"
std::string busiestBankText(const AccessSample& sample) {
  std::map<uint64_t, std::map<uint64_t, unsigned>> laneOfWordInBank;
  for (const unsigned lane : LanesOf(sample.lanes)) {
    const uint64_t word = static_cast<uint64_t>(sample.arrayPhase + sample.offsets[lane]) / kBankBytes;
    laneOfWordInBank[word % kBanks].emplace(word, lane);
  }
  const auto& [bank, words] = *std::ranges::max_element(laneOfWordInBank, {}, [](auto& b) { return b.second.size(); });
  if (words.size() == laneCount(sample.lanes)) return fmt::format("all {} lanes queue for bank {}", words.size(), bank);
  LaneMask lanes = 0;
  for (const auto& [word, lane] : words) lanes |= laneBit(lane);
  return fmt::format("{} queue for bank {}", laneList(lanes), bank);
}

std::string resultText(uint32_t wavefronts) { return fmt::format("that takes {}", counted(wavefronts, "wavefront")); }

bool picksOneField(const AccessSample& sample, const Pattern& pattern) {
  return sample.elementBytes > sample.bytes && pattern.stride && std::abs(*pattern.stride) == sample.elementBytes;
}

struct Padding {
  int64_t elements = 0;
  uint32_t wavefronts = 0;
};

/// The least padding of each row that brings the cost down furthest; none if no padding halves it.
std::optional<Padding> bestPadding(const AccessSample& sample, int64_t rowBytes) {
  const int64_t element = elementBytesOf(sample);
  // Padding by less than the access's width would misalign it.
  const int64_t step = std::max<int64_t>(1, sample.bytes / element);
  std::optional<Padding> best;
  for (int64_t pad = step; pad <= 4 * step; pad += step) {
    const uint32_t cost = wavefrontsAfter(sample, [&](int64_t at) { return at + at / rowBytes * pad * element; });
    if (2 * cost <= sample.cost && (!best || cost < best->wavefronts)) best = Padding{pad, cost};
  }
  return best;
}

/// A tree in place stores to the array it loads from, between barriers, at a stride that changes from step to step.
bool isInterleavedTree(const AccessSample& sample, const Pattern& pattern, const KernelReport& kernel) {
  if (!pattern.stride || !std::has_single_bit(static_cast<uint64_t>(*pattern.stride))) return false;
  if (sample.extents.size() > 1 || sample.blockShape.y > 1 || kernel.counters.barriers == 0) return false;
  return sample.totalCost < sample.requests * sample.cost &&
         std::ranges::any_of(
             kernel.lines,
             [&](const auto& line) {
               return line.counters.sharedLoadRequests > 0 &&
                      std::ranges::any_of(line.accesses, [&](const auto& other) {
                        return other.array == sample.array && other.operation == Operation::Store;
                      });
             });
}

std::string bankFix(const AccessSample& sample, const Pattern& pattern, const KernelReport& kernel) {
  const int64_t element = elementBytesOf(sample);
  if (picksOneField(sample, pattern)) {
    return fmt::format("keep each field of {} in an array of its own, so that lanes use neighbouring banks",
                       arrayName(sample));
  }
  if (sample.extents.size() > 1 && sample.extents.back() > 0) {
    if (const auto padding = bestPadding(sample, sample.extents.back() * element)) {
      std::string outer;
      for (size_t i = 0; i + 1 < sample.extents.size(); ++i) outer += fmt::format("[{}]", sample.extents[i]);
      return fmt::format("pad each row: declare `{}{}[{}]` in place of `{}[{}]`; {}", sample.array, outer,
                         sample.extents.back() + padding->elements, outer, sample.extents.back(),
                         resultText(padding->wavefronts));
    }
  }
  if (isInterleavedTree(sample, pattern, kernel)) {
    return "use sequential addressing: halve the step each round, and let thread `t < step` combine elements `t` and "
           "`t + step`. Where the order matters, as in a scan, pad instead: keep element `i` at `i + i / 32`";
  }
  if (pattern.rowStride && pattern.stride == static_cast<int64_t>(sample.bytes)) {
    return fmt::format("make blocks and tiles 32 wide, not {}, so that a warp stays within one row",
                       sample.blockShape.x);
  }
  const int64_t stride = std::abs(pattern.stride.value_or(0));
  if (stride >= kBankRowBytes / 2 && stride % element == 0) {
    if (const auto padding = bestPadding(sample, stride)) {
      return fmt::format("pad {}: lay it out in rows of {} elements in place of {}; {}", arrayName(sample),
                         stride / element + padding->elements, stride / element, resultText(padding->wavefronts));
    }
  }
  if (const auto padding = bestPadding(sample, kBankRowBytes); padding && kBankRowBytes % element == 0) {
    return fmt::format(
        "let neighbouring lanes use neighbouring elements, or pad {}: keep element `i` at `i + i / {}{}`; {}",
        arrayName(sample), kBankRowBytes / element,
        padding->elements == 1 ? "" : fmt::format(" * {}", padding->elements), resultText(padding->wavefronts));
  }
  return "reorder the data or the work so that neighbouring lanes use neighbouring elements";
}

Advice explainBankConflict(const AccessSample& sample, const KernelReport& kernel) {
  const Pattern pattern = patternOf(sample);
  std::string layout = "the lanes' addresses follow no fixed stride, and";
  if (pattern.stride && std::abs(*pattern.stride) > sample.bytes) {
    const bool column = sample.extents.size() > 1 && *pattern.stride == sample.extents.back() * elementBytesOf(sample);
    layout =
        fmt::format("{}{}, so", column ? "the warp walks down a column: " : "", strideText(sample, *pattern.stride));
  } else if (pattern.rowStride) {
    layout = fmt::format("the warp spans rows of the block that lie {} apart, so",
                         counted(std::abs(*pattern.rowStride), "byte"));
  }
  return {.kind = advice_kinds::kBankConflict,
          .message = fmt::format("{}-way bank conflict on {}", (sample.cost + sample.ideal - 1) / sample.ideal,
                                 arrayName(sample)),
          .cause = fmt::format("{} {}", layout, busiestBankText(sample)),
          .fix = bankFix(sample, pattern, kernel)};
}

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

std::optional<Advice> explainContiguous(const AccessSample& sample, const Pattern& pattern,
                                        const KernelReport& kernel) {
  Advice advice{.kind = advice_kinds::kUncoalesced};
  const int64_t rowBytes = int64_t{sample.blockShape.x} * sample.bytes;
  if (pattern.rowStride && rowBytes < kSectorBytes) {
    advice.message = fmt::format("narrow blocks split each warp's access to {}", arrayName(sample));
    advice.cause =
        fmt::format("blocks are {} wide, so a warp covers {} rows and uses only {} of each 32-byte sector",
                    counted(sample.blockShape.x, "thread"), kWarpSize / sample.blockShape.x, counted(rowBytes, "byte"));
    advice.fix = fmt::format("make blockDim.x 32, as in dim3(32, {}), so that a warp stays within one row",
                             std::max<uint64_t>(1, sample.blockShape.count() / kWarpSize));
    return advice;
  }
  // Lanes that a branch has switched off leave gaps, which no alignment would close.
  if (!std::has_single_bit(uint64_t{sample.lanes >> firstLane(sample.lanes)} + 1) && !pattern.rowStride)
    return std::nullopt;
  if (isStencil(kernel) || sample.blockShape.count() % kWarpSize != 0) return std::nullopt;
  advice.message = fmt::format("misaligned access to {}", arrayName(sample));
  const int64_t phase = (sample.arrayPhase + sample.offsets[firstLane(sample.lanes)]) & (kSectorBytes - 1);
  if (pattern.rowStride && *pattern.rowStride % kSectorBytes != 0) {
    const int64_t pitch = std::abs(*pattern.rowStride);
    advice.cause = fmt::format("rows are {} apart, which is no multiple of 32, so they start in mid-sector",
                               counted(pitch, "byte"));
    advice.fix = fmt::format("pad each row to {} bytes, or allocate with cudaMallocPitch",
                             grouped((pitch / kSectorBytes + 1) * kSectorBytes));
  } else if (phase != 0 && *pattern.stride > 0) {
    advice.cause =
        fmt::format("the lanes are contiguous but start {} into a 32-byte sector, so they spill into one more",
                    counted(phase, "byte"));
    advice.fix = fmt::format(
        "start each warp at a multiple of {} elements: shift the index, or pad the array's front "
        "and its rows",
        std::max<int64_t>(1, kSectorBytes / sample.bytes));
  } else {
    return std::nullopt;
  }
  return advice;
}

std::string strideFix(const AccessSample& sample, int64_t stride) {
  constexpr int64_t kMostFields = 15;
  if (sample.blockShape.y > 1 && sample.blockShape.x > 1 && stride >= kSectorBytes) {
    return "let threadIdx.x run along a row: swap the roles of threadIdx.x and threadIdx.y. If another access needs "
           "them as they are, as in a transpose, pass a tile through shared memory";
  }
  const std::string fix =
      "give neighbouring threads neighbouring elements: step through the data by the number of threads";
  const int64_t elements = stride / sample.bytes;
  if (stride % sample.bytes != 0 || elements > kMostFields) return fix + ", or store it transposed";
  return fmt::format("{}. If each {} elements are the fields of one item, keep each field in an array of its own", fix,
                     elements);
}

std::optional<Advice> explainUncoalesced(const AccessSample& sample, const KernelReport& kernel) {
  // A few lanes at a tile's edge, or in a loop's last round, have nothing to coalesce with.
  if (laneCount(sample.lanes) < 8) return std::nullopt;
  const Pattern pattern = patternOf(sample);
  const int64_t stride = std::abs(pattern.stride.value_or(0));
  if (stride == sample.bytes) return explainContiguous(sample, pattern, kernel);
  if (2 * sample.totalCost < 3 * sample.totalIdeal) return std::nullopt;
  // A gather that is about as dense as irregular data gets. Its worst warp may have a stride by chance.
  const bool irregular = !pattern.stride || 4 * sample.totalCost < 3 * sample.requests * sample.cost;
  if (irregular && sample.totalCost < 2 * sample.totalIdeal) return std::nullopt;

  Advice advice{.kind = advice_kinds::kUncoalesced,
                .message = fmt::format("uncoalesced {} {} {}", spelling(sample.operation),
                                       sample.operation == Operation::Load ? "from" : "to", arrayName(sample))};
  if (picksOneField(sample, pattern)) {
    advice.cause = fmt::format("each lane takes {} of a {}-byte struct, so the warp drags the other fields along",
                               counted(sample.bytes, "byte"), sample.elementBytes);
    advice.fix = "turn the array of structs into a struct of arrays, one array for each field";
  } else if (stride > sample.bytes) {
    advice.cause = fmt::format("{}, so {} spread over {}", strideText(sample, stride),
                               counted(laneCount(sample.lanes), "lane"), counted(sample.cost, "sector"));
    advice.fix = strideFix(sample, stride);
  } else if (pattern.stride && pattern.rowStride) {
    return std::nullopt;  // One element for each row of the block, shared by the row's lanes.
  } else {
    advice.cause = fmt::format("the addresses follow no fixed stride, and {} land in {}",
                               counted(laneCount(sample.lanes), "lane"), counted(sample.cost, "sector"));
    advice.fix =
        "sort or group the data so that neighbouring threads use nearby elements, or let a whole warp share "
        "each thread's run of elements";
  }
  return advice;
}

Advice explainConstant(const AccessSample& sample) {
  return {.kind = advice_kinds::kSerializedConstant,
          .message = fmt::format("lanes take turns to read {}", arrayName(sample)),
          .cause =
              fmt::format("constant memory serves a warp one address at a time, and its lanes ask for {}", sample.cost),
          .fix = "keep a table that is indexed by thread in shared or global memory"};
}

std::string costText(const AccessSample& sample) {
  const auto average = [&](uint64_t total) { return decimal(static_cast<double>(total) / sample.requests); };
  const char* unit = sample.space == Space::Global ? "sectors" : sample.space == Space::Shared ? "wavefronts" : "turns";
  const bool varies = average(sample.totalCost) != std::to_string(sample.cost);
  return fmt::format("{} {} per {}{}, ideal {}", average(sample.totalCost), unit, spelling(sample.operation),
                     varies ? fmt::format(" (up to {})", sample.cost) : "", average(sample.totalIdeal));
}

}  // namespace

std::optional<Advice> explainAccess(const AccessSample& sample, const KernelReport& kernel) {
  if (sample.lanes == 0 || sample.bytes == 0 || sample.requests == 0 || sample.ideal == 0) return std::nullopt;
  if (sample.cost <= sample.ideal) return std::nullopt;
  // Atomics that collide are contention, which has its own advice; scattered ones are what atomics are for.
  if (sample.operation == Operation::Atomic) return std::nullopt;
  std::optional<Advice> advice;
  switch (sample.space) {
    case Space::Global: advice = explainUncoalesced(sample, kernel); break;
    case Space::Shared: advice = explainBankConflict(sample, kernel); break;
    case Space::Constant: advice = explainConstant(sample); break;
  }
  if (advice) {
    advice->cost = costText(sample);
    advice->array = sample.array;
  }
  return advice;
}

}  // namespace warpscope
