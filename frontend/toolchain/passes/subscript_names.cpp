#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/ValueSymbolTable.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>

#include <map>

#include "frontend/toolchain/passes/passes.hpp"
#include "frontend/toolchain/passes/subscripts.hpp"

namespace warpscope::passes {
namespace {

using namespace llvm;

/// A name outlasts all that the optimiser does to an address, but for merging it into another. Then the later one's
/// name is kept, so pointer arithmetic that runs over several rows never passes for a subscript.
constexpr StringRef kSubscriptPrefix = "subscript:";
constexpr StringRef kHiddenIndex = "mov.b64 $0, $1; // an index out of range";

bool isNameLetter(char letter) { return isAlnum(letter) || letter == '_'; }

bool stepsIntoAggregate(const GEPOperator& address) {
  const auto* first = address.getNumIndices() == 2 ? dyn_cast<ConstantInt>(address.getOperand(1)) : nullptr;
  return first != nullptr && first->isZero();
}

/// The rest of the line from a place on. That of a subscript is where its whole expression starts.
StringRef sourceFrom(const DILocation* place) {
  static std::map<std::string, std::vector<std::string>> files;
  if (place == nullptr || place->getLine() == 0 || place->getColumn() == 0) return {};
  const std::string path = pathOf(*place);
  const auto [file, isNew] = files.try_emplace(path);
  if (isNew && sys::fs::is_regular_file(path)) {
    if (const auto text = MemoryBuffer::getFile(path)) {
      for (const StringRef line : split((*text)->getBuffer(), '\n')) file->second.push_back(line.str());
    }
  }
  if (place->getLine() > file->second.size()) return {};
  return StringRef(file->second[place->getLine() - 1]).substr(place->getColumn() - 1);
}

/// In `s.rows[1].cells[i]`, the name before the first index that is no literal, or else the last name.
StringRef firstIndexedName(StringRef text) {
  StringRef name;
  do {
    name = text.take_while(isNameLetter);
    text = text.drop_front(name.size()).ltrim();
    while (text.consume_front("[")) {
      text = text.ltrim(" 0123456789");
      if (!text.consume_front("]")) return name;
    }
  } while (text.consume_front(".") || text.consume_front("->") || text.consume_front("::"));
  return text.starts_with("(") ? "" : name;
}

std::string nameOfArray(const GetElementPtrInst& subscript) {
  const StringRef source = sourceFrom(subscript.getDebugLoc().get());
  const auto* step = &subscript;
  while (step != nullptr && step->getSourceElementType()->isArrayTy())
    step = dyn_cast<GetElementPtrInst>(step->getPointerOperand());
  // An OpenCL program's text may be in no file.
  if (step == nullptr && source.empty()) {
    const Value* const base = getUnderlyingObject(&subscript);
    const Type* const type = isa<AllocaInst>(base)       ? cast<AllocaInst>(base)->getAllocatedType()
                             : isa<GlobalVariable>(base) ? cast<GlobalVariable>(base)->getValueType()
                                                         : nullptr;
    const StringRef name = base->getName().substr(base->getName().find_last_of(".$") + 1).ltrim('_');
    return type != nullptr && type->isArrayTy() ? name.take_while(isNameLetter).str() : "";
  }
  // Clang names the address of a member, unless that is a constant.
  if (step == nullptr || !stepsIntoAggregate(*cast<GEPOperator>(step))) return firstIndexedName(source).str();
  const StringRef member = step->getName().take_while(isNameLetter);
  // LLVM numbers the second value of one name.
  for (StringRef name = member; !name.empty() && isDigit(name.back()) && !source.contains(name.str() + '[');) {
    name = name.drop_back();
    if (subscript.getFunction()->getValueSymbolTable()->lookup(name) != nullptr) return name.str();
  }
  return member.str();
}

/// What an array is a part of, and which part.
struct Whole {
  Type* type = nullptr;  ///< Null if that is not known.
  uint64_t position = 1;
  bool isArrayItself = false;
};

Whole wholeInVariable(Type* type, APInt offset, const Type* array, const DataLayout& layout) {
  Whole whole{.isArrayItself = type == array};
  while (type != array) {
    whole.type = type;
    const std::optional<APInt> position = layout.getGEPIndexForOffset(type, offset);
    if (!position) return {};
    whole.position = position->getZExtValue();
  }
  return whole;
}

Whole wholeAround(const GetElementPtrInst& subscript) {
  const Value* array = subscript.getPointerOperand();
  const auto* step = dyn_cast<GetElementPtrInst>(array);
  if (step != nullptr && step->getResultElementType() == subscript.getSourceElementType()) {
    const auto* position = dyn_cast<ConstantInt>(step->getOperand(step->getNumIndices()));
    return {step->getSourceElementType(), position != nullptr ? position->getZExtValue() : 1};
  }
  const DataLayout& layout = subscript.getDataLayout();
  APInt offset(layout.getIndexTypeSizeInBits(array->getType()), 0);
  const Value* base = array->stripAndAccumulateConstantOffsets(layout, offset, true);
  Type* type = nullptr;
  if (const auto* global = dyn_cast<GlobalVariable>(base)) type = global->getValueType();
  if (const auto* local = dyn_cast<AllocaInst>(base)) type = local->getAllocatedType();
  return type != nullptr ? wholeInVariable(type, offset, subscript.getSourceElementType(), layout) : Whole{};
}

std::optional<Subscript> describeSubscript(const GetElementPtrInst& address) {
  const auto* array = dyn_cast<ArrayType>(address.getSourceElementType());
  if (array == nullptr || !address.getName().starts_with("arrayidx")) return std::nullopt;
  const Whole whole = wholeAround(address);
  const bool isMember = whole.type != nullptr && whole.type->isStructTy();
  // A struct's last member of one element or none is the usual way to write a flexible array.
  const bool mayBeLast =
      whole.type == nullptr || (isMember && whole.position + 1 == whole.type->getNumContainedTypes());
  const uint64_t elementBytes = address.getDataLayout().getTypeAllocSize(array->getElementType());
  if (whole.isArrayItself || array->getNumElements() <= (mayBeLast ? 1 : 0) || elementBytes == 0) return std::nullopt;

  const std::string name = nameOfArray(address);
  const char* const row = whole.position == 0 ? "first-row" : "row";
  return Subscript{array->getNumElements(), elementBytes,
                   isMember                ? "member"
                   : whole.type == nullptr ? "array"
                                           : row,
                   StringRef(name).starts_with("_") ? "" : name};
}

std::string nameForChain(const Value* address) {
  std::string name;
  while (const auto* step = dyn_cast<GetElementPtrInst>(address)) {
    if (!stepsIntoAggregate(*cast<GEPOperator>(step)) || step->getName().starts_with("arraydecay")) break;
    if (const std::optional<Subscript> subscript = describeSubscript(*step))
      name += formatv("{0},{1},{2},{3};", subscript->extent, subscript->elementBytes, subscript->kind, subscript->name);
    address = step->getPointerOperand();
  }
  return name;
}

/// Libraries index across their own members on purpose. With `std::array`, the index is the user's.
bool isCheckedSource(const Function& function) {
  const DISubprogram* source = function.getSubprogram();
  return source != nullptr && (!isLibraryCode(*source) || source->getFilename().ends_with("/array"));
}

}  // namespace

void nameSubscripts(Function& function) {
  if (!isCheckedSource(function)) return;
  // All are worked out first, since they go by clang's own names.
  SmallVector<std::pair<Instruction*, std::string>> names;
  for (Instruction& instruction : instructions(function)) {
    if (std::string name = nameForChain(&instruction); !name.empty()) names.emplace_back(&instruction, std::move(name));
  }
  for (const auto& [address, name] : names) address->setName(kSubscriptPrefix + name);
}

SmallVector<Subscript> subscriptsOf(const Value& address) {
  SmallVector<Subscript> subscripts;
  StringRef rest = address.getName();
  if (!rest.consume_front(kSubscriptPrefix)) return subscripts;
  // LLVM adds to the end of a name.
  for (const StringRef text : split(rest.substr(0, rest.rfind(';')), ';')) {
    SmallVector<StringRef> fields;
    text.split(fields, ',');
    Subscript subscript;
    if (fields.size() != 4 || !to_integer(fields[0], subscript.extent) ||
        !to_integer(fields[1], subscript.elementBytes))
      break;
    subscript.kind = fields[2];
    subscript.name = fields[3];
    subscripts.push_back(std::move(subscript));
  }
  return subscripts;
}

bool hasSubscripts(const Function& function) {
  return any_of(instructions(function),
                [](const Instruction& instruction) { return instruction.getName().starts_with(kSubscriptPrefix); });
}

void hideIndex(GetElementPtrInst& subscript) {
  Use& index = subscript.getOperandUse(subscript.getNumIndices());
  if (!index->getType()->isIntegerTy(64) || &revealed(*index) != index) return;
  auto* type = FunctionType::get(index->getType(), {index->getType()}, false);
  auto* copy =
      CallInst::Create(InlineAsm::get(type, kHiddenIndex, "=l,l", false), {index.get()}, "", subscript.getIterator());
  copy->setDebugLoc(subscript.getDebugLoc());
  copy->setDoesNotAccessMemory();
  copy->setDoesNotThrow();
  copy->addFnAttr(Attribute::WillReturn);
  index.set(copy);
}

Value& revealed(Value& index) {
  const auto* call = dyn_cast<CallInst>(&index);
  const auto* code = call != nullptr ? dyn_cast<InlineAsm>(call->getCalledOperand()) : nullptr;
  return code != nullptr && code->getAsmString() == kHiddenIndex ? *call->getArgOperand(0) : index;
}

}  // namespace warpscope::passes
