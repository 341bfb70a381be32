#include "sim/ptx/passes/passes.hpp"

namespace warpscope::ptx {
namespace {

uint8_t usedElementsOf(const Instruction& instruction, const std::vector<bool>& isRead) {
  if (!instruction.hasDestination()) return 0;
  const Operand& result = instruction.operands[0];
  const auto isUsed = [&](const Operand& element) { return element.is(Operand::Register) && isRead[element.index]; };
  unsigned used = isUsed(result) ? 1 : 0;
  for (size_t i = 0; i < result.parts.size() && i < instruction.vectorSize(); ++i) {
    if (isUsed(result.parts[i])) used |= 1U << i;
  }
  return used;
}

Site siteOf(const Instruction& instruction, uint32_t index, const std::vector<bool>& isRead) {
  const uint32_t bytes = instruction.type().bytes() * instruction.vectorSize();
  const int64_t written = instruction.address().value;
  const int64_t offset = instruction.space == Space::Shared ? static_cast<int32_t>(written) : written;
  return {.instruction = &instruction,
          .index = index,
          .role = instruction.role(),
          .operation = operationOf(instruction),
          .space = instruction.space,
          .bytes = bytes,
          .offset = offset,
          .ordered = isOrdered(instruction),
          .acquires = instruction.has("acquire") || instruction.has("acq_rel"),
          .releases = instruction.has("release") || instruction.has("acq_rel"),
          .usedElements = usedElementsOf(instruction, isRead),
          .cardBytes = bytes,
          .cardOffset = offset};
}

}  // namespace

Site::Operation operationOf(const Instruction& instruction) {
  using enum Site::Operation;
  constexpr std::pair<std::string_view, Site::Operation> kOperations[] = {{"add", Add}, {"and", And}, {"or", Or},
                                                                          {"xor", Xor}, {"min", Min}, {"max", Max},
                                                                          {"inc", Inc}, {"dec", Dec}, {"cas", Cas}};
  for (const auto& [name, operation] : kOperations) {
    if (instruction.has(name)) return operation;
  }
  return Exch;
}

bool isSite(const Instruction& instruction) {
  return instruction.accessesMemory() &&
         !(instruction.space == Space::Parameter && instruction.address().parts[0].is(Operand::Variable));
}

bool isOrdered(const Instruction& instruction) {
  if (!isSite(instruction)) return false;
  if (instruction.role() == Role::Atomic) return true;
  const bool othersSeeIt = instruction.space <= Space::Shared;
  return othersSeeIt && (instruction.has("volatile") || instruction.has("relaxed") || instruction.has("acquire") ||
                         instruction.has("release") || instruction.has("cv"));
}

void listSites(KernelPlan& plan, FunctionPlan& function) {
  std::vector<bool> isRead(function.source->registers.size());
  const auto markRead = [&](uint32_t index) { isRead[index] = true; };
  for (const Instruction& instruction : function.body) instruction.forEachRead(markRead);
  for (const Operand& result : function.source->results) result.forEachRegister(markRead);

  function.siteOf.assign(function.body.size(), kNone);
  for (Segment& segment : plan.segmentsOf(function)) {
    segment.firstSite = plan.sites.size();
    std::map<std::tuple<Operand::Kind, uint32_t, int64_t>, uint32_t> loggedBases;
    for (const Instruction& instruction : segment.instructions) {
      if (isSite(instruction)) {
        function.siteOf[&instruction - function.body.data()] = plan.sites.size();
        Site& site = plan.sites.emplace_back(siteOf(instruction, plan.sites.size(), isRead));
        if (site.ordered) continue;

        const Operand& base = instruction.address().parts[0];
        const auto [logged, isNew] =
            loggedBases.try_emplace({base.kind, base.index, base.value}, segment.addressEntries);
        if (isNew) ++segment.addressEntries;
        site.logEntry = logged->second;
        if (site.role == Role::Store && site.space <= Space::Shared) site.valueEntry = segment.valueEntries++;
        ++segment.siteCount;
      }
      instruction.forEachWritten([&](uint32_t index) { loggedBases.erase({Operand::Register, index, 0}); });
    }
  }
}

}  // namespace warpscope::ptx
