#include "sim/analysis/traces/code_map.hpp"

#include <algorithm>
#include <map>

#include "sim/ptx/notes.hpp"

namespace warpscope {
namespace {

/// The instruction as it stands in `unit`, guard included, on one line. Its spelling points there.
std::string statementOf(const ptx::Instruction& instruction, std::string_view unit) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::optional<size_t> offset = ptx::offsetInUnit(instruction, unit);
  if (!offset) return std::string(instruction.spelling);
  size_t start = *offset;
  const size_t wordBefore = unit.find_last_of("@;:{} \t\r\n", unit.find_last_not_of(kSpace, start - 1));
  if (wordBefore != std::string_view::npos && unit[wordBefore] == '@') start = wordBefore;

  std::string text;
  for (const char letter : unit.substr(start, unit.find(';', start) - start)) {
    const bool isSpace = kSpace.find(letter) != std::string_view::npos;
    if (!isSpace || !text.ends_with(' ')) text += isSpace ? ' ' : letter;
  }
  if (text.ends_with(' ')) text.pop_back();
  return text;
}

class Lister {
 public:
  Lister(const ptx::KernelPlan& plan, const KernelKey& kernel)
      : plan_(plan), listing_{.kernel = kernel.first, .kernelFile = kernel.second} {}

  CodeMap addTo(ReportBuilder& report) {
    for (const ptx::Segment& segment : plan_.segments) list(segment);
    const auto last = static_cast<uint32_t>(listing_.instructions.size() - 1);
    for (CodeMap::Place& place : map_.segments) place.first = std::min(place.first, last);
    for (const ptx::Site& site : plan_.sites) map_.sites.push_back(placeOfAccess_[site.instruction]);
    addLabels();
    map_.files = listing_.files;
    map_.listing = report.addListing(std::move(listing_));
    return std::move(map_);
  }

 private:
  void list(const ptx::Segment& segment) {
    const std::string& unit = plan_.program->units[plan_.functions[segment.function].source->unit].text;
    std::vector<ListedInstruction>& listed = listing_.instructions;
    CodeMap::Place place{.first = static_cast<uint32_t>(listed.size())};
    for (const ptx::Instruction& instruction : segment.instructions) {
      place.line = lineOf(instruction);
      // A kernel with no instruction of its own still has the `ret` that the parser adds.
      if (!instruction.synthetic || (listed.empty() && instruction.opcode == ptx::Opcode::Ret)) {
        const CodeMap::Line line = map_.lines[place.line];
        listed.push_back({.file = line.file, .line = line.line, .text = statementOf(instruction, unit)});
        ++place.count;
      }
      if (instruction.accessesMemory() && !listed.empty()) {
        placeOfAccess_[&instruction] = {static_cast<uint32_t>(listed.size() - 1), 1, place.line};
      }
    }
    map_.segments.push_back(place);
  }

  uint32_t lineOf(const ptx::Instruction& instruction) {
    const SourceLocation& where = plan_.program->locationOf(instruction);
    std::vector<std::string>& files = listing_.files;
    const auto file = static_cast<uint32_t>(std::ranges::find(files, where.file) - files.begin());
    if (file == files.size()) files.push_back(where.file);
    const auto [entry, isNew] = lineIndex_.try_emplace({file, where.line}, map_.lines.size());
    if (isNew) map_.lines.push_back(entry->first);
    return entry->second;
  }

  /// The parser keeps no labels, but each one that matters is the last word of a branch.
  void addLabels() {
    const auto labelOf = [&](uint32_t segment) -> std::string& {
      return listing_.instructions[map_.segments[segment].first].label;
    };
    for (const ptx::Segment& segment : plan_.segments) {
      if (segment.last().opcode != ptx::Opcode::Bra || segment.last().synthetic) continue;
      const CodeMap::Place& place = map_.segments[segment.index];
      const std::string& text = listing_.instructions[place.first + place.count - 1].text;
      labelOf(segment.targets.empty() ? segment.next : segment.targets.front()) = text.substr(text.rfind(' ') + 1);
    }
    for (const ptx::FunctionPlan& function : std::span(plan_.functions).subspan(1)) {
      if (function.segmentCount > 0) labelOf(function.firstSegment) = ptx::demangle(function.source->symbol);
    }
  }

  const ptx::KernelPlan& plan_;
  Listing listing_;
  CodeMap map_;
  std::map<CodeMap::Line, uint32_t> lineIndex_;
  std::map<const ptx::Instruction*, CodeMap::Place> placeOfAccess_;
};

}  // namespace

CodeMap listCode(const ptx::KernelPlan& plan, const KernelKey& kernel, ReportBuilder& report) {
  return Lister(plan, kernel).addTo(report);
}

}  // namespace warpscope
