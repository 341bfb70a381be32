#include "frontend/toolchain/passes/formulas.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>

#include "frontend/toolchain/passes/annotations.hpp"

namespace warpscope::passes {
namespace {

using namespace llvm;

constexpr unsigned kMostTerms = 48;

unsigned bitsOfTerm(const SCEV* value) { return value->getType()->getScalarSizeInBits(); }

/// A formula keeps each value sign-extended to 64 bits.
std::string asSigned(unsigned bits) { return bits < 64 ? " s" + std::to_string(bits) : ""; }
std::string asUnsigned(unsigned bits) { return bits < 64 ? " u" + std::to_string(bits) : ""; }

const char* wordForTerm(SCEVTypes type) {
  switch (type) {
    case scAddExpr: return "add";
    case scMulExpr: return "mul";
    case scSMinExpr: return "min";
    case scSMaxExpr: return "max";
    case scUMinExpr: return "umin";
    case scUMaxExpr: return "umax";
    default: return nullptr;
  }
}

const char* wordForOpcode(unsigned opcode) {
  switch (opcode) {
    case Instruction::SDiv: return "div";
    case Instruction::SRem: return "rem";
    case Instruction::And: return "and";
    case Instruction::Or: return "or";
    case Instruction::Xor: return "xor";
    case Instruction::Shl: return "shl";
    case Instruction::AShr: return "shr";
    default: return nullptr;
  }
}

}  // namespace

FormulaWriter::FormulaWriter(ScalarEvolution& evolution, DominatorTree& dominators, const BasicBlock& block)
    : evolution_(evolution), dominators_(dominators), block_(block) {}

std::string FormulaWriter::formulaOf(const SCEV* value) {
  termsLeft_ = kMostTerms;
  return write(value);
}

bool FormulaWriter::isExact(const std::string& formula) {
  const StringRef text = formula;
  return !text.contains("any") && !text.contains("upto") && !text.contains("each");
}

std::string FormulaWriter::write(const SCEV* value) {
  if (bitsOfTerm(value) > 64 || !value->getType()->isIntegerTy()) return formatv("{0} {1} any", INT64_MIN, INT64_MAX);
  if (const auto* constant = dyn_cast<SCEVConstant>(value)) return std::to_string(constant->getAPInt().getSExtValue());
  if (termsLeft_ != 0) {
    --termsLeft_;
    if (std::string formula = writeOperation(value); !formula.empty()) return formula;
  }
  const ConstantRange range = evolution_.getSignedRange(value);
  return formatv("{0} {1} any", range.getSignedMin().getSExtValue(), range.getSignedMax().getSExtValue());
}

std::string FormulaWriter::writeOperation(const SCEV* value) {
  const ArrayRef<const SCEV*> operands = value->operands();
  const unsigned bits = bitsOfTerm(value);
  switch (value->getSCEVType()) {
    case scSignExtend: return write(operands[0]);
    case scZeroExtend: return write(operands[0]) + asUnsigned(bitsOfTerm(operands[0]));
    case scTruncate: return write(operands[0]) + asSigned(bits);
    case scAddRecExpr: return writeSeries(value);
    case scUnknown: return writeOpaque(*cast<SCEVUnknown>(value)->getValue());
    case scUDivExpr: {
      const std::string dividend = write(operands[0]) + asUnsigned(bits);
      return dividend + ' ' + write(operands[1]) + asUnsigned(bits) + " udiv" + asSigned(bits);
    }
    default: break;
  }
  const char* const word = wordForTerm(value->getSCEVType());
  if (word == nullptr) return {};
  std::string formula = write(operands[0]);
  for (const SCEV* operand : operands.drop_front()) formula += ' ' + write(operand) + ' ' + word;
  return formula + asSigned(bits);
}

std::string FormulaWriter::writeSeries(const SCEV* value) {
  const auto& series = *cast<SCEVAddRecExpr>(value);
  const Loop& loop = *series.getLoop();
  const SCEV* lastRound = evolution_.getSymbolicMaxBackedgeTakenCount(&loop);
  if (!series.isAffine() || !loop.contains(&block_) || isa<SCEVCouldNotCompute>(lastRound)) return {};
  const BasicBlock* latch = loop.getLoopLatch();
  const bool runsInEachRound = latch != nullptr && loop.getExitingBlock() == latch &&
                               dominators_.dominates(&block_, latch) &&
                               evolution_.getBackedgeTakenCount(&loop) == lastRound;
  std::string formula = write(series.getStart());
  formula += ' ' + write(series.getOperand(1));
  formula += ' ' + write(lastRound) + asUnsigned(bitsOfTerm(lastRound));
  return formula + (runsInEachRound ? " each" : " upto") + " mul add" + asSigned(bitsOfTerm(value));
}

std::string FormulaWriter::writeOpaque(Value& value) {
  if (const auto* call = dyn_cast<CallInst>(&value); call != nullptr && call->getCalledFunction() != nullptr) {
    StringRef name = call->getCalledFunction()->getName();
    const bool isPosition = name.consume_front("llvm.nvvm.read.ptx.sreg.") &&
                            is_contained({"tid", "ntid", "ctaid", "nctaid", "laneid"}, name.split('.').first.str());
    return isPosition ? name.str() : name == "warpsize" ? "32" : "";
  }
  if (auto* frozen = dyn_cast<FreezeInst>(&value)) return write(evolution_.getSCEV(frozen->getOperand(0)));
  auto* operation = dyn_cast<BinaryOperator>(&value);
  const char* const word = operation != nullptr ? wordForOpcode(operation->getOpcode()) : nullptr;
  if (word == nullptr) return argumentThatIs(value);
  const std::string left = write(evolution_.getSCEV(operation->getOperand(0)));
  return left + ' ' + write(evolution_.getSCEV(operation->getOperand(1))) + ' ' + word +
         asSigned(value.getType()->getScalarSizeInBits());
}

std::string FormulaWriter::argumentThatIs(const Value& value) const {
  const DataLayout& layout = block_.getDataLayout();
  const auto* argument = dyn_cast<Argument>(&value);
  APInt offset(64, 0);
  if (const auto* member = dyn_cast<LoadInst>(&value)) {
    argument = dyn_cast<Argument>(member->getPointerOperand()->stripAndAccumulateConstantOffsets(layout, offset, true));
    if (argument == nullptr || !argument->hasByValAttr() || !argument->onlyReadsMemory()) return {};
  }
  if (argument == nullptr || !is_contained(kernelsOf(*block_.getModule()), block_.getParent())) return {};
  const uint64_t bits = layout.getTypeSizeInBits(value.getType());
  if (bits % 8 != 0) return {};
  return formatv("{0} {1} {2} argument", argument->getArgNo(), offset.getSExtValue(), bits / 8);
}

}  // namespace warpscope::passes
