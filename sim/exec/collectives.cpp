#include "sim/exec/collectives.hpp"

#include <algorithm>
#include <optional>

#include "sim/exec/lanes_where.hpp"
#include "sim/jit/instructions/matrices.hpp"

namespace warpscope {
namespace {

using jit::Operands;

/// The lanes that take part. Each one's result replaces the first word that it handed in.
struct Participants {
  Operands& operands;
  LaneMask lanes;

  void giveAll(uint32_t result, bool predicate = false) const {
    forEachLane(lanes, [&](unsigned lane) {
      operands.word(0)[lane] = result;
      operands.predicates[lane] = predicate ? 1 : 0;
    });
  }
};

enum class ShuffleMode { Up, Down, Butterfly, Index };

/// The lane that `lane` reads from, as in the PTX manual's "shfl.sync". Empty if that is outside its part of the warp.
template <ShuffleMode Mode>
std::optional<unsigned> shuffleSource(int lane, int b, int c) {
  const int offset = b & 31, partMask = c >> 8 & 31;
  const int first = lane & partMask, bound = first | (c & 31 & ~partMask);
  if (Mode == ShuffleMode::Up) return lane - offset >= bound ? std::optional(lane - offset) : std::nullopt;
  const int source = Mode == ShuffleMode::Down        ? lane + offset
                     : Mode == ShuffleMode::Butterfly ? lane ^ offset
                                                      : first | (offset & ~partMask);
  return source <= bound ? std::optional(source) : std::nullopt;
}

template <ShuffleMode Mode>
void shuffle(const ptx::Segment& segment, const Participants& warp) {
  Operands& operands = warp.operands;
  jit::Row<> values = operands.word(0), undefinedSince = operands.undefinedSince, sources;
  for (const unsigned absent : LanesOf(~warp.lanes)) {
    values[absent] = 0;
    undefinedSince[absent] = segment.index + 1;
  }
  forEachLane(warp.lanes, [&](unsigned lane) {
    const std::optional<unsigned> inRange = shuffleSource<Mode>(lane, operands.word(1)[lane], operands.word(2)[lane]);
    sources[lane] = inRange.value_or(lane);
    operands.predicates[lane] = inRange ? 1 : 0;
  });
  forEachLane(warp.lanes, [&](unsigned lane) {
    operands.word(0)[lane] = values[sources[lane]];
    operands.undefinedSince[lane] = undefinedSince[sources[lane]];
  });
}

void shuffle(const ptx::Segment& segment, const Participants& warp) {
  const ptx::Instruction& instruction = segment.last();
  if (instruction.has("down")) return shuffle<ShuffleMode::Down>(segment, warp);
  if (instruction.has("bfly")) return shuffle<ShuffleMode::Butterfly>(segment, warp);
  instruction.has("up") ? shuffle<ShuffleMode::Up>(segment, warp) : shuffle<ShuffleMode::Index>(segment, warp);
}

void vote(const ptx::Instruction& instruction, const Participants& warp) {
  const LaneMask ayes = lanesWhere(warp.lanes, [&](unsigned lane) { return warp.operands.word(0)[lane] != 0; });
  if (instruction.has("ballot")) return warp.giveAll(ayes);
  const bool all = ayes == warp.lanes, any = ayes != 0;
  const bool carried = instruction.has("all") ? all : instruction.has("any") ? any : all || !any;
  warp.giveAll(carried ? 1 : 0);
}

void match(const ptx::Instruction& instruction, const Participants& warp) {
  const bool isWide = instruction.type().bits() == 64;
  jit::Row<uint64_t> values;
  forEachLane(warp.lanes, [&](unsigned lane) {
    values[lane] = isWide ? warp.operands.pair(0, lane) : warp.operands.word(0)[lane];
  });
  const auto holding = [&](uint64_t value) {
    return lanesWhere(warp.lanes, [&](unsigned lane) { return values[lane] == value; });
  };
  if (instruction.has("all")) {
    const bool same = holding(values[firstLane(warp.lanes)]) == warp.lanes;
    return warp.giveAll(same ? warp.lanes : 0, same);
  }
  for (const unsigned lane : LanesOf(warp.lanes)) warp.operands.word(0)[lane] = holding(values[lane]);
}

void reduce(const ptx::Instruction& instruction, const Participants& warp) {
  int64_t sum = 0, least = INT64_MAX, most = INT64_MIN, all = -1, any = 0, odd = 0;
  for (const unsigned lane : LanesOf(warp.lanes)) {
    const auto bits = int64_t{warp.operands.word(0)[lane]};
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

}  // namespace

void performCollective(const ptx::Segment& segment, Operands& operands, LaneMask lanes) {
  const ptx::Instruction& instruction = segment.last();
  if (instruction.opcode == ptx::Opcode::WarpSync) return;
  const Participants warp{operands, lanes};
  switch (instruction.opcode) {
    case ptx::Opcode::Shfl: return shuffle(segment, warp);
    case ptx::Opcode::Vote: return vote(instruction, warp);
    case ptx::Opcode::Match: return match(instruction, warp);
    case ptx::Opcode::Redux: return reduce(instruction, warp);
    case ptx::Opcode::Mma:
    case ptx::Opcode::WmmaMma: return jit::multiplyMatrices(instruction, operands, lanes);
    case ptx::Opcode::Elect:
      warp.giveAll(firstLane(lanes));
      operands.predicates[firstLane(lanes)] = 1;
      return;
    default: return warp.giveAll(lanes);
  }
}

}  // namespace warpscope
