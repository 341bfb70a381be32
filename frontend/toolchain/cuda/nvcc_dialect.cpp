#include "frontend/toolchain/cuda/nvcc_dialect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "frontend/toolchain/cuda/source_editor.hpp"

namespace warpscope {
namespace {

/// Doubles each `%` that names a register, as in `%laneid`, and not an operand. `%r1` could be either.
std::string escapeRegisters(std::string_view code, bool declaresRegisters) {
  const auto at = [&](size_t i) { return i < code.size() ? static_cast<unsigned char>(code[i]) : 0; };
  std::string escaped;
  for (size_t i = 0; i < code.size(); ++i) {
    escaped += code[i];
    if (code[i] != '%') continue;
    const bool isName = std::isalpha(at(i + 1)) != 0 || at(i + 1) == '_';
    const bool mayBeOperand = std::isdigit(at(i + 2)) != 0 || at(i + 2) == '[';
    if (at(i + 1) == '%') {
      escaped += code[++i];
    } else if (isName && (declaresRegisters || !mayBeOperand)) {
      escaped += '%';
    }
  }
  return escaped;
}

class Translator : SourceEditor {
 public:
  Translator(std::string_view source, DialectRepairs repairs) : SourceEditor(source), repairs_(repairs) {}

  std::string run() {
    if (repairs_.deviceLaunches) findWordsOfDeviceCode();
    for (size_t i = 0; i < tokens_.size(); ++i) {
      const std::string_view word = text(i);
      if (isOneOf(word, {"__global__", "__device__"})) noteDeviceFunction(i);
      if (isOneOf(word, {"__shared__", "__device__", "__constant__", "__managed__"})) translateAlignas(i);
      if (isOneOf(word, {"asm", "__asm__", "__asm"})) translateAssembly(i);
      if (word == "__shared__") translateShared(i);
      if (word == "unroll" && text(i - 1) == "pragma") dropStrayUnroll(i);
      if (word == "main" && text(i + 1) == "(") giveMainItsType(i);
      if (isTriple(i, "<") && text(i - 1) != "operator") translateLaunch(i);
    }
    return withReplacements();
  }

 private:
  bool isTriple(size_t i, std::string_view mark) const {
    return text(i) == mark && text(i + 1) == mark && text(i + 2) == mark;
  }

  void noteDeviceFunction(size_t qualifier) {
    const size_t body = next(qualifier, {"{", ";", "="});
    if (text(body) != "{" || tokens_[body].directive != tokens_[qualifier].directive) return;
    if (text(qualifier - 1) == "__host__" || text(qualifier + 1) == "__host__") return;
    deviceCodeEnd_ = std::max(deviceCodeEnd_, next(body + 1, {"}"}));
  }

  void findWordsOfDeviceCode() {
    for (size_t i = 0; i < tokens_.size(); ++i) {
      if (isOneOf(text(i), {"__global__", "__device__"})) noteDeviceFunction(i);
      if (tokens_[i].directive == 0) onlyInDeviceCode_.try_emplace(text(i), true).first->second &= i < deviceCodeEnd_;
    }
    deviceCodeEnd_ = 0;
  }

  /// So is the body of a macro that only device code uses.
  bool isDeviceCode(size_t i) const {
    if (i < deviceCodeEnd_ || tokens_[i].directive == 0) return i < deviceCodeEnd_;
    while (i > 0 && tokens_[i - 1].directive == tokens_[i].directive) --i;
    const auto use = onlyInDeviceCode_.find(text(i + 2));
    return text(i + 1) == "define" && use != onlyInDeviceCode_.end() && use->second;
  }

  /// Clang takes `alignas` only in front of a declaration, and `_Alignas` anywhere in it.
  void translateAlignas(size_t qualifier) {
    size_t first = qualifier;
    while (first > 0 && isOneOf(text(first - 1), {"extern", "static", "volatile", "const"})) --first;
    for (size_t i = first; i < tokens_.size() && tokens_[i].isWord(); ++i) {
      if (text(i) == "alignas") replacements_[i] = "_Alignas";
    }
  }

  /// nvcc only warns of a `#pragma unroll` that no loop follows. A macro's name may hide one.
  void dropStrayUnroll(size_t pragma) {
    size_t after = pragma;
    while (after < tokens_.size() && tokens_[after].directive == tokens_[pragma].directive) ++after;
    const bool mayBeLoop = isOneOf(text(after), {"for", "while", "do", "#"}) ||
                           (text(after + 1) == "(" && text(next(after + 2, {")"}) + 1) != ";" && text(after) != "if");
    if (!mayBeLoop) replacements_[pragma] = "";
  }

  void giveMainItsType(size_t name) {
    const bool startsDeclaration = name == 0 || isOneOf(text(name - 1), {";", "}"}) || tokens_[name - 1].directive != 0;
    const bool isDefinition = text(next(name + 2, {")"}) + 1) == "{";
    if (startsDeclaration && isDefinition && text(name - 1) != "endif" && tokens_[name].directive == 0) {
      replacements_[name] = "int main";
    }
  }

  void translateAssembly(size_t keyword) {
    size_t open = keyword + 1;
    while (isOneOf(text(open), {"volatile", "__volatile__"})) ++open;
    if (text(open) != "(") return;
    const size_t end = next(open + 1, {":", ")"});
    if (end == tokens_.size()) return;
    const bool declaresRegisters = source_.find(".reg") != std::string_view::npos;
    for (size_t i = open + 1; i < end; ++i) {
      if (!text(i).ends_with('"') || text(i).find('%') == std::string_view::npos) continue;
      replacements_[i] = escapeRegisters(text(i), declaresRegisters);
      // Only a statement with an operand list turns %% back into %.
      if (text(end) == ")") replacements_[end] = ":)";
    }
  }

  void translateShared(size_t qualifier) {
    for (const size_t beside : {qualifier - 1, qualifier + 1}) {
      if (text(beside) == "__device__") blankOut(beside);
    }
    const size_t end = next(qualifier, {";", "=", "{", "("});
    if (text(end) != ";") return;
    if (text(qualifier - 1) != "extern" && text(qualifier + 1) != "extern") {
      if (repairs_.sharedConstructors && qualifier < deviceCodeEnd_) bypassConstructors(qualifier, end);
      return;
    }
    // nvcc reads an extern array that has a size as an ordinary one.
    const size_t bracket = next(qualifier, {"[", ";"});
    if (text(bracket) != "[" || text(bracket + 1) != "]") {
      blankOut(text(qualifier - 1) == "extern" ? qualifier - 1 : qualifier + 1);
    }
  }

  /// `__shared__ T a[4];` becomes a typedef for T[4], and a reference `a` to raw shared storage of that size.
  void bypassConstructors(size_t qualifier, size_t end) {
    if (isOneOf(text(qualifier + 1), {"float", "double", "int", "unsigned", "char", "short", "long", "bool"})) return;
    std::string references = ";";
    int angles = 0;
    for (size_t i = qualifier; i < end; ++i) {
      if (text(i) == "[") i = next(i + 1, {"]"});
      angles += text(i) == "<" ? 1 : text(i) == ">" ? -1 : 0;
      if (i >= end || angles != 0 || !tokens_[i].isWord() || !isOneOf(text(i + 1), {"[", ",", ";"})) continue;
      replacements_[i] = fmt::format("__warpscope_{}", text(i));
      references += fmt::format(" {1}& {0} = *({{ __shared__ __warpscope_storage<{1}> {0}; ({1}*)&{0}; }});", text(i),
                                replacements_[i]);
    }
    for (const size_t beside : {qualifier - 1, qualifier + 1}) {
      if (text(beside) == "static") blankOut(beside);
    }
    replacements_[qualifier] = "typedef";
    replacements_[end] = references;
  }

  void translateLaunch(size_t open) {
    size_t close = open + 3;
    while (text(close = next(close, {">", ";"})) == ">" && !(isTriple(close, ">") && text(close + 3) != ">")) ++close;
    if (text(close) != ">") return;
    for (const size_t shape : {open + 3, next(open + 3, {","}) + 1}) {
      if (shape < close && text(shape) == "{") replacements_[shape] = "dim3{";
    }
    if (repairs_.deviceLaunches && isDeviceCode(open) && text(close + 3) == "(") {
      launchFromDevice(open, close);
    } else {
      // Editors like to split the brackets into `<< <` and `>> >`.
      replaceTriple(open, "<<<");
      replaceTriple(close, ">>>");
    }
  }

  void launchFromDevice(size_t open, size_t close) {
    const size_t name = startOfName(open);
    std::string arguments;
    for (size_t i = close + 4, end = next(i, {")"}); i < end; ++i) {
      if (tokens_[i].offset != tokens_[i - 1].end()) arguments += ' ';
      arguments += text(i);
    }
    replacements_[name] = fmt::format("__WARPSCOPE_KERNEL(({}), {}", arguments, text(name));
    replaceTriple(open, ")(");
    replaceTriple(close, ")");
  }

  void blankOut(size_t i) { replacements_[i] = std::string(text(i).size(), ' '); }

  void replaceTriple(size_t first, std::string_view with) {
    replacements_[first] = with;
    replacements_[first + 1] = replacements_[first + 2] = "";
  }

  DialectRepairs repairs_;
  std::map<std::string_view, bool> onlyInDeviceCode_;  ///< For each word outside the directives.
  size_t deviceCodeEnd_ = 0;  ///< The closing brace of the last function that is for the device only.
};

}  // namespace

DialectRepairs DialectRepairs::suggestedBy(std::string_view diagnostics) {
  const auto mentions = [&](std::string_view text) { return diagnostics.find(text) != std::string_view::npos; };
  return {.deviceLaunches = mentions("to __global__ function") || mentions("__cudaPushCallConfiguration"),
          .sharedConstructors = mentions("not supported for __shared__") ||
                                (mentions("__shared__") && mentions("no matching constructor"))};
}

std::string translateNvccDialect(std::string_view source, DialectRepairs repairs) {
  return Translator(source, repairs).run();
}

}  // namespace warpscope
