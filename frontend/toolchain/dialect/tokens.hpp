#pragma once

#include <clang/Lex/Preprocessor.h>

#include <string>
#include <vector>

namespace warpscope::dialect {

namespace tok = clang::tok;

/// The tokens from `first` up to `end`, by their indexes.
struct Span {
  size_t first = 0, end = 0;
};

/// Puts `text` in the place of some tokens. Its words stand between spaces, and `copyOf` and `twinOf` give two special
/// ones. It may also be one string literal. Edits nest.
struct Edit {
  size_t first = 0, end = 0;
  std::string text;
  std::string accepts;  ///< What the user is told was accepted. Empty for nothing.

  bool operator==(const Edit&) const = default;
};
using Edits = std::vector<Edit>;

/// Stands for these tokens, with the edits inside them.
std::string copyOf(size_t first, size_t end);
/// Stands for a name that is spelled like this token in reports, but that is another name to the compiler.
std::string twinOf(size_t name);
Edit insertBefore(size_t token, const std::string& text, std::string accepts = {});

/// A translation unit after the preprocessor. Each use of a macro has tokens of its own, so an edit changes one use.
class Tokens {
 public:
  explicit Tokens(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  void add(const clang::Token& token) { tokens_.push_back(token); }
  size_t size() const { return tokens_.size(); }
  /// The end of the file stands past either end, so that patterns need no bounds checks.
  const clang::Token& operator[](size_t i) const { return tokens_[std::min(i, size() - 1)]; }
  std::string text(size_t i) const;
  /// `size()` if no token starts there.
  size_t indexAt(clang::SourceLocation location);
  bool isInSystemHeader(size_t i) const;

  /// The first token from `i` on that is one of `marks` and in no bracket opened since; `size()` if there is none.
  size_t next(size_t i, std::initializer_list<tok::TokenKind> marks) const;
  /// Walks back over `space::Class<T>::name<U>`, which `end` follows.
  size_t startOfName(size_t end) const;

  /// New tokens take the place of a neighbour in the source, so errors quote the user's own text.
  std::vector<clang::Token> edited(const Edits& edits);

 private:
  struct Output;
  void copy(Span span, Output& output);
  void write(const Edit& edit, Output& output);
  clang::Token lex(const std::string& word);

  clang::Preprocessor& preprocessor_;
  std::vector<clang::Token> tokens_;
  llvm::DenseMap<clang::SourceLocation, size_t> indexes_;
  clang::IdentifierTable twins_;
};

}  // namespace warpscope::dialect
