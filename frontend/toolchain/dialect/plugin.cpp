// Makes clang take what nvcc takes. It preprocesses the whole translation unit before the parser starts, edits the
// tokens, and listens to clang's diagnostics for more to edit. Its argument is a path:
//
// - PATH holds the edits of earlier attempts. If this attempt adds to it, the driver compiles again.
// - PATH.notes gets a line for each kind of thing that was accepted.

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaCUDA.h>
#include <clang/Sema/SemaConsumer.h>

#include <fstream>
#include <iomanip>
#include <set>

#include "frontend/toolchain/dialect/repairs.hpp"
#include "frontend/toolchain/dialect/wrong_sides.hpp"

namespace warpscope::dialect {
namespace {

using namespace clang;

/// Clang finds this after it has built valid code, so it needs no edit. It is made a remark, and judged here.
constexpr unsigned kJumpError = diag::err_switch_into_protected_scope;
/// Off by default. It points out two declarations that clang takes for overloads and nvcc for one function.
constexpr unsigned kOverloadWarning = diag::warn_offload_incompatible_redeclare;

/// How many `#pragma clang force_cuda_host_device begin` are open. Clang tells it only by closing them.
unsigned exchangeForcedDepth(Sema& sema, unsigned depth) {
  unsigned old = 0;
  while (sema.CUDA().PopForceHostDevice()) ++old;
  for (; depth > 0; --depth) sema.CUDA().PushForceHostDevice();
  return old;
}

class Dialect final : public DiagnosticConsumer {
 public:
  Dialect(CompilerInstance& compiler, std::string path)
      : compiler_(compiler),
        printer_(compiler.getDiagnostics().takeClient()),
        tokens_(compiler.getPreprocessor()),
        path_(std::move(path)) {
    std::ifstream file(path_);
    for (Edit edit; file >> edit.first >> edit.end >> std::quoted(edit.text) >> std::quoted(edit.accepts);)
      edits_.push_back(edit);
    for (const unsigned id : {kJumpError, kOverloadWarning})
      compiler.getDiagnostics().setSeverity(id, diag::Severity::Remark, {});
  }

  void start(Sema& sema) {
    sema.getPreprocessor().setTokenWatcher([this, &sema](const Token& token) {
      if (tokens_.size() == 0) return readAhead(token, sema);
      if (sema_ == nullptr) return;
      if (const auto change = forcedDepths_.find(token.getLocation()); change != forcedDepths_.end())
        exchangeForcedDepth(sema, change->second);
    });
  }

  /// A diagnostic cannot be reported from inside another, so this is called before code is made of each declaration.
  void refuseHarmfulJumps() {
    DiagnosticsEngine& engine = compiler_.getDiagnostics();
    for (const auto& [jump, variable] : std::exchange(harmfulJumps_, {})) {
      engine.Report(jump, engine.getCustomDiagID(DiagnosticsEngine::Error, "cannot jump to this case"));
      engine.Report(variable, engine.getCustomDiagID(DiagnosticsEngine::Note, "the jump would skip this declaration"));
    }
  }

  void finishUnit() {
    refuseHarmfulJumps();
    sema_ = nullptr;
    // A declaration that failed may have lost its side, so references across sides count only once the rest is mended.
    if (!keepNewEdits(false)) keepNewEdits(true);
    if (!compiler_.getDiagnostics().getIgnoreAllWarnings()) writeNotes();
  }

  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic& diagnostic) override {
    const unsigned id = diagnostic.getID();
    if (level != DiagnosticsEngine::Note) {
      isHidden_ = id == kJumpError || id == kOverloadWarning;
      isKept_ = sema_ != nullptr && (isHidden_ || level == DiagnosticsEngine::Error);
      if (isKept_) keep(complaintOf(diagnostic));
    } else if (isKept_) {
      complaints_.back().notes.push_back(complaintOf(diagnostic));
      if (complaints_.back().id == kJumpError) judgeJump(complaints_.back(), diagnostic);
    }
    if (isHidden_) return;
    DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
    printer_->HandleDiagnostic(level, diagnostic);
  }

  void EndSourceFile() override { printer_->EndSourceFile(); }
  void finish() override { printer_->finish(); }

 private:
  /// The parser has `first`, and gets the rest from us.
  void readAhead(Token first, Sema& sema) {
    Preprocessor& preprocessor = sema.getPreprocessor();
    const unsigned firstDepth = exchangeForcedDepth(sema, 0);
    exchangeForcedDepth(sema, firstDepth);
    tokens_.add(first);
    // This pragma acts when it is read, so its effect is noted here and made again when the parser gets there.
    for (unsigned depth = firstDepth; first.isNot(tok::eof);) {
      preprocessor.Lex(first);
      tokens_.add(first);
      if (const unsigned now = exchangeForcedDepth(sema, 0); now != depth)
        forcedDepths_[first.getLocation()] = depth = now;
      exchangeForcedDepth(sema, depth);
    }
    exchangeForcedDepth(sema, firstDepth);
    llvm::append_range(edits_, repairSyntax(tokens_, compiler_.getLangOpts().CUDAIsDevice));
    edited_ = tokens_.edited(edits_);
    preprocessor.EnterTokenStream(ArrayRef(edited_).drop_front(), true, false);
    sema_ = &sema;
  }

  Complaint complaintOf(const Diagnostic& diagnostic) {
    Complaint complaint{diagnostic.getID(), tokens_.indexAt(diagnostic.getLocation())};
    complaint.function = sema_->getCurFunctionDecl();
    for (const CharSourceRange& range : diagnostic.getRanges())
      complaint.spans.push_back({tokens_.indexAt(range.getBegin()), tokens_.indexAt(range.getEnd()) + 1});
    for (unsigned i = 0; i < diagnostic.getNumArgs(); ++i) {
      if (diagnostic.getArgKind(i) == DiagnosticsEngine::ak_nameddecl)
        complaint.subject = reinterpret_cast<const NamedDecl*>(diagnostic.getRawArg(i));
    }
    return complaint;
  }

  void keep(Complaint complaint) {
    // Clang would stop at 20 errors. Those of an attempt that leads to another are never shown.
    const auto isNew = [&](const Edit& edit) { return !llvm::is_contained(edits_, edit); };
    if (!isHidden_ && llvm::any_of(repairComplaint(tokens_, complaint, compiler_.getASTContext()), isNew))
      compiler_.getDiagnostics().setErrorLimit(0);
    complaints_.push_back(std::move(complaint));
  }

  bool keepNewEdits(bool acrossSides) {
    const size_t known = edits_.size();
    std::ofstream file(path_, std::ios::app);
    for (const Complaint& complaint : complaints_) {
      if ((complaint.id == diag::err_ref_bad_target) != acrossSides) continue;
      for (const Edit& edit : repairComplaint(tokens_, complaint, compiler_.getASTContext())) {
        if (llvm::is_contained(edits_, edit)) continue;
        edits_.push_back(edit);
        file << edit.first << ' ' << edit.end << ' ' << std::quoted(edit.text) << std::quoted(edit.accepts) << '\n';
      }
    }
    return edits_.size() > known;
  }

  /// A jump may pass a variable that has nothing to destroy, and leaves it uninitialised.
  void judgeJump(const Complaint& jump, const Diagnostic& note) {
    // Other notes say how a template came to be instantiated. Identifiers are in the order of their names.
    if (note.getID() < diag::note_protected_by___block || note.getID() > diag::note_protected_by_vla_typedef) return;
    const auto isPlainVariable = [&](const Decl* declaration) {
      const auto* variable = dyn_cast<VarDecl>(declaration);
      return variable != nullptr && variable->getLocation() == note.getLocation() &&
             variable->needsDestruction(compiler_.getASTContext()) == QualType::DK_none;
    };
    const bool passesInitialiser = note.getID() == diag::note_protected_by_variable_init ||
                                   note.getID() == diag::note_protected_by_variable_non_pod;
    if (passesInitialiser && llvm::any_of(sema_->CurContext->decls(), isPlainVariable)) {
      edits_.push_back({jump.token, jump.token, "", "a `case` that jumps past an initialised variable"});
    } else {
      harmfulJumps_.emplace_back(tokens_[jump.token].getLocation(), note.getLocation());
    }
  }

  void writeNotes() {
    const SourceManager& sources = compiler_.getSourceManager();
    std::ranges::sort(edits_, {}, &Edit::first);
    std::set<std::string> told{""};
    std::ofstream file(path_ + ".notes");
    for (const Edit& edit : edits_) {
      if (tokens_.isInSystemHeader(edit.first) || !told.insert(edit.accepts).second) continue;
      file << sources.getFileLoc(tokens_[edit.first].getLocation()).printToString(sources)
           << ": note: accepted, though clang alone would refuse it: " << edit.accepts << '\n';
    }
  }

  CompilerInstance& compiler_;
  std::unique_ptr<DiagnosticConsumer> printer_;
  Tokens tokens_;
  std::string path_;
  Sema* sema_ = nullptr;  ///< Set while the parser runs.
  Edits edits_;
  std::vector<Token> edited_;
  llvm::DenseMap<SourceLocation, unsigned> forcedDepths_;
  std::vector<Complaint> complaints_;
  std::vector<std::pair<SourceLocation, SourceLocation>> harmfulJumps_;
  bool isHidden_ = false, isKept_ = false;  ///< Of the last diagnostic that was no note.
};

struct Hooks final : SemaConsumer {
  explicit Hooks(Dialect& dialect) : dialect(dialect) {}
  void InitializeSema(Sema& sema) override { dialect.start(sema); }
  bool HandleTopLevelDecl(DeclGroupRef /*declarations*/) override { return dialect.refuseHarmfulJumps(), true; }
  void HandleTranslationUnit(ASTContext& context) override {
    dialect.finishUnit();
    reportWrongSides(context);
  }

  Dialect& dialect;
};

struct Action final : PluginASTAction {
  bool ParseArgs(const CompilerInstance& /*compiler*/, const std::vector<std::string>& arguments) override {
    path = llvm::join(arguments, "");
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef /*file*/) override {
    auto* dialect = new Dialect(compiler, path);
    compiler.getDiagnostics().setClient(dialect, true);
    return std::make_unique<Hooks>(*dialect);
  }

  std::string path;
};

const FrontendPluginRegistry::Add<Action> kRegistration("warpscope", "Takes what nvcc takes");

}  // namespace
}  // namespace warpscope::dialect
