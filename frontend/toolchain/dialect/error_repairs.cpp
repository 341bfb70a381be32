// The names that begin with __warpscope are in frontend/cuda/include/warpscope/nvcc_dialect.h.

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>

#include <regex>

#include "frontend/toolchain/dialect/repairs.hpp"

namespace warpscope::dialect {
namespace {

using namespace clang;

const FunctionDecl* functionAt(SourceLocation name, const DeclContext& scope) {
  for (const Decl* member : scope.decls()) {
    if (const FunctionDecl* function = member->getAsFunction()) {
      if (function->getLocation() == name) return function;
    } else if (isa<NamespaceDecl, LinkageSpecDecl, RecordDecl>(member)) {
      if (const FunctionDecl* inner = functionAt(name, *cast<DeclContext>(member))) return inner;
    }
  }
  return nullptr;
}

bool isOnBothSides(const FunctionDecl& function) {
  return function.hasAttr<CUDAHostAttr>() && function.hasAttr<CUDADeviceAttr>() && !function.hasAttr<CUDAGlobalAttr>();
}

class Repairer {
 public:
  Repairer(Tokens& tokens, const Complaint& complaint, const ASTContext& context)
      : tokens_(tokens), complaint_(complaint), context_(context), at_(complaint.token) {}

  Edits run() const {
    if (Edits edits = skipOnHost(); !edits.empty()) return edits;
    switch (complaint_.id) {
      case diag::err_cuda_ovl_target: return joinSides(diag::note_previous_declaration);
      case diag::err_member_decl_does_not_match: return joinSides(diag::note_member_def_close_match);
      case diag::err_function_template_spec_no_match: return joinSides(diag::note_cuda_ovl_candidate_target_mismatch);
      case diag::warn_offload_incompatible_redeclare: return joinOverloads();
      case diag::err_ref_bad_target: return acrossSides();
      case diag::err_ovl_no_viable_function_in_call: return isInDeviceCode() ? launchFromDevice() : Edits{};
      case diag::err_shared_var_init:
      case diag::err_ovl_no_viable_function_in_init: return skipSharedConstructor();
      case diag::err_cuda_extern_shared: return defineExternShared();
      case diag::err_cuda_nonstatic_constdev: return dropDeviceBesideShared();
      case diag::err_attributes_not_allowed:
      case diag::err_attributes_misplaced:
      case diag::err_attribute_not_type_attr:
      case diag::err_keyword_not_allowed:
      case diag::err_keyword_misplaced: return allowAlignasAnywhere();
      case diag::err_variable_object_no_init: return zeroArray();
      case diag::err_typecheck_pointer_arith_void_type: return countInBytes();
      case diag::err_bad_reinterpret_cast_small_int: return truncatePointer();
      case diag::err_missing_dependent_template_keyword:
      case diag::err_ovl_unresolvable:
      case diag::err_template_kw_missing: return markAsTemplate();
      default: return {};
    }
  }

 private:
  const Complaint* note(unsigned id) const {
    const auto found = llvm::find_if(complaint_.notes, [&](const Complaint& note) { return note.id == id; });
    return found == complaint_.notes.end() ? nullptr : &*found;
  }

  /// nvcc's pass for the host never looks into device code. So a function may be `__device__` only where
  /// `__CUDA_ARCH__` is defined, and if it never is, the other pass says so.
  Edits skipOnHost() const {
    const bool callsHost =
        complaint_.id == diag::err_ref_bad_target || note(diag::note_ovl_candidate_bad_target) != nullptr;
    if (context_.getLangOpts().CUDAIsDevice || !callsHost || !isInDeviceCode() ||
        complaint_.function->getDeclaredReturnType()->getContainedAutoType() != nullptr ||
        isa<CXXConstructorDecl>(complaint_.function))
      return {};
    const size_t open = tokens_.next(tokens_.indexAt(complaint_.function->getLocation()), {tok::l_brace});
    const size_t close = tokens_.next(open + 1, {tok::r_brace});
    if (open > at_ || at_ > close) return {};
    return {{open + 1, close, "__builtin_trap ( ) ;", "a function that is `__device__` only under `__CUDA_ARCH__`"}};
  }

  /// The first token of the declaration around the complaint that is spelled `word`.
  std::optional<size_t> inDeclaration(StringRef word) const {
    size_t i = at_;
    while (!tokens_[i - 1].isOneOf(tok::semi, tok::l_brace, tok::r_brace, tok::eof)) --i;
    for (; !tokens_[i].isOneOf(tok::semi, tok::l_brace, tok::eof); ++i) {
      if (tokens_.text(i) == word) return i;
    }
    return std::nullopt;
  }

  const FunctionDecl* declaredAt(size_t name) const {
    return functionAt(tokens_[name].getLocation(), *context_.getTranslationUnitDecl());
  }

  Edit putOnBothSides(size_t name) const {
    return insertBefore(tokens_.startOfName(name + 1), "__attribute__ ( ( __host__ , __device__ ) )",
                        "declarations of one function that differ in `__host__` and `__device__`");
  }

  /// To nvcc a function is on every side that any of its declarations names. To clang they declare different functions.
  Edits joinSides(unsigned noteId) const {
    const Complaint* earlier = note(noteId);
    if (earlier == nullptr || inDeclaration("__global__")) return {};
    // A program's own `min` or `rsqrt` is meant to stand beside that of the headers.
    if (tokens_.isInSystemHeader(earlier->token) && !tokens_.isInSystemHeader(at_)) return {};
    const FunctionDecl* function = declaredAt(earlier->token);
    if (function != nullptr && function->hasAttr<CUDAGlobalAttr>()) return {};
    return {putOnBothSides(at_), putOnBothSides(earlier->token)};
  }

  /// Two overloads that each have a body are what clang's users mean them to be.
  Edits joinOverloads() const {
    const Complaint* earlier = note(diag::note_previous_declaration);
    if (earlier == nullptr) return {};
    const FunctionDecl *first = declaredAt(earlier->token), *second = declaredAt(at_);
    const bool isOneFunction = first != nullptr && second != nullptr && first->isDefined() != second->isDefined();
    return isOneFunction ? joinSides(earlier->id) : Edits{};
  }

  Edits acrossSides() const {
    if (Edits edits = launchFromDevice(); !edits.empty()) return edits;
    // Clang forgets the sides of a destructor that is defined outside its class.
    if (const FunctionDecl* destructor = dyn_cast_or_null<CXXDestructorDecl>(complaint_.subject)) {
      if (const FunctionDecl* pattern = destructor->getTemplateInstantiationPattern()) destructor = pattern;
      if (destructor->isOutOfLine() && destructor->getFirstDecl()->hasAttr<CUDADeviceAttr>())
        return {putOnBothSides(tokens_.indexAt(destructor->getLocation()))};
    }

    // Clang checks an inline function's calls only on a side that uses it, which is all that nvcc insists on.
    const FunctionDecl* outermost = complaint_.function;
    for (const Complaint& note : complaint_.notes) {
      if (note.id == diag::note_called_by) outermost = dyn_cast_or_null<FunctionDecl>(note.subject);
    }
    if (outermost == nullptr || !isOnBothSides(*outermost) || outermost->isInlined()) return {};
    if (const FunctionDecl* definition = outermost->getDefinition()) outermost = definition;
    return {insertBefore(tokens_.indexAt(outermost->getInnerLocStart()), "inline",
                         "a `__host__ __device__` function that works on one side only")};
  }

  bool isInDeviceCode() const {
    const FunctionDecl* function = complaint_.function;
    if (function == nullptr) return false;
    if (isOnBothSides(*function)) return context_.getLangOpts().CUDAIsDevice;
    return function->hasAttr<CUDADeviceAttr>() || function->hasAttr<CUDAGlobalAttr>();
  }

  Edits launchFromDevice() const {
    std::optional<Launch> launch;
    for (size_t i = at_; !launch && !tokens_[i].isOneOf(tok::semi, tok::eof); ++i) launch = launchOpeningAt(tokens_, i);
    if (!launch) return {};
    const size_t start = tokens_.startOfName(launch->open.first), call = launch->close.end;
    if (at_ < start) return {};
    const std::string kernel =
        chooseKernel(copyOf(start, launch->open.first), copyOf(call, tokens_.next(call + 1, {tok::r_paren}) + 1));
    return {
        {start, call, kernel + " (" + copyOf(launch->open.end, launch->close.first) + ")", "a launch from a kernel"}};
  }

  std::string chooseKernel(const std::string& name, const std::string& arguments) const {
    if (const FunctionDecl* overload = onlyFittingOverload()) {
      PrintingPolicy policy = context_.getPrintingPolicy();
      policy.SuppressUnwrittenScope = true;
      const QualType pointer = context_.getPointerType(overload->getType().getCanonicalType());
      static const std::regex kPunctuator(R"(::|[^\w\s])");
      const std::string type = std::regex_replace(pointer.getAsString(policy), kPunctuator, " $& ");
      // Clang picks no kernel among overloads inside a device function, but does inside a class that it declares.
      return "( { struct __warpscope_chosen { typedef __warpscope_address < " + type + " , &" + name +
             "> address ; } ; __warpscope_kernel < " + type + " , __warpscope_chosen :: address :: value > ( ) ; } )";
    }
    // From C++17 on, the arguments' types can choose among the instances of a kernel template.
    if (context_.getLangOpts().CPlusPlus17)
      return "decltype ( __warpscope_signature_of" + arguments + ") :: template choose <" + name + "> ( 0 )";
    return "__warpscope_kernel < decltype ( &" + name + ") , &" + name + "> ( )";
  }

  /// Clang counts an overload's parameters first, and objects to its side only if their number fits.
  const FunctionDecl* onlyFittingOverload() const {
    const auto fits = [](const Complaint& note) { return note.id == diag::note_ovl_candidate_bad_target; };
    if (note(diag::note_ovl_candidate_arity) == nullptr && note(diag::note_ovl_candidate_arity_one) == nullptr)
      return nullptr;
    if (llvm::count_if(complaint_.notes, fits) != 1) return nullptr;
    const FunctionDecl* function = declaredAt(note(diag::note_ovl_candidate_bad_target)->token);
    return function != nullptr && !function->isTemplated() ? function : nullptr;
  }

  /// nvcc sees from a class template's definition that `Class<T>::member<N>()` calls a template.
  Edits markAsTemplate() const {
    for (size_t name = at_; !tokens_[name].isOneOf(tok::eof, tok::semi); ++name) {
      if (tokens_[name - 2].isOneOf(tok::greater, tok::greatergreater) && tokens_[name - 1].is(tok::coloncolon) &&
          tokens_[name + 1].is(tok::less))
        return {insertBefore(name, "template", "a member template with no `template` before its name")};
    }
    return {};
  }

  /// nvcc runs no constructor for shared memory. Clang can leave only an array uninitialised, so a single object
  /// becomes a constant reference into an array of one. Like the variable, that is never captured by a lambda.
  Edits skipSharedConstructor() const {
    const std::optional<size_t> shared = inDeclaration("__shared__");
    const size_t after = tokens_.next(at_, {tok::comma, tok::semi, tok::equal, tok::l_brace});
    const bool hasInitialiser = !tokens_[after].isOneOf(tok::comma, tok::semi) || tokens_[at_ + 1].is(tok::l_paren);
    if (!shared || tokens_[at_].isNot(tok::identifier) || hasInitialiser) return {};
    const bool isArray = tokens_[at_ + 1].is(tok::l_square);
    if (!isArray && asksForDeclaredType()) return {};
    const std::string declarator = isArray ? copyOf(at_, after) : twinOf(at_) + "[ 1 ]" + copyOf(at_ + 1, after);
    Edits edits{{at_, after, declarator + "__attribute__ ( ( __loader_uninitialized__ ) )",
                 "a `__shared__` variable whose constructor does not run"}};
    if (!inDeclaration("static")) edits.push_back(insertBefore(*shared - 3, "static"));
    if (isArray) return edits;
    edits.push_back(insertBefore(
        tokens_.next(at_, {tok::semi}),
        "; __attribute__ ( ( __unused__ ) ) constexpr auto & " + tokens_.text(at_) + " =" + twinOf(at_) + "[ 0 ]"));
    return edits;
  }

  /// Only `decltype(name)` or `decltype(auto)` can tell a variable from a reference to it.
  bool asksForDeclaredType() const {
    for (size_t i = at_, end = tokens_.next(at_, {tok::r_brace}); i < end; ++i) {
      const bool isOfName = tokens_.text(i + 2) == tokens_.text(at_) || tokens_[i + 2].is(tok::kw_auto);
      if (tokens_[i].is(tok::kw_decltype) && isOfName && tokens_[i + 3].is(tok::r_paren)) return true;
    }
    return false;
  }

  Edits defineExternShared() const {
    const std::optional<size_t> word = inDeclaration("extern");
    const auto* variable = dyn_cast_or_null<VarDecl>(complaint_.subject);
    if (!word || variable == nullptr || variable->getType()->isIncompleteArrayType()) return {};
    return {{*word, *word + 1, "static", "an `extern __shared__` variable with a size, which is an ordinary one"}};
  }

  Edits dropDeviceBesideShared() const {
    const std::optional<size_t> word = inDeclaration("__device__");
    if (!word || !inDeclaration("__shared__")) return {};
    return {{*word, *word + 1, "", "`__device__` beside `__shared__`"}};
  }

  /// Clang takes `alignas` only in front of a declaration, and `_Alignas` anywhere among its specifiers.
  Edits allowAlignasAnywhere() const {
    if (tokens_[at_].isNot(tok::kw_alignas)) return {};
    return {{at_, at_ + 1, "_Alignas", "`alignas` after another specifier"}};
  }

  /// `int a[n] = {0}` gets a second declarator, whose initialiser clears the first.
  Edits zeroArray() const {
    if (tokens_[at_ - 1].isNot(tok::l_square)) return {};
    size_t name = at_ - 2;
    for (int depth = 0; name > 0 && (depth > 0 || tokens_[name].is(tok::r_square)); --name) {
      depth += tokens_[name].is(tok::r_square) ? 1 : tokens_[name].is(tok::l_square) ? -1 : 0;
    }
    size_t first = name + 1;
    std::string element = copyOf(name, name + 1);
    for (; tokens_[first].is(tok::l_square); first = tokens_.next(first + 1, {tok::r_square}) + 1) element += " [ 0 ]";
    const size_t open = tokens_[first].is(tok::equal) ? first + 1 : first,
                 close = tokens_.next(open + 1, {tok::r_brace});
    if (tokens_[name].isNot(tok::identifier) || tokens_[open].isNot(tok::l_brace)) return {};
    for (size_t i = open; i < close; ++i) {
      const bool isZero = tokens_[i].is(tok::numeric_constant)
                              ? StringRef(tokens_.text(i)).rtrim("fFuUlL").trim("0.").empty()
                              : tokens_[i].isOneOf(tok::kw_false, tok::kw_nullptr, tok::kw___null);
      if (!isZero && !tokens_[i].isOneOf(tok::l_brace, tok::r_brace, tok::comma)) return {};
    }
    return {{first, close + 1,
             ", *" + twinOf(name) + "__attribute__ ( ( __unused__ ) ) = __warpscope_zero ( &" + element + " , sizeof" +
                 copyOf(name, name + 1) + ")",
             "an array of variable length with `= {0}`"}};
  }

  /// GCC takes `void` to be one byte long. nvcc does too, except in `++` and `--`.
  Edits countInBytes() const {
    if (complaint_.spans.size() != 1 || tokens_[at_].isOneOf(tok::plusplus, tok::minusminus)) return {};
    const auto [first, end] = complaint_.spans[0];
    return {{first, end, "__warpscope_bytes (" + copyOf(first, end) + ")", "arithmetic on a `void*`"}};
  }

  Edits truncatePointer() const {
    if (complaint_.spans.size() != 2) return {};
    const auto [first, end] = complaint_.spans[1];
    // The three spellings are `(T)p`, `reinterpret_cast<T>(p)` and `T(p)`.
    const std::string type = tokens_[at_].is(tok::l_paren)               ? copyOf(at_ + 1, first - 1)
                             : tokens_[at_].is(tok::kw_reinterpret_cast) ? copyOf(at_ + 2, first - 2)
                                                                         : copyOf(at_, first - 1);
    return {{first, end, "__warpscope_cast_operand <" + type + "> (" + copyOf(first, end) + ")",
             "a cast from a pointer to a smaller integer"}};
  }

  Tokens& tokens_;
  const Complaint& complaint_;
  const ASTContext& context_;
  size_t at_;
};

}  // namespace

Edits repairComplaint(Tokens& tokens, const Complaint& complaint, const clang::ASTContext& context) {
  const Edits edits = Repairer(tokens, complaint, context).run();
  // Clang can point into the middle of a token, or at a macro of its own.
  const auto isPlaced = [&](const Edit& edit) { return edit.first < edit.end && edit.end < tokens.size(); };
  return llvm::all_of(edits, isPlaced) ? edits : Edits{};
}

}  // namespace warpscope::dialect
