#include "sim/analysis/values/nan_tracker.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/ptx/parser/constants.hpp"

namespace warpscope {
namespace {

/// A thread's further NaNs count as the last one of their instruction.
constexpr size_t kSourcesOfThread = 4;

std::span<const ptx::Operand> partsOf(const ptx::Operand& data) {
  return data.is(ptx::Operand::Vector) || data.is(ptx::Operand::Pair) ? std::span(data.parts) : std::span(&data, 1);
}

bool namesParameter(const ptx::Instruction& instruction) {
  return instruction.accessesMemory() && instruction.space == ptx::Space::Parameter &&
         instruction.address().parts[0].is(ptx::Operand::Variable);
}

}  // namespace

bool looksLikeNan(ptx::Type type, uint64_t bits) {
  const unsigned width = type.elementBits;
  if (width != 16 && width != 32 && width != 64) return false;
  const uint64_t infinity = width == 64   ? 0x7FF0000000000000
                            : width == 32 ? 0x7F800000
                                          : (type.kind == ptx::Type::BrainFloat ? 0x7F80 : 0x7C00);
  const uint64_t magnitude = (uint64_t{1} << (width - 1)) - 1;
  return (bits & magnitude) > infinity || (width == 16 && type.elements == 2 && (bits >> 16 & magnitude) > infinity);
}

NanTracker::NanTracker(Replay& replay, const Launch& launch, uint64_t block, const std::vector<DeviceAddress>& targets)
    : launch_(launch), lanes_(size_t{launch.warpsPerBlock()} * kWarpSize) {
  for (const DeviceAddress target : targets) targets_[target] = nullptr;
  missing_ = targets_.size();
  replay.keepResults();
  for (uint32_t index = 0; index < launch.warpsPerBlock(); ++index) {
    FollowedWarp& warp = replay.follow(block, index);
    warp.record();
    warp.addObserver(*this, kAllLanes);
  }
}

NanTracker::Cell& NanTracker::registerOf(const FollowedWarp& warp, unsigned lane, uint32_t index) {
  std::vector<std::vector<Cell>>& registers = laneOf(warp, lane).registers;
  registers.resize(launch_.plan.functions.size());
  std::vector<Cell>& cells = registers[warp.function()];
  cells.resize(launch_.plan.functions[warp.function()].source->registers.size());
  return cells[index];
}

NanTracker::Cell NanTracker::read(const FollowedWarp& warp, unsigned lane, const ptx::Operand& operand,
                                  ptx::Type type) {
  if (operand.is(ptx::Operand::Register)) return registerOf(warp, lane, operand.index);
  const bool isConstant =
      operand.is(ptx::Operand::Integer) || operand.is(ptx::Operand::Single) || operand.is(ptx::Operand::Double);
  return {isConstant ? ptx::constantBits(operand, type) : 0};
}

DeviceAddress NanTracker::keyOf(const FollowedWarp& warp, unsigned lane, DeviceAddress address) {
  constexpr unsigned kAboveAddresses = 48;
  return windowOf(address) == Window::Local ? address | DeviceAddress{warp.index * kWarpSize + lane} << kAboveAddresses
                                            : address;
}

const NanTracker::Source* NanTracker::addSource(FollowedWarp& warp, unsigned lane, const ptx::Instruction& instruction,
                                                bool wasMade, const std::function<std::string()>& how,
                                                DeviceAddress foundAt) {
  auto& made = laneOf(warp, lane).made;
  const auto earlier =
      std::find_if(made.rbegin(), made.rend(), [&](const auto& entry) { return entry.first == &instruction; });
  if (made.size() >= kSourcesOfThread && earlier != made.rend()) return earlier->second;
  const NanOrigin origin{.by = warp.mark(lane),
                         .callers = launch_.plan.program->callersOf(instruction),
                         .wasMade = wasMade,
                         .how = how(),
                         .variables = warp.variablesOf(lane)};
  return made.emplace_back(&instruction, &sources_.emplace_back(Source{origin, foundAt, &warp})).second;
}

void NanTracker::reached(FollowedWarp& warp, const ptx::Instruction& instruction, LaneMask lanes) {
  const bool calls = instruction.opcode == ptx::Opcode::Call && instruction.operands[1].is(ptx::Operand::Function);
  if (!calls && !(instruction.opcode == ptx::Opcode::St && namesParameter(instruction))) return;
  for (const unsigned index : LanesOf(lanes)) {
    Lane& lane = laneOf(warp, index);
    if (calls) {
      lane.callee = launch_.plan.program->functions[instruction.operands[1].index].symbol;
      continue;
    }
    if (std::exchange(lane.hasTakenPassed, false)) lane.passed.clear();
    for (const ptx::Operand& part : partsOf(instruction.operands[1]))
      lane.passed.emplace_back(read(warp, index, part, instruction.type()), instruction.type());
  }
}

void NanTracker::accessed(FollowedWarp& warp, unsigned lane, const LaneAccess& access) {
  const ptx::Instruction& instruction = *access.site->instruction;
  laneOf(warp, lane).address = access.address;
  laneOf(warp, lane).site = access.site;
  if (!access.writes) return;
  const ptx::Type type = instruction.type();
  const ptx::SourceType number = ptx::numberLike(type);
  for (size_t offset = 0; const ptx::Operand& part : partsOf(instruction.operands.back())) {
    const DeviceAddress address = access.address + offset;
    const uint64_t bits = access.data.bitsAt(offset, type.bytes());
    offset += type.bytes();
    const Source* source = read(warp, lane, part, type).source;
    if (access.site->role == ptx::Role::Atomic && type.isFloat() && looksLikeNan(type, access.old))
      source = sourceOfLoad(warp, lane, address, access.old);
    if (source == nullptr && type.kind != ptx::Type::Signed && looksLikeNan(type, bits) &&
        (type.isFloat() || targets_.contains(address))) {
      source = addSource(warp, lane, instruction, true, [&] {
        if (access.site->role != ptx::Role::Atomic) return std::string("it stores those bits");
        return textOf(number, access.old) + " + " + textOf(number, access.operand);
      });
    }
    if (source == nullptr) {
      memory_.erase(keyOf(warp, lane, address));
      continue;
    }
    memory_[keyOf(warp, lane, address)] = source;
    for (auto target = targets_.lower_bound(address);
         target != targets_.end() && target->first < address + type.bytes(); ++target) {
      if (target->second != nullptr) continue;
      target->second = source;
      --missing_;
    }
  }
}

void NanTracker::computed(FollowedWarp& warp, const ptx::Instruction& instruction, LaneMask lanes,
                          const Stepping::Slots& slots, uint32_t first) {
  if (!instruction.hasDestination() || missing_ == 0) return;
  // A shuffle reads other lanes' registers, so none is written until all have been read.
  std::vector<std::pair<Cell*, Cell>> results;
  for (const unsigned lane : LanesOf(lanes)) {
    uint32_t slot = first;
    for (size_t element = 0; const ptx::Operand& part : partsOf(instruction.operands[0])) {
      part.forEachRegister([&](uint32_t index) {
        const uint64_t bits = slots[lane][slot++];
        const bool isFlag = launch_.plan.functions[warp.function()].source->registers[index] == ptx::kPred;
        const Source* source = isFlag ? nullptr : sourceOfResult(warp, lane, instruction, bits, element);
        results.emplace_back(&registerOf(warp, lane, index), Cell{bits, source});
      });
      ++element;
    }
  }
  for (const auto& [cell, result] : results) *cell = result;
}

const NanTracker::Source* NanTracker::sourceOfResult(FollowedWarp& warp, unsigned lane,
                                                     const ptx::Instruction& instruction, uint64_t bits,
                                                     size_t element) {
  const ptx::Type type = instruction.type();
  const bool unpacks = instruction.opcode == ptx::Opcode::Mov && instruction.operands[1].is(ptx::Operand::Vector) !=
                                                                     instruction.operands[0].is(ptx::Operand::Vector);
  if (namesParameter(instruction)) laneOf(warp, lane).hasTakenPassed = true;
  if (!unpacks && instruction.opcode != ptx::Opcode::Shfl && !looksLikeNan(type, bits)) return nullptr;
  if (namesParameter(instruction)) return sourceOfParameter(warp, lane, instruction);
  if (instruction.accessesMemory())
    return sourceOfLoad(warp, lane, laneOf(warp, lane).address + element * type.bytes(), bits);

  const Source* source = nullptr;
  const bool onlyChooses = instruction.opcode == ptx::Opcode::Selp || instruction.opcode == ptx::Opcode::Shfl;
  for (const unsigned from : LanesOf(instruction.opcode == ptx::Opcode::Shfl ? kAllLanes : laneBit(lane))) {
    instruction.forEachRead([&](uint32_t index) {
      const Cell& cell = registerOf(warp, from, index);
      if (source == nullptr && (!onlyChooses || cell.bits == bits)) source = cell.source;
    });
  }
  if (source != nullptr || !type.isFloat()) return source;
  return addSource(warp, lane, instruction, true, [&] { return formulaOf(warp, lane, instruction); });
}

const NanTracker::Source* NanTracker::sourceOfLoad(FollowedWarp& warp, unsigned lane, DeviceAddress address,
                                                   uint64_t bits) {
  if (const auto known = memory_.find(keyOf(warp, lane, address)); known != memory_.end()) return known->second;
  const ptx::Site* site = laneOf(warp, lane).site;
  if (site == nullptr) return nullptr;
  const ptx::Type type = site->instruction->type();
  const LaunchNames::Element element = warp.names.elementAt(address, type.bytes(), site);
  if (!type.isFloat() && (element.type == nullptr || !isNan(*element.type, bits))) return nullptr;
  return addSource(warp, lane, *site->instruction, false, [&] { return element.array + element.subscripts; }, address);
}

const NanTracker::Source* NanTracker::sourceOfParameter(FollowedWarp& warp, unsigned index,
                                                        const ptx::Instruction& load) {
  const uint32_t parameter = load.address().parts[0].index;
  if (launch_.plan.parameterOffsets.contains(parameter)) {
    if (!load.type().isFloat()) return nullptr;
    const std::string& name = launch_.plan.program->variables[parameter].name;
    return addSource(warp, index, load, false, [&] { return name.empty() ? "an argument" : name; });
  }
  const Lane& lane = laneOf(warp, index);
  for (const auto& [cell, type] : lane.passed) {
    if (cell.source != nullptr) return cell.source;
  }
  if (!load.type().isFloat()) return nullptr;
  return addSource(warp, index, load, true, [&] {
    std::vector<std::string> arguments;
    arguments.reserve(lane.passed.size());
    for (const auto& [cell, type] : lane.passed) arguments.push_back(textOf(ptx::numberLike(type), cell.bits));
    // The math library's functions have a prefix that the user never wrote.
    const std::string_view name = lane.callee.substr(lane.callee.starts_with("__") ? lane.callee.find('_', 2) + 1 : 0);
    return fmt::format("{}({})", name, fmt::join(arguments, ", "));
  });
}

std::string NanTracker::formulaOf(const FollowedWarp& warp, unsigned lane, const ptx::Instruction& instruction) {
  using enum ptx::Opcode;
  if (instruction.opcode == Mov || instruction.opcode == Selp) return "it is a constant here";
  std::vector<std::string> operands;
  for (const ptx::Operand& operand : std::span(instruction.operands).subspan(1))
    operands.push_back(
        textOf(ptx::numberLike(instruction.types.back()), read(warp, lane, operand, instruction.types.back()).bits));
  constexpr std::pair<ptx::Opcode, std::string_view> kSigns[] = {
      {Add, " + "}, {Sub, " - "}, {Mul, " * "}, {Div, " / "}};
  for (const auto& [opcode, sign] : kSigns) {
    if (instruction.opcode == opcode) return fmt::format("{}", fmt::join(operands, sign));
  }
  if ((instruction.opcode == Fma || instruction.opcode == Mad) && operands.size() == 3)
    return fmt::format("{} * {} + {}", operands[0], operands[1], operands[2]);
  return fmt::format("{}({})", instruction.spelling.substr(0, instruction.spelling.find('.')),
                     fmt::join(operands, ", "));
}

}  // namespace warpscope
