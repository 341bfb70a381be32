#include "sim/jit/threads/debug_info.hpp"

#include "sim/base/dim3.hpp"

namespace warpscope::jit {
namespace {

constexpr LLVMDWARFTypeEncoding kUnsigned = 0x08;

LLVMMetadataRef describeDim3(LLVMDIBuilderRef builder, LLVMMetadataRef file) {
  LLVMMetadataRef field = LLVMDIBuilderCreateBasicType(builder, "unsigned", 8, 32, kUnsigned, LLVMDIFlagZero);
  LLVMMetadataRef members[3];
  for (unsigned i = 0; i < 3; ++i) {
    members[i] =
        LLVMDIBuilderCreateMemberType(builder, file, &"xyz"[i], 1, file, 0, 32, 32, 32 * i, LLVMDIFlagZero, field);
  }
  return LLVMDIBuilderCreateStructType(builder, file, "uint3", 5, file, 0, 96, 32, LLVMDIFlagZero, nullptr, members, 3,
                                       0, nullptr, "", 0);
}

}  // namespace

DebugInfo::DebugInfo(Ir& ir) : ir_(ir), builder_(LLVMCreateDIBuilder(ir.module())) {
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
  if (unit_ == nullptr) {
    unit_ = LLVMDIBuilderCreateCompileUnit(builder_, LLVMDWARFSourceLanguageC99, file, "warpscope", 9, 0, "", 0, 0, "",
                                           0, LLVMDWARFEmissionFull, 0, 0, 0, "", 0, "", 0);
    dim3_ = describeDim3(builder_, file);
  }
  LLVMMetadataRef type = LLVMDIBuilderCreateSubroutineType(builder_, file, nullptr, 0, LLVMDIFlagZero);
  function_ = LLVMDIBuilderCreateFunction(builder_, file, name.data(), name.size(), "", 0, file, where.line, type, 0, 1,
                                          where.line, LLVMDIFlagZero, 0);
  LLVMSetSubprogram(function, function_);
  ir_.addAttribute(function, "noinline");
  ir_.addAttribute(function, "optnone");
  LLVMSetCurrentDebugLocation2(ir_.builder(), nullptr);
}

void DebugInfo::showDim3(std::string_view name, Value source) {
  const Value copy = ir_.allocateBytes(sizeof(Dim3));
  ir_.copy(copy, source, sizeof(Dim3));
  LLVMMetadataRef variable = LLVMDIBuilderCreateAutoVariable(
      builder_, function_, name.data(), name.size(), LLVMDIScopeGetFile(function_), 0, dim3_, 1, LLVMDIFlagZero, 0);
  LLVMDIBuilderInsertDeclareRecordAtEnd(
      builder_, copy.get(), variable, LLVMDIBuilderCreateExpression(builder_, nullptr, 0),
      LLVMDIBuilderCreateDebugLocation(ir_.context(), 0, 0, function_, nullptr), ir_.currentBlock());
}

void DebugInfo::moveTo(const SourceLocation& where) {
  LLVMMetadataRef scope = LLVMDIBuilderCreateLexicalBlockFile(builder_, function_, fileNamed(where.file), 0);
  LLVMSetCurrentDebugLocation2(
      ir_.builder(), LLVMDIBuilderCreateDebugLocation(ir_.context(), where.line, where.column, scope, nullptr));
}

}  // namespace warpscope::jit
