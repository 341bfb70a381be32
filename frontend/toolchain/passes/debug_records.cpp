// Prepares LLVM's debug records for source_variables.cpp, and describes their types and variables.

#include "frontend/toolchain/passes/debug_records.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

#include "frontend/toolchain/passes/annotations.hpp"
#include "frontend/toolchain/passes/passes.hpp"

namespace warpscope::passes {
namespace {

using namespace llvm;

constexpr StringRef kHomes = "warpscope.homes";

void addHome(Function& function, DILocalVariable* variable, StringRef symbol) {
  LLVMContext& context = function.getContext();
  function.addMetadata(kHomes, *MDTuple::get(context, {variable, MDString::get(context, symbol)}));
}

void forEachRecord(Function& function, function_ref<void(DbgVariableRecord&)> visit) {
  for (Instruction& instruction : instructions(function)) {
    for (DbgVariableRecord& record : make_early_inc_range(filterDbgVars(instruction.getDbgRecordRange())))
      visit(record);
  }
}

void eraseRecords(Function& function, function_ref<bool(const DbgVariableRecord&)> isUnwanted) {
  forEachRecord(function, [&](DbgVariableRecord& record) {
    if (isUnwanted(record)) record.eraseFromParent();
  });
}

/// LLVM turns a comparison into its opposite where that suits its users, and leaves the records of it as they are. So a
/// record that names a comparison may be wrong after optimisation, and one that repeats it stays right.
void repeatComparison(DbgVariableRecord& record) {
  using namespace dwarf;
  if (record.hasArgList() || record.getExpression()->getNumElements() != 0) return;
  Value* value = record.getVariableLocationOp(0);
  while (auto* wider = dyn_cast_or_null<ZExtInst>(value)) value = wider->getOperand(0);
  const auto* comparison = dyn_cast_or_null<CmpInst>(value);
  if (comparison == nullptr || comparison->getType()->isVectorTy()) return;
  const StringRef name = CmpInst::getPredicateName(comparison->getPredicate()).take_back(2);
  const uint64_t relation = StringSwitch<uint64_t>(name)
                                .Case("eq", DW_OP_eq)
                                .Case("ne", DW_OP_ne)
                                .Case("lt", DW_OP_lt)
                                .Case("le", DW_OP_le)
                                .Case("gt", DW_OP_gt)
                                .Case("ge", DW_OP_ge)
                                .Default(0);
  if (relation == 0) return;
  const uint64_t bits = comparison->getDataLayout().getTypeSizeInBits(comparison->getOperand(0)->getType());
  SmallVector<uint64_t> formula;
  for (const uint64_t operand : {0, 1}) {
    formula.append({DW_OP_LLVM_arg, operand});
    if (comparison->isFPPredicate()) formula.append({DW_OP_LLVM_convert, bits, DW_ATE_float});
    if (comparison->isUnsigned())
      formula.append({DW_OP_LLVM_convert, bits, DW_ATE_unsigned, DW_OP_LLVM_convert, 64, DW_ATE_unsigned});
  }
  formula.append({relation, DW_OP_stack_value});
  record.replaceVariableLocationOp(0U, comparison->getOperand(0));
  record.addVariableLocationOps({comparison->getOperand(1)}, DIExpression::get(record.getContext(), formula));
}

void distrustComparison(DbgVariableRecord& record) {
  if (any_of(record.location_ops(), [](const Value* value) { return isa_and_nonnull<CmpInst>(value); }))
    record.setKillLocation();
}

/// A kernel's arguments start as the bytes of the launch, whether or not the code ever loads them.
void bindArguments(Function& kernel) {
  SmallPtrSet<const DILocalVariable*, 8> bound;
  eraseRecords(kernel, [&](const DbgVariableRecord& record) {
    DILocalVariable* variable = record.getVariable();
    if (!variable->isParameter() || variable->getScope() != kernel.getSubprogram()) return false;
    const auto isIts = [&](const Argument& given) { return given.getName().split('.').first == variable->getName(); };
    const Argument* argument = find_if(kernel.args(), isIts);
    if (argument == kernel.arg_end()) return false;
    if (bound.insert(variable).second) addHome(kernel, variable, std::to_string(argument->getArgNo()));
    const bool isPlain = record.getExpression()->getNumElements() == 0;
    return record.getType() == DbgVariableRecord::LocationType::Declare ||
           (isPlain && record.getVariableLocationOp(0) == argument);
  });
}

/// Without typedefs and qualifiers.
const DIType* plainTypeOf(const DIType* type) {
  for (;;) {
    const auto* derived = dyn_cast_or_null<DIDerivedType>(type);
    const auto* enumeration = dyn_cast_or_null<DICompositeType>(type);
    if (enumeration != nullptr && enumeration->getTag() == dwarf::DW_TAG_enumeration_type) {
      type = enumeration->getBaseType();
    } else if (derived != nullptr && derived->getSizeInBits() == 0) {
      type = derived->getBaseType();
    } else {
      return type;
    }
  }
}

StringRef kindOfNumber(const DIBasicType& type) {
  switch (type.getEncoding()) {
    case dwarf::DW_ATE_float: return type.getName().contains("bf16") ? "bfloat" : "float";
    case dwarf::DW_ATE_boolean: return "bool";
    case dwarf::DW_ATE_signed:
    case dwarf::DW_ATE_signed_char: return "signed";
    default: return "unsigned";
  }
}

}  // namespace

void prepareVariables(Function& function) {
  const DISubprogram* source = function.getSubprogram();
  const bool isLibrarys = source != nullptr && isLibraryCode(*source);
  eraseRecords(function, [&](const DbgVariableRecord& record) {
    const StringRef name = record.getVariable()->getName();
    return isLibrarys || name.empty() || name.starts_with("__");
  });
  forEachRecord(function, repeatComparison);
}

void noteHome(AllocaInst& array, std::string_view symbol) {
  for (DbgVariableRecord* record : findDVRDeclares(&array)) {
    if (record->getExpression()->getNumElements() == 0) addHome(*array.getFunction(), record->getVariable(), symbol);
    record->eraseFromParent();
  }
}

void keepVariablesForNotes(Module& module, bool isOptimised) {
  DebugInfoFinder found;
  found.processModule(module);
  const auto hasVariables = [](const DICompileUnit* unit) {
    return unit->getEmissionKind() == DICompileUnit::FullDebug;
  };
  if (none_of(found.compile_units(), hasVariables)) return;
  for (Function& function : module) forEachRecord(function, distrustComparison);
  for (Function* kernel : kernelsOf(module)) bindArguments(*kernel);

  // With units that ask for no more than lines, the PTX has no DWARF of its own.
  module.getOrInsertNamedMetadata("llvm.dbg.cu")->clearOperands();
  for (DICompileUnit* unit : found.compile_units()) {
    const bool onlyDirectives = isOptimised || unit->getSourceLanguage() == dwarf::DW_LANG_OpenCL;
    DICompileUnit* plain = DIBuilder(module).createCompileUnit(
        unit->getSourceLanguage(), unit->getFile(), unit->getProducer(), unit->isOptimized(), "", 0, "",
        onlyDirectives ? DICompileUnit::DebugDirectivesOnly : DICompileUnit::LineTablesOnly, 0, false, false,
        DICompileUnit::DebugNameTableKind::None);
    for (DISubprogram* function : found.subprograms()) {
      if (function->getUnit() == unit) function->replaceUnit(plain);
    }
  }
  printVariablesWithCode(module);
}

std::vector<std::pair<const DILocalVariable*, StringRef>> homesIn(const Function& function) {
  SmallVector<MDNode*> notes;
  function.getMetadata(kHomes, notes);
  std::vector<std::pair<const DILocalVariable*, StringRef>> homes;
  homes.reserve(notes.size());
  for (const MDNode* note : notes)
    homes.emplace_back(cast<DILocalVariable>(note->getOperand(0)), cast<MDString>(note->getOperand(1))->getString());
  return homes;
}

void SourceCatalog::measureScopes(const Function& function) {
  SmallPtrSet<const DILocation*, 32> seen;
  for (const Instruction& instruction : instructions(function)) {
    for (const DILocation* at = instruction.getDebugLoc().get(); at != nullptr && seen.insert(at).second;
         at = at->getInlinedAt()) {
      const auto* scope = dyn_cast<DILocalScope>(at->getScope()->getNonLexicalBlockFileScope());
      // An instruction that was given its line afterwards may have one of another function.
      if (!at->getFilename().contains(scope->getFilename())) continue;
      for (; scope != nullptr; scope = isa<DISubprogram>(scope) ? nullptr : dyn_cast<DILocalScope>(scope->getScope()))
        lastLines_[scope] = std::max(lastLines_[scope], at->getLine());
    }
  }
}

unsigned SourceCatalog::numberOf(const DIType* type) {
  type = plainTypeOf(type);
  if (type == nullptr) return 0;
  if (const unsigned known = types_.lookup(type)) return known;
  const unsigned number = types_[type] = ++typeCount_;
  describe(*type, number);
  return number;
}

unsigned SourceCatalog::numberOf(const DILocalVariable& variable) {
  const auto [entry, isNew] = numbers_.try_emplace(&variable, variables_.size());
  if (isNew) variables_.push_back(&variable);
  return entry->second;
}

void SourceCatalog::describe(const DIType& type, unsigned number) {
  const auto add = [&](StringRef kind, unsigned element, StringRef name) {
    entries_.push_back(formatv("type {0} {1} {2} {3} {4}", number, kind, type.getSizeInBits() / 8, element, name));
  };
  const auto* composite = dyn_cast<DICompositeType>(&type);
  const StringRef name = type.getName();
  if (const auto* basic = dyn_cast<DIBasicType>(&type)) {
    add(kindOfNumber(*basic), 0, name);
  } else if (const auto* pointer = dyn_cast<DIDerivedType>(&type)) {
    const bool isPointer = pointer->getTag() == dwarf::DW_TAG_pointer_type;
    add(isPointer ? "pointer" : "reference", numberOf(pointer->getBaseType()), "");
  } else if (composite != nullptr && composite->getTag() == dwarf::DW_TAG_array_type) {
    describeArray(*composite, number);
  } else if (name == "__half" || name == "__nv_bfloat16") {
    add(name == "__half" ? "float" : "bfloat", 0, name);
  } else {
    add("struct", 0, name);
    if (composite != nullptr) describeMembers(*composite, number, 0);
  }
}

/// Each dimension is a type of its own. A vector of OpenCL's is a struct of its components.
void SourceCatalog::describeArray(const DICompositeType& array, unsigned number) {
  unsigned element = numberOf(array.getBaseType());
  const DIType* plain = plainTypeOf(array.getBaseType());
  uint64_t bytes = plain != nullptr ? plain->getSizeInBits() / 8 : 0;
  const DINodeArray dimensions = array.getElements();
  for (unsigned axis = dimensions.size(); axis-- > 0;) {
    const auto* range = dyn_cast<DISubrange>(dimensions[axis]);
    const auto* count = range != nullptr ? dyn_cast_if_present<ConstantInt*>(range->getCount()) : nullptr;
    const uint64_t extent = count != nullptr && !count->isNegative() ? count->getZExtValue() : 0;
    if (array.isVector() && plain != nullptr) {
      entries_.push_back(
          formatv("type {0} struct {1} 0 {2}{3}", number, array.getSizeInBits() / 8, plain->getName(), extent));
      for (uint64_t i = 0; i < extent; ++i) {
        const std::string name = extent <= 4 ? std::string(1, "xyzw"[i]) : formatv("s{0:x-}", i).str();
        entries_.push_back(formatv("member {0} {1} {2} {3}", number, i * bytes, element, name));
      }
      return;
    }
    const unsigned own = axis == 0 ? number : ++typeCount_;
    entries_.push_back(formatv("type {0} array {1} {2}", own, bytes *= extent, std::exchange(element, own)));
  }
}

/// Those of a base class or of a nameless member count as the struct's own.
void SourceCatalog::describeMembers(const DICompositeType& record, unsigned number, uint64_t offset) {
  for (const DINode* element : record.getElements()) {
    const auto* member = dyn_cast<DIDerivedType>(element);
    const bool isBase = member != nullptr && member->getTag() == dwarf::DW_TAG_inheritance;
    if (member == nullptr || (!isBase && member->getTag() != dwarf::DW_TAG_member)) continue;
    if (member->isStaticMember() || member->isBitField() || member->isVirtual()) continue;
    const uint64_t start = offset + member->getOffsetInBits() / 8;
    if (member->getName().empty()) {
      if (const auto* part = dyn_cast_or_null<DICompositeType>(plainTypeOf(member->getBaseType())))
        describeMembers(*part, number, start);
    } else {
      const unsigned type = numberOf(member->getBaseType());
      entries_.push_back(formatv("member {0} {1} {2} {3}", number, start, type, member->getName()));
    }
  }
}

std::vector<std::string> SourceCatalog::entries() {
  for (const auto [number, variable] : enumerate(variables_)) {
    const DILocalScope* scope = variable->getScope()->getNonLexicalBlockFileScope();
    const DISubprogram* function = scope->getSubprogram();
    const unsigned first = variable->getLine() != 0 ? variable->getLine() : function->getLine();
    const DIFile* file = variable->getFile() != nullptr ? variable->getFile() : function->getFile();
    const unsigned type = numberOf(variable->getType());
    entries_.push_back(formatv("variable {0} {1} {2} {3} {4} {5} {6}\t{7}", number, type, variable->getArg(), first,
                               std::max(first, lastLines_.lookup(scope)), variable->getName(),
                               function->getName().split('<').first, sys::path::filename(file->getFilename())));
  }
  return std::move(entries_);
}

}  // namespace warpscope::passes
