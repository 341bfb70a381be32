// Edits the syntax tree where clang would make other accesses of the same source than nvcc does.

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Attr.h>
#include <clang/AST/RecursiveASTVisitor.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

namespace warpscope::passes {
namespace {

class TreeEditor final : public clang::ASTConsumer, public clang::RecursiveASTVisitor<TreeEditor> {
 public:
  explicit TreeEditor(clang::ASTContext& context) : context_(context) {}

  bool HandleTopLevelDecl(clang::DeclGroupRef declarations) override {
    for (clang::Decl* declaration : declarations) TraverseDecl(declaration);
    return true;
  }

  /// Each instantiation of a template comes by itself.
  bool TraverseDecl(clang::Decl* declaration) {
    return declaration == nullptr || declaration->isTemplated() || RecursiveASTVisitor::TraverseDecl(declaration);
  }

  /// A `const __device__` table lies in global memory. Clang would move it to constant memory, which has other costs.
  static bool VisitVarDecl(clang::VarDecl* variable) {
    const auto* device = variable->getAttr<clang::CUDADeviceAttr>();
    const auto* constant = variable->getAttr<clang::CUDAConstantAttr>();
    if (device != nullptr && !device->isImplicit() && constant != nullptr && constant->isImplicit())
      variable->dropAttr<clang::CUDAConstantAttr>();
    return true;
  }

  /// `(float4*)tile` is aligned as a float4 is. Clang remembers that `tile` was declared with less, and splits the
  /// access, which also hides an address that is misaligned. Of `+pointer` it knows only the type.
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

struct EditTree final : clang::PluginASTAction {
  bool ParseArgs(const clang::CompilerInstance& compiler, const std::vector<std::string>& /*arguments*/) override {
    return compiler.getLangOpts().CUDAIsDevice || compiler.getLangOpts().OpenCL;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    return std::make_unique<TreeEditor>(compiler.getASTContext());
  }
};

const clang::FrontendPluginRegistry::Add<EditTree> kEditTree("nvcc-meanings", "Reads the source as nvcc does");

}  // namespace
}  // namespace warpscope::passes
