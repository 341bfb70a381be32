#include "frontend/toolchain/cuda/error_repairs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/system/files.hpp"
#include "frontend/system/installation.hpp"
#include "frontend/toolchain/cuda/source_editor.hpp"

namespace warpscope {
namespace {

bool says(const Diagnostic& diagnostic, std::string_view words) {
  return diagnostic.message.find(words) != std::string::npos;
}

bool isLibraryHeader(const std::string& path) {
  const std::string folders[] = {installation::cudaIncludeFolder(), "/usr/include/", "/usr/lib/", "/usr/bin/../"};
  return std::ranges::any_of(folders, [&](const std::string& folder) { return path.starts_with(folder); });
}

/// The earlier declaration, if the error is that two declarations differ in `__host__` and `__device__`.
const Diagnostic* declarationInOtherSpace(const CompileError& error) {
  if (says(error, "__global__")) return nullptr;
  const auto found = std::ranges::find_if(error.notes, [&](const Diagnostic& note) {
    // A program's own `min` or `rsqrt` is meant to stand beside that of the headers.
    if (isLibraryHeader(note.path)) return false;
    const bool isOverload = says(error, "cannot overload __") || says(error, "nvcc-compat]");
    return (isOverload && note.message == "previous declaration is here") ||
           (says(error, "out-of-line definition") && note.message == "member declaration nearly matches") ||
           (says(error, "template specialization") && says(note, "target attributes do not match"));
  });
  return found == error.notes.end() ? nullptr : &*found;
}

class Repairer : public SourceEditor {
 public:
  explicit Repairer(const SourceFile& file) : SourceEditor(file.text), path_(file.path) {}

  void repair(const CompileError& error) {
    if (const Diagnostic* earlier = declarationInOtherSpace(error)) {
      at(error, &Repairer::putOnBothSides);
      at(*earlier, &Repairer::putOnBothSides);
    } else if (says(error, "reference to __host__ function '~") && !error.notes.empty()) {
      at(error.notes.back(), &Repairer::putDestructorOnBothSides);
    } else if (says(error, "reference to __host__") && says(error, "in __host__ __device__ function")) {
      at(error, &Repairer::keepFromDevice);
    } else if (says(error, "reference to __device__") && says(error, "in __host__ __device__ function")) {
      at(error, &Repairer::keepFromHost);
    } else if (says(error, "variable-sized object may not be initialized")) {
      at(error, &Repairer::zeroArray);
    } else if (says(error, "arithmetic on a pointer to void")) {
      at(error, &Repairer::countInBytes);
    } else if (says(error, "cast from pointer to smaller type")) {
      at(error, &Repairer::castInTwoSteps);
    } else if (says(error, "cannot jump from switch statement")) {
      for (const Diagnostic& note : error.notes) {
        if (note.message == "jump bypasses variable initialization") at(note, &Repairer::assignAfterDeclaring);
      }
    }
  }

 private:
  /// Mends the token that `place` points at, if that is in this file.
  void at(const Diagnostic& place, void (Repairer::*mend)(size_t)) {
    if (!isSameFile(place.path, path_)) return;
    size_t lineStart = 0;
    for (unsigned line = 1; line < place.line; ++line) {
      lineStart = source_.find('\n', lineStart) + 1;
      if (lineStart == 0) return;
    }
    const auto token = std::ranges::find(tokens_, lineStart + place.column - 1, &SourceToken::offset);
    if (token != tokens_.end()) (this->*mend)(token - tokens_.begin());
  }

  /// Once only, so that an error which this does not mend ends the attempts.
  void insertBefore(size_t i, std::string_view word) {
    if (text(i - 1) != word && text(i) != word) replacements_[i] = fmt::format("{} {}", word, text(i));
  }

  /// To nvcc a function is on every side that any of its declarations names. To clang they declare different functions.
  void putOnBothSides(size_t name) { insertBefore(startOfName(name + 1), "__WARPSCOPE_BOTH_SIDES"); }

  /// Clang forgets the sides of a destructor that is defined outside its class.
  void putDestructorOnBothSides(size_t name) {
    const size_t tilde = text(name) == "~" ? name : name - 1;
    if (text(tilde) == "~" && startOfName(tilde + 1) != tilde) putOnBothSides(tilde);
  }

  /// Clang checks an inline function's calls only on a side that uses it, which is all that nvcc insists on.
  void keepFromDevice(size_t call) { makeInline(call, "__WARPSCOPE_INLINE_ON_DEVICE"); }
  void keepFromHost(size_t call) { makeInline(call, "__WARPSCOPE_INLINE_ON_HOST"); }

  void makeInline(size_t call, std::string_view word) {
    size_t start = startOfDefinitionAround(call);
    if (text(start) == "extern" && text(start + 1).starts_with('"')) start += 2;
    if (text(start) == "template" && text(start + 2) == ">") start += 3;
    if (start < call && !isOneOf(text(start), {"template", "struct", "class", "union", "typedef"})) {
      insertBefore(start, word);
    }
  }

  /// Of the definition in a namespace, or in none, that holds `inside`.
  size_t startOfDefinitionAround(size_t inside) const {
    size_t start = 0;
    for (size_t i = 0; i < inside; ++i) {
      if (tokens_[i].directive != 0) {
        if (start == i) ++start;
        continue;
      }
      const bool opensScope = text(i) == "{" && (text(start) == "namespace" || text(i - 1).starts_with('"'));
      if (text(i) == "{" && !opensScope) i = next(i + 1, {"}"});
      // A constructor's initialisers may have braces too.
      const bool endsBody = text(i) == "}" && !isOneOf(text(i + 1), {",", "{"});
      if (i < inside && (opensScope || endsBody || text(i) == ";")) start = i + 1;
    }
    return start;
  }

  /// `int a[n] = {0}` gets a second declarator, whose initialiser clears the first.
  void zeroArray(size_t length) {
    if (text(length - 1) != "[") return;
    size_t name = length - 2;
    for (int depth = 0; name < length && (depth > 0 || text(name) == "]"); --name) {
      depth += text(name) == "]" ? 1 : text(name) == "[" ? -1 : 0;
    }
    if (name >= length) return;
    size_t first = name + 1;
    std::string element;
    for (; text(first) == "["; first = next(first + 1, {"]"}) + 1) element += "[0]";
    const size_t open = text(first) == "=" ? first + 1 : first, close = next(open + 1, {"}"});
    if (element.empty() || text(open) != "{" || close == tokens_.size()) return;
    for (size_t i = open; i < close; ++i) {
      if (!isOneOf(text(i), {"{", "}", ",", ".", "0", "0f", "f", "false", "NULL", "nullptr"})) return;
    }
    for (size_t i = first; i <= close; ++i) replacements_[i] = "";
    replacements_[first] = fmt::format(", __WARPSCOPE_ZERO({0}, {0}{1})", text(name), element);
  }

  /// GCC takes `void` to be one byte long.
  void countInBytes(size_t sign) {
    if (!isOneOf(text(sign), {"+", "-"}) || text(sign + 1) == text(sign)) return;
    if (text(sign + 1) == "=") {
      replacements_[sign + 1] = "= __warpscope_bytes() =";
    } else {
      replacements_[sign] = fmt::format("+ __warpscope_bytes() {}", text(sign));
    }
  }

  void castInTwoSteps(size_t open) {
    const size_t close = next(open + 1, {")"});
    if (text(open) == "(" && close < tokens_.size()) replacements_[close] = ")(size_t)";
  }

  /// A `case` may jump past `int x; x = 1;`, and in nvcc's device code past `int x = 1;` too.
  void assignAfterDeclaring(size_t name) {
    if (text(name + 1) != "=" || isOneOf(text(name - 1), {"auto", "&"}) || text(next(name, {",", ";"})) != ";") return;
    replacements_[name] = fmt::format("{0}; {0}", text(name));
    // What a pointer points at stays constant.
    for (size_t i = name - 1; i < name && tokens_[i].isWord(); --i) {
      if (text(i) == "const") replacements_[i] = "";
    }
  }

  const std::string& path_;
};

}  // namespace

std::string repairErrors(const SourceFile& file, const std::vector<CompileError>& errors) {
  Repairer repairer(file);
  for (const CompileError& error : errors) repairer.repair(error);
  return repairer.withReplacements();
}

}  // namespace warpscope
