#include "sim/exec/collectives.hpp"

#include <algorithm>

#include "sim/exec/lanes_where.hpp"
#include "sim/exec/matrices.hpp"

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

/// Each lane has handed in its value, and the lane that it reads from.
void shuffle(const ptx::Segment& segment, const Participants& warp) {
  Operands& operands = warp.operands;
  const auto permute = [&](jit::Row<>& row, uint32_t ofAbsentLanes) {
    jit::Row<> values = row;
    for (const unsigned absent : LanesOf(~warp.lanes)) values[absent] = ofAbsentLanes;
    forEachLane(warp.lanes, [&](unsigned lane) { row[lane] = values[operands.word(1)[lane]]; });
  };
  permute(operands.word(0), 0);
  uint32_t anyUndefined = ~warp.lanes;
  for (const uint32_t since : operands.undefinedSince) anyUndefined |= since;
  if (anyUndefined != 0) permute(operands.undefinedSince, segment.index + 1);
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
    case ptx::Opcode::WmmaMma: return multiplyMatrices(instruction, operands, lanes);
    case ptx::Opcode::ExchangeRows: return exchangeRows(instruction, operands, lanes);
    case ptx::Opcode::Elect:
      warp.giveAll(firstLane(lanes));
      operands.predicates[firstLane(lanes)] = 1;
      return;
    default: return warp.giveAll(lanes);
  }
}

}  // namespace warpscope
