#include <llvm/ADT/StringExtras.h>

#include "frontend/toolchain/dialect/repairs.hpp"

namespace warpscope::dialect {
namespace {

using namespace clang;

/// Editors like to split a launch's brackets into `<< <` and `>> >`. These count the angles in a token.
unsigned openings(const Token& token) {
  return token.is(tok::less) ? 1 : token.is(tok::lessless) ? 2 : token.is(tok::lesslessless) ? 3 : 0;
}
unsigned closings(const Token& token) {
  return token.is(tok::greater) ? 1 : token.is(tok::greatergreater) ? 2 : token.is(tok::greatergreatergreater) ? 3 : 0;
}

std::optional<Span> tripleAt(const Tokens& tokens, size_t first, unsigned (*angles)(const Token&)) {
  size_t end = first, count = 0;
  while (angles(tokens[end]) > 0) count += angles(tokens[end++]);
  return count == 3 ? std::optional<Span>({first, end}) : std::nullopt;
}

void repairLaunch(const Tokens& tokens, const Launch& launch, Edits& edits) {
  constexpr const char* kSplit = "launch brackets with spaces in them";
  if (tokens[launch.open.first].isNot(tok::lesslessless))
    edits.push_back({launch.open.first, launch.open.end, "<<<", kSplit});
  if (tokens[launch.close.first].isNot(tok::greatergreatergreater))
    edits.push_back({launch.close.first, launch.close.end, ">>>", kSplit});
  for (const size_t shape : {launch.open.end, tokens.next(launch.open.end, {tok::comma, tok::semi}) + 1}) {
    if (shape < launch.close.first && tokens[shape].is(tok::l_brace))
      edits.push_back(insertBefore(shape, "dim3", "braces for a grid or a block"));
  }
}

/// nvcc only warns of a `#pragma unroll` that no loop follows.
void dropStrayUnroll(const Tokens& tokens, size_t pragma, Edits& edits) {
  size_t after = pragma;
  while (tokens[after].isAnnotation()) ++after;
  if (!tokens[after].isOneOf(tok::kw_for, tok::kw_while, tok::kw_do, tok::l_square, tok::kw___attribute))
    edits.push_back({pragma, pragma + 1, "", "a `#pragma unroll` that no loop follows"});
}

/// Doubles each `%` that names a register, as in `%laneid`. Clang's own `%n1` is an operand with a modifier, so a name
/// of that form counts only in a statement that declares registers.
void escapeRegisters(const Tokens& tokens, size_t keyword, Edits& edits) {
  const size_t first = tokens.next(keyword, {tok::l_paren}) + 1;
  std::string statement;
  size_t end = first;
  for (; tokens[end].is(tok::string_literal); ++end) statement += tokens.text(end);
  // A statement with no operand list has no escapes either.
  if (!tokens[end].isOneOf(tok::colon, tok::coloncolon)) return;
  const bool declaresRegisters = statement.find(".reg") != std::string::npos;
  for (size_t i = first; i < end; ++i) {
    const std::string code = tokens.text(i);
    std::string escaped;
    bool wasRefused = false;
    for (size_t at = 0; at < code.size(); ++at) {
      escaped += code[at];
      if (code[at] != '%') continue;
      if (code[at + 1] == '%') {
        escaped += code[++at];
      } else if (llvm::isAlpha(code[at + 1]) || code[at + 1] == '_') {
        const bool mayBeOperand = llvm::isDigit(code[at + 2]) || code[at + 2] == '[';
        if (declaresRegisters || !mayBeOperand) escaped += '%';
        wasRefused |= !mayBeOperand;
      }
    }
    if (escaped != code) edits.push_back({i, i + 1, escaped, wasRefused ? "a lone `%` in inline PTX" : ""});
  }
}

}  // namespace

std::optional<Launch> launchOpeningAt(const Tokens& tokens, size_t i) {
  const std::optional<Span> open = tripleAt(tokens, i, openings);
  if (!open || tokens[i - 1].is(tok::kw_operator)) return std::nullopt;
  // Nested templates can end in `>>>(` too, so the last one counts.
  std::optional<Launch> launch;
  for (size_t at = open->end;; ++at) {
    at = tokens.next(at, {tok::less, tok::lessless, tok::lesslessless, tok::greater, tok::greatergreater,
                          tok::greatergreatergreater, tok::semi});
    if (tokens[at].isOneOf(tok::semi, tok::eof) || tripleAt(tokens, at, openings)) return launch;
    const std::optional<Span> close = tripleAt(tokens, at, closings);
    if (close && tokens[close->end].is(tok::l_paren)) launch = Launch{*open, *close};
  }
}

Edits repairSyntax(const Tokens& tokens, bool forDevice) {
  Edits edits;
  int depth = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    depth += token.is(tok::l_brace) ? 1 : token.is(tok::r_brace) ? -1 : 0;
    if (const auto launch = launchOpeningAt(tokens, i)) repairLaunch(tokens, *launch, edits);
    if (token.is(tok::annot_pragma_loop_hint)) dropStrayUnroll(tokens, i, edits);
    // The host's pass gets the host's assembly as it was written, and the device's pass makes no code of it.
    if (token.is(tok::kw_asm) && forDevice) escapeRegisters(tokens, i, edits);
    const bool isMain = depth == 0 && token.is(tok::identifier) && token.getIdentifierInfo()->isStr("main");
    const bool hasNoType = tokens[i - 1].isOneOf(tok::semi, tok::r_brace) || tokens[i - 1].isAnnotation();
    if (isMain && hasNoType) edits.push_back(insertBefore(i, "int", "`main` with no type"));
  }
  return edits;
}

}  // namespace warpscope::dialect
