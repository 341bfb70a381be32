#pragma once

namespace clang {
class ASTContext;
}

namespace warpscope::dialect {

/// Reports what clang takes and nvcc does not: a host constant that device code needs the address of, a device variable
/// that host code reads or writes, and more constants than a card has room for.
void reportWrongSides(clang::ASTContext& context);

}  // namespace warpscope::dialect
