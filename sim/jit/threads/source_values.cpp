#include "sim/jit/threads/source_values.hpp"

#include <algorithm>

namespace warpscope::jit {
namespace {

using TermKind = ptx::FormulaTerm::Kind;

/// A number has no width of its own, and takes that of the other operand.
struct FormulaValue {
  Value value;
  bool isNumber = false;
};

struct Relation {
  std::string_view name;
  LLVMIntPredicate ofIntegers;
  LLVMRealPredicate ofFloats;
};

constexpr Relation kRelations[] = {{"==", LLVMIntEQ, LLVMRealOEQ}, {"!=", LLVMIntNE, LLVMRealUNE},
                                   {"<", LLVMIntSLT, LLVMRealOLT}, {"<=", LLVMIntSLE, LLVMRealOLE},
                                   {">", LLVMIntSGT, LLVMRealOGT}, {">=", LLVMIntSGE, LLVMRealOGE}};

constexpr std::pair<std::string_view, LLVMOpcode> kArithmeticOperators[] = {
    {"+", LLVMAdd}, {"-", LLVMSub}, {"*", LLVMMul},  {"/", LLVMSDiv},   {"mod", LLVMSRem}, {"&", LLVMAnd},
    {"|", LLVMOr},  {"^", LLVMXor}, {"<<", LLVMShl}, {">>>", LLVMLShr}, {">>", LLVMAShr}};

Value combine(Ir& ir, std::string_view name, FormulaValue left, FormulaValue right) {
  const Relation* relation = std::ranges::find(kRelations, name, &Relation::name);
  const bool compares = relation != std::end(kRelations);
  if (compares && left.value.isFloat() && left.value.type() == right.value.type())
    return left.value.compare(relation->ofFloats, right.value).resized(32);

  const auto widthOf = [](const FormulaValue& operand) { return operand.isNumber ? 0 : operand.value.bits(); };
  const unsigned bits = left.isNumber && right.isNumber ? 64 : std::max(widthOf(left), widthOf(right));
  const auto fitted = [&](Value value) { return value.asInteger().resized(bits, value.bits() > 1); };
  const Value a = fitted(left.value), b = fitted(right.value);
  if (compares) return a.compare(relation->ofIntegers, b).resized(32);

  const LLVMOpcode operation =
      std::ranges::find(kArithmeticOperators, name, [](auto row) { return row.first; })->second;
  // The program itself does not divide here, so this must not trap.
  if (operation == LLVMSDiv || operation == LLVMSRem) {
    const Value isSafe = b.compare(LLVMIntNE, 0) & b.compare(LLVMIntNE, -1);
    const Value result = a.apply(operation, ir.select(isSafe, b, b.constant(1)));
    return operation == LLVMSRem ? result : ir.select(isSafe, result, a * b);
  }
  return a.apply(operation, b);
}

}  // namespace

Value valueOf(Lowering& function, const ptx::Assignment& assignment, const ptx::SourceVariable& variable) {
  Ir& ir = function.ir;
  std::vector<FormulaValue> stack;
  for (const ptx::FormulaTerm& term : assignment.formula) {
    if (term.kind == TermKind::Register) {
      stack.push_back({function.registers.get(term.value).asInteger()});
    } else if (term.kind == TermKind::Number) {
      stack.push_back({ir.i64(term.value), true});
    } else if (term.kind == TermKind::Operator) {
      const FormulaValue right = stack.back();
      stack.pop_back();
      stack.back() = {combine(ir, term.name, stack.back(), right), stack.back().isNumber && right.isNumber};
    } else {
      const Value bits = stack.back().value.asInteger().resized(term.value, term.kind == TermKind::Signed);
      stack.back() = {term.kind == TermKind::Float ? ir.bitcast(bits, term.value == 32 ? ptx::kF32 : ptx::kF64) : bits};
    }
  }
  const Value result = stack.back().value.asInteger();
  if (variable.type->kind == ptx::SourceType::Kind::Bool) return result.resized(64) & 1;
  return result.resized(64, variable.type->kind == ptx::SourceType::Kind::Signed && result.bits() > 1);
}

}  // namespace warpscope::jit
