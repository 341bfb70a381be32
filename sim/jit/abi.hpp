#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "sim/base/lanes.hpp"
#include "sim/memory/address_map.hpp"
#include "sim/ptx/kernel_plan.hpp"

// What compiled code and the executors agree on, whether the code runs one thread (threads/) or a warp (warps/).
//
// Some instructions concern more than one thread: barriers, collectives, ordered accesses, system calls and the clock.
// At those, compiled code hands in its `Operands` and stops. The warp model executes the instruction for all the lanes
// that have stopped there, and leaves the results in the same place.

namespace warpscope::jit {

/// What turns an address in `space` into a generic one.
constexpr DeviceAddress windowBaseOf(ptx::Space space) {
  switch (space) {
    case ptx::Space::Shared: return baseOf(Window::Shared);
    case ptx::Space::Local: return baseOf(Window::Local);
    case ptx::Space::Parameter: return baseOf(Window::Parameters);
    default: return 0;
  }
}

struct BlockContext {
  Dim3 ctaid, ntid, nctaid;
  uint32_t smid = 0, nsmid = 0, nwarpid = 0;
  uint32_t dynamicSharedBytes = 0, totalSharedBytes = 0;
  uint64_t gridid = 0;
  DeviceAddress workspace = 0;  ///< For a cooperative launch's grid barrier.

  std::byte* shared = nullptr;
  const Region* sharedRegions = nullptr;
  const Region* globalRegions = nullptr;
  const std::byte* parameters = nullptr;
  const DeviceAddress* variables = nullptr;  ///< By their index in the program.

  Dim3 cluster;  ///< Its extent in blocks.
  uint32_t isExplicitCluster = 0;
};

/// What it takes to follow one thread's addresses.
struct Thread {
  BlockContext* block = nullptr;
  uint32_t index = 0;
  uint32_t localBytesInUse = 0;
  std::byte* local = nullptr;
};

/// A value for each lane of a warp.
template <typename T = uint32_t>
using Row = std::array<T, kWarpSize>;

/// A warp's operands for the instructions at which its lanes have stopped, and then their results.
/// As many rows of words as `operandWordsOf` says follow it in memory.
struct alignas(64) Operands {
  /// Where among the words a thread finds the time. Each takes two.
  static constexpr unsigned kCycles = 0, kNanoseconds = 2;
  /// A matrix product has this many words for each of its fragments D, A, B and C.
  static constexpr unsigned kFragmentWords = 16;

  Row<DeviceAddress> bases;  ///< Of an ordered access, without its site's offset.
  Row<uint64_t> loopStates;  ///< A hash, at an access that may wait.
  Row<LaneMask> members;
  Row<> predicates;
  /// If a shuffled value comes from an absent lane, one more than the segment of the shuffle that read it. Otherwise 0.
  Row<> undefinedSince;

  /// An access's data, a collective's sources in their order, or a call's results and arguments, in 32-bit words.
  Row<>& word(size_t index) { return reinterpret_cast<Row<>*>(this + 1)[index]; }
  static constexpr size_t offsetOfWord(size_t index) { return sizeof(Operands) + index * sizeof(Row<>); }

  uint64_t pair(size_t first, unsigned lane) { return word(first)[lane] | uint64_t{word(first + 1)[lane]} << 32; }
  void setPair(size_t first, unsigned lane, uint64_t value) {
    word(first)[lane] = static_cast<uint32_t>(value);
    word(first + 1)[lane] = static_cast<uint32_t>(value >> 32);
  }
  /// Copies between one lane's words, from `first` on, and plain memory.
  void copyOut(size_t first, unsigned lane, std::span<std::byte> to);
  void copyIn(size_t first, unsigned lane, std::span<const std::byte> from);
};

/// The size of a call's result or argument.
size_t bytesOfCallOperand(const ptx::Program& program, const ptx::Operand& operand);
/// A call's results and then its arguments lie this many words apart.
uint32_t callStrideOf(const ptx::KernelPlan& plan);
uint32_t operandWordsOf(const ptx::KernelPlan& plan);
/// The most local memory that a thread can use.
size_t localBytesOf(const ptx::KernelPlan& plan);

/// A path of a warp has executed a segment.
struct SegmentRun {
  uint32_t segment;
  LaneMask lanes;
  uint32_t partedAt;  ///< The segment whose branch last parted these lanes from others; none if the warp is together.
  uint32_t warp;      ///< In the block.
};

/// Why a thread cannot go on. `None` is an `exit` from within a call.
enum class Failure : uint32_t {
  None,
  Unsupported,
  Trap,
  StackOverflow,
  InvalidCall,
  IdleLoop,
  UnboundTexture,
  OutsideSurface,
  MisalignedInSurface
};

inline constexpr size_t kWidestAccess = 32;

/// The race check compares stored values by a digest of 32 bits: each further word is added to this multiple of it.
inline constexpr uint32_t kDigestFactor = 0x01000193;

/// A parameter may be accessed up to the next multiple of this.
inline constexpr size_t kParameterPadding = 16;

/// The room that a thread of a recursive kernel has for calls, in its stack and in its local memory alike.
inline constexpr uint32_t kRecursionBytes = 1 << 20;

}  // namespace warpscope::jit
