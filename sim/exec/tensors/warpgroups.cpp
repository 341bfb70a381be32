// The four warps of a warpgroup wait for each other at `wgmma`, as at a barrier that orders no memory. So one warp's
// later `wgmma.wait_group` speaks for all four, which is what pipelines count on when one thread frees a tile.

#include <fmt/core.h>

#include <cstring>

#include "sim/exec/access_faults.hpp"
#include "sim/exec/barriers.hpp"
#include "sim/exec/tensors/engine_access.hpp"
#include "sim/exec/tensors/warpgroup_sums.hpp"
#include "sim/exec/worker.hpp"
#include "sim/ptx/tensor_map.hpp"

namespace warpscope {
namespace {

using ptx::WarpgroupProduct;

/// Where a factor lies in shared memory (PTX ISA, "Matrix Descriptor Format"). It is made of blocks of eight lines,
/// each as long as the swizzle is wide.
class MatrixDescriptor {
 public:
  static constexpr unsigned kChunkBytes = ptx::TensorMap::kChunkBytes;

  explicit MatrixDescriptor(uint64_t bits)
      : start(offsetIn(bits)),
        leading_(offsetIn(bits >> 16)),
        stride_(offsetIn(bits >> 32)),
        firstLine_(bits >> 49 & 7),
        lineBytes_(bits >> 62 == 0 ? kChunkBytes : 256 >> (bits >> 62)) {}

  /// The first or the second chunk of a row of A, or of a column of B.
  uint32_t chunkOfLine(unsigned line, unsigned half) const {
    return place(line / 8 * stride_ + line % 8 * lineBytes_ + half * (isSwizzled() ? kChunkBytes : leading_));
  }

  /// In a transposed factor: the chunk that holds element `k` of eight lines, from `line` on.
  uint32_t chunkAcrossLines(unsigned line, unsigned k) const {
    const unsigned across = line * sizeof(uint16_t);
    const auto [toNextLines, toNextK] = isSwizzled() ? std::pair(leading_, stride_) : std::pair(stride_, leading_);
    return place(across / lineBytes_ * toNextLines + across % lineBytes_ + k % 8 * lineBytes_ + k / 8 * toNextK);
  }

  uint32_t start;

 private:
  static uint32_t offsetIn(uint64_t field) { return (field & 0x3fff) * kChunkBytes; }
  bool isSwizzled() const { return lineBytes_ > kChunkBytes; }
  uint32_t place(uint32_t offset) const { return ptx::swizzled(start + offset, lineBytes_, firstLine_); }

  uint32_t leading_, stride_, firstLine_, lineBytes_;
};

/// Reads factors from shared memory, and keeps the addresses for the listeners.
class FactorReader {
 public:
  FactorReader(const jit::Thread& thread, const ptx::Site& site)
      : thread_(thread), block_(Block::of(thread)), site_(site) {
    addresses.clear();
  }

  void read(MatrixDescriptor descriptor, bool isTransposed, unsigned firstLine, std::span<FactorLine> lines) {
    findArray(descriptor.start);
    for (unsigned line = 0; line < lines.size() && !isTransposed; ++line) {
      for (unsigned half = 0; half < 2; ++half) {
        const Chunk chunk = chunkAt(descriptor.chunkOfLine(firstLine + line, half));
        std::memcpy(&lines[line][half * sizeof chunk / sizeof(uint32_t)], &chunk, sizeof chunk);
      }
    }
    for (unsigned line = 0; line < lines.size() && isTransposed; line += 8) {
      for (unsigned pair = 0; pair < std::tuple_size_v<FactorLine>; ++pair) {
        const Chunk even = chunkAt(descriptor.chunkAcrossLines(firstLine + line, 2 * pair));
        const Chunk odd = chunkAt(descriptor.chunkAcrossLines(firstLine + line, 2 * pair + 1));
        for (unsigned i = 0; i < even.size(); ++i) lines[line + i][pair] = even[i] | uint32_t{odd[i]} << 16;
      }
    }
  }

  static inline thread_local std::vector<DeviceAddress> addresses;

 private:
  using Chunk = std::array<uint16_t, MatrixDescriptor::kChunkBytes / sizeof(uint16_t)>;

  /// A descriptor has room only for an offset, so the array is the one in which the factor starts.
  void findArray(uint32_t offset) {
    const std::vector<ptx::SharedArray>& arrays = block_.worker().launch().plan.sharedArrays;
    uint32_t found = 0;
    for (uint32_t i = 0; i < arrays.size(); ++i) {
      const bool isCloser = arrays[found].offset > offset || arrays[i].offset >= arrays[found].offset;
      if (arrays[i].offset <= offset && isCloser) found = i;
    }
    origin_ = sharedAddress(found, 0);
    array_ = block_.regionAt(thread_, ptx::Space::Shared, origin_);
  }

  Chunk chunkAt(uint32_t offset) {
    Chunk chunk{};
    if (const std::byte* bytes = array_.bytesAt(origin_ + offset, sizeof chunk)) {
      std::memcpy(&chunk, bytes, sizeof chunk);
      addresses_.push_back(origin_ + offset);
    } else if (!std::exchange(hasStrayed_, true)) {
      reportInvalidAccess(thread_, site_, origin_ + offset);
    }
    return chunk;
  }

  jit::Thread thread_;
  Block& block_;
  const ptx::Site& site_;
  std::vector<DeviceAddress>& addresses_ = addresses;
  DeviceAddress origin_ = 0;
  Region array_;
  bool hasStrayed_ = false;
};

/// The registers of A hold the rows' first chunks, for the upper and the lower eight rows, and then their second ones.
void takeRowsFromRegisters(jit::Operands& operands, std::span<FactorLine> rows) {
  for (unsigned word = 0; word < 4; ++word) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      rows[word % 2 * 8 + lane / 4][word / 2 * 4 + lane % 4] = operands.word(WarpgroupProduct::kA + word)[lane];
  }
}

void reportPartialWarpgroup(const jit::Thread& thread, const ptx::Instruction& instruction, unsigned threads) {
  constexpr unsigned kThreads = WarpgroupProduct::kWarps * kWarpSize;
  const bool isBlockWhole = Block::of(thread).ntid.count() % kThreads == 0;
  reportEngineFault(
      thread, instruction,
      {FindingKind::WarpMask, LaunchFault::None,
       fmt::format("`wgmma` needs all {} threads of a warpgroup, and only {} execute it", kThreads, threads),
       isBlockWhole ? "Make the conditions around it, and any `return` before it, the same for each four warps that "
                      "start at a multiple of 128 threads."
                    : "Launch blocks whose size is a multiple of 128."});
}

void multiplyInWarpgroup(std::span<Warp* const> warps) {
  const Warp& first = *warps.front();
  const jit::Thread thread = first.threadAt(firstLane(first.live()));
  Block& block = Block::of(thread);
  const ptx::KernelPlan& plan = block.worker().launch().plan;
  const auto isProduct = [&](const Path& path) {
    return plan.segments[path.segment].last().opcode == ptx::Opcode::WarpgroupMma;
  };
  const ptx::Segment& segment = plan.segments[std::ranges::find_if(first.pathsAtBarrier(), isProduct)->segment];
  const WarpgroupProduct product = ptx::warpgroupProductOf(segment.last()).value();
  const ptx::Site& site = engineSiteOf(plan, segment, 0);

  unsigned threads = 0;
  std::array<const WarpId*, WarpgroupProduct::kWarps> ids;
  for (size_t i = 0; i < warps.size(); ++i) {
    ids[i] = &warps[i]->id();
    for (const Path& path : warps[i]->pathsAtBarrier()) {
      if (plan.segments[path.segment].last().spelling == segment.last().spelling) threads += laneCount(path.lanes);
    }
  }
  if (threads != ids.size() * kWarpSize) return reportPartialWarpgroup(thread, segment.last(), threads);

  // B takes 66 KiB, and the stack may be that of any thread of the program.
  static thread_local const auto b = std::make_unique<SecondFactor>();
  FactorReader reader(thread, site);
  std::optional<uint64_t> decoded;
  for (unsigned i = 0; i < ids.size(); ++i) {
    jit::Operands& operands = warps[i]->operands();
    if (const uint64_t ofB = operands.pair(WarpgroupProduct::kB, 0); std::exchange(decoded, ofB) != ofB) {
      std::array<FactorLine, WarpgroupProduct::kMostColumns> columns;
      reader.read(MatrixDescriptor(ofB), product.transposesB, 0, std::span(columns).first(product.n));
      decodeSecondFactor(product, columns.data(), *b);
    }
    std::array<FactorLine, WarpgroupProduct::kRowsOfWarp> rows;
    if (product.hasAInRegisters) {
      takeRowsFromRegisters(operands, rows);
    } else {
      reader.read(MatrixDescriptor(operands.pair(WarpgroupProduct::kA, 0)), product.transposesA, i * rows.size(), rows);
    }
    addWarpsProducts(product, rows.data(), *b, operands);
  }

  const std::span<const DeviceAddress> addresses = FactorReader::addresses;
  announceWhole(block, {ids, 0, site, block.id(), addresses});
  forEachPart(first.id(), addresses.size(),
              [&](size_t at, size_t count) { announcePart(block, first.id(), site, addresses.subspan(at, count)); });
}

}  // namespace

bool Barriers::isAtProduct(const Warp& warp) const {
  return std::ranges::any_of(warp.pathsAtBarrier(), [&](const Path& path) {
    return segments_[path.segment].last().opcode == ptx::Opcode::WarpgroupMma;
  });
}

bool Barriers::arriveAtProduct(const Warp& warp) {
  atProducts_ |= uint64_t{1} << warp.id().index;
  waiting_ |= atProducts_;
  return releaseWarpgroupOf(warp);
}

bool Barriers::releaseWarpgroupOf(const Warp& warp) {
  constexpr size_t kWarps = WarpgroupProduct::kWarps;
  const size_t first = warp.id().index / kWarps * kWarps;
  std::array<Warp*, kWarps> present;
  size_t count = 0;
  uint64_t members = 0;
  for (size_t i = first; i < std::min(warps_.size(), first + kWarps); ++i) {
    if (warps_[i]->live() == 0) continue;
    present[count++] = warps_[i].get();
    members |= uint64_t{1} << i;
  }
  if (count == 0 || (members & ~atProducts_) != 0) return false;
  multiplyInWarpgroup(std::span(present).first(count));
  atProducts_ &= ~members;
  waiting_ &= ~members;
  for (Warp* member : std::span(present).first(count)) member->leaveBarrier();
  return true;
}

}  // namespace warpscope
