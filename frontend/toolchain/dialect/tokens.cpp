#include "frontend/toolchain/dialect/tokens.hpp"

#include <llvm/ADT/StringExtras.h>

#include <map>
#include <set>

namespace warpscope::dialect {

using namespace clang;

std::string copyOf(size_t first, size_t end) { return " @" + std::to_string(first) + ':' + std::to_string(end) + ' '; }

std::string twinOf(size_t name) { return " $" + std::to_string(name) + ' '; }

Edit insertBefore(size_t token, const std::string& text, std::string accepts) {
  return {token, token + 1, text + copyOf(token, token + 1), std::move(accepts)};
}

std::string Tokens::text(size_t i) const {
  return (*this)[i].isAnnotation() ? "" : preprocessor_.getSpelling((*this)[i]);
}

size_t Tokens::indexAt(SourceLocation location) {
  if (indexes_.empty()) {
    for (size_t i = 0; i < size(); ++i) indexes_.try_emplace(tokens_[i].getLocation(), i);
  }
  const auto found = indexes_.find(location);
  return found == indexes_.end() ? size() : found->second;
}

bool Tokens::isInSystemHeader(size_t i) const {
  return preprocessor_.getSourceManager().isInSystemHeader((*this)[i].getLocation());
}

size_t Tokens::next(size_t i, std::initializer_list<tok::TokenKind> marks) const {
  for (int depth = 0; i < size() && depth >= 0; ++i) {
    if (depth == 0 && llvm::is_contained(marks, tokens_[i].getKind())) return i;
    if (tokens_[i].isOneOf(tok::l_paren, tok::l_square, tok::l_brace)) ++depth;
    if (tokens_[i].isOneOf(tok::r_paren, tok::r_square, tok::r_brace)) --depth;
  }
  return size();
}

size_t Tokens::startOfName(size_t end) const {
  const auto closes = [&](size_t i) { return static_cast<int>(StringRef(text(i)).count('>')); };
  size_t i = end - 1;
  for (int angles = 0, brackets = 0; i > 0 && i < size(); --i) {
    brackets += tokens_[i].is(tok::r_paren) ? 1 : tokens_[i].is(tok::l_paren) ? -1 : 0;
    if (brackets == 0) angles += tokens_[i].is(tok::less) ? -1 : closes(i);
    if (brackets <= 0 && angles <= 0 && tokens_[i].isNot(tok::less)) break;
  }
  if ((*this)[i - 1].isNot(tok::coloncolon)) return i;
  return (*this)[i - 2].is(tok::identifier) || closes(i - 2) > 0 ? startOfName(i - 1) : i - 1;
}

struct Tokens::Output {
  std::multimap<size_t, const Edit*> editsAt;
  std::set<const Edit*> open;  ///< Those being written, which their own copies must not meet again.
  std::vector<Token> tokens;
};

std::vector<Token> Tokens::edited(const Edits& edits) {
  Output output;
  for (const Edit& edit : edits) output.editsAt.emplace(edit.first, &edit);
  copy({0, size()}, output);
  return std::move(output.tokens);
}

void Tokens::copy(Span span, Output& output) {
  for (size_t i = span.first; i < std::min(span.end, size());) {
    const Edit* widest = nullptr;
    for (const auto& [first, edit] : llvm::make_range(output.editsAt.equal_range(i))) {
      const bool fits = edit->end <= span.end && !output.open.contains(edit);
      if (fits && (widest == nullptr || edit->end > widest->end)) widest = edit;
    }
    if (widest == nullptr) {
      output.tokens.push_back(tokens_[i++]);
    } else {
      write(*widest, output);
      i = widest->end;
    }
  }
}

void Tokens::write(const Edit& edit, Output& output) {
  output.open.insert(&edit);
  size_t neighbour = edit.first;
  const char separator = edit.text.ends_with('"') ? '\0' : ' ';
  for (const StringRef word : llvm::split(edit.text, separator)) {
    if (word.starts_with("@")) {
      const Span span{std::stoul(word.substr(1).str()), std::stoul(word.split(':').second.str())};
      copy(span, output);
      neighbour = span.end - 1;
    } else if (word.starts_with("$")) {
      const size_t name = std::stoul(word.substr(1).str());
      output.tokens.emplace_back((*this)[name]).setIdentifierInfo(&twins_.get(text(name)));
    } else if (!word.empty()) {
      output.tokens.emplace_back(lex(word.str())).setLocation((*this)[neighbour].getLocation());
    }
  }
  output.open.erase(&edit);
}

Token Tokens::lex(const std::string& word) {
  Token token;
  Lexer({}, preprocessor_.getLangOpts(), word.data(), word.data(), word.data() + word.size()).LexFromRawLexer(token);
  if (token.is(tok::raw_identifier)) preprocessor_.LookUpIdentifierInfo(token);
  // A literal points at its text, which must outlive `word`.
  if (token.isLiteral()) preprocessor_.CreateString(word, token);
  return token;
}

}  // namespace warpscope::dialect
