#include "sim/ptx/parser/function_parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "sim/base/error.hpp"
#include "sim/ptx/composites/composites.hpp"
#include "sim/ptx/parser/constants.hpp"
#include "sim/ptx/parser/operand_checks.hpp"

namespace warpscope::ptx {
namespace {

constexpr size_t kDeepestScope = 256;
constexpr unsigned kDeepestOperand = 3;
constexpr std::string_view kVectorFields = "xyzw";

bool isSpecialRegister(std::string_view name) {
  static constexpr std::string_view kStems[] = {
      "%tid",        "%ntid",      "%ctaid",        "%nctaid",        "%laneid",       "%lanemask_",
      "%warpid",     "%nwarpid",   "%smid",         "%nsmid",         "%gridid",       "%clock",
      "%envreg",     "%pm",        "%globaltimer",  "%cluster",       "%ncluster",     "%is_explicit_cluster",
      "%total_smem", "%aggr_smem", "%dynamic_smem", "%reserved_smem", "%current_graph"};
  return std::ranges::any_of(kStems, [&](std::string_view stem) { return name.starts_with(stem); });
}

Operand reservedSharedOf(Program& program) {
  constexpr size_t kScratchBytes = 384;
  Operand& scratch = program.visible[std::string(kReservedShared)];
  if (scratch.index == kNone) {
    scratch = {.kind = Operand::Variable, .index = static_cast<uint32_t>(program.variables.size())};
    program.variables.push_back({.symbol = std::string(kReservedShared),
                                 .space = Space::Shared,
                                 .size = kScratchBytes,
                                 .alignment = 16,
                                 .defined = true});
  }
  return scratch;
}

/// Gives every call the same three operands, and drops its prototype.
void normalizeCall(std::vector<Operand>& operands) {
  if (operands.empty() || !operands[0].is(Operand::List)) operands.insert(operands.begin(), {.kind = Operand::List});
  if (operands.size() > 2 && !operands[2].is(Operand::List)) operands.resize(2);
  operands.resize(3, {.kind = Operand::List});
}

}  // namespace

FunctionParser::FunctionParser(Lexer& lexer, LineTable& lines, Program& program, Function& function,
                               InstructionJudge* judge)
    : lexer_(lexer), lines_(lines), program_(program), function_(function), judge_(judge) {}

std::vector<Operand> FunctionParser::parseParameters() {
  std::vector<Operand> parameters;
  if (!lexer_.accept("(") || lexer_.accept(")")) return parameters;
  do {
    if (!function_.isKernel && lexer_.accept(".reg")) {
      parameters.push_back(declareRegister(parseDeclaredType(lexer_)));
      if (!parameters.back().is(Operand::Register)) lexer_.fail("a parameter must be a single register");
    } else {
      lexer_.expect(".param");
      parameters.push_back(declareVariable(Space::Parameter, parseDeclaredType(lexer_)));
    }
  } while (lexer_.accept(","));
  lexer_.expect(")");
  return parameters;
}

void FunctionParser::parseBody() {
  lines_.startFunction();
  lexer_.expect("{");
  while (!scopes_.empty()) parseStatement();
  // A function may run off its end, and a label may stand there.
  function_.body.push_back({.opcode = Opcode::Ret, .synthetic = true, .spelling = "ret", .location = lines_.current()});
}

void FunctionParser::parseStatement() {
  if (lexer_.accept(";")) return;
  if (lexer_.at("}")) return closeScope();
  if (lexer_.at(Token::Directive)) return parseDirective();
  if (lexer_.accept("{")) {
    if (scopes_.size() == kDeepestScope) lexer_.fail("blocks are nested too deeply");
    scopes_.emplace_back();
    return;
  }
  Instruction instruction{.location = lines_.current(), .ptxLine = lexer_.peek().line};
  if (lexer_.accept("@")) instruction.guard = parseOperand();
  instruction.spelling = lexer_.expect(Token::Word, "an instruction");
  if (!instruction.guard && lexer_.accept(":")) return parseLabel(instruction.spelling);
  parseInstruction(std::move(instruction));
}

void FunctionParser::parseDirective() {
  if (lexer_.accept(".loc")) return lines_.parseLocation(lexer_);
  if (lexer_.accept(".file")) return lines_.parseFile(lexer_);
  if (lexer_.accept(".pragma")) return lexer_.skipPast(";");

  const auto space = acceptSpace(lexer_);
  if (!space && !lexer_.accept(".reg")) lexer_.failExpecting("a declaration or an instruction");
  const DeclaredType declared = parseDeclaredType(lexer_);
  do {
    if (lexer_.peekFurther().text == "<") {
      declareRange(space, declared.type);
    } else {
      space ? declareVariable(*space, declared) : declareRegister(declared);
    }
  } while (lexer_.accept(","));
  lexer_.expect(";");
}

void FunctionParser::parseLabel(std::string_view name) {
  Operand label{.kind = Operand::Label, .index = static_cast<uint32_t>(function_.body.size())};
  if (lexer_.accept(".callprototype") || lexer_.accept(".calltargets")) return lexer_.skipPast(";");
  if (lexer_.accept(".branchtargets")) label = parseParts(Operand::List, ";", 0);
  if (!scopes_.back().labels.emplace(name, label).second) lexer_.fail(fmt::format("'{}' is defined twice", name));
}

void FunctionParser::parseInstruction(Instruction instruction) {
  instruction.operands = parseParts(Operand::List, ";", 0).parts;
  if (const InstructionForm* form = decode(instruction)) {
    if (form->opcode == Opcode::Call) normalizeCall(instruction.operands);
    if (const auto fault = faultInOperands(instruction, *form, function_)) lexer_.failAt(instruction.ptxLine, *fault);
    requireAssemblable(instruction);
    if (isComposite(instruction)) return expandComposite(std::move(instruction));
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      const Operand& operand = instruction.operands[i];
      if (operand.is(Operand::Label)) scopes_.back().labelUses.push_back({function_.body.size(), i});
      if (operand.is(Operand::Function) && form->opcode != Opcode::Call) {
        program_.functions[operand.index].addressTaken = true;
      }
    }
  } else {
    requireAssemblable(instruction);
    instruction.operands.clear();
  }
  function_.body.push_back(std::move(instruction));
}

void FunctionParser::requireAssemblable(const Instruction& instruction) const {
  if (judge_ == nullptr) return;
  if (const auto fault = judge_->faultIn(instruction, function_)) lexer_.failAt(instruction.ptxLine, *fault);
}

void FunctionParser::expandComposite(Instruction composite) {
  const std::string definition = definitionOf(composite, function_);
  if (definition.empty()) {
    composite.opcode = Opcode::Unsupported;
    composite.operands.clear();
    function_.body.push_back(std::move(composite));
    return;
  }
  Lexer lexer(program_.definitions.emplace_back(
      fmt::format(".reg .pred %p<8>; .reg .b16 %h<8>; .reg .b32 %r<8>; .reg .b64 %d<8>; {} {} done: }}",
                  composite.guard ? "@!$guard bra done;" : "", definition)));
  FunctionParser parser(lexer, lines_, program_, function_);
  std::deque<std::string> names;
  const auto bind = [&](std::string name, const Operand& operand) {
    parser.scopes_.back().names[names.emplace_back(std::move(name))] = operand;
  };
  if (composite.guard) bind("$guard", *composite.guard);
  for (size_t i = 0; i < composite.operands.size(); ++i) {
    const Operand& operand = composite.operands[i];
    bind(fmt::format("${}", i), operand);
    for (size_t part = 0; part < operand.parts.size(); ++part)
      bind(fmt::format("${}_{}", i, part), operand.parts[part]);
  }

  const size_t first = function_.body.size();
  try {
    while (!parser.scopes_.empty()) parser.parseStatement();
  } catch (const InputError&) {
    lexer_.failAt(composite.ptxLine, fmt::format("'{}' cannot take these operands", composite.spelling));
  }
  // It counts as one instruction, and reports call all of it by the name that the program used.
  for (size_t i = first; i < function_.body.size(); ++i) {
    Instruction& part = function_.body[i];
    part.synthetic = i != first + (composite.guard ? 1 : 0);
    part.spelling = composite.spelling;
    part.ptxLine = composite.ptxLine;
    part.partOf = composite.opcode;
  }
}

void FunctionParser::resolveLabel(Operand& use, const Scope& scope) {
  const auto found = scope.labels.find(use.name);
  if (use.is(Operand::Label) && use.index == kNone && found != scope.labels.end()) use = found->second;
  for (Operand& target : use.parts) {
    const auto label = scope.labels.find(target.name);
    if (target.index == kNone && label != scope.labels.end()) target.index = label->second.index;
  }
}

void FunctionParser::closeScope() {
  const Scope scope = std::move(scopes_.back());
  scopes_.pop_back();
  const auto isPlaced = [](const Operand& label) { return label.is(Operand::Label) && label.index != kNone; };
  for (const LabelUse& use : scope.labelUses) {
    Instruction& instruction = function_.body[use.instruction];
    Operand& operand = instruction.operands[use.operand];
    resolveLabel(operand, scope);
    const bool isTable = !operand.parts.empty() && std::ranges::all_of(operand.parts, isPlaced);
    if (instruction.opcode == Opcode::Brx ? isTable : isPlaced(operand)) continue;
    if (scopes_.empty()) lexer_.failAt(instruction.ptxLine, "the branch's target is not defined");
    scopes_.back().labelUses.push_back(use);
  }
  lexer_.take();
}

Operand FunctionParser::newRegister(Type type) {
  function_.registers.push_back(type);
  return {.kind = Operand::Register, .index = static_cast<uint32_t>(function_.registers.size() - 1)};
}

void FunctionParser::declareRange(std::optional<Space> space, Type type) {
  const std::string_view name = lexer_.expect(Token::Word, "a name");
  lexer_.expect("<");
  scopes_.back().ranges[name] = {type, lexer_.expectCount("a number of registers"), space};
  lexer_.expect(">");
}

Operand FunctionParser::declareRegister(const DeclaredType& declared) {
  const std::string_view name = lexer_.expect(Token::Word, "a register's name");
  if (declared.vectorSize == 1) return scopes_.back().names[name] = newRegister(declared.type);
  Operand vector{.kind = Operand::Vector};
  for (unsigned i = 0; i < declared.vectorSize; ++i) vector.parts.push_back(newRegister(declared.type));
  return scopes_.back().names[name] = vector;
}

Operand FunctionParser::declareVariable(Space space, const DeclaredType& declared) {
  const std::string_view name = lexer_.peek().text;
  Variable variable = parseVariable(lexer_, space, declared, [&](std::string_view other) {
    const auto found = lookUp(other);
    if (!found || !(found->is(Operand::Variable) || found->is(Operand::Function))) {
      lexer_.fail(fmt::format("'{}' is not a variable or a function", other));
    }
    return *found;
  });
  variable.isDeclaredInKernel = function_.isKernel;
  return addVariable(name, std::move(variable), scopes_.back());
}

Operand FunctionParser::addVariable(std::string_view name, Variable variable, Scope& scope) {
  program_.variables.push_back(std::move(variable));
  const auto index = static_cast<uint32_t>(program_.variables.size() - 1);
  return scope.names[name] = {.kind = Operand::Variable, .index = index};
}

std::optional<Operand> FunctionParser::lookUp(std::string_view name) {
  const size_t stem = name.find_last_not_of("0123456789") + 1;
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
    if (const auto found = scope->names.find(name); found != scope->names.end()) return found->second;
    const auto range = scope->ranges.find(name.substr(0, stem));
    if (range != scope->ranges.end() && integerLiteral(name.substr(stem)).value_or(~0ULL) < range->second.count) {
      const auto& [type, count, space] = range->second;
      if (!space) return scope->names[name] = newRegister(type);
      Variable variable{
          .symbol = std::string(name), .space = *space, .type = type, .size = type.bytes(), .defined = true};
      variable.alignment = type.bytes();
      return addVariable(name, std::move(variable), *scope);
    }
  }
  const Symbols& symbols = program_.units.back().symbols;
  if (const auto found = symbols.find(name); found != symbols.end()) return found->second;
  return std::nullopt;
}

Operand FunctionParser::parseNamed() {
  const Token token = lexer_.take();
  if (token.text == "_") return {};
  const std::string_view name = token.text.substr(0, token.text.find('.'));
  const std::string_view selector = token.text.substr(std::min(token.text.size(), name.size() + 1));

  std::optional<Operand> operand = lookUp(name);
  if (!operand) {
    if (name == kReservedShared) return reservedSharedOf(program_);
    if (isSpecialRegister(name)) return {.kind = Operand::Special, .name = token.text};
    return {.kind = Operand::Label, .name = token.text};
  }
  if (operand->is(Operand::Vector) && !selector.empty()) {
    const size_t field = kVectorFields.find(selector);
    if (field >= operand->parts.size()) lexer_.failAt(token.line, fmt::format("'{}' has no such field", name));
    return operand->parts[field];
  }
  if (!selector.empty()) operand->name = selector;
  if (lexer_.at("+") || lexer_.at("-")) operand->value = parseConstant(lexer_).value;
  return *operand;
}

Operand FunctionParser::parseParts(Operand::Kind kind, std::string_view close, unsigned depth) {
  Operand whole{.kind = kind};
  if (lexer_.accept(close)) return whole;
  do {
    whole.parts.push_back(parseOperand(depth + 1));
  } while (lexer_.accept(","));
  lexer_.expect(close);
  return whole;
}

/// `vmad` can negate a register.
bool FunctionParser::acceptMinusBeforeName() {
  if (!lexer_.at("-")) return false;
  const Token name = lexer_.peekFurther();
  return name.kind == Token::Word && name.text != "WARP_SZ" && lexer_.accept("-");
}

Operand FunctionParser::parseOperand(unsigned depth) {
  if (depth > kDeepestOperand) lexer_.fail("an operand is nested too deeply");
  Operand operand;
  if (lexer_.accept("!") || acceptMinusBeforeName()) {
    operand = parseOperand(depth + 1);
    operand.negated = !operand.negated;
  } else if (lexer_.accept("[")) {
    operand = parseParts(Operand::Address, "]", depth);
    if (operand.parts.empty()) lexer_.fail("an address is empty");
    if (!operand.parts[0].is(Operand::Integer)) operand.value = std::exchange(operand.parts[0].value, 0);
  } else if (lexer_.accept("{")) {
    operand = parseParts(Operand::Vector, "}", depth);
  } else if (lexer_.accept("(")) {
    operand = parseParts(Operand::List, ")", depth);
  } else {
    operand = lexer_.at(Token::Word) && !lexer_.at("WARP_SZ") ? parseNamed() : parseConstant(lexer_);
  }
  if (lexer_.accept("|")) return {.kind = Operand::Pair, .parts = {operand, parseOperand(depth + 1)}};
  return operand;
}

}  // namespace warpscope::ptx
