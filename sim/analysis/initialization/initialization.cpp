// Finds reads of global and shared memory that nothing wrote.

#include <algorithm>
#include <utility>

#include "sim/analysis/analyses.hpp"
#include "sim/analysis/guarded_copy.hpp"
#include "sim/analysis/initialization/padding.hpp"
#include "sim/analysis/per_thread.hpp"
#include "sim/analysis/shadow_cursor.hpp"
#include "sim/analysis/wording.hpp"
#include "sim/base/text.hpp"
#include "sim/exec/array_view.hpp"
#include "sim/exec/finding_tally.hpp"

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

/// Which bytes of a block's shared memory were written, in the same chunks as a `Shadow` has.
class SharedBytes {
 public:
  void reset(const Launch& launch) {
    chunks_.assign(launch.sharedBytes() / kChunkBytes + 1, 0);
    unwritten_.clear();
    for (const ptx::SharedArray& array : launch.plan.sharedArrays) {
      unwritten_.push_back({array.offset, array.offset + (array.dynamic ? launch.dynamicSharedBytes : array.size)});
      // NVIDIA's cooperative groups set their barriers up bit by bit, with atomics.
      if (array.dynamic || launch.plan.program->variables[array.variable].symbol != ptx::kReservedShared) continue;
      for (uint32_t at = array.offset; at < array.offset + array.size; ++at) {
        markWrittenIn(at / kChunkBytes, uint64_t{1} << at % kChunkBytes);
      }
    }
  }

  uint64_t writtenIn(size_t chunk) const { return chunks_[chunk]; }
  void markWrittenIn(size_t chunk, uint64_t bytes) { chunks_[chunk] |= bytes; }

  bool isComplete(uint32_t array) {
    auto& [first, end] = unwritten_[array];
    while (first < end) {
      const unsigned written = std::countr_one(chunks_[first / kChunkBytes] >> first % kChunkBytes);
      if (written == 0) return false;
      first += written;
    }
    return true;
  }

 private:
  struct Range {
    uint32_t first, end;
  };
  std::vector<uint64_t> chunks_;
  std::vector<Range> unwritten_;  ///< For each array, from its first unwritten byte on.
};

class InitializationChecker final : public Listener {
 public:
  explicit InitializationChecker(const Launch& launch) : launch_(launch), sites_(launch.plan.sites.size()) {}

  unsigned interests() const override {
    return kAccesses | (launch_.plan.sharedArrays.empty() ? 0U : kSynchronization);
  }

  void blockStarted(BlockId block) override {
    if (block.slot >= blocks_.size()) blocks_.resize(block.slot + 1);
    blocks_[block.slot].reset(launch_);
  }

  void accessed(const Access& access) override {
    if (access.space == Space::Global) visitGlobal(access);
    if (access.space == Space::Shared) visitShared(access);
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

  void visitShared(const Access& access) {
    SharedBytes& bytes = blocks_[access.warp.block.slot];
    const bool oneArray = access.site.origin.variable != ptx::kNone;
    if (oneArray && bytes.isComplete(sharedArrayOf(access.address(firstLane(access.lanes))))) return;
    visit(access, access.lanes, bytes, [](DeviceAddress address) { return sharedOffsetOf(address); });
  }

  [[gnu::noinline]] void visitGlobal(const Access& access) {
    ShadowCursor cursor(launch_.memory);
    for (LaneMask rest = access.lanes; rest != 0;) {
      LaneMask lanes = laneBit(firstLane(rest));
      if (cursor.moveTo(access.address(firstLane(rest)))) {
        lanes = access.site.origin.variable != ptx::kNone && cursor.shadow().isComplete()
                    ? rest
                    : lanesIn(cursor, access, rest);
        visitAllocation(access, lanes, cursor);
      }
      rest &= ~lanes;
    }
  }

  static LaneMask lanesIn(const ShadowCursor& cursor, const Access& access, LaneMask lanes) {
    LaneMask outside = 0;
    for (const unsigned lane : LanesOf(lanes)) {
      if (!cursor.holds(access.address(lane))) [[unlikely]]
        outside |= laneBit(lane);
    }
    return lanes & ~outside;
  }

  void visitAllocation(const Access& access, LaneMask lanes, const ShadowCursor& cursor) {
    Shadow& shadow = cursor.shadow();
    if (shadow.isComplete()) return;
    if (std::exchange(sites_[access.site.index].settled, &shadow) != &shadow) shadow.settle();
    visit(access, lanes, shadow, [&](DeviceAddress address) { return cursor.offsetOf(address); });
  }

  /// An aligned access lies within one chunk, and neighbouring lanes mostly share theirs.
  template <typename Bytes, typename OffsetOf>
  [[gnu::noinline]] void visit(const Access& access, LaneMask lanes, Bytes& bytes, OffsetOf offsetOf) {
    const uint64_t width = Shadow::lowBits(access.site.bytes);
    if (access.site.role != Role::Store) {
      for (const unsigned lane : LanesOf(lanes)) {
        const size_t offset = offsetOf(access.address(lane));
        const uint64_t written = bytes.writtenIn(offset / kChunkBytes);
        if ((~written >> offset % kChunkBytes & width) != 0) [[unlikely]]
          examine(access, lane, written, offset % kChunkBytes);
      }
    }
    if (access.site.role == Role::Load) return;
    size_t chunk = offsetOf(access.address(firstLane(lanes))) / kChunkBytes;
    uint64_t pending = 0;
    for (const unsigned lane : LanesOf(lanes)) {
      const size_t offset = offsetOf(access.address(lane));
      if (offset / kChunkBytes != chunk)
        bytes.markWrittenIn(std::exchange(chunk, offset / kChunkBytes), std::exchange(pending, 0));
      pending |= width << offset % kChunkBytes;
    }
    bytes.markWrittenIn(chunk, pending);
  }

  /// Judges a lane that reads unwritten bytes, from byte `first` of a chunk on.
  [[gnu::noinline]] void examine(const Access& access, unsigned lane, uint64_t written, unsigned first) {
    const ptx::Site& site = access.site;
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
      return findings_.add({FindingKind::UninitializedRead, site.instruction}, access.warp.block.index, 1,
                           [&] { return describe(access, lane, access.address(lane) + element * elementBytes); });
    }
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
  std::vector<SharedBytes> blocks_;  ///< By slot.
  FindingTally findings_;
};

}  // namespace

std::unique_ptr<Analysis> checkInitialization(const Launch& launch) {
  return std::make_unique<PerThread<InitializationChecker>>(launch);
}

}  // namespace warpscope
