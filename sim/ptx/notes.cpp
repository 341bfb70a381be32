#include "sim/ptx/notes.hpp"

namespace warpscope::ptx {

std::optional<size_t> offsetInUnit(const Instruction& instruction, std::string_view unitText) {
  const char* const spelling = instruction.spelling.data();
  if (std::less()(spelling, unitText.data()) || !std::less()(spelling, unitText.data() + unitText.size()))
    return std::nullopt;
  return spelling - unitText.data();
}

std::optional<std::string_view> noteOn(const Instruction& instruction, std::string_view unitText,
                                       std::string_view kind) {
  constexpr std::string_view kNoteStart = "; //@warpscope ";
  const std::optional<size_t> offset = offsetInUnit(instruction, unitText);
  if (!offset) return std::nullopt;
  std::string_view rest = unitText.substr(*offset);
  rest.remove_prefix(std::min(rest.find(';'), rest.size()));
  if (!rest.starts_with(kNoteStart) || !rest.substr(kNoteStart.size()).starts_with(kind)) return std::nullopt;
  rest = rest.substr(0, rest.find_first_of("\r\n"));
  return rest.substr(std::min(kNoteStart.size() + kind.size() + 1, rest.size()));
}

}  // namespace warpscope::ptx
