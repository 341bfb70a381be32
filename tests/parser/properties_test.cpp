#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <random>

#include "frontend/system/files.hpp"
#include "sim/ptx/parser/lexer.hpp"
#include "tests/fuzz/ptx_input.hpp"

namespace warpscope::test {
namespace {

using Random = std::mt19937_64;

constexpr std::string_view kHeader = ".version 8.3\n.target sm_90\n.address_size 64\n";

std::vector<std::string> seeds() {
  const std::string folder = WARPSCOPE_SOURCE_DIR "/tests/fuzz/ptx_seeds/";
  return {readFile(folder + "language.ptx"), readFile(folder + "composites.ptx")};
}

std::vector<ptx::Token> tokensOf(const std::string& text) {
  std::vector<ptx::Token> tokens;
  for (ptx::Lexer lexer(text); !lexer.at(ptx::Token::End);) tokens.push_back(lexer.take());
  return tokens;
}

std::string spelled(const ptx::Token& token) {
  return token.kind == ptx::Token::String ? fmt::format("\"{}\"", token.text) : std::string(token.text);
}

std::string describe(const ptx::Operand& operand) {
  std::string text =
      fmt::format("({} {} {} {} {}", +operand.kind, operand.negated, operand.index, operand.value, operand.name);
  for (const ptx::Operand& part : operand.parts) text += describe(part);
  return text + ')';
}

/// Everything about a program's instructions but their lines.
std::string describeCode(const std::string& text) {
  ptx::Program program;
  ptx::parseUnit(program, text);
  std::string code;
  for (const ptx::Function& function : program.functions) {
    for (const ptx::Instruction& instruction : function.body) {
      code += fmt::format("\n{} {}", instruction.guard ? describe(*instruction.guard) : "", instruction.spelling);
      for (const ptx::Operand& operand : instruction.operands) code += describe(operand);
    }
  }
  return code;
}

struct Expression {
  std::string text;
  uint64_t value;
};

Expression randomLiteral(Random& random) {
  const uint64_t value = random() >> random() % 64;
  const std::string spellings[] = {fmt::format("{}", value), fmt::format("{}U", value), fmt::format("0x{:X}", value),
                                   fmt::format("0{:o}", value), fmt::format("0b{:b}", value)};
  return {spellings[random() % std::size(spellings)], value};
}

Expression randomExpression(Random& random, unsigned depth) {
  if (depth == 0) return randomLiteral(random);
  const Expression a = randomExpression(random, depth - 1), b = randomExpression(random, random() % depth),
                   c = randomLiteral(random);
  const Expression choices[] = {{fmt::format("({} + {} * {})", a.text, b.text, c.text), a.value + b.value * c.value},
                                {fmt::format("({} - {} - {})", a.text, b.text, c.text), a.value - b.value - c.value},
                                {fmt::format("({} | {} & {})", a.text, b.text, c.text), a.value | (b.value & c.value)},
                                {fmt::format("({} ^ {} << 3 + 2)", a.text, b.text), a.value ^ (b.value << 5)},
                                {fmt::format("-~{}", a.text), -~a.value}};
  return choices[random() % std::size(choices)];
}

void checkAcceptedOrLocated(const std::string& text) {
  const std::optional<std::string> error = parseAndPlan(text);
  if (!error) return;
  INFO(*error);
  CHECK(lineNamedIn(*error) >= 1);
  CHECK(lineNamedIn(*error) <= std::ranges::count(text, '\n') + 1);
}

TEST_CASE("the seeds parse, with no unsupported instruction") {
  for (const std::string& seed : seeds()) {
    ptx::Program program;
    ptx::parseUnit(program, seed);
    for (const ptx::Function& function : program.functions) {
      CHECK(std::ranges::count(function.body, ptx::Opcode::Unsupported, &ptx::Instruction::opcode) == 0);
    }
  }
}

TEST_CASE("a constant expression has the value that C gives it") {
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const Expression expression = randomExpression(random, trial % 4);
    ptx::Program program;
    ptx::parseUnit(program, fmt::format("{}.global .u64 x = {};", kHeader, expression.text));
    uint64_t value = 0;
    REQUIRE(program.variables.front().initial.size() == sizeof value);
    std::memcpy(&value, program.variables.front().initial.data(), sizeof value);
    CHECK_MESSAGE(value == expression.value, expression.text);
  }
}

TEST_CASE("spaces and comments between tokens change nothing") {
  constexpr std::string_view kGaps[] = {" ", "\t", "\n", "\r\n", " /* ; } */ ", " // \" {\n"};
  Random random(2);
  for (const std::string& seed : seeds()) {
    for (int trial = 0; trial < 20; ++trial) {
      std::string text;
      for (const ptx::Token& token : tokensOf(seed)) text += spelled(token).append(kGaps[random() % std::size(kGaps)]);
      CHECK(describeCode(text) == describeCode(seed));
    }
  }
}

TEST_CASE("a stray character is reported on its own line") {
  const std::string seed = seeds().back();
  size_t line = 1;
  for (size_t start = 0; start < seed.size(); start = seed.find('\n', start) + 1, ++line) {
    const std::optional<std::string> error = parseAndPlan(std::string(seed).insert(start, "? "));
    REQUIRE(error);
    CHECK_MESSAGE(lineNamedIn(*error) == line, *error);
  }
}

TEST_CASE("text that is cut off anywhere is accepted or gets a line") {
  for (const std::string& seed : seeds()) {
    for (size_t length = 0; length < seed.size(); length += 3) checkAcceptedOrLocated(seed.substr(0, length));
  }
}

TEST_CASE("text with tokens swapped at random is accepted or gets a line") {
  Random random(3);
  for (const std::string& seed : seeds()) {
    const std::vector<ptx::Token> original = tokensOf(seed);
    for (int trial = 0; trial < 1000; ++trial) {
      std::vector<ptx::Token> tokens = original;
      ptx::Token& victim = tokens[random() % tokens.size()];
      const ptx::Token::Kind kind = victim.kind;
      do victim = original[random() % original.size()];
      while (victim.kind != kind && trial % 4 != 0);
      std::string text;
      for (const ptx::Token& token : tokens) text += spelled(token) + '\n';
      checkAcceptedOrLocated(text);
    }
  }
}

TEST_CASE("deep nesting is refused, and does not exhaust the stack") {
  for (const std::string_view start : {"", "mov.b32 %r, "}) {
    for (const char bracket : {'{', '(', '[', '!', '-', '~'}) {
      const std::string text =
          fmt::format("{}.entry k() {{ .reg .b32 %r; {}{}", kHeader, start, std::string(100000, bracket));
      CHECK(lineNamedIn(parseAndPlan(text).value_or("")) == 4);
    }
  }
}

TEST_CASE("every row of the table is found by its mnemonic, and refuses a modifier that it does not list") {
  for (const ptx::InstructionForm& row : ptx::instructionForms()) {
    ptx::Instruction instruction{.spelling = row.mnemonic};
    CHECK_MESSAGE(ptx::decode(instruction) == &row, std::string(row.mnemonic));
    const std::string unknown = std::string(row.mnemonic) + ".unheard_of";
    instruction.spelling = unknown;
    CHECK(ptx::decode(instruction) == nullptr);
  }
}

}  // namespace
}  // namespace warpscope::test
