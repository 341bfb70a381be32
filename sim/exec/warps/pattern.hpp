#pragma once

#include <bit>
#include <span>
#include <type_traits>
#include <utility>

#include "sim/base/host_vectors.hpp"
#include "sim/exec/events.hpp"
#include "sim/exec/warps/movers.hpp"
#include "sim/jit/warps/abi.hpp"

namespace warpscope {

/// What is fixed about an `AccessGroup`, in the form that each access needs it.
struct GroupFacts {
  GroupFacts(const ptx::KernelPlan& plan, const jit::AccessGroup& group, uint32_t number);

  const ptx::Site* firstSite;
  std::vector<const ptx::Site*> sites;
  uint32_t index;
  int64_t scale;
  std::vector<int64_t> offsets;  ///< Of its sites.
  int64_t lowestOffset, highestOffset;
  bool wraps;        ///< As `Site::wrapped` says.
  bool isAligned;    ///< If its first site is, so are the others.
  bool storesWords;  ///< Each lane stores one word, which is its own digest.
  Movers movers;
  std::optional<jit::AccessGroup::InPlace> inPlace;
};

/// Only an index of 32 bits has a bias, and the sum wraps around as it does in the kernel.
template <typename Index>
Index biased(Index index, uint32_t bias) {
  return sizeof(Index) == sizeof(uint32_t) ? static_cast<Index>(static_cast<uint32_t>(index) + bias) : index;
}

/// What a warp's code says of one access. `Index` is `int32_t`, `uint32_t` or `uint64_t`.
template <typename Index>
struct LaneIndices {
  const GroupFacts& group;
  jit::WarpState::Running running;
  uint64_t origin;
  uint32_t bias;
  const Index* indices;

  uint64_t baseOf(unsigned lane) const {
    const uint64_t base = origin + static_cast<uint64_t>(biased(indices[lane], bias)) * group.scale;
    return group.wraps ? static_cast<int32_t>(base) : base;
  }
};

/// The way in which the lanes of an access lie relative to the first, in one array.
///
/// An instruction's next access is nearly always an earlier one moved: uniform, strided or tiled alike. Then a few
/// comparisons show that all its lanes are in bounds, the data moves in whole vectors, and its cost is known.
struct alignas(64) Pattern {
  /// The memory that `toHost` leads into.
  enum Window : uint8_t { kFixed, kShared, kLocal, kWindows };

  jit::Row<int32_t> steps;   ///< Each lane's index less the first's. 0 for an idle lane.
  jit::Row<int32_t> active;  ///< All ones or zeros.
  MoveOffsets offsets;

  // When it fits.
  jit::WarpState::Running running{0, ptx::kNone};
  int64_t scale = 0;
  uint32_t first = 0;
  uint32_t misalignment = 0;                ///< The bits in which two bases may not differ.
  uint32_t lowestIndex = 0, indexSpan = 0;  ///< Of the first lane, so that no other's index of 32 bits wraps around.
  uint64_t lowestBase = 0, baseSpan = 0;    ///< Of the first lane.

  Mover move = nullptr;  ///< Null if the group is read in place, and that would reach outside the array.
  Window window = kFixed;
  uint64_t toHost = 0;  ///< Added to a base and the window's start, it gives the host's address.

  static constexpr unsigned kLineBits = 6, kLineBytes = 1 << kLineBits;
  /// An offset into each of the host's cache lines that it touches in global memory, unless there are too many.
  uint8_t lineCount = 0;
  std::array<int32_t, 16> lines;

  // Who has to hear of it. Each mask has a bit for each listener to accesses.
  uint32_t watchers = 0, restingWatchers = 0;
  uint64_t restingInBlock = UINT64_MAX;

  /// Its accesses, by where in a sector their bases lie.
  struct Tally {
    uint64_t lowestBlock = UINT64_MAX;  ///< In which one was announced by itself.
    uint64_t repeats = 0;               ///< Those that have not been announced yet.
  };
  uint64_t lowestUsed = 0, highestUsed = 0;
  std::array<Tally, kSectorBytes> tallies;

  uint32_t group = ptx::kNone;
  ptx::Space space = ptx::Space::Global;
  AccessShape shape;
  jit::Row<uint64_t> distances;  ///< Each lane's base less the first's.

  // For an access of its own group. `base` is that of lane `first`.
  template <typename Index>
  WARPSCOPE_INLINE bool hasSteps(const Index* indices) const {
    using Bits = std::make_unsigned_t<Index>;
    using Signed = std::make_signed_t<Index>;
    const auto own = static_cast<Bits>(indices[first]);
    Bits differences = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const Bits step = static_cast<Bits>(indices[lane]) - own;
      differences |= (step ^ static_cast<Bits>(Signed{steps[lane]})) & static_cast<Bits>(Signed{active[lane]});
    }
    return differences == 0;
  }
  /// If it has the steps. `index` is the first lane's, with its bias.
  template <typename Index>
  WARPSCOPE_INLINE bool fits(jit::WarpState::Running path, Index index, uint64_t base) const {
    return std::bit_cast<uint64_t>(running) == std::bit_cast<uint64_t>(path) && base - lowestBase <= baseSpan &&
           ((base - lowestBase) & misalignment) == 0 &&
           (sizeof(Index) == sizeof(uint64_t) || static_cast<uint32_t>(index) - lowestIndex <= indexSpan);
  }

  void findLines(const GroupFacts& facts);
  /// For a pattern that has lines.
  /// Later accesses will probably be as far apart as this one was from the last. Those are the same warp's in
  /// later blocks or later rounds of a loop, which the processor cannot foresee.
  void prefetch(uintptr_t next) const {
    size_t left = lineCount;
#pragma GCC unroll 1
    do {
      __builtin_prefetch(reinterpret_cast<const void*>(next + lines[left - 1]));
    } while (--left != 0);
  }

  void noteUseAt(uint64_t base) {
    if (base < lowestUsed) lowestUsed = base;
    highestUsed = std::max(highestUsed, base);
  }
  /// `heard` are the listeners that have heard of all sites of an access. Of those, `later` still have a use for the
  /// pattern, and `now` even in this block.
  void noteAttention(uint64_t block, uint32_t heard, uint32_t now, uint32_t later) {
    if (now == heard) return;
    watchers &= ~heard | later;
    if (std::exchange(restingInBlock, block) != block) restingWatchers = 0;
    restingWatchers |= heard & ~now;
  }
  uint32_t watchersIn(uint64_t block) const { return watchers & ~(restingInBlock == block ? restingWatchers : 0); }
};

/// Where the first lane's first address lies.
struct Surroundings {
  Region region;
  ptx::Space space;
  Pattern::Window window;
  const std::byte* startOfWindow;  ///< As that lane sees it.
  uint32_t laneStride;             ///< From one lane's window to the next one's.
};

/// Makes `pattern` that of the access, but for its watchers and tallies. False unless every lane's every address is
/// aligned and lies in the region. Without `looksForRuns` its data moves lane by lane.
template <typename Index>
bool describePattern(Pattern& pattern, const LaneIndices<Index>& access, const Surroundings& surroundings,
                     bool looksForRuns);

/// For a group that is read in place. Gives each strip the offset of its first lane, and narrows the bases to those at
/// which all that the code reads is in the region. False, with nothing changed, unless `base` is one.
bool placeStrips(Pattern& pattern, const GroupFacts& group, const Region& region, uint64_t base);

/// For `AccessShape::continuing`, from the lanes' offsets.
LaneMask continuingLanesOf(const Pattern& pattern, uint32_t bytes);

/// A hash of an access's lanes and steps.
template <typename Index>
uint64_t hashOfPattern(const LaneIndices<Index>& access);

}  // namespace warpscope
