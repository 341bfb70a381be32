// Finds reads of global and shared memory that nothing wrote.

#include <algorithm>
#include <utility>

#include "sim/analysis/analyses.hpp"
#include "sim/analysis/clean_sequences.hpp"
#include "sim/analysis/guarded_copy.hpp"
#include "sim/analysis/initialization/padding.hpp"
#include "sim/analysis/initialization/shared_bytes.hpp"
#include "sim/analysis/per_thread.hpp"
#include "sim/analysis/shadow_cursor.hpp"
#include "sim/analysis/wording.hpp"
#include "sim/base/text.hpp"
#include "sim/exec/array_view.hpp"
#include "sim/exec/finding_tally.hpp"
#include "sim/exec/lanes_where.hpp"

namespace warpscope {
namespace {

using ptx::Role;
using ptx::Space;

constexpr size_t kChunkBytes = Shadow::kChunkBytes;

/// An atomic depends on the old value even if its result is unused, unless it merely replaces that value.
unsigned elementsRead(const ptx::Site& site) {
  if (site.role == Role::Store || site.instruction->hoisted) return 0;
  if (isGuardedCopy(site)) return 1;
  return site.role == Role::Load || site.instruction->has("exch") ? site.usedElements : 1;
}

/// Calls `visit(chunk, bits)` for each chunk's part of the bytes that a run of lanes accesses.
template <typename Visit>
void forEachChunkOfRun(const Access& access, const ShadowCursor& cursor, unsigned lane, unsigned count, Visit visit) {
  size_t offset = cursor.offsetOf(access.address(lane));
  for (const size_t end = offset + size_t{count} * access.site.bytes; offset < end;
       offset = (offset | (kChunkBytes - 1)) + 1) {
    visit(offset / kChunkBytes, Shadow::lowBits(end - offset) << offset % kChunkBytes);
  }
}

class InitializationChecker final : public Listener {
 public:
  explicit InitializationChecker(const Launch& launch)
      : launch_(launch),
        sites_(launch.plan.sites.size()),
        cleanBlocks_(launch.plan, [this](const Access& access) { return visitShared(access); }) {}

  unsigned interests() const override {
    return kAccesses | (launch_.plan.sharedArrays.empty() ? 0U : kSynchronization);
  }

  void blockStarted(BlockId block) override {
    if (block.slot >= blocks_.size()) blocks_.resize(block.slot + 1);
    blocks_[block.slot].isReset = false;
    blocks_[block.slot].trail.restart();
  }

  Attention accessed(const Access& access) override {
    if (access.space == Space::Global) return visitGlobal(access);
    if (access.space != Space::Shared) return Attention::Never;
    return cleanBlocks_.visit(blocks_[access.warp.block.slot].trail, access);
  }

  void absorb(const InitializationChecker& other) { findings_.merge(other.findings_); }

  void report(LaunchResults& results) const {
    for (Finding& finding : findings_.findings()) results.findings.push_back(std::move(finding));
  }

 private:
  struct SiteState {
    const Shadow* settled = nullptr;
    std::optional<uint8_t> mayBePadding;
  };

  struct Block {
    CleanSequences::Trail trail;
    SharedBytes bytes;
    bool isReset = false;  ///< A block that repeats a clean one never needs its `bytes`.
  };

  CleanSequences::Verdict visitShared(const Access& access) {
    Block& block = blocks_[access.warp.block.slot];
    SharedBytes& bytes = block.bytes;
    if (!std::exchange(block.isReset, true)) bytes.reset(launch_);
    if (access.shape.inOneArray && bytes.isComplete(sharedArrayOf(access.address(firstLane(access.lanes))))) {
      return {true, Attention::InNextBlock};
    }
    bool isClean = true;
    if (access.site.role != Role::Store && !bytes.areWritten(access)) {
      for (const unsigned lane : LanesOf(access.lanes)) {
        const size_t offset = sharedOffsetOf(access.address(lane));
        isClean &= examine(access, lane, bytes.writtenIn(offset / kChunkBytes), offset % kChunkBytes);
      }
    }
    if (access.site.role != Role::Load) bytes.markWritten(access);
    return {isClean, Attention::Always};
  }

  Attention visitGlobal(const Access& access) {
    ShadowCursor cursor(launch_.memory);
    for (LaneMask rest = access.lanes; rest != 0;) {
      const bool hasShadow = cursor.moveTo(access.address(firstLane(rest)));
      if (access.shape.inOneArray && (!hasShadow || cursor.shadow().isComplete())) return Attention::Never;
      Access part = access;
      if (!access.shape.inOneArray) {
        part.lanes = laneBit(firstLane(rest)) |
                     lanesWhere(rest, [&](unsigned lane) { return hasShadow && cursor.holds(access.address(lane)); });
      }
      if (hasShadow && !cursor.shadow().isComplete()) visitAllocation(part, cursor);
      rest &= ~part.lanes;
    }
    return Attention::Always;
  }

  void visitAllocation(const Access& access, const ShadowCursor& cursor) {
    Shadow& shadow = cursor.shadow();
    if (std::exchange(sites_[access.site.index].settled, &shadow) != &shadow) shadow.settle();
    if (access.site.role != Role::Store) {
      access.forEachRun([&](unsigned first, unsigned count) {
        uint64_t unwritten = 0;
        forEachChunkOfRun(access, cursor, first, count,
                          [&](size_t chunk, uint64_t bits) { unwritten |= bits & ~shadow.writtenIn(chunk); });
        for (unsigned lane = first; unwritten != 0 && lane < first + count; ++lane) {
          const size_t offset = cursor.offsetOf(access.address(lane));
          examine(access, lane, shadow.writtenIn(offset / kChunkBytes), offset % kChunkBytes);
        }
      });
    }
    if (access.site.role == Role::Load) return;
    access.forEachRun([&](unsigned first, unsigned count) {
      forEachChunkOfRun(access, cursor, first, count,
                        [&](size_t chunk, uint64_t bits) { shadow.markWrittenIn(chunk, bits); });
    });
  }

  /// Judges a lane that reads from byte `first` of a chunk on, and gives false if it has reported it.
  /// An aligned access lies within one chunk.
  [[gnu::noinline]] bool examine(const Access& access, unsigned lane, uint64_t written, unsigned first) {
    const ptx::Site& site = access.site;
    if ((~written >> first & Shadow::lowBits(site.bytes)) == 0) return true;
    unsigned elements = elementsRead(site);
    if ((written >> (first - first % kPaddingReach) & Shadow::lowBits(kPaddingReach)) != 0) {
      std::optional<uint8_t>& mayBePadding = sites_[site.index].mayBePadding;
      if (!mayBePadding) mayBePadding = elementsThatMayBePadding(launch_.plan, site);
      elements &= ~*mayBePadding;
    }
    const unsigned elementBytes = site.instruction->type().bytes();
    for (const unsigned element : LanesOf(elements)) {
      // A compiler reads a small member together with the padding after it.
      if ((written >> (first + element * elementBytes) & Shadow::lowBits(elementBytes)) != 0) continue;
      findings_.add({FindingKind::UninitializedRead, site.instruction}, access.warp.block.index, 1,
                    [&] { return describe(access, lane, access.address(lane) + element * elementBytes); });
      return false;
    }
    return true;
  }

  Finding describe(const Access& access, unsigned lane, DeviceAddress address) const {
    const bool updates = access.site.role == Role::Atomic;
    const uint64_t block = access.warp.block.index;
    const uint32_t thread = access.warp.thread(lane);
    Finding finding = launch_.findingAt(
        FindingKind::UninitializedRead, Severity::Error, *access.site.instruction,
        fmt::format("{} here by {}", updates ? "updated" : "read", threadText(launch_, block, thread)), block, thread);
    const std::optional<ArrayView> array = findArray(launch_, access.site, access.space, address);
    finding.message = fmt::format("{} of {}, which nothing has written", updates ? "atomic update" : "read",
                                  array ? array->elementAt(address) : "memory");
    if (const auto allocated = array ? array->allocatedAt(launch_) : std::nullopt)
      finding.locations.push_back(*allocated);

    if (access.space == Space::Shared) {
      finding.notes = {
          launch_.say("{{shared}} memory is not cleared: each {{block}} finds whatever an earlier one left there")};
      finding.fix = launch_.say(
          "give every element that is read a value first, and call {{`__syncthreads()`}} before other {{threads}} use "
          "it");
    } else if (array && array->allocation && array->allocation->shadow) {
      finding.notes = {howMuchIsWritten(*array)};
      finding.fix =
          "copy or set the memory before the launch, and check that the copy's size is in bytes, not elements";
    }
    return finding;
  }

  static std::string howMuchIsWritten(const ArrayView& array) {
    Shadow& shadow = *array.allocation->shadow;
    shadow.settle();
    return shadow.writtenPrefix() == 0
               ? fmt::format("new device memory is not cleared, and {} is unwritten from its start",
                             array.description())
               : fmt::format("{} is written without a gap only for its first {} of {}", array.description(),
                             grouped(shadow.writtenPrefix()), counted(array.size, "byte"));
  }

  const Launch& launch_;
  std::vector<SiteState> sites_;
  std::vector<Block> blocks_;  ///< By slot.
  CleanSequences cleanBlocks_;
  FindingTally findings_;
};

}  // namespace

std::unique_ptr<Analysis> checkInitialization(const Launch& launch) {
  return std::make_unique<PerThread<InitializationChecker>>(launch);
}

}  // namespace warpscope
