// The tensor memory accelerator. Where the manual is silent, this does what an H100 did for tests/tensors.

#include "sim/exec/tensors/tensor_copy.hpp"

#include <fmt/core.h>

#include <cstring>

#include "sim/exec/access_faults.hpp"
#include "sim/exec/tensors/box.hpp"
#include "sim/exec/tensors/engine_access.hpp"
#include "sim/exec/tensors/tensor_reduction.hpp"
#include "sim/exec/worker.hpp"
#include "sim/ptx/engine_parts.hpp"

namespace warpscope {
namespace {

using ptx::BoxWords;
using ptx::TensorMap;

/// The sites of a copy, in the order of its definition. A chunk that an edge cuts short moves byte by byte.
enum BoxSite : unsigned { kReadChunk, kWriteChunk, kMoveByte, kFillChunk };

using BoxChunk = std::array<uint32_t, TensorMap::kChunkBytes / sizeof(uint32_t)>;

/// To the nearest, with ties to even.
uint32_t roundedToTf32(uint32_t bits) {
  constexpr uint32_t kDropped = 0x1fff, kInfinity = 0x7f800000, kMagnitude = 0x7fffffff;
  return ((bits & kMagnitude) > kInfinity ? kMagnitude : bits + kDropped / 2 + (bits >> 13 & 1)) & ~kDropped;
}

/// What one copy has accessed. A host thread keeps these vectors, so that they have room.
struct BoxAddresses {
  std::vector<DeviceAddress> inTile, inTensor;  ///< Of whole chunks, in pairs.
  std::vector<uint32_t> digests;                ///< Of what was stored in those.
  std::vector<DeviceAddress> bytes, edgeOfTile;
};

class BoxCopy {
 public:
  BoxCopy(Warp& warp, unsigned lane, const ptx::Segment& segment, BoxAddresses& addresses)
      : warp_(warp), lane_(lane), segment_(segment), seen_(addresses) {
    operands_.copyOut(BoxWords::kMap, lane, std::as_writable_bytes(std::span(map_.words)));
    operands_.copyOut(BoxWords::kCorner, lane, std::as_writable_bytes(std::span(corner_).first(axes_)));
    for (auto* list : {&seen_.inTile, &seen_.inTensor, &seen_.bytes, &seen_.edgeOfTile}) list->clear();
    seen_.digests.clear();
  }

  bool run() {
    std::optional<EngineFault> fault = faultInMap();
    if (!fault) fault = faultInRequest(box_.emplace(map_, corner_));
    if (fault) {
      reportEngineFault(thread_, instruction_, *fault);
      return false;
    }
    if (resolveAccess(thread_, tileSite(), tile_) == nullptr && reportInvalidAccess(thread_, tileSite(), tile_))
      return false;
    const bool goesOn = loads_ ? load() : store();
    operands_.word(0)[lane_] = box_->bytes();
    return goesOn;
  }

 private:
  const ptx::Site& site(BoxSite which) const { return engineSiteOf(block_.worker().launch().plan, segment_, which); }
  const ptx::Site& tileSite() const { return site(loads_ ? kWriteChunk : kReadChunk); }
  const ptx::Site& tensorSite() const { return site(loads_ ? kReadChunk : kWriteChunk); }

  std::optional<EngineFault> faultInMap() const {
    const DeviceAddress address = operands_.pair(BoxWords::kMapAddress, lane_);
    if (const ptx::Space space = spaceOf(address); space == ptx::Space::Local || space == ptx::Space::Shared) {
      return EngineFault{FindingKind::InvalidAddress, LaunchFault::IllegalAddress,
                         fmt::format("the tensor map lies in {} memory, which the copy engine cannot read",
                                     space == ptx::Space::Local ? "local" : "shared"),
                         "Declare the kernel's parameter `const __grid_constant__ CUtensorMap` and pass on its "
                         "address, or keep the map in global or constant memory."};
    }
    if (address % TensorMap::kAlignment != 0) {
      return EngineFault{FindingKind::Misaligned, LaunchFault::Misaligned,
                         "the tensor map does not start at a multiple of 64 bytes",
                         "Keep it in a `CUtensorMap`, which has that alignment."};
    }
    if (map_.get(TensorMap::kType) < TensorMap::kTypes.size() && map_.address() != 0 && map_.axes() == axes_)
      return std::nullopt;
    return illegal(FindingKind::InvalidAddress,
                   map_.address() == 0 || map_.axes() > TensorMap::kMostAxes || map_.axes() == axes_
                       ? "the tensor map describes no tensor"
                       : fmt::format("the copy is `.{}d`, but its tensor map has {} dimensions", axes_, map_.axes()),
                   "Check that `cuTensorMapEncodeTiled` succeeded, and that this is the map that it made.");
  }

  std::optional<EngineFault> faultInRequest(const Box& box) const {
    constexpr uint32_t kTileAlignment = 128;
    if (tile_ % kTileAlignment != 0) {
      return EngineFault{FindingKind::Misaligned, LaunchFault::Misaligned,
                         "the tile of a tensor copy does not start at a multiple of 128 bytes in shared memory",
                         "Declare it `__align__(128)`, or `__align__(1024)` if it is swizzled, and keep each stage's "
                         "size a multiple of that."};
    }
    if (const int64_t start = int64_t{corner_[0]} * box.elementBytes;
        start % Box::kChunkBytes != 0 || box.rowBytes % Box::kChunkBytes != 0) {
      return illegal(FindingKind::Misaligned,
                     fmt::format("a tensor copy's rows start {} bytes into the tensor's and are {} long, and both must "
                                 "be multiples of 16",
                                 start, box.rowBytes),
                     fmt::format("Keep the first coordinate and the box's width multiples of {} elements.",
                                 std::max(1U, Box::kChunkBytes / box.elementBytes)));
    }
    if (!loads_ && std::ranges::min(corner_) < 0) {
      return illegal(FindingKind::OutOfBounds, "a tensor copy to global memory has a negative coordinate",
                     "Only a load may start before the tensor. A store may reach past its far edges.");
    }
    if (reduces_ && !TensorReduction(instruction_, map_).exists()) {
      return illegal(FindingKind::Unsupported, "the card has no such reduction for the type of this tensor map",
                     "Floats can be added, and those of 16 bits also have `min` and `max`. The other operations take "
                     "integers of 32 or 64 bits.");
    }
    return std::nullopt;
  }

  /// The card ends the launch with "illegal instruction".
  static EngineFault illegal(FindingKind kind, std::string message, std::string fix) {
    return {kind, LaunchFault::Unsupported, std::move(message), std::move(fix)};
  }

  /// Null if the bytes lie outside their array. Then `hasFaulted_` tells whether a card would notice.
  std::byte* locate(Region& last, const ptx::Site& at, DeviceAddress address, size_t count) {
    if (std::byte* const bytes = last.bytesAt(address, count)) return bytes;
    last = regionOfAccess(thread_, at, address);
    std::byte* const bytes = last.bytesAt(address, count);
    if (bytes == nullptr) hasFaulted_ = reportInvalidAccess(thread_, at, address);
    return bytes;
  }

  bool load() {
    // The blocks of a cluster lay their shared memory out alike, so this one's serves to check the addresses.
    const uint32_t mask = operands_.word(BoxWords::kTargets)[lane_], tile = block_.ownSharedAddress(tile_);
    std::vector<std::pair<Block*, uint64_t>> targets;
    if (mask == 0) targets.emplace_back(&block_.ownerOf(tile_), tile_ - tile);
    for (const unsigned rank : LanesOf(mask)) {
      Block* const peer = block_.peer(rank);
      if (peer != nullptr) targets.emplace_back(peer, peer == &block_ ? 0 : distanceToRank(rank));
    }

    constexpr uint32_t kNanOfEveryType = 0x7ff77ff7;
    const uint32_t filler = map_.get(TensorMap::kFillsWithNan) != 0 ? kNanOfEveryType : 0;
    const bool rounds = map_.get(TensorMap::kRoundsToTf32) != 0;
    box_->forEachChunk(tile, [&](uint32_t inTile, DeviceAddress inTensor, unsigned inside) {
      if (locate(tileArray_, tileSite_, inTile, Box::kChunkBytes) == nullptr) return !hasFaulted_;
      BoxChunk chunk{filler, filler, filler, filler};
      const std::byte* const from = inside == 0 ? nullptr : locate(tensor_, tensorSite_, inTensor, inside);
      if (from != nullptr && inside == Box::kChunkBytes) {
        std::memcpy(&chunk, from, sizeof chunk);
        seen_.inTile.push_back(inTile);
        seen_.inTensor.push_back(inTensor);
      } else {
        if (from != nullptr) std::memcpy(&chunk, from, inside);
        for (unsigned i = 0; from != nullptr && i < inside; ++i) seen_.bytes.push_back(inTensor + i);
        seen_.edgeOfTile.push_back(inTile);
      }
      for (size_t i = 0; rounds && i < inside / sizeof(uint32_t); ++i) chunk[i] = roundedToTf32(chunk[i]);
      for (const auto& [target, shift] : targets)
        std::memcpy(target->shared + sharedOffsetOf(inTile), &chunk, sizeof chunk);
      return !hasFaulted_;
    });

    announceAll(site(kMoveByte), seen_.bytes);
    announceWholly(tensorSite_, seen_.inTensor);
    forEachPart(warp_.id(), seen_.inTile.size(), [&](size_t at, size_t count) {
      announcePart(block_, warp_.id(), tensorSite_, std::span(seen_.inTensor).subspan(at, count));
      for (const auto& [target, shift] : targets)
        announcePart(block_, warp_.id(), tileSite_, std::span(seen_.inTile).subspan(at, count), shift);
    });
    seen_.inTile.insert(seen_.inTile.end(), seen_.edgeOfTile.begin(), seen_.edgeOfTile.end());
    for (const auto& [target, shift] : targets) {
      announceParts(site(kFillChunk), seen_.edgeOfTile, shift);
      announceWhole(block_, {{&id_, 1}, lane_, tileSite_, target->id(), seen_.inTile});
    }
    return !hasFaulted_;
  }

  /// A store writes the whole of a chunk that the tensor's edge cuts. Past the allocation's end, a card has padding.
  bool store() {
    const std::optional<TensorReduction> reduction =
        reduces_ ? std::optional(TensorReduction(instruction_, map_)) : std::nullopt;
    box_->forEachChunk(tile_, [&](uint32_t inTile, DeviceAddress inTensor, unsigned inside) {
      const std::byte* const from = inside == 0 ? nullptr : locate(tileArray_, tileSite_, inTile, Box::kChunkBytes);
      std::byte* const to = from == nullptr ? nullptr : locate(tensor_, tensorSite_, inTensor, inside);
      if (to == nullptr) return !hasFaulted_;
      const size_t count = tensor_.bytesAt(inTensor, Box::kChunkBytes) != nullptr ? Box::kChunkBytes : inside;
      reduction ? reduction->apply({to, count}, from) : void(std::memcpy(to, from, count));
      if (count == Box::kChunkBytes) {
        BoxChunk chunk;
        std::memcpy(&chunk, from, sizeof chunk);
        seen_.inTile.push_back(inTile);
        seen_.inTensor.push_back(inTensor);
        seen_.digests.push_back(((chunk[0] * jit::kDigestFactor + chunk[1]) * jit::kDigestFactor + chunk[2]) *
                                    jit::kDigestFactor +
                                chunk[3]);
      } else {
        seen_.edgeOfTile.push_back(inTile);
        for (size_t i = 0; !reduction && i < count; ++i) seen_.bytes.push_back(inTensor + i);
      }
      return true;
    });

    seen_.digests.resize(seen_.digests.size() + kWarpSize);
    forEachPart(warp_.id(), seen_.inTile.size(), [&](size_t at, size_t count) {
      const std::span<const DeviceAddress> inTensor = std::span(seen_.inTensor).subspan(at, count);
      announcePart(block_, warp_.id(), tileSite_, std::span(seen_.inTile).subspan(at, count));
      announcePart(block_, warp_.id(), tensorSite_, inTensor, 0, reduction ? nullptr : &seen_.digests[at]);
      // The site of a reduction is half a chunk wide.
      if (reduction) announcePart(block_, warp_.id(), tensorSite_, inTensor, tensorSite_.bytes);
    });
    announceWhole(block_, {{&id_, 1},
                           lane_,
                           tensorSite_,
                           block_.id(),
                           seen_.inTensor,
                           std::span(seen_.digests).first(reduction ? 0 : seen_.inTensor.size())});
    if (!reduction) announceAll(site(kMoveByte), seen_.bytes);
    seen_.inTile.insert(seen_.inTile.end(), seen_.edgeOfTile.begin(), seen_.edgeOfTile.end());
    announceWholly(tileSite_, seen_.inTile);
    return !hasFaulted_;
  }

  void announceWholly(const ptx::Site& at, std::span<const DeviceAddress> addresses) const {
    announceWhole(block_, {{&id_, 1}, lane_, at, block_.id(), addresses});
  }
  void announceParts(const ptx::Site& at, std::span<const DeviceAddress> addresses, uint64_t shift = 0) const {
    forEachPart(*id_, addresses.size(), [&](size_t first, size_t count) {
      announcePart(block_, *id_, at, addresses.subspan(first, count), shift);
    });
  }
  void announceAll(const ptx::Site& at, std::span<const DeviceAddress> addresses) const {
    announceWholly(at, addresses);
    announceParts(at, addresses);
  }

  Warp& warp_;
  unsigned lane_;
  const ptx::Segment& segment_;
  BoxAddresses& seen_;
  const WarpId* id_ = &warp_.id();
  jit::Operands& operands_ = warp_.operands();
  jit::Thread thread_ = warp_.threadAt(lane_);
  Block& block_ = Block::of(thread_);
  const ptx::Instruction& instruction_ = segment_.last();
  bool loads_ = instruction_.has("load"), reduces_ = instruction_.partOf == ptx::Opcode::TensorReduce;
  unsigned axes_ = std::max<size_t>(1, instruction_.operands[3].parts.size());
  const ptx::Site &tileSite_ = tileSite(), &tensorSite_ = tensorSite();
  uint32_t tile_ = operands_.word(BoxWords::kTile)[lane_];

  TensorMap map_;
  Box::Corner corner_{};
  std::optional<Box> box_;
  Region tileArray_, tensor_;
  bool hasFaulted_ = false;
};

}  // namespace

bool copyBox(Warp& warp, unsigned lane, const ptx::Segment& segment) {
  static thread_local BoxAddresses addresses;
  return BoxCopy(warp, lane, segment, addresses).run();
}

}  // namespace warpscope
