#include "sim/analysis/objects/subscript_notes.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "sim/base/text.hpp"
#include "sim/ptx/definitions.hpp"
#include "sim/ptx/notes.hpp"

namespace warpscope {
namespace {

std::optional<SubscriptNote> parseSubscriptNote(std::string_view text) {
  using Kind = SubscriptNote::Kind;
  using Base = SubscriptNote::Base;
  constexpr int64_t kLargestCount = INT32_MAX;
  const auto takeNumber = [&](int64_t& number) {
    const std::string_view field = takeWord(text, ',');
    std::from_chars(field.data(), field.data() + field.size(), number);
  };
  SubscriptNote note{.name = std::string(takeWord(text, ','))};
  const std::string_view kind = takeWord(text, ',');
  note.kind = kind == "member"      ? Kind::Member
              : kind == "row"       ? Kind::Row
              : kind == "first-row" ? Kind::FirstRow
                                    : Kind::Array;
  for (int64_t* number : {&note.extent, &note.elementBytes, &note.known.low, &note.known.high}) takeNumber(*number);
  if (std::min(note.extent, note.elementBytes) <= 0 || std::max(note.extent, note.elementBytes) > kLargestCount)
    return std::nullopt;
  std::optional<Formula> index = Formula::parse(takeWord(text, ','));
  if (!index) return std::nullopt;
  note.index = *std::move(index);

  const std::string_view base = takeWord(text, ',');
  takeNumber(note.stride);
  if (std::optional<Formula> start = Formula::parse(text); start && start->isExact() && note.stride >= 0) {
    note.start = *std::move(start);
    note.base = base == "variable" ? Base::Variable : Base::Address;
  }
  return note;
}

/// LLVM puts a function's structs side by side in one PTX variable, and takes the address of each with an `add.u64`.
std::optional<uint32_t> frameOffsetOf(const ptx::KernelPlan& plan, const ptx::Definitions& definitions,
                                      const ptx::Site& site) {
  const auto& offsets = plan.functions.front().frameOffsets;
  const auto variable = offsets.find(site.origin.variable);
  if (variable == offsets.end()) return std::nullopt;
  if (!plan.program->variables[variable->first].symbol.starts_with("__local_depot")) return variable->second;
  std::set<int64_t> starts;
  definitions.traceAddress(site.instruction->address(), [&](const ptx::Instruction& definition) {
    const bool takesAddress = definition.spelling == "add.u64" && definition.operands[2].is(ptx::Operand::Integer);
    if (takesAddress) starts.insert(definition.operands[2].value);
    return !takesAddress;
  });
  return starts.size() == 1 ? std::optional<uint32_t>(variable->second + *starts.begin()) : std::nullopt;
}

}  // namespace

SubscriptNotes::SubscriptNotes(const ptx::KernelPlan& plan) {
  std::map<std::string_view, uint32_t> numbers;
  std::optional<ptx::Definitions> definitions;
  for (const ptx::FunctionPlan& function : plan.functions) {
    for (const uint32_t index : function.siteOf) {
      if (index == ptx::kNone || plan.sites[index].instruction->hoisted) continue;
      const ptx::Site& site = plan.sites[index];
      std::string_view rest = noteOn(*site.instruction, unitTextOf(plan, function), "subscripts").value_or("");
      if (rest.empty()) continue;
      sites.resize(plan.sites.size());
      while (!rest.empty()) {
        const std::string_view text = takeWord(rest, ';');
        std::optional<SubscriptNote> note = parseSubscriptNote(text);
        if (!note) continue;
        const auto [number, isNew] = numbers.try_emplace(text, notes.size());
        if (isNew) notes.push_back(*std::move(note));
        sites[index].notes.push_back(number->second);
      }
      if (!function.source->isKernel || function.frameBytes == 0) continue;
      if (!definitions) definitions.emplace(function);
      sites[index].frameOffset = frameOffsetOf(plan, *definitions, site);
    }
  }
}

}  // namespace warpscope
