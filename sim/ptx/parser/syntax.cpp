#include "sim/ptx/parser/syntax.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "sim/ptx/parser/spelling.hpp"
#include "sim/ptx/types.hpp"

namespace warpscope::ptx {
namespace {

struct SyntaxPlace {
  Words choices;
  bool isOptional;
};

struct SyntaxForm {
  std::vector<SyntaxPlace> modifiers, types;
  std::string_view operands;
};

struct MnemonicSyntax {
  std::vector<SyntaxForm> forms;
  std::set<std::string_view> words;
};

std::vector<SyntaxPlace> placesIn(std::string_view text) {
  std::vector<SyntaxPlace> places;
  for (const std::string_view place : splitAt(' ', text)) {
    const bool isOptional = place.starts_with('[');
    places.push_back({splitAt('|', isOptional ? place.substr(1, place.size() - 2) : place), isOptional});
  }
  return places;
}

std::map<std::string_view, MnemonicSyntax> readSyntaxTable() {
  struct Row {
    std::string_view mnemonics, modifiers, types, operands;
  };
  static constexpr Row kRows[] = {
#define SYNTAX(...) {__VA_ARGS__},
#include "sim/ptx/parser/syntax.inc"
#undef SYNTAX
  };
  std::map<std::string_view, MnemonicSyntax> table;
  for (const Row& row : kRows) {
    const SyntaxForm form{placesIn(row.modifiers), placesIn(row.types), row.operands};
    for (const std::string_view mnemonic : splitAt('|', row.mnemonics)) {
      MnemonicSyntax& syntax = table[mnemonic];
      syntax.forms.push_back(form);
      for (const auto* places : {&form.modifiers, &form.types}) {
        for (const SyntaxPlace& place : *places) syntax.words.insert(place.choices.begin(), place.choices.end());
      }
    }
  }
  return table;
}

/// How a name's modifiers differ from a form's.
struct Misfit {
  Words spare;
  std::vector<const SyntaxPlace*> empty;

  size_t size() const { return spare.size() + empty.size(); }
};

Misfit misfitOf(const SyntaxForm& form, Words modifiers) {
  Misfit misfit;
  for (const SyntaxPlace& place : form.modifiers) {
    const auto word = std::ranges::find_first_of(modifiers, place.choices);
    if (word != modifiers.end()) {
      modifiers.erase(word);
    } else if (!place.isOptional) {
      misfit.empty.push_back(&place);
    }
  }
  misfit.spare = std::move(modifiers);
  return misfit;
}

std::string describeMisfit(std::string_view spelling, const Misfit& misfit) {
  if (!misfit.spare.empty()) return fmt::format("'{}' cannot have .{} in this form", spelling, misfit.spare.front());
  const Words& choices = misfit.empty.front()->choices;
  return fmt::format("'{}' needs {}.{}", spelling, choices.size() > 1 ? "one of " : "", fmt::join(choices, ", ."));
}

}  // namespace

Syntax syntaxOf(std::string_view spelling) {
  static const std::map<std::string_view, MnemonicSyntax> kTable = readSyntaxTable();
  Words modifiers, types;
  const std::string_view mnemonic = spelling.substr(0, spelling.find('.'));
  const auto known = kTable.find(mnemonic);
  if (known == kTable.end()) return {};
  for (const std::string_view word : splitAt('.', spelling.substr(mnemonic.size()))) {
    if (!known->second.words.contains(word)) return {};
    (typeNamed(word) ? types : modifiers).push_back(word);
  }

  Syntax syntax;
  std::optional<Misfit> nearest;
  for (const SyntaxForm& form : known->second.forms) {
    if (!std::ranges::equal(form.types, types, isAmong, &SyntaxPlace::choices)) continue;
    Misfit misfit = misfitOf(form, modifiers);
    if (misfit.size() == 0) syntax.signatures.push_back(form.operands);
    if (!nearest || misfit.size() < nearest->size()) nearest = std::move(misfit);
  }
  if (syntax.signatures.empty())
    syntax.fault = nearest ? describeMisfit(spelling, *nearest) : fmt::format("'{}' has the wrong types", spelling);
  return syntax;
}

}  // namespace warpscope::ptx
