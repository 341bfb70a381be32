#include "sim/exec/collectives.hpp"

#include <algorithm>
#include <array>

#include "sim/exec/lanes_where.hpp"
#include "sim/jit/instructions/matrices.hpp"

namespace warpscope {
namespace {

using jit::Operands;

/// The lanes that take part, and what each handed in first. Results overwrite the requests, so this is a copy.
class Participants {
 public:
  Participants(jit::Thread* threads, LaneMask active) : lanes(active), threads_(threads) {
    forEachLane(lanes, [&](unsigned lane) { values[lane] = request(lane).values[0]; });
  }

  Operands& request(unsigned lane) const { return *threads_[lane].request; }

  LaneMask holding(uint64_t value) const {
    return lanesWhere(lanes, [&](unsigned lane) { return values[lane] == value; });
  }

  void giveAll(uint32_t result, bool predicate = false) const {
    forEachLane(lanes, [&](unsigned lane) {
      request(lane).values[0] = result;
      request(lane).predicate = predicate ? 1 : 0;
    });
  }

  LaneMask lanes;
  std::array<uint64_t, kWarpSize> values;

 private:
  jit::Thread* threads_;
};

enum class ShuffleMode { Up, Down, Butterfly, Index };

/// The lane that `lane` reads from, as in the PTX manual's "shfl.sync". Empty if that is outside its part of the warp.
std::optional<unsigned> shuffleSource(ShuffleMode mode, int lane, int b, int c) {
  const int offset = b & 31, partMask = c >> 8 & 31;
  const int first = lane & partMask, bound = first | (c & 31 & ~partMask);
  if (mode == ShuffleMode::Up) return lane - offset >= bound ? std::optional(lane - offset) : std::nullopt;
  const int source = mode == ShuffleMode::Down        ? lane + offset
                     : mode == ShuffleMode::Butterfly ? lane ^ offset
                                                      : first | (offset & ~partMask);
  return source <= bound ? std::optional(source) : std::nullopt;
}

void shuffle(const ptx::Segment& segment, const Participants& warp) {
  const ptx::Instruction& instruction = segment.last();
  const ShuffleMode mode = instruction.has("down")   ? ShuffleMode::Down
                           : instruction.has("up")   ? ShuffleMode::Up
                           : instruction.has("bfly") ? ShuffleMode::Butterfly
                                                     : ShuffleMode::Index;
  std::array<uint32_t, kWarpSize> undefinedSince{};
  for (const unsigned lane : LanesOf(warp.lanes)) undefinedSince[lane] = warp.request(lane).undefinedSince;
  for (const unsigned lane : LanesOf(warp.lanes)) {
    Operands& request = warp.request(lane);
    const std::optional<unsigned> inRange = shuffleSource(mode, lane, request.values[1], request.values[2]);
    const unsigned source = inRange.value_or(lane);
    const bool present = hasLane(warp.lanes, source);
    request.values[0] = present ? warp.values[source] : 0;
    request.predicate = inRange ? 1 : 0;
    request.undefinedSince = present ? undefinedSince[source] : segment.index + 1;
  }
}

void vote(const ptx::Instruction& instruction, const Participants& warp) {
  const LaneMask ayes = warp.holding(1);
  if (instruction.has("ballot")) return warp.giveAll(ayes);
  const bool all = ayes == warp.lanes, any = ayes != 0;
  const bool carried = instruction.has("all") ? all : instruction.has("any") ? any : all || !any;
  warp.giveAll(carried ? 1 : 0);
}

void match(const ptx::Instruction& instruction, const Participants& warp) {
  if (instruction.has("all")) {
    const bool same = warp.holding(warp.values[firstLane(warp.lanes)]) == warp.lanes;
    return warp.giveAll(same ? warp.lanes : 0, same);
  }
  for (const unsigned lane : LanesOf(warp.lanes)) warp.request(lane).values[0] = warp.holding(warp.values[lane]);
}

void reduce(const ptx::Instruction& instruction, const Participants& warp) {
  int64_t sum = 0, least = INT64_MAX, most = INT64_MIN, all = -1, any = 0, odd = 0;
  for (const unsigned lane : LanesOf(warp.lanes)) {
    const auto bits = static_cast<int64_t>(warp.values[lane]);
    const int64_t value = instruction.type().isSigned() ? static_cast<int32_t>(bits) : bits;
    sum += value;
    least = std::min(least, value);
    most = std::max(most, value);
    all &= value;
    any |= value;
    odd ^= value;
  }
  const std::pair<std::string_view, int64_t> results[] = {{"add", sum}, {"min", least}, {"max", most},
                                                          {"and", all}, {"or", any},    {"xor", odd}};
  for (const auto& [name, result] : results) {
    if (instruction.has(name)) warp.giveAll(result);
  }
}

void multiply(const ptx::Instruction& instruction, const Participants& warp) {
  std::array<std::byte*, kWarpSize> fragments{};
  for (const unsigned lane : LanesOf(warp.lanes)) fragments[lane] = warp.request(lane).bytes;
  jit::multiplyMatrices(instruction, fragments);
}

}  // namespace

void performCollective(const ptx::Segment& segment, jit::Thread* threads, LaneMask lanes) {
  const ptx::Instruction& instruction = segment.last();
  if (instruction.opcode == ptx::Opcode::WarpSync) return;
  const Participants warp(threads, lanes);
  switch (instruction.opcode) {
    case ptx::Opcode::Shfl: return shuffle(segment, warp);
    case ptx::Opcode::Vote: return vote(instruction, warp);
    case ptx::Opcode::Match: return match(instruction, warp);
    case ptx::Opcode::Redux: return reduce(instruction, warp);
    case ptx::Opcode::Mma:
    case ptx::Opcode::WmmaMma: return multiply(instruction, warp);
    case ptx::Opcode::Elect:
      warp.giveAll(firstLane(lanes));
      warp.request(firstLane(lanes)).predicate = 1;
      return;
    default: return warp.giveAll(lanes);
  }
}

}  // namespace warpscope
