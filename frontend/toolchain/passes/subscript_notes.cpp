#include <llvm/Analysis/LazyValueInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>

#include <numeric>

#include "frontend/toolchain/passes/formulas.hpp"
#include "frontend/toolchain/passes/subscripts.hpp"

namespace warpscope::passes {
namespace {

using namespace llvm;

/// The largest number that surely divides a term.
uint64_t divisorOfTerm(const SCEV* term) {
  if (const auto* constant = dyn_cast<SCEVConstant>(term)) return constant->getAPInt().abs().getZExtValue();
  if (isa<SCEVMulExpr>(term) && isa<SCEVConstant>(term->operands().front()))
    return divisorOfTerm(term->operands().front());
  if (!isa<SCEVAddExpr, SCEVAddRecExpr>(term)) return 1;
  uint64_t divisor = 0;
  for (const SCEV* part : term->operands()) divisor = std::gcd(divisor, divisorOfTerm(part));
  return divisor;
}

/// The simulator finds where such a variable starts from the access itself.
bool isVariable(const Value& base) {
  constexpr unsigned kLocalSpace = 5;
  const auto* argument = dyn_cast<Argument>(&base);
  const auto* call = dyn_cast<CallInst>(&base);
  return isa<GlobalVariable, AllocaInst>(base) || (argument != nullptr && argument->hasByValAttr()) ||
         (call != nullptr && call->isInlineAsm() && base.getType()->getPointerAddressSpace() == kLocalSpace);
}

class NoteWriter {
 public:
  NoteWriter(Instruction& access, const FunctionAnalyses& analyses)
      : access_(access),
        analyses_(analyses),
        evolution_(analyses.evolution),
        formulas_(analyses.evolution, analyses.dominators, *access.getParent()) {}

  /// `bytes` is given only for a copy, which may be meant to cover more than one element.
  std::string noteFor(Value* address, uint64_t bytes = 1) {
    std::string note;
    SmallVector<Subscript> genuine;
    APInt offset(64, 0);
    while (auto* step = dyn_cast<GetElementPtrInst>(withoutCasts(address))) {
      const SmallVector<Subscript> own = subscriptsOf(*step);
      genuine.append(own);
      if (own.empty() && !step->hasAllConstantIndices()) break;
      note += noteForSteps(*step, genuine, offset, bytes);
      address = step->getPointerOperand();
    }
    return note;
  }

 private:
  struct Step {
    Value* index;
    const SCEV* start;  ///< Of the array or struct that it steps into.
    const ArrayType* array;
    uint64_t elementBytes;
    std::optional<int64_t> offset;  ///< If the index is a constant.
  };

  static Value* withoutCasts(Value* address) {
    while (auto* cast = dyn_cast<AddrSpaceCastInst>(address)) address = cast->getPointerOperand();
    return address;
  }

  SmallVector<Step> stepsOf(GetElementPtrInst& address) const {
    const DataLayout& layout = address.getDataLayout();
    Type* const word = Type::getInt64Ty(address.getContext());
    SmallVector<Step> steps;
    const SCEV* start = evolution_.getSCEV(address.getPointerOperand());
    const Type* whole = nullptr;
    for (auto at = gep_type_begin(address); at != gep_type_end(address); whole = at.getIndexedType(), ++at) {
      Value& index = revealed(*at.getOperand());
      const SCEV* distance = nullptr;
      uint64_t elementBytes = 0;
      if (StructType* members = at.getStructTypeOrNull()) {
        const uint64_t member = cast<ConstantInt>(index).getZExtValue();
        distance = evolution_.getConstant(word, layout.getStructLayout(members)->getElementOffset(member));
      } else {
        elementBytes = at.getSequentialElementStride(layout);
        distance = evolution_.getMulExpr(evolution_.getTruncateOrSignExtend(evolution_.getSCEV(&index), word),
                                         evolution_.getConstant(word, elementBytes));
      }
      const auto* known = dyn_cast<SCEVConstant>(distance);
      steps.push_back({&index, start, dyn_cast_or_null<ArrayType>(whole), elementBytes,
                       known != nullptr ? std::optional(known->getAPInt().getSExtValue()) : std::nullopt});
      start = evolution_.getAddExpr(start, distance);
    }
    return steps;
  }

  /// `offset` is where the access lies in the element, as far as constants say.
  std::string noteForSteps(GetElementPtrInst& address, ArrayRef<Subscript> genuine, APInt& offset, uint64_t bytes) {
    std::string note;
    const SmallVector<Step> steps = stepsOf(address);
    for (const Step& step : reverse(steps)) {
      const auto* subscript = find_if(genuine, [&](const Subscript& candidate) {
        return step.array != nullptr && candidate.extent == step.array->getNumElements() &&
               candidate.elementBytes == step.elementBytes;
      });
      if (subscript != genuine.end() && offset.ult(step.elementBytes) && (offset + bytes).ule(step.elementBytes))
        note += noteForSubscript(*subscript, step);
      offset += step.offset.value_or(0);
    }
    return note;
  }

  std::string noteForSubscript(const Subscript& subscript, const Step& step) {
    const SCEV* index = evolution_.getSCEV(step.index);
    const ConstantRange range = evolution_.getSignedRange(index).intersectWith(
        analyses_.ranges.getConstantRange(step.index, &access_, false), ConstantRange::Signed);
    if (range.isEmptySet() || range.getUnsignedMax().ult(subscript.extent)) return {};
    return formatv("{0},{1},{2},{3},{4},{5},{6},{7};", subscript.name, subscript.kind, subscript.extent,
                   subscript.elementBytes, range.getSignedMin().getSExtValue(), range.getSignedMax().getSExtValue(),
                   formulas_.formulaOf(index), describeStart(step.start));
  }

  /// "BASE,STRIDE,FORMULA"
  std::string describeStart(const SCEV* start) {
    const auto* root = dyn_cast<SCEVUnknown>(evolution_.getPointerBase(start));
    if (root == nullptr) return ",0,";
    APInt offset(64, 0);
    const Value& base = *root->getValue()->stripAndAccumulateConstantOffsets(access_.getDataLayout(), offset, true);
    std::string formula = std::to_string(offset.getSExtValue());
    if (!isVariable(base)) {
      const std::string pointer = formulas_.argumentThatIs(base);
      if (pointer.empty()) return ",0,";
      formula += ' ' + pointer + " add";
    }
    uint64_t stride = 0;
    addTerms(evolution_.removePointerBase(start), formula, stride);
    return formatv("{0},{1},{2}", isVariable(base) ? "variable" : "address", stride, formula);
  }

  /// Adds what is known of `term` to the formula. The rest is some multiple of the stride.
  void addTerms(const SCEV* term, std::string& formula, uint64_t& stride) {
    if (const std::string own = formulas_.formulaOf(term); FormulaWriter::isExact(own)) {
      formula += ' ' + own + " add";
    } else if (isa<SCEVAddExpr>(term)) {
      for (const SCEV* part : term->operands()) addTerms(part, formula, stride);
    } else if (isa<SCEVAddRecExpr>(term)) {
      addTerms(term->operands().front(), formula, stride);
      for (const SCEV* step : term->operands().drop_front()) stride = std::gcd(stride, divisorOfTerm(step));
    } else {
      stride = std::gcd(stride, divisorOfTerm(term));
    }
  }

  Instruction& access_;
  const FunctionAnalyses& analyses_;
  ScalarEvolution& evolution_;
  FormulaWriter formulas_;
};

/// The one address of an atomic or of `__ldg`, which come as intrinsics or as inline PTX.
Value* addressInCall(const CallInst& call) {
  const auto isAddress = [](const Value* argument) { return argument->getType()->isPointerTy(); };
  const bool isInstruction = call.isInlineAsm() || (isa<IntrinsicInst>(call) && !call.isLifetimeStartOrEnd());
  return isInstruction && count_if(call.args(), isAddress) == 1 ? find_if(call.args(), isAddress)->get() : nullptr;
}

/// For the loads that the instruction becomes, and for its stores and atomics.
std::pair<std::string, std::string> notesForAccess(Instruction& access, const FunctionAnalyses& analyses) {
  const auto noteFor = [&](Value* address, uint64_t bytes = 1) {
    return address != nullptr ? NoteWriter(access, analyses).noteFor(address, bytes) : "";
  };
  if (auto* load = dyn_cast<LoadInst>(&access)) return {noteFor(load->getPointerOperand()), ""};
  if (auto* store = dyn_cast<StoreInst>(&access)) return {"", noteFor(store->getPointerOperand())};
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(access)) return {"", noteFor(access.getOperand(0))};
  if (auto* fill = dyn_cast<MemIntrinsic>(&access)) {
    const auto* length = dyn_cast<ConstantInt>(fill->getLength());
    if (length == nullptr) return {};
    auto* copy = dyn_cast<MemTransferInst>(fill);
    return {noteFor(copy != nullptr ? copy->getRawSource() : nullptr, length->getZExtValue()),
            noteFor(fill->getRawDest(), length->getZExtValue())};
  }
  const auto* call = dyn_cast<CallInst>(&access);
  const std::string note = noteFor(call != nullptr ? addressInCall(*call) : nullptr);
  return {note, note};
}

}  // namespace

// frontend/toolchain/cuda/access_notes.cpp moves the notes from the file's name to the PTX instructions.
void noteSubscripts(Function& function, const FunctionAnalyses& analyses) {
  LLVMContext& context = function.getContext();
  for (Instruction& access : instructions(function)) {
    const DILocation* place = access.getDebugLoc().get();
    if (place == nullptr) continue;
    const auto [ofLoads, ofStores] = notesForAccess(access, analyses);
    if (ofLoads.empty() && ofStores.empty()) continue;
    DIFile* file = DIFile::get(context, (place->getFilename() + "|subscripts|" + ofLoads + "|" + ofStores).str(),
                               place->getDirectory());
    access.setDebugLoc(DILocation::get(context, place->getLine(), place->getColumn(),
                                       DILexicalBlockFile::get(context, place->getScope(), file, 0),
                                       place->getInlinedAt()));
  }
}

}  // namespace warpscope::passes
