#include "sim/jit/threads/debug_info.hpp"

#include "sim/base/dim3.hpp"

namespace warpscope::jit {

DebugInfo::DebugInfo(Ir& ir, const ptx::KernelPlan& plan)
    : variables(plan),
      ir_(ir),
      program_(*plan.program),
      builder_(LLVMCreateDIBuilder(ir.module())),
      dim3_{.kind = ptx::SourceType::Kind::Struct,
            .bytes = sizeof(Dim3),
            .name = "uint3",
            .members = {{"x", offsetof(Dim3, x), &unsigned_},
                        {"y", offsetof(Dim3, y), &unsigned_},
                        {"z", offsetof(Dim3, z), &unsigned_}}} {
  constexpr std::string_view kVersion = "Debug Info Version";
  LLVMAddModuleFlag(ir.module(), LLVMModuleFlagBehaviorWarning, kVersion.data(), kVersion.size(),
                    LLVMValueAsMetadata(ir.i32(LLVMDebugMetadataVersion()).get()));
}

DebugInfo::~DebugInfo() {
  LLVMDIBuilderFinalize(builder_);
  LLVMDisposeDIBuilder(builder_);
}

LLVMMetadataRef DebugInfo::fileNamed(const std::string& path) {
  const std::string name = path.empty() ? "<ptx>" : path;
  return LLVMDIBuilderCreateFile(builder_, name.data(), name.size(), "", 0);
}

void DebugInfo::startFunction(LLVMValueRef function, const std::string& name, const SourceLocation& where) {
  LLVMMetadataRef file = fileNamed(where.file);
  if (!types_) {
    LLVMDIBuilderCreateCompileUnit(builder_, LLVMDWARFSourceLanguageC99, file, "warpscope", 9, 0, "", 0, 0, "", 0,
                                   LLVMDWARFEmissionFull, 0, 0, 0, "", 0, "", 0);
    types_.emplace(builder_, file);
  }
  LLVMMetadataRef type = LLVMDIBuilderCreateSubroutineType(builder_, file, nullptr, 0, LLVMDIFlagZero);
  function_ = LLVMDIBuilderCreateFunction(builder_, file, name.data(), name.size(), "", 0, file, where.line, type, 0, 1,
                                          where.line, LLVMDIFlagZero, 0);
  LLVMSetSubprogram(function, function_);
  ir_.addAttribute(function, "noinline");
  ir_.addAttribute(function, "optnone");
  LLVMSetCurrentDebugLocation2(ir_.builder(), nullptr);
  scoped_.clear();
  scopes_ = {{{}, function_}};
}

void DebugInfo::showDim3(std::string_view name, Value source) {
  const Value copy = ir_.allocateBytes(sizeof(Dim3));
  ir_.copy(copy, source, sizeof(Dim3));
  showThroughout({std::string(name), &dim3_, copy});
}

void DebugInfo::declare(const Shown& shown, LLVMMetadataRef scope) {
  const std::string& name = shown.name;
  LLVMMetadataRef file = LLVMDIScopeGetFile(function_), type = types_->describe(*shown.type, shown.hasHostPointers);
  LLVMMetadataRef variable =
      shown.argument != 0 ? LLVMDIBuilderCreateParameterVariable(builder_, scope, name.data(), name.size(),
                                                                 shown.argument, file, 0, type, 1, LLVMDIFlagZero)
                          : LLVMDIBuilderCreateAutoVariable(builder_, scope, name.data(), name.size(), file, 0, type, 0,
                                                            LLVMDIFlagZero, 0);
  uint64_t dereference = 0x06;  // DW_OP_deref
  LLVMDIBuilderInsertDeclareRecordAtEnd(builder_, shown.place.get(), variable,
                                        LLVMDIBuilderCreateExpression(builder_, &dereference, shown.isIndirect ? 1 : 0),
                                        LLVMDIBuilderCreateDebugLocation(ir_.context(), 0, 0, scope, nullptr),
                                        ir_.currentBlock());
}

void DebugInfo::moveTo(const ptx::Instruction& instruction) {
  std::vector<uint32_t> visible = variables.visibleAt(program_, instruction);
  std::erase_if(visible, [&](uint32_t variable) { return !scoped_.contains(variable); });
  const SourceLocation& where = program_.locationOf(instruction);
  LLVMMetadataRef& scope = scopes_[visible];
  if (scope == nullptr) {
    scope = LLVMDIBuilderCreateLexicalBlock(builder_, function_, LLVMDIScopeGetFile(function_), where.line, 0);
    for (const uint32_t variable : visible) declare(scoped_.at(variable), scope);
  }
  moveTo(where, scope);
}

void DebugInfo::moveTo(const SourceLocation& where, LLVMMetadataRef scope) {
  LLVMMetadataRef inFile = LLVMDIBuilderCreateLexicalBlockFile(builder_, scope, fileNamed(where.file), 0);
  LLVMSetCurrentDebugLocation2(
      ir_.builder(), LLVMDIBuilderCreateDebugLocation(ir_.context(), where.line, where.column, inFile, nullptr));
}

}  // namespace warpscope::jit
