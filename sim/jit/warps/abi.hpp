#pragma once

#include <optional>
#include <vector>

#include "sim/jit/abi.hpp"

// A kernel as native code that runs the lanes of a warp together, in the host's vector registers.
//
// Between segments all of a warp's registers are in its own memory, so the code needs no stack of its own: it returns
// to the warp model whenever the model has something to decide, and is entered again at another place. It goes from
// one segment to the next by itself while its lanes agree on the way.

namespace warpscope::jit {

/// Vector code handles this many lanes at a time, which for floats fills a register of 256 bits.
inline constexpr unsigned kStripLanes = 8, kStrips = kWarpSize / kStripLanes;

struct WarpState;

/// Holds the functions of the executor that make a group's next access. It picks them for what it expects.
struct AccessSlot {
  /// From one slot to the next. The rest is the executor's.
  static constexpr size_t kBytes = 40;

  /// `data` has a row for each element of each site, or else the `StripPlaces`.
  using Access = void (*)(AccessSlot* slot, WarpState* warp, std::byte* data, uint64_t origin, const void* indices,
                          uint32_t bias);
  /// The first is called if the lanes' indices differ from each other just as they did last time, or else the second.
  std::array<Access, 2> access{};
};

/// The start of a warp's memory. Its `Operands` follow, and then its registers.
struct alignas(64) WarpState {
  /// For `pauseAt`: at every place where lanes may meet.
  static constexpr uint32_t kEveryMeeting = ptx::kNone - 1;

  BlockContext* block = nullptr;

  /// What an access has to know of the running path. It is compared as one word.
  struct alignas(8) Running {
    LaneMask lanes = 0;
    uint32_t localBytesInUse = 0;
  } running;
  uint32_t partedAt = ptx::kNone;
  uint32_t index = 0;             ///< The warp's, in its block.
  uint32_t pauseAt = ptx::kNone;  ///< The code returns rather than go on to this segment.
  LaneMask taken = 0;             ///< When it returns at a branch.

  void* executor = nullptr;  ///< For the `WarpServices`.
  // What the last run of each access has left. The executor may give the same to several warps.
  AccessSlot* slots = nullptr;     ///< By group.
  std::byte* lastSteps = nullptr;  ///< For each row of indices in the code, each lane's less the first's.

  alignas(64) std::array<Row<>, 3> tid;
  Row<> laneNumbers;
};

/// The start of the memory that all warps of a host thread compute in. It holds nothing from one segment to the next.
struct alignas(64) Workspace {
  /// The code notes each segment that it has run, and returns after one that leaves `next` at or past `limit`.
  /// Code that keeps no totals notes only the feet of loops, so that it still returns now and then.
  SegmentRun* next = nullptr;
  const SegmentRun* limit = nullptr;

  alignas(64) Row<> zeros{};
};

/// Plain accesses of one segment that are all loads or all stores, have the same width, and differ only in their sites'
/// offsets. Each lane's base address is `origin + (index + bias) * scale`, where only the index varies.
struct AccessGroup {
  enum class Index : uint8_t { Signed32, Unsigned32, Wide };

  std::vector<uint32_t> sites;
  Index index = Index::Signed32;
  int64_t scale = 1;

  /// Loads whose lanes are known to lie evenly in each strip need not be copied to rows. The code reads them in place.
  struct InPlace {
    uint32_t step;     ///< From one lane's address to the next one's.
    int64_t low, end;  ///< The bytes that the code reads, from the base of a strip's first lane, be it active or not.
  };
  std::optional<InPlace> inPlace;
};

/// Where the host has the base of each strip's first lane.
using StripPlaces = std::array<uintptr_t, kStrips>;

/// The executor's functions that a warp's code calls.
struct WarpServices {
  bool counts;  ///< As in `CompileOptions`.
  /// Ends a lane at an instruction of `segment`.
  void (*fail)(WarpState* warp, uint32_t lane, Failure failure, uint32_t segment, uint32_t instruction);
  /// The lanes store at `site`, and any whose mark is not 0 stores what a shuffle read from an absent lane.
  void (*checkDefined)(WarpState* warp, const uint32_t* undefinedSince, uint32_t site);
  /// Copies `bytes` for each lane between `row` and the place that lies `depth` bytes before the end of its frame.
  void (*moveInFrame)(WarpState* warp, uint32_t depth, uint32_t bytes, std::byte* row, uint32_t stores);
};

/// The places where the code can be entered. Below `kEnded` the code returns one of them, at which the path goes on.
struct WarpEntries {
  /// Plus a segment: the path has executed it, and the warp model is to see to its ending.
  static constexpr uint32_t kEnded = 1U << 31;

  uint32_t segments = 0, functions = 0;

  static uint32_t startOf(uint32_t segment) { return segment; }
  /// The lanes take the results of the segment's stop or call from their operands, and the code returns.
  uint32_t resultsOf(uint32_t segment) const { return segments + segment; }
  /// The lanes take their arguments. For the kernel they go on with its first segment, and otherwise the code returns.
  uint32_t prologueOf(uint32_t function) const { return 2 * segments + function; }
  /// The warp computes the rows that stay the same all through the launch, and the code returns.
  uint32_t setUp() const { return 2 * segments + functions; }
  /// Later parts of long segments are numbered from here.
  uint32_t firstContinuation() const { return setUp() + 1; }
};

using WarpFunction = uint32_t (*)(WarpState* warp, Workspace* workspace, uint32_t entry);

}  // namespace warpscope::jit
