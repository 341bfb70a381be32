#pragma once

#include <optional>

#include "frontend/toolchain/dialect/tokens.hpp"

namespace clang {
class FunctionDecl;
class NamedDecl;
}  // namespace clang

/// What nvcc takes and clang does not, as edits of tokens. A template's tokens serve all of its instantiations, so an
/// edit must leave the meaning of those that were valid as it is.
namespace warpscope::dialect {

/// `name<<<configuration>>>(arguments)`, where either triple may be split by spaces.
struct Launch {
  Span open, close;
};
std::optional<Launch> launchOpeningAt(const Tokens& tokens, size_t i);

/// For what can be told from the tokens alone, and is never valid for clang.
Edits repairSyntax(const Tokens& tokens, bool forDevice);

/// One diagnostic of clang's, with its places as indexes of tokens.
struct Complaint {
  unsigned id = 0;
  size_t token = 0;
  std::vector<Span> spans;
  const clang::NamedDecl* subject = nullptr;      ///< The declaration that it names, if any.
  const clang::FunctionDecl* function = nullptr;  ///< The one that was being compiled, if any.
  std::vector<Complaint> notes;
};

/// For what takes types to recognise, so that clang has to point it out. Empty if nvcc would refuse it too.
Edits repairComplaint(Tokens& tokens, const Complaint& complaint, const clang::ASTContext& context);

}  // namespace warpscope::dialect
