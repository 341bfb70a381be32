#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <bit>
#include <map>

#include "frontend/toolchain/passes/passes.hpp"

namespace warpscope::passes {
namespace {

using namespace llvm;

constexpr uint64_t kWidestAccess = 16;
constexpr uint64_t kLargestCopy = 128;

bool holdsPointer(const Type* type) { return type->isPointerTy() || any_of(type->subtypes(), holdsPointer); }

/// A pointer that travels as an integer loses its address space.
bool pointsToPointers(const Value* address) {
  if (const auto* local = dyn_cast<AllocaInst>(address)) return holdsPointer(local->getAllocatedType());
  const auto* element = dyn_cast<GEPOperator>(address);
  return element != nullptr && holdsPointer(element->getResultElementType());
}

bool isLocal(const Value* address) { return isa<AllocaInst>(address->stripInBoundsOffsets()); }

/// How many bytes at a time nvcc would move, or 0 if the copy is best left to the optimiser.
uint64_t accessWidth(const MemCpyInst& copy) {
  const auto* length = dyn_cast<ConstantInt>(copy.getLength());
  const Value *from = copy.getRawSource(), *to = copy.getRawDest();
  if (length == nullptr || length->getZExtValue() > kLargestCopy || copy.isVolatile()) return 0;
  if (isLocal(to) && (isLocal(from) || from->getName().starts_with("__const"))) return 0;
  if (pointsToPointers(from) || pointsToPointers(to)) return 0;
  const uint64_t width =
      std::min({copy.getSourceAlign().valueOrOne().value(), copy.getDestAlign().valueOrOne().value(), kWidestAccess});
  const uint64_t bytes = length->getZExtValue();
  return width > 1 && (bytes == width || (width == kWidestAccess && bytes % width == 0)) ? width : 0;
}

Type* typeOfWidth(IRBuilder<>& builder, uint64_t bytes) {
  if (bytes <= 4) return builder.getIntNTy(bytes * 8);
  return FixedVectorType::get(builder.getInt32Ty(), bytes / 4);
}

void replaceCopy(MemCpyInst& copy, uint64_t width) {
  IRBuilder<> builder(&copy);
  const auto at = [&](Value* base, uint64_t offset) {
    return offset == 0 ? base : builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), base, offset);
  };
  SmallVector<Value*> parts(cast<ConstantInt>(copy.getLength())->getZExtValue() / width);
  for (size_t i = 0; i < parts.size(); ++i) {
    parts[i] = builder.CreateAlignedLoad(typeOfWidth(builder, width), at(copy.getRawSource(), i * width), Align(width));
    // The optimiser does not look through a freeze, so it cannot split the load by its uses.
    if (!isLocal(copy.getRawSource())) parts[i] = builder.CreateFreeze(parts[i]);
  }
  for (size_t i = 0; i < parts.size(); ++i) {
    builder.CreateAlignedStore(parts[i], at(copy.getRawDest(), i * width), Align(width));
  }
  copy.eraseFromParent();
}

/// The extractions that use a vector, if nothing else does.
bool collectExtractions(Value& vector, SmallVectorImpl<ExtractElementInst*>& found) {
  return all_of(vector.users(), [&](User* user) {
    if (isa<FreezeInst, BitCastInst>(user)) return user->getType()->isVectorTy() && collectExtractions(*user, found);
    auto* extraction = dyn_cast<ExtractElementInst>(user);
    if (extraction == nullptr || !isa<ConstantInt>(extraction->getIndexOperand())) return false;
    found.push_back(extraction);
    return true;
  });
}

/// A value that some bytes of a vector supply.
struct Field {
  Instruction* value;
  uint64_t offset;

  uint64_t bytes() const { return value->getType()->getScalarSizeInBits() / 8; }
};

bool haveOneSize(ArrayRef<Field> fields) {
  return all_of(fields, [&](const Field& field) { return field.bytes() == fields[0].bytes() && field.bytes() != 0; });
}

/// The size of the smallest aligned access that covers all the fields.
uint64_t coveringWidth(ArrayRef<Field> fields) {
  uint64_t differingBits = fields[0].bytes() - 1;
  for (const Field& field : fields) differingBits |= field.offset ^ fields[0].offset;
  return std::bit_ceil(differingBits + 1);
}

/// Supplies the fields from one new load in front of `first`, which reads at `firstOffset` in the vector.
void loadTogether(ArrayRef<Field> fields, LoadInst& first, uint64_t firstOffset) {
  const uint64_t width = coveringWidth(fields), start = fields[0].offset / width * width, bytes = fields[0].bytes();
  IRBuilder<> builder(&first);
  Value* address = builder.CreateConstGEP1_64(builder.getInt8Ty(), first.getPointerOperand(), start - firstOffset);
  Type* type = FixedVectorType::get(fields[0].value->getType(), width / bytes);
  Value* vector = builder.CreateAlignedLoad(type, address, Align(width));
  for (const Field& field : fields) {
    Value* element = builder.CreateExtractElement(vector, (field.offset - start) / bytes);
    field.value->replaceAllUsesWith(builder.CreateBitCast(element, field.value->getType()));
  }
  for (const Field& field : fields) field.value->eraseFromParent();
}

bool narrow(LoadInst& load) {
  SmallVector<ExtractElementInst*> extractions;
  if (!collectExtractions(load, extractions) || extractions.empty()) return false;
  SmallVector<Field> fields;
  for (ExtractElementInst* extraction : extractions) {
    const uint64_t index = cast<ConstantInt>(extraction->getIndexOperand())->getZExtValue();
    fields.push_back({extraction, index * extraction->getType()->getScalarSizeInBits() / 8});
  }
  const uint64_t whole = std::min<uint64_t>(load.getType()->getPrimitiveSizeInBits() / 8, load.getAlign().value());
  if (!haveOneSize(fields) || coveringWidth(fields) >= whole) return false;
  loadTogether(fields, load, 0);
  return true;
}

/// Whether the words of a vector are taken apart into smaller elements.
bool isUnpacked(const Value& vector) {
  return any_of(vector.users(), [](const User* user) {
    if (isa<FreezeInst>(user)) return isUnpacked(*user);
    return isa<BitCastInst>(user) && user->getType()->getScalarSizeInBits() < 32;
  });
}

/// The code generator would load the smaller elements, at most four at a time. It cannot see through a `mov`.
void keepWordsTogether(LoadInst& load) {
  const auto* type = cast<FixedVectorType>(load.getType());
  Type* const word = type->getElementType();
  if (!word->isIntegerTy(32) || !isUnpacked(load)) return;
  const SmallVector<Use*> uses(make_pointer_range(load.uses()));
  IRBuilder<> builder(load.getNextNode());
  builder.SetCurrentDebugLocation(load.getDebugLoc());
  InlineAsm* const move = InlineAsm::get(FunctionType::get(word, word, false), "mov.b32 $0, $1;", "=r,r", false);
  Value* whole = PoisonValue::get(load.getType());
  for (uint64_t index = 0; index < type->getNumElements(); ++index) {
    CallInst* const moved = builder.CreateCall(move, builder.CreateExtractElement(&load, index));
    moved->setDoesNotAccessMemory();
    whole = builder.CreateInsertElement(whole, moved, index);
  }
  for (Use* use : uses) use->set(whole);
}

/// Merges loads from one base, by their offsets from it, where they lie in one struct that is known to be aligned.
void gatherFields(ArrayRef<Field> loads) {
  SmallVector<bool> done(loads.size());
  for (size_t head = 0; head < loads.size(); ++head) {
    if (done[head]) continue;
    const uint64_t width =
        std::min({cast<LoadInst>(loads[head].value)->getAlign().value(), 4 * loads[head].bytes(), kWidestAccess});
    SmallVector<Field> fields;
    SmallVector<size_t> members;
    for (size_t i = 0; i < loads.size(); ++i) {
      const uint64_t offset = loads[i].offset - loads[head].offset;
      if (done[i] || offset >= width || offset % loads[head].bytes() != 0) continue;
      fields.push_back({loads[i].value, offset});
      members.push_back(i);
    }
    if (fields.size() < 2 || !haveOneSize(fields)) continue;
    for (const size_t i : members) done[i] = true;
    loadTogether(fields, *cast<LoadInst>(fields[0].value), fields[0].offset);
  }
}

/// `p[i].x + p[i].z`, as against `a[i] + a[i + 2]`. Variables are left out: ptxas merges shared loads by its own rule.
bool readsField(const LoadInst& load, const Value& base) {
  Type* type = load.getType();
  return (type->isFloatingPointTy() || type->isIntegerTy()) && type->getScalarSizeInBits() % 8 == 0 &&
         !isa<GlobalVariable, AllocaInst>(base.stripInBoundsOffsets());
}

void gatherFields(BasicBlock& block) {
  std::vector<SmallVector<Field>> groups;
  std::map<const Value*, size_t> openGroups;
  for (Instruction& instruction : block) {
    if (instruction.mayHaveSideEffects()) openGroups.clear();
    auto* load = dyn_cast<LoadInst>(&instruction);
    if (load == nullptr || !load->isSimple()) continue;
    const DataLayout& layout = block.getDataLayout();
    APInt offset(layout.getIndexTypeSizeInBits(load->getPointerOperandType()), 0);
    const Value* base = load->getPointerOperand()->stripAndAccumulateConstantOffsets(layout, offset, true);
    if (!readsField(*load, *base)) continue;
    const auto [group, isNew] = openGroups.try_emplace(base, groups.size());
    if (isNew) groups.emplace_back();
    groups[group->second].push_back({load, static_cast<uint64_t>(offset.getSExtValue())});
  }
  for (const auto& group : groups) gatherFields(group);
}

}  // namespace

void keepVectorCopiesWhole(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* copy = dyn_cast<MemCpyInst>(&instruction);
    if (const uint64_t width = copy != nullptr ? accessWidth(*copy) : 0) replaceCopy(*copy, width);
  }
}

void fitVectorLoads(Function& function) {
  SmallVector<LoadInst*> vectorLoads;
  for (Instruction& instruction : instructions(function)) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    if (load != nullptr && load->isSimple() && load->getType()->isVectorTy()) vectorLoads.push_back(load);
  }
  for (LoadInst* load : vectorLoads) {
    if (!narrow(*load)) keepWordsTogether(*load);
  }
  for (BasicBlock& block : function) gatherFields(block);
}

}  // namespace warpscope::passes
