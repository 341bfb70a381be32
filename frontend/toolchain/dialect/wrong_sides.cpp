#include "frontend/toolchain/dialect/wrong_sides.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

namespace warpscope::dialect {
namespace {

using namespace clang;

constexpr uint64_t kConstantBankBytes = 64 << 10;

template <typename Attribute>
bool isWritten(const Decl& declaration) {
  return llvm::any_of(declaration.specific_attrs<Attribute>(), [](const Attr* one) { return !one->isImplicit(); });
}

/// The name that an element or a member belongs to, if no pointer is followed on the way.
const DeclRefExpr* rootOf(const Expr* expression) {
  expression = expression->IgnoreParenImpCasts();
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(expression))
    return element->getBase()->IgnoreParenImpCasts()->getType()->isArrayType() ? rootOf(element->getBase()) : nullptr;
  if (const auto* member = dyn_cast<MemberExpr>(expression))
    return member->isArrow() || !isa<FieldDecl>(member->getMemberDecl()) ? nullptr : rootOf(member->getBase());
  return dyn_cast<DeclRefExpr>(expression);
}

class SideChecker {
 public:
  explicit SideChecker(ASTContext& context) : context_(context), engine_(context.getDiagnostics()) {}

  void visitDeclaration(const Decl& declaration) {
    if (isOfLibrary(declaration)) return;
    if (const auto* functions = dyn_cast<FunctionTemplateDecl>(&declaration)) {
      for (const FunctionDecl* instance : functions->specializations()) visitDeclaration(*instance);
    } else if (const auto* classes = dyn_cast<ClassTemplateDecl>(&declaration)) {
      for (const CXXRecordDecl* instance : classes->specializations()) visitDeclaration(*instance);
    } else if (const auto* function = dyn_cast<FunctionDecl>(&declaration)) {
      visitFunction(*function, false);
    } else if (const auto* variable = dyn_cast<VarDecl>(&declaration)) {
      countConstant(*variable);
    } else if (const auto* scope = dyn_cast<DeclContext>(&declaration)) {
      for (const Decl* member : scope->decls()) visitDeclaration(*member);
    }
  }

 private:
  bool isOfLibrary(const Decl& declaration) const {
    return context_.getSourceManager().isInSystemHeader(declaration.getLocation());
  }

  template <unsigned N>
  DiagnosticBuilder report(SourceLocation at, DiagnosticsEngine::Level level, const char (&text)[N]) {
    return engine_.Report(at, engine_.getCustomDiagID(level, text));
  }

  void countConstant(const VarDecl& variable) {
    if (!isWritten<CUDAConstantAttr>(variable) || variable.isTemplated() || variable.getDefinition() != &variable ||
        (!variable.isExternallyVisible() && !variable.isUsed()))
      return;
    const uint64_t before = constantBytes_;
    constantBytes_ = llvm::alignTo(before, context_.getDeclAlign(&variable).getQuantity()) +
                     context_.getTypeSizeInChars(variable.getType()).getQuantity();
    if (before > kConstantBankBytes || constantBytes_ <= kConstantBankBytes) return;
    report(variable.getLocation(), DiagnosticsEngine::Error,
           "with %0, the __constant__ variables take %1 bytes, and a card has %2; declare large ones __device__")
        << &variable << std::to_string(constantBytes_) << std::to_string(kConstantBankBytes);
  }

  /// nvcc looks at a function of both sides only once device code calls it, and not at all if it is constexpr.
  void visitFunction(const FunctionDecl& declaration, bool isCalledOnDevice) {
    const FunctionDecl* function = declaration.getDefinition();
    if (function == nullptr || function->isTemplated() || isOfLibrary(*function)) return;
    const bool onDevice = function->hasAttr<CUDADeviceAttr>() || function->hasAttr<CUDAGlobalAttr>();
    const bool onBoth = onDevice && function->hasAttr<CUDAHostAttr>();
    if (onBoth && (!isCalledOnDevice || (function->isConstexpr() && !isLambda(*function)))) return;
    if (visited_.insert(function).second) visitStatement(function->getBody(), onDevice);
  }

  static bool isLambda(const FunctionDecl& function) {
    const auto* method = dyn_cast<CXXMethodDecl>(&function);
    return method != nullptr && method->getParent()->isLambda();
  }

  void visitStatement(const Stmt* statement, bool onDevice) {
    if (statement == nullptr || isa<ConstantExpr, UnaryExprOrTypeTraitExpr>(statement)) return;
    if (const auto* lambda = dyn_cast<LambdaExpr>(statement)) return visitFunction(*lambda->getCallOperator(), false);
    if (const auto* declarations = dyn_cast<DeclStmt>(statement)) {
      for (const Decl* declaration : declarations->decls()) {
        const auto* variable = dyn_cast<VarDecl>(declaration);
        if (variable != nullptr && !variable->isConstexpr()) visitStatement(variable->getInit(), onDevice);
      }
      return;
    }
    const auto* call = dyn_cast<CallExpr>(statement);
    const FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
    if (onDevice && callee != nullptr) {
      if (callee->isConstexpr() && !call->isValueDependent() && isFolded(*call)) return;
      visitCallOnDevice(*call, *callee);
    }
    if (const auto* expression = dyn_cast<Expr>(statement)) {
      const DeclRefExpr* name = isa<ArraySubscriptExpr>(expression) ? rootOf(expression) : nullptr;
      if (name != nullptr && name->isNonOdrUse() == NOUR_Constant && isFolded(*expression)) return;
      if (onDevice && expression->getType()->isArrayType()) refuseHostConstant(*expression);
      if (!onDevice) visitOnHost(*expression);
    }
    for (const Stmt* child : statement->children()) visitStatement(child, onDevice);
  }

  bool isFolded(const Expr& expression) const {
    Expr::EvalResult result;
    return expression.EvaluateAsRValue(result, context_);
  }

  /// Some functions of warpscope's headers take by reference what NVIDIA's take by value.
  void visitCallOnDevice(const CallExpr& call, const FunctionDecl& callee) {
    visitFunction(callee, true);
    if (isOfLibrary(callee) && !callee.getDeclContext()->getEnclosingNamespaceContext()->isStdNamespace()) return;
    for (const Expr* argument : call.arguments()) {
      if (argument->isGLValue() && !isa<MaterializeTemporaryExpr>(argument)) refuseHostConstant(*argument);
    }
  }

  /// Clang copies every constant of the host's to the device. nvcc lets device code use only a scalar's value.
  void refuseHostConstant(const Expr& use) {
    const DeclRefExpr* name = rootOf(&use);
    const auto* variable = name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    if (variable == nullptr || name->isNonOdrUse() == NOUR_Unevaluated || variable->isLocalVarDeclOrParm() ||
        !variable->hasAttr<CUDAConstantAttr>() || isWritten<CUDAConstantAttr>(*variable) ||
        isWritten<CUDADeviceAttr>(*variable) || isOfLibrary(*variable))
      return;
    const CXXRecordDecl* record = variable->getType()->getAsCXXRecordDecl();
    if ((record != nullptr && record->isEmpty()) || !reported_.insert(name->getLocation()).second) return;
    report(
        name->getLocation(), DiagnosticsEngine::Error,
        "%0 is in the host's memory, so nvcc calls it undefined in device code; %select{declare it __constant__|pass "
        "a copy of its value}1")
        << variable << variable->getType()->isScalarType();
  }

  void visitOnHost(const Expr& expression) {
    if (const auto* cast = dyn_cast<ImplicitCastExpr>(&expression)) {
      if (cast->getCastKind() == CK_LValueToRValue) warnOfDeviceVariable(*cast->getSubExpr(), false);
    } else if (const auto* binary = dyn_cast<BinaryOperator>(&expression)) {
      if (binary->isAssignmentOp()) warnOfDeviceVariable(*binary->getLHS(), true);
    } else if (const auto* unary = dyn_cast<UnaryOperator>(&expression)) {
      if (unary->isIncrementDecrementOp()) warnOfDeviceVariable(*unary->getSubExpr(), true);
    } else if (const auto* call = dyn_cast<CXXOperatorCallExpr>(&expression)) {
      if (call->getOperator() == OO_Equal) warnOfDeviceVariable(*call->getArg(0), true);
    }
  }

  /// Host code reaches a variable of the same name, which only stands for the device's.
  void warnOfDeviceVariable(const Expr& use, bool writes) {
    const DeclRefExpr* name = rootOf(&use);
    const auto* variable = name != nullptr ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    if (variable == nullptr || name->isNonOdrUse() != NOUR_None || engine_.getIgnoreAllWarnings()) return;
    const bool isManaged = variable->hasAttr<AnnotateAttr>() || variable->hasAttr<SectionAttr>();
    const bool isOnDevice = isWritten<CUDADeviceAttr>(*variable) || isWritten<CUDAConstantAttr>(*variable);
    if (!isOnDevice || isManaged || !reported_.insert(name->getLocation()).second) return;
    report(name->getLocation(), DiagnosticsEngine::Warning,
           "%0 is in the device's memory, which host code does not %select{read|write}1 in this way; use "
           "%select{cudaMemcpyFromSymbol|cudaMemcpyToSymbol}1")
        << variable << writes;
  }

  ASTContext& context_;
  DiagnosticsEngine& engine_;
  llvm::DenseSet<const FunctionDecl*> visited_;
  llvm::DenseSet<SourceLocation> reported_;  ///< A template's line is told of once.
  uint64_t constantBytes_ = 0;
};

}  // namespace

void reportWrongSides(clang::ASTContext& context) {
  if (!context.getDiagnostics().hasErrorOccurred())
    SideChecker(context).visitDeclaration(*context.getTranslationUnitDecl());
}

}  // namespace warpscope::dialect
