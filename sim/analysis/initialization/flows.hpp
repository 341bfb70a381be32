#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "sim/analysis/initialization/marks.hpp"
#include "sim/ptx/liveness.hpp"

namespace warpscope {

/// How an instruction passes marks on to one register. A **slot** is a register of some function, 8 bytes of a call's
/// parameter, or the carry flag.
struct Flow {
  enum class Kind : uint8_t {
    Compute,  ///< Each lane's marks go to its own result.
    Access,
    Unset,   ///< The result is a variable that has no value.
    Texels,  ///< Its one source names the probe that says which lanes have read an unwritten texel.
    Shuffle,
    Gather,  ///< Any lane's marks go to all.
    Ballot,
    Decide,  ///< The marks arrive at a branch.
    Escape,  ///< They go where they cannot be followed.
  };

  /// An operand's unknown bits become `(bits & mask) >> right << left`, and then they spread.
  struct Source {
    enum class Spread : uint8_t { None, Upward, All };
    /// In which lanes they pass. Where that is unknown, only private marks are dropped.
    enum class Gate : uint8_t { Open, Unknown, IfProbeIsSet, IfProbeIsClear, ProbeIsMask };

    uint32_t slot = ptx::kNone;
    Spread spread = Spread::All;
    uint64_t mask = kAllBits;
    uint8_t right = 0, left = 0;
    Gate gate = Gate::Open;
    uint8_t probe = 0;
  };

  Kind kind = Kind::Compute;
  uint32_t destination = ptx::kNone;
  uint32_t firstSource = 0, sourceCount = 0;
  const ptx::Instruction* instruction = nullptr;
};

/// A kernel's code as the flows of marks, for `ptx::factsOf`.
struct Flows {
  explicit Flows(const ptx::KernelPlan& plan);

  struct OfSegment {
    std::vector<Flow> flows;
    std::vector<Flow::Source> sources;
    bool leadsToUnset = false;  ///< A flow of kind `Unset` or `Texels` may come after it.

    std::span<const Flow::Source> sourcesOf(const Flow& flow) const {
      return std::span(sources).subspan(flow.firstSource, flow.sourceCount);
    }
  };
  struct OfSite {
    uint32_t segment = 0;
    bool setsBitField = false;    ///< It puts back what its segment has loaded there, with some bits set or cleared.
    std::string_view systemCall;  ///< For whose arguments it stores.
  };

  uint32_t slotOf(uint32_t function, uint32_t registerIndex) const { return firstSlots[function] + registerIndex; }
  /// False only for a register of the segment's function that nothing reads later.
  bool isNeededAfter(const ptx::Segment& segment, uint32_t slot) const {
    const uint32_t function = segment.function;
    return slot < firstSlots[function] || slot >= firstSlots[function + 1] ||
           liveness[function].isLiveAfter(segment.index - firstSegments[function], slot - firstSlots[function]);
  }

  std::vector<OfSegment> segments;
  std::vector<OfSite> sites;
  std::vector<uint32_t> firstSlots, firstSegments;  ///< By function.
  std::vector<ptx::Liveness> liveness;
  uint32_t slotCount = 0;
  bool hasFenceOrRelease = false;
};

}  // namespace warpscope
