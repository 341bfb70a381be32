#include "sim/analysis/initialization/block_marks.hpp"

#include <algorithm>

#include "sim/analysis/initialization/local_bytes.hpp"
#include "sim/memory/shadow.hpp"

namespace warpscope {
namespace {

using ptx::Role;
using ptx::Space;

std::span<const ptx::Operand> dataOf(const ptx::Instruction& access) {
  const ptx::Operand& data = access.operands[access.role() == Role::Store ? 1 : 0];
  return data.is(ptx::Operand::Vector) ? std::span(data.parts) : std::span(&data, 1);
}

/// A value of 128 bits has only 64 for its marks.
uint64_t bitsOfByte(unsigned byte) { return uint64_t{0xFF} << byte % 8 * 8; }

/// Where a lane's element has its marks.
struct MarkPlaces {
  MarkPlaces(const Access& access, unsigned lane, unsigned offset) {
    const DeviceAddress address = access.address(lane) + offset;
    first = access.space == Space::Shared ? sharedOffsetOf(address) : size_t{localOffsetOf(address)} * kWarpSize + lane;
    step = access.space == Space::Shared ? 1 : kWarpSize;
  }
  size_t of(unsigned byte) const { return first + byte * step; }

  size_t first, step;
};

}  // namespace

void BlockMarks::MarkedBytes::set(size_t index, Mark mark) {
  if (index >= marks.size()) {
    // An access far outside local memory is reported as that.
    if (mark == 0 || index >= size_t{jit::kRecursionBytes} * kWarpSize) return;
    marks.resize(index + 1);
  }
  count += (mark != 0 ? 1 : 0) - (std::exchange(marks[index], mark) != 0 ? 1 : 0);
}

void BlockMarks::MarkedBytes::clear() {
  if (std::exchange(count, 0) != 0) std::ranges::fill(marks, 0);
}

BlockMarks::BlockMarks(const Launch& launch, const Flows& flows, const MarkTable& table)
    : launch_(launch), flows_(flows), table_(table), warps_(launch.warpsPerBlock(), WarpMarks{{flows, table}, {}}) {}

bool BlockMarks::empty() const {
  return shared_.count == 0 && std::ranges::all_of(warps_, [](const WarpMarks& warp) {
           return warp.registers.empty() && warp.local.count == 0;
         });
}

void BlockMarks::clear() {
  shared_.clear();
  for (WarpMarks& warp : warps_) {
    warp.registers.clear();
    warp.local.clear();
  }
}

void BlockMarks::pass(const Access& access, const ElementMarks& found) {
  const ptx::Instruction& instruction = *access.site.instruction;
  const Flows::OfSite& site = flows_.sites[access.site.index];
  RegisterMarks& registers = registersOf(access.warp);
  registers.enter(launch_.plan.segments[site.segment], access.lanes);
  table_.arrive(registers.read(instruction.address()), instruction, "decides an address here");

  if (access.site.role == Role::Atomic) {
    // Other threads build on an atomic's result in an order that is not followed.
    constexpr std::string_view kUse = "goes into an atomic operation here";
    if (!instruction.has("exch") || access.site.usedElements != 0)
      table_.arrive(load(access, 0, found[0]), instruction, kUse);
    for (size_t i = instruction.hasDestination() ? 2 : 1; i < instruction.operands.size(); ++i)
      table_.arrive(registers.read(instruction.operands[i]), instruction, kUse);
    if (instruction.hasDestination()) registers.write(instruction.operands[0], {});
    return store(access, 0, {});
  }
  for (unsigned element = 0; const ptx::Operand& data : dataOf(instruction)) {
    if (access.site.role == Role::Load) {
      registers.write(data, load(access, element, found.at(element)));
    } else if (access.space == Space::Local && !site.systemCall.empty()) {
      table_.arrive(registers.read(data), instruction,
                    site.systemCall == "vprintf" ? "is printed here" : "is handed on here");
      store(access, element, {});
    } else {
      store(access, element, registers.read(data));
    }
    ++element;
  }
}

BlockMarks::MarkedBytes* BlockMarks::bytesOf(const Access& access) {
  // A value is not followed into another block.
  if (access.space == Space::Shared && launch_.sharesMemoryInClusters() && access.lanes != 0 &&
      remoteRankOf(access.address(firstLane(access.lanes))) <= kLargestCluster)
    return nullptr;
  return access.space == Space::Shared  ? &shared_
         : access.space == Space::Local ? &warps_[access.warp.index].local
                                        : nullptr;
}

LaneMarks BlockMarks::load(const Access& access, unsigned element, LaneMarks marks) {
  const MarkedBytes* const memory = bytesOf(access);
  if (memory == nullptr || memory->count == 0) return marks;
  const unsigned bytes = access.site.instruction->type().bytes();
  for (const unsigned lane : LanesOf(access.lanes)) {
    const MarkPlaces places(access, lane, element * bytes);
    Mark mark = 0;
    uint64_t bits = 0;
    for (unsigned byte = 0; byte < bytes && places.of(byte) < memory->marks.size(); ++byte) {
      if (memory->marks[places.of(byte)] == 0) continue;
      mark = memory->marks[places.of(byte)];
      bits |= bitsOfByte(byte);
    }
    marks.add(lane, mark, bits);
  }
  return marks;
}

void BlockMarks::store(const Access& access, unsigned element, LaneMarks marks) {
  MarkedBytes* const memory = bytesOf(access);
  const unsigned bytes = access.site.instruction->type().bytes();
  const uint64_t whole = Shadow::lowBits(size_t{8} * bytes);
  // A struct that a thread has only partly filled in is copied out whole.
  if (access.space != Space::Local) marks.lanes &= ~marks.onlyCopied;
  // Setting a bit-field puts back the other bits as they were.
  if ((marks.bits & whole) == 0 || (flows_.sites[access.site.index].setsBitField && (marks.bits & whole) != whole))
    marks.lanes = 0;

  if (memory != nullptr) {
    for (const unsigned lane : LanesOf(memory->count == 0 ? marks.lanes : access.lanes)) {
      const MarkPlaces places(access, lane, element * bytes);
      const Mark mark = marks.of(lane);
      for (unsigned byte = 0; byte < bytes; ++byte) {
        // In a thread's own struct, a byte that is known in part holds a bit-field which was set.
        const uint64_t unknown = marks.bits & bitsOfByte(byte);
        const bool isMarked = (mark & kOnlyCopied) != 0 ? unknown == bitsOfByte(byte) : unknown != 0;
        memory->set(places.of(byte), isMarked ? mark : 0);
      }
    }
    return;
  }
  for (LaneMask rest = access.space == Space::Global ? marks.lanes : 0; rest != 0;) {
    const unsigned first = firstLane(rest);
    unsigned end = first + 1;
    while (end < kWarpSize && bytes == access.site.bytes && hasLane(access.shape.continuing, end) &&
           marks.of(end) == marks.of(first))
      ++end;
    storeInGlobal(access, access.address(first) + element * bytes, size_t{end - first} * bytes, marks.of(first));
    rest &= ~firstLanes(end);
  }
}

void BlockMarks::storeInGlobal(const Access& access, DeviceAddress address, size_t bytes, Mark mark) const {
  const Allocation* const allocation = launch_.memory.locate(address);
  if (allocation == nullptr || allocation->shadow == nullptr) return;
  const ptx::Instruction& store = *access.site.instruction;
  const std::shared_ptr<UnwrittenRead>& read = table_.readOf(mark);
  if (isHostVisible(*allocation)) {
    table_.arrive(*read, store, "is stored here, in memory that the host reads directly");
  } else if (!allocation->shadow->mayHoldUnwritten() || access.site.ordered || flows_.hasFenceOrRelease) {
    // Another block may have found the allocation complete already, and so would not look at it again.
    table_.arrive(*read, store, "is stored here, and is followed no further");
  } else if (!read->hasArrived()) {
    read->noteStoredInGlobalMemory();
    allocation->shadow->markUnwritten(address - allocation->base, bytes, read);
  }
}

}  // namespace warpscope
