#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "frontend/toolchain/passes/passes.hpp"
#include "frontend/toolchain/passes/subscripts.hpp"

namespace warpscope::passes {
namespace {

using namespace llvm;

struct Range {
  int64_t first, last;
};

class StrayFinder {
 public:
  StrayFinder(ScalarEvolution& evolution, DominatorTree& dominators) : evolution_(evolution), dominators_(dominators) {}

  bool strays(Instruction& access) {
    const SCEV* address = evolution_.getSCEV(getLoadStorePointerOperand(&access));
    const auto* base = dyn_cast<SCEVUnknown>(evolution_.getPointerBase(address));
    const DataLayout& layout = access.getDataLayout();
    const auto size = base != nullptr ? sizeOf(*base->getValue()->stripPointerCasts(), layout) : std::nullopt;
    const auto offsets = size ? valuesOf(evolution_.removePointerBase(address), access.getParent()) : std::nullopt;
    const int64_t bytes = layout.getTypeStoreSize(getLoadStoreType(&access));
    return offsets && (offsets->first < 0 || offsets->last > *size - bytes);
  }

  /// The subscript behind an access whose index certainly leaves its row or its member. Null if there is none.
  GetElementPtrInst* straySubscriptOf(Instruction& access) {
    auto* step = dyn_cast<GetElementPtrInst>(getLoadStorePointerOperand(&access));
    for (; step != nullptr && !subscriptsOf(*step).empty();
         step = dyn_cast<GetElementPtrInst>(step->getPointerOperand())) {
      const auto* array = dyn_cast<ArrayType>(step->getSourceElementType());
      const Subscript subscript = subscriptsOf(*step).front();
      // `a[0][i]` is often meant to run over all rows, and must then be optimised like any other code.
      if (array == nullptr || array->getNumElements() != subscript.extent || subscript.kind == "first-row") continue;
      const auto indices = valuesOf(evolution_.getSCEV(step->getOperand(2)), access.getParent());
      if (indices && (indices->first < 0 || indices->last >= static_cast<int64_t>(subscript.extent))) return step;
    }
    return nullptr;
  }

 private:
  static std::optional<int64_t> sizeOf(const Value& array, const DataLayout& layout) {
    if (const auto* local = dyn_cast<AllocaInst>(&array); local != nullptr && local->isStaticAlloca()) {
      return local->getAllocationSize(layout)->getFixedValue();
    }
    const auto* global = dyn_cast<GlobalVariable>(&array);
    if (global == nullptr || global->isDeclaration()) return std::nullopt;
    return layout.getTypeAllocSize(global->getValueType()).getFixedValue();
  }

  static std::optional<int64_t> constant(const SCEV* value) {
    const auto* known = dyn_cast<SCEVConstant>(value);
    if (known == nullptr || !known->getAPInt().isSignedIntN(32)) return std::nullopt;
    return known->getAPInt().getSExtValue();
  }

  /// The values that `value` takes in `block`, if it is a constant or steps through loops of known length.
  std::optional<Range> valuesOf(const SCEV* value, const BasicBlock* block) {
    if (const auto known = constant(value)) return Range{*known, *known};
    const auto* series = dyn_cast<SCEVAddRecExpr>(value);
    if (series == nullptr || !series->isAffine()) return std::nullopt;
    const Loop& loop = *series->getLoop();
    if (loop.getLoopLatch() == nullptr || !dominators_.dominates(block, loop.getLoopLatch())) return std::nullopt;
    auto range = valuesOf(series->getStart(), loop.getHeader());
    const auto step = constant(series->getOperand(1));
    const auto turns = constant(evolution_.getBackedgeTakenCount(&loop));
    if (!range || !step || !turns || *turns <= 0) return std::nullopt;
    (*step < 0 ? range->first : range->last) += *step * (*turns - 1);
    return range;
  }

  ScalarEvolution& evolution_;
  DominatorTree& dominators_;
};

void hideAddress(Instruction& access) {
  Use& address = access.getOperandUse(isa<StoreInst>(access) ? StoreInst::getPointerOperandIndex() : 0);
  auto* type = FunctionType::get(address->getType(), {address->getType()}, false);
  auto* copy = CallInst::Create(InlineAsm::get(type, "mov.b64 $0, $1;", "=l,l", false), {address.get()}, "",
                                access.getIterator());
  copy->setDebugLoc(access.getDebugLoc());
  address.set(copy);
}

}  // namespace

void keepStrayAccesses(Function& function, ScalarEvolution& evolution, DominatorTree& dominators) {
  StrayFinder finder(evolution, dominators);
  SmallVector<Instruction*> strays;
  SmallVector<GetElementPtrInst*> subscripts;
  for (Instruction& instruction : instructions(function)) {
    if (!isa<LoadInst, StoreInst>(instruction)) continue;
    if (finder.strays(instruction)) {
      strays.push_back(&instruction);
    } else if (GetElementPtrInst* subscript = finder.straySubscriptOf(instruction)) {
      subscripts.push_back(subscript);
    }
  }
  for (GetElementPtrInst* subscript : subscripts) hideIndex(*subscript);
  for (Instruction* access : strays) hideAddress(*access);
}

}  // namespace warpscope::passes
