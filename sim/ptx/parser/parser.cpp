#include "sim/ptx/parser/parser.hpp"

#include <fmt/core.h>

#include <iterator>
#include <sstream>

#include "sim/ptx/note_calls.hpp"
#include "sim/ptx/parser/function_parser.hpp"

namespace warpscope::ptx {
namespace {

enum class Linkage { Private, External, Visible, Weak };

class UnitParser {
 public:
  explicit UnitParser(Program& program)
      : program_(program), symbols_(program.units.back().symbols), lexer_(program.units.back().text), lines_(program) {}

  Target parse() {
    judge_.target.isOfOwnCompiler = program_.units.back().text.find("//@warpscope architecture") != std::string::npos;
    if (!lexer_.at(".version")) lexer_.failExpecting("'.version'");
    const size_t firstVariable = program_.variables.size();
    while (!lexer_.at(Token::End)) parseDirective();
    lines_.finish();
    applyAnnotations(firstVariable);
    declareNotes(program_, program_.units.back().text);
    return judge_.target;
  }

 private:
  void parseDirective() {
    if (lexer_.accept(".version")) {
      parseVersion();
    } else if (lexer_.accept(".target")) {
      do parseTarget();
      while (lexer_.accept(","));
    } else if (lexer_.accept(".address_size")) {
      if (!lexer_.accept("64")) lexer_.fail("only 64-bit addresses are supported");
    } else if (lexer_.accept(".file")) {
      lines_.parseFile(lexer_);
    } else if (lexer_.accept(".section")) {
      lexer_.skipPast("}");
    } else if (lexer_.accept(".pragma")) {
      lexer_.skipPast(";");
    } else if (lexer_.accept(".alias")) {
      parseAlias();
    } else if (!lexer_.accept(";")) {
      parseDeclaration();
    }
  }

  void parseVersion() {
    const std::string text(lexer_.expect(Token::Number, "a version"));
    unsigned major = 0, minor = 0;
    char dot = 0;
    std::istringstream(text) >> major >> dot >> minor;
    judge_.target.version = 10 * major + minor;
  }

  void parseTarget() {
    const uint32_t line = lexer_.peek().line;
    const std::string_view word = lexer_.expect(Token::Word, "a target");
    readArchitecture(word, judge_.target);
    if (const auto fault = faultOnTarget(word, judge_.target)) lexer_.failAt(line, *fault);
  }

  void parseAlias() {
    const std::string alias(lexer_.expect(Token::Word, "a name"));
    lexer_.expect(",");
    symbols_[alias] = lookUp(lexer_.expect(Token::Word, "a name"));
  }

  void parseDeclaration() {
    const Linkage linkage = lexer_.accept(".extern")                             ? Linkage::External
                            : lexer_.accept(".visible")                          ? Linkage::Visible
                            : lexer_.accept(".weak") || lexer_.accept(".common") ? Linkage::Weak
                                                                                 : Linkage::Private;
    if (lexer_.at(".entry") || lexer_.at(".func")) return parseFunction(linkage);
    const auto space = acceptSpace(lexer_);
    if (!space || space == Space::Parameter) lexer_.failExpecting("a function, a variable or a directive");
    const DeclaredType declared = parseDeclaredType(lexer_);
    do parseModuleVariable(linkage, *space, declared);
    while (lexer_.accept(","));
    lexer_.expect(";");
  }

  void parseModuleVariable(Linkage linkage, Space space, const DeclaredType& declared) {
    // Declared first, because its initial value may be its own address.
    Variable& slot = declare(program_.variables, Operand::Variable, std::string(lexer_.peek().text), linkage);
    Variable variable = parseVariable(lexer_, space, declared, [&](std::string_view name) { return lookUp(name); });
    variable.defined = linkage != Linkage::External;
    keepDefinition(slot, std::move(variable), linkage);
  }

  void parseFunction(Linkage linkage) {
    Function function{.unit = static_cast<uint32_t>(program_.units.size() - 1),
                      .isKernel = lexer_.take().text == ".entry"};
    FunctionParser parser(lexer_, lines_, program_, function, &judge_);
    function.results = parser.parseParameters();
    function.symbol = lexer_.expect(Token::Word, "a function's name");
    Function& slot = declare(program_.functions, Operand::Function, function.symbol, linkage);
    function.parameters = parser.parseParameters();
    while (lexer_.at(Token::Directive) && parseTuningDirective(function)) {
    }
    function.defined = lexer_.at("{");
    if (function.defined) parser.parseBody();
    function.addressTaken = slot.addressTaken;
    keepDefinition(slot, std::move(function), linkage);
  }

  bool parseTuningDirective(Function& function) {
    if (const auto fault = faultOnTarget(lexer_.peek().text, judge_.target)) lexer_.fail(*fault);
    if (lexer_.accept(".maxntid")) {
      function.maxThreads = parseExtent().count();
    } else if (lexer_.accept(".reqntid")) {
      function.requiredBlock = parseExtent();
    } else if (lexer_.accept(".maxnreg")) {
      function.maxRegisters = lexer_.expectCount("a number of registers");
    } else if (lexer_.accept(".minnctapersm")) {
      function.minBlocksPerSm = lexer_.expectCount("a number of blocks");
    } else if (lexer_.accept(".reqnctapercluster")) {
      function.requiredCluster = parseExtent();
    } else if (lexer_.accept(".maxclusterrank")) {
      function.maxClusterBlocks = lexer_.expectCount("a number of blocks");
    } else if (lexer_.accept(".explicitcluster")) {
      function.needsCluster = true;
    } else if (lexer_.accept(".maxnctapersm")) {
      parseExtent();
    } else if (lexer_.accept(".pragma")) {
      lexer_.skipPast(";");
    } else {
      return lexer_.accept(".noreturn");
    }
    return true;
  }

  Dim3 parseExtent() {
    Dim3 extent{static_cast<uint32_t>(lexer_.expectCount("a size"))};
    if (lexer_.accept(",")) extent.y = lexer_.expectCount("a size");
    if (lexer_.accept(",")) extent.z = lexer_.expectCount("a size");
    return extent;
  }

  /// The entry that `name` stands for in this unit; an empty one if this is its first mention in the program.
  template <typename Entry>
  Entry& declare(std::deque<Entry>& entries, Operand::Kind kind, const std::string& name, Linkage linkage) {
    Operand& symbol = symbols_[name];
    if (symbol.index == kNone && linkage != Linkage::Private) symbol = program_.visible[name];
    if (symbol.index == kNone) {
      symbol = {.kind = kind, .index = static_cast<uint32_t>(entries.size())};
      entries.emplace_back();
    }
    if (!symbol.is(kind)) lexer_.fail(fmt::format("'{}' is both a variable and a function", name));
    if (linkage != Linkage::Private) program_.visible[name] = symbol;
    return entries[symbol.index];
  }

  /// The first definition stays. Compilers mark template kernels `.visible` in every unit that has them.
  template <typename Entry>
  void keepDefinition(Entry& slot, Entry entry, Linkage linkage) {
    if (!slot.defined) {
      slot = std::move(entry);
    } else if (entry.defined && linkage == Linkage::Private) {
      lexer_.fail(fmt::format("'{}' is defined twice", entry.symbol));
    }
  }

  Operand lookUp(std::string_view name) {
    const auto found = symbols_.find(name);
    if (found == symbols_.end()) lexer_.fail(fmt::format("'{}' is not declared", name));
    if (found->second.is(Operand::Function)) program_.functions[found->second.index].addressTaken = true;
    return found->second;
  }

  /// Reads "parameter KERNEL INDEX NAME [POINTEE_BYTES]", "cluster KERNEL X [Y Z]" and "shape VARIABLE ELEMENT_BYTES
  /// EXTENT...".
  void applyAnnotations(size_t firstVariable) {
    std::multimap<std::string_view, Variable*> variables;
    for (size_t i = firstVariable; i < program_.variables.size(); ++i) {
      variables.emplace(program_.variables[i].symbol, &program_.variables[i]);
    }
    for (const std::string_view annotation : lexer_.annotations()) {
      std::istringstream words{std::string(annotation)};
      std::string kind, symbol;
      uint32_t number = 0;
      if (!(words >> kind >> symbol >> number)) continue;
      if (Function* kernel = kind == "cluster" ? findKernel(symbol) : nullptr) {
        kernel->needsCluster = true;
        if (Dim3 extent{number}; words >> extent.y >> extent.z) kernel->requiredCluster = extent;
      } else if (Variable* parameter = kind == "parameter" ? findParameter(symbol, number) : nullptr) {
        words >> parameter->name >> parameter->elementBytes;
      } else if (Variable* pointer = kind == "restrict" ? findParameter(symbol, number) : nullptr) {
        pointer->isRestricted = true;
      } else if (const auto found = variables.find(symbol); kind == "shape" && found != variables.end()) {
        found->second->elementBytes = number;
        found->second->extents.assign(std::istream_iterator<uint32_t>(words), {});
      }
    }
  }

  Function* findKernel(const std::string& symbol) {
    const auto found = symbols_.find(symbol);
    if (found == symbols_.end() || !found->second.is(Operand::Function)) return nullptr;
    Function& function = program_.functions[found->second.index];
    return function.isKernel ? &function : nullptr;
  }

  Variable* findParameter(const std::string& symbol, uint32_t index) {
    const Function* const kernel = findKernel(symbol);
    if (kernel == nullptr || index >= kernel->parameters.size()) return nullptr;
    return &program_.variables[kernel->parameters[index].index];
  }

  Program& program_;
  Symbols& symbols_;
  Lexer lexer_;
  LineTable lines_;
  InstructionJudge judge_;
};

}  // namespace

Target parseUnit(Program& program, std::string text) {
  program.units.push_back({.text = std::move(text)});
  return UnitParser(program).parse();
}

}  // namespace warpscope::ptx
