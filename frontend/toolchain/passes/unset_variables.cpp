// LLVM takes a variable that has no value for whichever value suits it, and so hides the bug. These passes give each
// variable a first value that the optimiser cannot see through. In most code that is overwritten, and leaves no trace.
// What is left of it reaches the simulator as a `mov` with a note, where following the value begins.

#include "frontend/toolchain/passes/unset_variables.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "frontend/toolchain/passes/passes.hpp"

namespace warpscope::passes {
namespace {

using namespace llvm;

/// A larger array stays in local memory, where the simulator knows which bytes were written.
constexpr uint64_t kLargestInRegisters = 1024;
constexpr StringRef kUnsetNote = "//@warpscope unset ";
/// One of these follows the name. What is unset of a struct may be padding.
constexpr StringRef kScalarMark = " scalar", kArrayMark = " array", kStructMark = " struct";

bool holdsStruct(const Type* type) { return type->isStructTy() || any_of(type->subtypes(), holdsStruct); }

/// Null for a type that has no PTX register.
const char* constraintFor(const Type& type) {
  if (type.isFloatTy()) return "=f";
  if (type.isDoubleTy()) return "=d";
  if (type.isPointerTy() || type.isIntegerTy(64)) return "=l";
  if (type.isIntegerTy(32)) return "=r";
  return type.isIntegerTy(16) || type.isIntegerTy(8) || type.isHalfTy() || type.isBFloatTy() ? "=h" : nullptr;
}

/// When the kernel runs, it is zero.
Value* createUnset(IRBuilder<>& builder, Type& type, const Twine& note) {
  if (const auto* vector = dyn_cast<FixedVectorType>(&type)) {
    Value* whole = PoisonValue::get(&type);
    for (uint64_t index = 0; index < vector->getNumElements(); ++index)
      whole = builder.CreateInsertElement(whole, createUnset(builder, *vector->getElementType(), note), index);
    return whole;
  }
  if (constraintFor(type) == nullptr) return Constant::getNullValue(&type);
  const unsigned bits = type.isPointerTy() ? 64 : std::max(type.getScalarSizeInBits(), 16U);
  const std::string code = ("mov.b" + Twine(bits) + " $0, 0; " + kUnsetNote + note).str();
  CallInst* call =
      builder.CreateCall(InlineAsm::get(FunctionType::get(&type, false), code, constraintFor(type), false));
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
  return call;
}

std::optional<StringRef> unsetNoteOf(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  const auto* code = call != nullptr ? dyn_cast<InlineAsm>(call->getCalledOperand()) : nullptr;
  if (code == nullptr || !StringRef(code->getAsmString()).contains(kUnsetNote)) return std::nullopt;
  return StringRef(code->getAsmString()).split(kUnsetNote).second;
}

/// Clang's own temporaries have a dot in their names, or are one of a few.
std::string nameOfVariable(AllocaInst& variable) {
  StringRef name = variable.getName();
  // LLVM numbers the second variable of one name.
  if (const auto records = findDVRDeclares(&variable); !records.empty() && !name.contains('.'))
    name = records.front()->getVariable()->getName();
  const bool isOwn = name.contains('.') || is_contained({"retval", "tmp", "coerce"}, name.rtrim("0123456789").str());
  return isOwn || !all_of(name, [](char letter) { return isAlnum(letter) || letter == '_'; }) ? "" : name.str();
}

void giveFirstValue(AllocaInst& variable, const std::string& name, Instruction& before) {
  IRBuilder<> builder(&before);
  Type& type = *variable.getAllocatedType();
  const StringRef mark = holdsStruct(&type) ? kStructMark : type.getNumContainedTypes() != 0 ? kArrayMark : kScalarMark;
  if (type.isAggregateType()) {
    builder.CreateMemSet(&variable, createUnset(builder, *builder.getInt8Ty(), name + mark),
                         variable.getAllocationSize(variable.getDataLayout())->getFixedValue(), variable.getAlign());
  } else {
    builder.CreateAlignedStore(createUnset(builder, type, name + mark), &variable, variable.getAlign());
  }
}

using UnsetValues = DenseMap<const Value*, StringRef>;

/// The bits that a byte fills when it is multiplied by `factor`.
APInt bitsFilledBy(const APInt& factor) {
  APInt filled = factor;
  for (unsigned bit = 1; bit < std::min(8U, factor.getBitWidth()); ++bit) filled |= factor.shl(bit);
  return filled;
}

/// The optimiser spreads an unset byte over just a struct's padding with one multiplication. As a mask, it shows which
/// bits stay unset.
void maskInPlaceOfProduct(Instruction& product) {
  const auto* factor = product.getOpcode() == Instruction::Mul ? dyn_cast<ConstantInt>(product.getOperand(1)) : nullptr;
  if (factor == nullptr || bitsFilledBy(factor->getValue()).isAllOnes()) return;
  product.replaceAllUsesWith(IRBuilder<>(&product).CreateAnd(product.getOperand(0), bitsFilledBy(factor->getValue())));
}

/// The optimiser builds each part of a struct or an array from the one unset byte that filled it. A value that also has
/// bits which the program has set is no such part.
bool onlyRepeatsUnsetBytes(const Instruction& instruction, const UnsetValues& unset) {
  const auto isUnset = [&](const Value* value) {
    return isa<UndefValue>(value) || (unset.contains(value) && !unset.lookup(value).ends_with(kScalarMark));
  };
  const auto multiplies = [](const User* user) { return cast<Instruction>(user)->getOpcode() == Instruction::Mul; };
  switch (instruction.getOpcode()) {
    case Instruction::ZExt: return isUnset(instruction.getOperand(0)) && all_of(instruction.users(), multiplies);
    case Instruction::BitCast:
    case Instruction::Trunc:
    case Instruction::IntToPtr:
    case Instruction::Freeze:
    case Instruction::ExtractElement: return isUnset(instruction.getOperand(0));
    case Instruction::Mul: return isUnset(instruction.getOperand(0)) && isa<Constant>(instruction.getOperand(1));
    case Instruction::InsertElement:
    case Instruction::ShuffleVector: return isUnset(instruction.getOperand(0)) && isUnset(instruction.getOperand(1));
    default: return false;
  }
}

/// The earliest line that does more with a value than to choose it or to pass it on.
DebugLoc placeOfFirstUse(const Instruction& value, const UnsetValues& unset) {
  DebugLoc first;
  SmallSetVector<const Instruction*, 8> users;
  users.insert(&value);
  for (size_t next = 0; next < users.size(); ++next) {
    const Instruction* const current = users[next];
    const DebugLoc& place = current->getDebugLoc();
    if (isa<PHINode, SelectInst, InsertElementInst, ShuffleVectorInst>(current) || unset.contains(current) || !place ||
        place.getLine() == 0) {
      for (const User* later : current->users()) users.insert(cast<Instruction>(later));
    } else if (!first || place.getLine() < first.getLine()) {
      first = place;
    }
  }
  return first;
}

/// Makes the value anew just where it is needed, so that it takes no register meanwhile.
void recreateAt(Use& use, StringRef note, const DebugLoc& place) {
  auto* user = cast<Instruction>(use.getUser());
  auto* choice = dyn_cast<PHINode>(user);
  IRBuilder<> builder(choice != nullptr ? choice->getIncomingBlock(use)->getTerminator() : user);
  builder.SetCurrentDebugLocation(place);
  Value* const value = createUnset(builder, *use->getType(), note);
  choice != nullptr ? choice->setIncomingValueForBlock(choice->getIncomingBlock(use), value) : use.set(value);
}

/// Memory that is left unwritten says the same as a store of an unset value.
bool onlyFillsMemory(const Use& use, StringRef note) {
  if (isa<MemSetInst>(use.getUser())) return !note.ends_with(kScalarMark);
  const auto* store = dyn_cast<StoreInst>(use.getUser());
  return store != nullptr && store->getValueOperand() == use.get() &&
         (note.ends_with(kStructMark) || isa<AllocaInst>(getUnderlyingObject(store->getPointerOperand())));
}

}  // namespace

void markUnsetVariables(Function& function) {
  if (function.getSubprogram() == nullptr || isLibraryCode(*function.getSubprogram())) return;
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : function.getEntryBlock()) {
    auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (variable != nullptr && variable->isStaticAlloca()) variables.push_back(variable);
  }
  for (AllocaInst* variable : variables) {
    const std::string name = nameOfVariable(*variable);
    const uint64_t bytes = variable->getAllocationSize(function.getDataLayout())->getFixedValue();
    if (name.empty() || bytes == 0 || bytes > kLargestInRegisters) continue;
    SmallVector<Instruction*> births;
    for (User* user : variable->users()) {
      auto* marker = dyn_cast<IntrinsicInst>(user);
      if (marker != nullptr && marker->getIntrinsicID() == Intrinsic::lifetime_start) births.push_back(marker);
    }
    for (Instruction* birth : births) giveFirstValue(*variable, name, *birth->getNextNode());
    if (births.empty()) giveFirstValue(*variable, name, *function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  }
}

void placeUnsetValues(Function& function) {
  UnsetValues unset;
  SmallVector<Instruction*> values;
  for (Instruction& instruction : instructions(function)) {
    if (const std::optional<StringRef> note = unsetNoteOf(instruction)) {
      unset[&instruction] = *note;
      values.push_back(&instruction);
    }
  }
  for (size_t next = 0; next < values.size(); ++next) {
    const StringRef note = unset[values[next]];
    for (User* user : SmallVector<User*>(values[next]->users())) {
      auto* derived = cast<Instruction>(user);
      if (isa<ZExtInst>(values[next])) maskInPlaceOfProduct(*derived);
      if (onlyRepeatsUnsetBytes(*derived, unset) && unset.try_emplace(derived, note).second) values.push_back(derived);
    }
  }
  for (Instruction* value : values) {
    const StringRef note = unset[value];
    for (Use* use : SmallVector<Use*>(make_pointer_range(value->uses()))) {
      if (!unset.contains(use->getUser()) && onlyFillsMemory(*use, note))
        cast<Instruction>(use->getUser())->eraseFromParent();
    }
  }
  for (Instruction* value : values) {
    const DebugLoc place = placeOfFirstUse(*value, unset);
    for (Use* use : SmallVector<Use*>(make_pointer_range(value->uses()))) {
      if (use->get() == value && !unset.contains(use->getUser())) recreateAt(*use, unset.lookup(value), place);
    }
  }
  for (Instruction* value : reverse(values)) {
    if (value->use_empty()) value->eraseFromParent();
  }
}

}  // namespace warpscope::passes
