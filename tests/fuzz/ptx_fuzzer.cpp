// Whatever the text, the parser and the passes accept it or name a line of it. CONTRIBUTING.md says how to run it.

#include <algorithm>
#include <cstdlib>
#include <random>

#include "tests/fuzz/ptx_input.hpp"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);

namespace {

/// The run of characters other than `separators` around a random place in `text`.
std::string_view anyPiece(std::string_view text, std::string_view separators, std::mt19937& random) {
  const size_t place = random() % (text.size() + 1);
  const size_t start = text.substr(0, place).find_last_of(separators) + 1;
  return text.substr(start, text.find_first_of(separators, place) - start);
}

std::string anySpelling(std::mt19937& random) {
  const auto rows = warpscope::ptx::instructionForms();
  const warpscope::ptx::InstructionForm& row = rows[random() % rows.size()];
  std::string spelling(row.mnemonic);
  for (const std::string_view words : {row.modifiers, row.modifiers, row.modifiers, row.types, row.types}) {
    const std::string_view word = anyPiece(words, " ", random);
    if (!word.empty() && random() % 4 != 0) spelling.append(".").append(word);
  }
  return spelling;
}

}  // namespace

// Changed bytes seldom get past the parser, so most mutations replace a whole word, operand or line.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned seed) {
  constexpr std::string_view kSeparators[] = {" \n", " \n,;[]{}()", "\n,;", "\n"};
  std::mt19937 random(seed);
  const size_t choice = random() % (std::size(kSeparators) + 1);
  if (choice == std::size(kSeparators)) return LLVMFuzzerMutate(data, size, room);

  std::string text(data, data + size);
  const std::string_view victim = anyPiece(text, kSeparators[choice], random);
  const std::string replacement =
      choice == 0 ? anySpelling(random) : std::string(anyPiece(text, kSeparators[choice], random));
  text.replace(victim.data() - text.data(), victim.size(), replacement);
  return text.copy(reinterpret_cast<char*>(data), room);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string text(data, data + size);
  if (const auto error = warpscope::test::parseAndPlan(text)) {
    const size_t line = warpscope::test::lineNamedIn(*error);
    if (line == 0 || line > static_cast<size_t>(std::ranges::count(text, '\n')) + 1) std::abort();
  }
  return 0;
}
