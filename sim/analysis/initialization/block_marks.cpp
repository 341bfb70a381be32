#include "sim/analysis/initialization/block_marks.hpp"

#include <algorithm>

#include "sim/memory/shadow.hpp"

namespace warpscope {
namespace {

using ptx::Role;
using ptx::Space;

uint64_t localByteOf(unsigned lane, DeviceAddress address) {
  return uint64_t{lane} << 32 | static_cast<uint32_t>(address);
}

std::span<const ptx::Operand> dataOf(const ptx::Instruction& access) {
  const ptx::Operand& data = access.operands[access.role() == Role::Store ? 1 : 0];
  return data.is(ptx::Operand::Vector) ? std::span(data.parts) : std::span(&data, 1);
}

bool hasFenceOrRelease(const ptx::KernelPlan& plan) {
  return std::ranges::count(plan.segments, ptx::Segment::Ending::Fence, &ptx::Segment::ending) != 0 ||
         std::ranges::any_of(plan.sites, &ptx::Site::releases);
}

}  // namespace

BlockMarks::BlockMarks(const Launch& launch, const MarkTable& table)
    : launch_(launch),
      table_(table),
      blocksMayExchangeData_(hasFenceOrRelease(launch.plan)),
      warps_(launch.warpsPerBlock(), WarpMarks{{launch.plan, table}, {}}) {}

void BlockMarks::pass(const Access& access, const ptx::Segment& segment, ElementMarks found) {
  const ptx::Instruction& instruction = *access.site.instruction;
  RegisterMarks& registers = registersOf(access.warp);
  registers.enter(segment, access.lanes);
  table_.arrive(registers.read(instruction.address()), instruction, "decides an address here");

  if (access.site.role == Role::Atomic) {
    // Other threads build on an atomic's result in an order that is not followed.
    LaneMarks marks =
        instruction.has("exch") && access.site.usedElements == 0 ? LaneMarks{} : load(access, 0, found[0]);
    for (size_t i = instruction.hasDestination() ? 2 : 1; i < instruction.operands.size(); ++i)
      marks.add(registers.read(instruction.operands[i]), kAllLanes);
    table_.arrive(marks, instruction, "goes into an atomic operation here");
    if (instruction.hasDestination()) registers.write(instruction.operands[0], {});
    return store(access, 0, {});
  }
  for (unsigned element = 0; const ptx::Operand& data : dataOf(instruction)) {
    if (access.site.role == Role::Load) {
      registers.write(data, load(access, element, found[element]));
    } else if (const std::string_view call = systemCallOf(access, segment); !call.empty()) {
      table_.arrive(registers.read(data), instruction, call == "vprintf" ? "is printed here" : "is handed on here");
      store(access, element, {});
    } else {
      store(access, element, registers.read(data));
    }
    ++element;
  }
}

std::string_view BlockMarks::systemCallOf(const Access& store, const ptx::Segment& segment) const {
  if (store.space != Space::Local || segment.ending != ptx::Segment::Ending::SystemCall) return {};
  if (launch_.locationOf(*store.site.instruction).line != launch_.locationOf(segment.last()).line) return {};
  return launch_.plan.program->functions[segment.last().operands[1].index].symbol;
}

LaneMarks BlockMarks::load(const Access& access, unsigned element, LaneMarks marks) const {
  const auto& local = warps_[access.warp.index].local;
  const bool isShared = access.space == Space::Shared;
  if (isShared ? shared_.empty() : access.space != Space::Local || local.empty()) return marks;
  const unsigned bytes = access.site.instruction->type().bytes();
  for (const unsigned lane : LanesOf(access.lanes)) {
    const DeviceAddress address = access.address(lane) + element * bytes;
    LaneMarks own;
    bool isWhole = true;
    for (unsigned byte = 0; byte < bytes; ++byte) {
      const auto kept = isShared ? local.end() : local.find(localByteOf(lane, address + byte));
      const Mark mark = isShared ? shared_[sharedOffsetOf(address) + byte] : kept == local.end() ? 0 : kept->second;
      own.add(lane, mark);
      isWhole &= mark != 0;
    }
    if (!isWhole) own.dropPrivate(kAllLanes);
    marks.add(lane, own.of(lane));
  }
  return marks;
}

void BlockMarks::store(const Access& access, unsigned element, const LaneMarks& marks) {
  auto& local = warps_[access.warp.index].local;
  const unsigned bytes = access.site.instruction->type().bytes();
  for (const unsigned lane : LanesOf(access.lanes)) {
    const DeviceAddress address = access.address(lane) + element * bytes;
    // A struct that a thread has only partly filled in is copied out whole.
    const Mark mark = access.space != Space::Local && (marks.of(lane) & kOnlyCopied) != 0 ? 0 : marks.of(lane);
    if (access.space == Space::Global && mark != 0) {
      storeInGlobal(access, address, mark);
    } else if (access.space == Space::Shared && (mark != 0 || !shared_.empty())) {
      shared_.resize(launch_.sharedBytes() + jit::kWidestAccess);
      std::fill_n(&shared_[sharedOffsetOf(address)], bytes, mark);
    } else if (access.space == Space::Local && (mark != 0 || !local.empty())) {
      for (unsigned byte = 0; byte < bytes; ++byte) local[localByteOf(lane, address + byte)] = mark;
    }
  }
}

void BlockMarks::storeInGlobal(const Access& access, DeviceAddress address, Mark mark) const {
  const Allocation* const allocation = launch_.memory.locate(address);
  if (allocation == nullptr || allocation->shadow == nullptr) return;
  const ptx::Instruction& store = *access.site.instruction;
  const std::shared_ptr<UnwrittenRead>& read = table_.readOf(mark);
  if (isHostVisible(*allocation)) {
    table_.arrive(*read, store, "is stored here, in memory that the host reads directly");
  } else if (!allocation->shadow->mayHoldUnwritten() || access.site.ordered || blocksMayExchangeData_) {
    // Another block may have found the allocation complete already, and so would not look at it again.
    table_.arrive(*read, store, "is stored here, and is followed no further");
  } else if (!read->hasArrived()) {
    read->noteStoredInGlobalMemory();
    allocation->shadow->markUnwritten(address - allocation->base, store.type().bytes(), read);
  }
}

}  // namespace warpscope
