#include "sim/ptx/source_variables.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "sim/base/text.hpp"
#include "sim/ptx/notes.hpp"

namespace warpscope::ptx {
namespace {

constexpr std::string_view kSourceNote = "//@source ";
constexpr size_t kMostTerms = 64, kDeepestType = 32;

/// The words of one comment.
class NoteWords {
 public:
  explicit NoteWords(std::string_view text) : rest_(text) {}

  std::string_view next(char separator = ' ') { return takeWord(rest_, separator); }
  uint64_t number() { return numberIn(next()).value_or(0); }
  std::string_view rest() const { return rest_; }

  static std::optional<int64_t> numberIn(std::string_view word) {
    int64_t value = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    return error == std::errc() && end == word.data() + word.size() ? std::optional(value) : std::nullopt;
  }

 private:
  std::string_view rest_;
};

void forEachNote(std::string_view text, const std::function<void(NoteWords)>& visit) {
  for (size_t at = 0; (at = text.find(kSourceNote, at)) != std::string_view::npos;) {
    at += kSourceNote.size();
    visit(NoteWords(text.substr(at, text.find('\n', at) - at)));
  }
}

SourceType::Kind typeKindNamed(std::string_view name) {
  constexpr std::string_view kNames[] = {"",     "signed",  "unsigned",  "float", "bfloat",
                                         "bool", "pointer", "reference", "array", "struct"};
  return static_cast<SourceType::Kind>((std::ranges::find(kNames, name) - kNames) % std::size(kNames));
}

/// Comments are input like any other, so they may describe a type that holds itself.
bool isWellFounded(const SourceType& type, size_t depth, std::set<const SourceType*>& checked) {
  if (checked.contains(&type)) return true;
  if (depth == kDeepestType) return false;
  const auto holds = [&](const SourceType* part) { return isWellFounded(*part, depth + 1, checked); };
  const auto fits = [&](const SourceType::Member& member) { return holds(member.type); };
  const bool endsAtName = type.holdsAddress() && type.element->kind == SourceType::Kind::Struct;
  if (!std::ranges::all_of(type.members, fits) || (!endsAtName && type.element != nullptr && !holds(type.element)))
    return false;
  checked.insert(&type);
  return true;
}

/// An instruction as it stands in the text, which a composite one has several of the plan's for.
struct Statement {
  const char* position;
  const Instruction *first, *last;
};

std::vector<Statement> statementsOf(const FunctionPlan& function, std::string_view unit) {
  std::vector<Statement> statements;
  for (const Instruction& instruction : function.body) {
    if (!offsetInUnit(instruction, unit)) continue;
    const char* position = instruction.spelling.data();
    if (instruction.partOf && !statements.empty() && statements.back().position == position) {
      statements.back().last = &instruction;
    } else if (!instruction.synthetic || instruction.partOf) {
      statements.push_back({position, &instruction, &instruction});
    }
  }
  return statements;
}

/// The parser keeps no names of registers, but they stand in a statement in the order of its operands.
std::map<std::string_view, uint32_t> registersNamedIn(const std::vector<Statement>& statements, std::string_view unit) {
  std::map<std::string_view, uint32_t> registers;
  for (const Statement& statement : statements) {
    if (statement.first->partOf) continue;
    std::string_view text = unit.substr(statement.position - unit.data());
    text = text.substr(0, text.find(';'));
    std::vector<std::string_view> names;
    for (size_t at = 0; (at = text.find('%', at)) != std::string_view::npos;) {
      const size_t end = std::min(text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789", at + 1), text.size());
      if (text[end - 1] >= '0' && text[end - 1] <= '9') names.push_back(text.substr(at, end - at));
      at = end;
    }
    std::vector<uint32_t> indices;
    for (const Operand& operand : statement.first->operands)
      operand.forEachRegister([&](uint32_t index) { indices.push_back(index); });
    for (size_t i = 0; names.size() == indices.size() && i < names.size(); ++i) registers.emplace(names[i], indices[i]);
  }
  return registers;
}

std::optional<FormulaTerm> termOf(std::string_view word, const std::map<std::string_view, uint32_t>& registers) {
  using enum FormulaTerm::Kind;
  constexpr std::string_view kOperators[] = {"+",   "-",  "*",  "/",  "mod", "&",  "|", "^", "<<",
                                             ">>>", ">>", "==", "!=", "<",   "<=", ">", ">="};
  if (const auto found = registers.find(word); found != registers.end()) return FormulaTerm{Register, found->second};
  if (const auto number = NoteWords::numberIn(word)) return FormulaTerm{Number, *number};
  if (std::ranges::count(kOperators, word) != 0) return FormulaTerm{Operator, 0, word};
  const int64_t bits = word.empty() ? 0 : NoteWords::numberIn(word.substr(1)).value_or(0);
  if (bits < 1 || bits > 64) return std::nullopt;
  if (word[0] == 'f' && (bits == 32 || bits == 64)) return FormulaTerm{Float, bits};
  if (word[0] == 's' || word[0] == 'u') return FormulaTerm{word[0] == 's' ? Signed : Unsigned, bits};
  return std::nullopt;
}

std::vector<FormulaTerm> formulaIn(NoteWords words, const std::map<std::string_view, uint32_t>& registers,
                                   const Function& function) {
  using enum FormulaTerm::Kind;
  std::vector<FormulaTerm> formula;
  size_t depth = 0;
  while (!words.rest().empty() && formula.size() < kMostTerms) {
    const std::optional<FormulaTerm> term = termOf(words.next(), registers);
    if (!term || (term->kind == Register && function.registers[term->value].bits() > kB64.bits())) return {};
    const size_t operands = term->kind == Operator ? 2 : term->kind > Operator ? 1 : 0;
    if (depth < operands) return {};
    depth = depth - operands + 1;
    formula.push_back(*term);
  }
  if (depth != 1 || !words.rest().empty()) formula.clear();
  return formula;
}

}  // namespace

/// Reads the comments of one unit.
class SourceVariables::Reader {
 public:
  Reader(SourceVariables& result, const KernelPlan& plan, const Program::Unit& unit)
      : result_(result), plan_(plan), unit_(unit) {
    forEachNote(unit.text, [&](NoteWords words) { readDescription(words); });
    std::set<const SourceType*> checked;
    for (const auto& [number, type] : types_) {
      if (!isWellFounded(*type, 0, checked)) *type = {.bytes = type->bytes};
    }
  }

  void readFunction(const FunctionPlan& function) {
    const std::string_view text = unit_.text;
    const std::vector<Statement> statements = statementsOf(function, text);
    if (statements.empty() || described_.empty()) return;
    const auto registers = registersNamedIn(statements, text);
    const size_t start = text.rfind("\n{\n", statements.front().position - text.data());
    if (start == std::string_view::npos) return;
    forEachNote(text.substr(start, statements.back().position - text.data() - start), [&](NoteWords words) {
      const std::string_view kind = words.next();
      const auto next = std::ranges::upper_bound(statements, kind.data(), std::less(), &Statement::position);
      const uint32_t variable = indexOf(words.number());
      if (variable == kNone) return;
      if (kind == "home") return readHome(words, variable, function);
      const bool isBefore = kind == "before";
      if (next == (isBefore ? statements.end() : statements.begin())) return;
      Assignment assignment{variable, static_cast<uint32_t>(words.number()), static_cast<uint32_t>(words.number()),
                            isBefore, formulaIn(words, registers, *function.source)};
      const uint64_t whole = result_.variables[variable].type->bytes;
      if (assignment.bytes == 0) assignment.bytes = whole;
      if (assignment.bytes > sizeof(uint64_t)) assignment.formula.clear();
      if (assignment.bytes != 0 && uint64_t{assignment.offset} + assignment.bytes <= whole)
        result_.assignments_[isBefore ? next->first : next[-1].last].push_back(std::move(assignment));
    });
  }

  const SourceType* typeOfSymbol(std::string_view symbol) const {
    const auto found = typesOfSymbols_.find(symbol);
    return found == typesOfSymbols_.end() ? nullptr : found->second;
  }

 private:
  SourceType& typeNumbered(uint64_t number) {
    SourceType*& type = types_[number];
    if (type == nullptr) type = &result_.types_.emplace_back();
    return *type;
  }

  void readDescription(NoteWords words) {
    const std::string_view kind = words.next();
    if (kind == "type") {
      SourceType& type = typeNumbered(words.number());
      type.kind = typeKindNamed(words.next());
      type.bytes = words.number();
      const SourceType& element = typeNumbered(words.number());
      if (type.holdsAddress() || type.kind == SourceType::Kind::Array) type.element = &element;
      type.name = words.rest();
      if (type.holdsAddress() && type.bytes != sizeof(uint64_t)) type.kind = SourceType::Kind::Unknown;
    } else if (kind == "member") {
      SourceType& type = typeNumbered(words.number());
      const uint64_t offset = words.number();
      const SourceType& own = typeNumbered(words.number());
      type.members.push_back({std::string(words.rest()), offset, &own});
    } else if (kind == "variable") {
      const uint64_t number = words.number();
      described_[number] = words.rest();
    } else if (kind == "global") {
      const std::string_view symbol = words.next();
      typesOfSymbols_[symbol] = &typeNumbered(words.number());
    }
  }

  /// Only the variables of the kernel's own functions are taken in.
  uint32_t indexOf(uint64_t number) {
    const auto described = described_.find(number);
    if (described == described_.end()) return kNone;
    const auto [entry, isNew] = indices_.try_emplace(number, result_.variables.size());
    if (!isNew) return entry->second;
    NoteWords words(described->second);
    SourceVariable& variable = result_.variables.emplace_back();
    variable.type = &typeNumbered(words.number());
    variable.argument = words.number();
    variable.firstLine = words.number();
    variable.lastLine = words.number();
    variable.name = words.next();
    variable.function = words.next('\t');
    variable.file = words.rest();
    return entry->second;
  }

  void readHome(NoteWords words, uint32_t variable, const FunctionPlan& function) {
    const std::string_view symbol = words.next();
    const uint64_t offset = words.number();
    SourceVariable& source = result_.variables[variable];
    for (const auto* places : {&function.frameOffsets, &plan_.parameterOffsets}) {
      for (const auto& [index, start] : *places) {
        const Variable& storage = plan_.program->variables[index];
        if (storage.symbol != symbol || offset > storage.size || source.type->bytes > storage.size - offset) continue;
        result_.homes.push_back({variable, static_cast<uint32_t>(&function - plan_.functions.data()), index,
                                 static_cast<uint32_t>(offset)});
        if (places == &plan_.parameterOffsets) source.firstLine = source.lastLine = 0;
        return;
      }
    }
  }

  SourceVariables& result_;
  const KernelPlan& plan_;
  const Program::Unit& unit_;
  std::map<uint64_t, SourceType*> types_;
  std::map<uint64_t, std::string_view> described_;
  std::map<uint64_t, uint32_t> indices_;
  std::map<std::string_view, const SourceType*> typesOfSymbols_;
};

SourceVariables::SourceVariables(const KernelPlan& plan) {
  const Program& program = *plan.program;
  std::map<uint32_t, Reader> readers;
  for (const FunctionPlan& function : plan.functions) {
    const uint32_t unit = function.source->unit;
    readers.try_emplace(unit, *this, plan, program.units[unit]).first->second.readFunction(function);
  }

  const Function& kernel = *plan.functions.front().source;
  for (uint32_t position = 0; position < kernel.parameters.size(); ++position) {
    const uint32_t storage = kernel.parameters[position].index;
    const std::string& name = program.variables[storage].name;
    if (name.empty() || name.starts_with("__") || std::ranges::count(homes, storage, &Home::storage) != 0) continue;
    homes.push_back({static_cast<uint32_t>(variables.size()), 0, storage});
    variables.push_back({.name = name, .type = &guessTypeOfArgument(plan, position, types_), .argument = position + 1});
  }

  for (uint32_t index = 0; index < program.variables.size(); ++index) {
    const Variable& storage = program.variables[index];
    const bool isInModule = storage.defined && (storage.space == Space::Global || storage.space == Space::Constant);
    if (!isInModule && !plan.sharedArrayOf.contains(index)) continue;
    const SourceType*& type = typesOfStorage[index];
    for (const auto& [unit, reader] : readers) {
      if (type == nullptr) type = reader.typeOfSymbol(storage.symbol);
    }
    // An argument that points to shared memory has become an array of its name.
    const auto argument = std::ranges::find_if(homes, [&](const Home& home) {
      const SourceVariable& variable = variables[home.variable];
      return !isInModule && variable.firstLine == 0 && variable.name == sourceName(storage);
    });
    if (argument != homes.end()) {
      SourceVariable& variable = variables[argument->variable];
      if (variable.type->holdsAddress())
        type = &types_.emplace_back(
            SourceType{.kind = SourceType::Kind::Array, .bytes = storage.size, .element = variable.type->element});
      variable.firstLine = kNone;
      homes.erase(argument);
    }
    if (type == nullptr) type = &guessTypeOfVariable(plan, index, types_);
  }
}

std::span<const Assignment> SourceVariables::assignmentsAt(const Instruction& instruction) const {
  const auto found = assignments_.find(&instruction);
  return found == assignments_.end() ? std::span<const Assignment>() : found->second;
}

std::vector<uint32_t> SourceVariables::visibleAt(const Program& program, const Instruction& instruction) const {
  std::map<std::string_view, uint32_t> byName;
  for (uint32_t at = instruction.location; at != 0; at = program.inlinedAt[at]) {
    const SourceLocation& where = program.locations[at];
    const std::string_view file = std::string_view(where.file).substr(where.file.rfind('/') + 1);
    std::map<std::string_view, uint32_t> here;
    for (uint32_t index = 0; index < variables.size(); ++index) {
      const SourceVariable& variable = variables[index];
      if (where.line < variable.firstLine || where.line > variable.lastLine || variable.file != file) continue;
      uint32_t& innermost = here.try_emplace(variable.name, index).first->second;
      if (variable.firstLine > variables[innermost].firstLine) innermost = index;
    }
    byName.merge(here);
  }
  for (uint32_t index = 0; index < variables.size(); ++index) {
    if (variables[index].firstLine == 0) byName.emplace(variables[index].name, index);
  }
  std::vector<uint32_t> visible;
  visible.reserve(byName.size());
  for (const auto& [name, index] : byName) visible.push_back(index);
  const auto place = [&](uint32_t index) {
    return std::tuple(variables[index].firstLine, variables[index].argument, index);
  };
  std::ranges::sort(visible, {}, place);
  return visible;
}

}  // namespace warpscope::ptx
