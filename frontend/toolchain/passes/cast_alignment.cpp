// nvcc takes `(float4*)tile` to be aligned as a float4 is. Clang remembers that `tile` was declared with less, and
// splits the access. That would make more requests than a card does, and hide an address that is misaligned.

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/RecursiveASTVisitor.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

namespace warpscope::passes {
namespace {

class CastAligner final : public clang::ASTConsumer, public clang::RecursiveASTVisitor<CastAligner> {
 public:
  explicit CastAligner(clang::ASTContext& context) : context_(context) {}

  bool HandleTopLevelDecl(clang::DeclGroupRef declarations) override {
    for (clang::Decl* declaration : declarations) TraverseDecl(declaration);
    return true;
  }

  /// Each instantiation of a template comes by itself.
  bool TraverseDecl(clang::Decl* declaration) {
    return declaration == nullptr || declaration->isTemplated() || RecursiveASTVisitor::TraverseDecl(declaration);
  }

  /// Clang knows only the type of `+pointer`.
  bool VisitExplicitCastExpr(clang::ExplicitCastExpr* cast) {
    clang::Expr* const pointer = cast->getSubExpr();
    if (cast->getCastKind() != clang::CK_BitCast || cast->isInstantiationDependent() ||
        alignmentBehind(*cast) <= alignmentBehind(*pointer) || !pointer->getType()->isPointerType()) {
      return true;
    }
    cast->setSubExpr(clang::UnaryOperator::Create(context_, pointer, clang::UO_Plus, pointer->getType(),
                                                  clang::VK_PRValue, clang::OK_Ordinary, pointer->getBeginLoc(), false,
                                                  {}));
    return true;
  }

 private:
  unsigned alignmentBehind(const clang::Expr& pointer) const {
    const clang::QualType target = pointer.getType()->getPointeeType();
    return target.isNull() || !target->isObjectType() || target->isIncompleteType() ? 0 : context_.getTypeAlign(target);
  }

  clang::ASTContext& context_;
};

struct AlignCasts final : clang::PluginASTAction {
  bool ParseArgs(const clang::CompilerInstance& compiler, const std::vector<std::string>& /*arguments*/) override {
    return compiler.getLangOpts().CUDAIsDevice || compiler.getLangOpts().OpenCL;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    return std::make_unique<CastAligner>(compiler.getASTContext());
  }
};

const clang::FrontendPluginRegistry::Add<AlignCasts> kAlignCasts("align-casts",
                                                                 "Aligns a cast pointer as its type says");

}  // namespace
}  // namespace warpscope::passes
