// Tells the simulator where the source's variables are, in comments that sim/ptx/source_variables.hpp describes.
//
// Anything that used a variable's value, such as inline assembly, would change the code that is made for it. So the
// values travel as LLVM's debug records, which no pass may let itself be influenced by, up to the printing of the PTX.

#include <llvm/CodeGen/AsmPrinter.h>
#include <llvm/CodeGen/DebugHandlerBase.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/FormatVariadic.h>

#include <map>

#include "frontend/toolchain/passes/debug_records.hpp"
#include "frontend/toolchain/passes/passes.hpp"

namespace warpscope::passes {
namespace {

using namespace llvm;

constexpr StringRef kNote = "//@source ";

/// The printer numbers the registers of each class in order, from 1.
std::vector<std::string> namesOfRegisters(const MachineFunction& function) {
  static const std::map<StringRef, StringRef> kPrefixes{{"Int1Regs", "%p"},    {"Int16Regs", "%rs"},
                                                        {"Int32Regs", "%r"},   {"Int64Regs", "%rd"},
                                                        {"Float32Regs", "%f"}, {"Float64Regs", "%fd"}};
  const MachineRegisterInfo& registers = function.getRegInfo();
  std::map<const TargetRegisterClass*, unsigned> counts;
  std::vector<std::string> names(registers.getNumVirtRegs());
  for (unsigned index = 0; index < names.size(); ++index) {
    const TargetRegisterClass* kind = registers.getRegClass(Register::index2VirtReg(index));
    const unsigned number = ++counts[kind];
    const auto prefix = kPrefixes.find(registers.getTargetRegisterInfo()->getRegClassName(kind));
    if (prefix != kPrefixes.end()) names[index] = (prefix->second + Twine(number)).str();
  }
  return names;
}

/// Empty for one that has no value.
std::string termOf(const MachineOperand& operand, const std::vector<std::string>& registers) {
  if (operand.isImm()) return std::to_string(operand.getImm());
  if (operand.isFPImm()) {
    const APInt bits = operand.getFPImm()->getValueAPF().bitcastToAPInt();
    return bits.getBitWidth() <= 64 ? std::to_string(static_cast<int64_t>(bits.getZExtValue())) : "";
  }
  return operand.isReg() && operand.getReg().isVirtual() ? registers[operand.getReg().virtRegIndex()] : "";
}

/// Empty for one that the simulator does not work out.
std::string termOf(const DIExpression::ExprOperand& operation) {
  using namespace dwarf;
  static const std::map<uint64_t, std::string> kPlain{
      {DW_OP_plus, "+"}, {DW_OP_minus, "-"}, {DW_OP_mul, "*"},   {DW_OP_div, "/"},    {DW_OP_mod, "mod"},
      {DW_OP_and, "&"},  {DW_OP_or, "|"},    {DW_OP_xor, "^"},   {DW_OP_not, "-1 ^"}, {DW_OP_neg, "-1 *"},
      {DW_OP_shl, "<<"}, {DW_OP_shr, ">>>"}, {DW_OP_shra, ">>"}, {DW_OP_eq, "=="},    {DW_OP_ne, "!="},
      {DW_OP_lt, "<"},   {DW_OP_le, "<="},   {DW_OP_gt, ">"},    {DW_OP_ge, ">="},    {DW_OP_lit0, "0"}};
  const auto number = [&] { return std::to_string(static_cast<int64_t>(operation.getArg(0))); };
  switch (operation.getOp()) {
    case DW_OP_constu:
    case DW_OP_consts: return number();
    case DW_OP_plus_uconst: return number() + " +";
    case DW_OP_LLVM_convert:
      return (operation.getArg(1) == DW_ATE_float ? "f" : operation.getArg(1) == DW_ATE_signed ? "s" : "u") + number();
    default: return kPlain.contains(operation.getOp()) ? kPlain.at(operation.getOp()) : "";
  }
}

/// In postfix order. Empty if the optimised code does not have the value.
std::string formulaOf(const MachineInstr& record, const std::vector<std::string>& registers) {
  if (record.isIndirectDebugValue()) return {};
  std::vector<std::string> terms;
  if (!record.isDebugValueList()) terms.push_back(termOf(record.getDebugOperand(0), registers));
  for (const DIExpression::ExprOperand& operation : record.getDebugExpression()->expr_ops()) {
    if (operation.getOp() == dwarf::DW_OP_stack_value || operation.getOp() == dwarf::DW_OP_LLVM_fragment) continue;
    const bool isOperand = operation.getOp() == dwarf::DW_OP_LLVM_arg;
    terms.push_back(isOperand ? termOf(record.getDebugOperand(operation.getArg(0)), registers) : termOf(operation));
  }
  return is_contained(terms, "") ? "" : join(terms, " ");
}

class NotePrinter final : public DebugHandlerBase {
 public:
  explicit NotePrinter(AsmPrinter* printer) : DebugHandlerBase(printer) {}

  void beginModule(Module* module) override {
    MMI = Asm->MMI;
    module_ = module;
  }

  void endModule() override {
    if (module_ == nullptr) return;
    for (const GlobalVariable& variable : module_->globals()) {
      SmallVector<DIGlobalVariableExpression*> sources;
      variable.getDebugInfo(sources);
      if (sources.empty() || sources[0]->getExpression()->isFragment()) continue;
      print(formatv("global {0} {1}", Asm->getSymbol(&variable)->getName(),
                    catalog_.numberOf(sources[0]->getVariable()->getType())));
    }
    for (const std::string& entry : catalog_.entries()) print(entry);
  }

  void beginInstruction(const MachineInstr* instruction) override {
    current_ = instruction;
    for (const std::string& note : before_.lookup(instruction)) print("before " + note);
  }

  void endInstruction() override {
    for (const std::string& note : after_.lookup(current_)) print("after " + note);
  }

 private:
  void print(const std::string& note) const { Asm->OutStreamer->emitRawText(kNote + note); }

  void beginFunctionImpl(const MachineFunction* function) override {
    catalog_.measureScopes(function->getFunction());
    printHomes(*function);
    const std::vector<std::string> registers = namesOfRegisters(*function);
    // LLVM's own printer crashes on a variable or a label in a unit that has only lines.
    auto& changed = const_cast<MachineFunction&>(*function);
    changed.getVariableDbgInfo().clear();
    for (MachineBasicBlock& block : changed) takeRecords(block, registers);
  }

  void endFunctionImpl(const MachineFunction* /*function*/) override {
    before_.clear();
    after_.clear();
  }

  void printHomes(const MachineFunction& function) {
    const auto printHome = [&](const DILocalVariable& variable, const std::string& symbol, int64_t offset) {
      print(formatv("home {0} {1} {2}", catalog_.numberOf(variable), symbol, offset));
    };
    for (const auto& [variable, symbol] : homesIn(function.getFunction())) {
      const bool isParameter = isDigit(symbol.front());
      printHome(*variable, isParameter ? (Asm->CurrentFnSym->getName() + "_param_" + symbol).str() : symbol.str(), 0);
    }
    for (const auto& slot : function.getInStackSlotVariableDbgInfo()) {
      if (slot.Expr->getNumElements() != 0 || function.getFrameInfo().isDeadObjectIndex(slot.getStackSlot())) continue;
      printHome(*slot.Var, "__local_depot" + std::to_string(function.getFunctionNumber()),
                function.getFrameInfo().getObjectOffset(slot.getStackSlot()));
    }
  }

  /// Removes them, so that LLVM's own printing of debug information goes on as if there had been none.
  void takeRecords(MachineBasicBlock& block, const std::vector<std::string>& registers) {
    const TargetInstrInfo& instructions = *block.getParent()->getSubtarget().getInstrInfo();
    const MachineInstr* previous = nullptr;
    std::vector<std::string> waiting;
    bool isInCall = false;  // A call is printed in pieces, between which a note has no place.
    for (MachineInstr& instruction : make_early_inc_range(block)) {
      if (instruction.isDebugValue()) {
        std::string note = noteOf(instruction, registers);
        (previous == nullptr || isInCall ? waiting : after_[previous]).push_back(std::move(note));
        instruction.eraseFromParent();
      } else if (instruction.isDebugLabel()) {
        instruction.eraseFromParent();
      } else if (!instruction.isMetaInstruction()) {
        if (previous == nullptr) before_[&instruction] = std::exchange(waiting, {});
        previous = &instruction;
        const StringRef name = instructions.getName(instruction.getOpcode());
        isInCall = name == "Callseq_Start" || (isInCall && name != "Callseq_End");
        if (name == "Callseq_End") after_[previous] = std::exchange(waiting, {});
      }
    }
  }

  std::string noteOf(const MachineInstr& record, const std::vector<std::string>& registers) {
    const auto part = record.getDebugExpression()->getFragmentInfo();
    const bool isOfBytes = !part || (part->OffsetInBits % 8 == 0 && part->SizeInBits % 8 == 0);
    return formatv("{0} {1} {2} {3}", catalog_.numberOf(*record.getDebugVariable()),
                   part && isOfBytes ? part->OffsetInBits / 8 : 0, part && isOfBytes ? part->SizeInBits / 8 : 0,
                   isOfBytes ? formulaOf(record, registers) : "");
  }

  const Module* module_ = nullptr;
  SourceCatalog catalog_;
  const MachineInstr* current_ = nullptr;
  DenseMap<const MachineInstr*, std::vector<std::string>> before_, after_;
};

Target& plainTarget() {
  static Target target;
  return target;
}

AsmPrinter* printerWithNotes(TargetMachine& machine, std::unique_ptr<MCStreamer>&& streamer) {
  AsmPrinter* printer = plainTarget().createAsmPrinter(machine, std::move(streamer));
  printer->addDebugHandler(std::make_unique<NotePrinter>(printer));
  return printer;
}

}  // namespace

void printVariablesWithCode(const Module& module) {
  std::string error;
  auto* target = const_cast<Target*>(TargetRegistry::lookupTarget(module.getTargetTriple(), error));
  if (target == nullptr || plainTarget().hasTargetMachine()) return;
  plainTarget() = *target;
  TargetRegistry::RegisterAsmPrinter(*target, printerWithNotes);
}

}  // namespace warpscope::passes
