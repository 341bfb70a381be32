// Reads what clang notes on each kernel.

#include <llvm/IR/Constants.h>

#include <algorithm>

#include "frontend/toolchain/opencl/lowering.hpp"
#include "frontend/toolchain/opencl/workspace.hpp"

namespace warpscope::opencl {
namespace {

using namespace llvm;

StringRef textOf(const Function& kernel, StringRef note, unsigned index) {
  return cast<MDString>(kernel.getMetadata(note)->getOperand(index))->getString();
}

uint64_t numberOf(const MDNode& note, unsigned index) {
  return mdconst::extract<ConstantInt>(note.getOperand(index))->getZExtValue();
}

Parameter::Kind kindOf(StringRef baseType, StringRef access, uint64_t addressSpace) {
  using enum Parameter::Kind;
  if (baseType == "sampler_t") return Sampler;
  if (access != "none") return Image;
  return std::array{Value, Global, Constant, Local}.at(addressSpace);
}

std::string scalarName(const Type& type, bool isSigned) {
  const unsigned bits = type.getScalarSizeInBits();
  if (type.isFPOrFPVectorTy()) return bits == 16 ? "half" : bits == 32 ? "float" : "double";
  return std::string(isSigned ? "" : "u") + (bits == 8 ? "char" : bits == 16 ? "short" : bits == 32 ? "int" : "long");
}

/// Null unless all the numbers in it have one type.
const Type* onlyScalarIn(const Type* type) {
  if (type->isIntegerTy() || type->isFloatingPointTy()) return type;
  const Type* first = type->subtypes().empty() ? nullptr : onlyScalarIn(type->getContainedType(0));
  const auto isAlike = [&](const Type* member) { return onlyScalarIn(member) == first; };
  return first != nullptr && std::ranges::all_of(type->subtypes().drop_front(), isAlike) ? first : nullptr;
}

std::string scalarTypeOf(const Parameter& parameter, const llvm::Module& module) {
  const StructType* record = structOf(parameter, module);
  // A vector is its scalar and an attribute.
  if (record == nullptr) return StringRef(parameter.baseType).rtrim('*').split(" __attribute__").first.str();
  const Type* scalar = onlyScalarIn(record);
  // Bitcode has no signs. Bytes are mostly those of pixels.
  return scalar != nullptr ? scalarName(*scalar, !scalar->isIntegerTy(8)) : "";
}

Parameter describe(const Argument& argument) {
  const Function& kernel = *argument.getParent();
  const auto text = [&](StringRef note) { return textOf(kernel, note, argument.getArgNo()).str(); };
  Parameter parameter{.name = text("kernel_arg_name"),
                      .typeName = text("kernel_arg_type"),
                      .access = text("kernel_arg_access_qual"),
                      .qualifiers = text("kernel_arg_type_qual"),
                      .baseType = text("kernel_arg_base_type")};
  parameter.kind = kindOf(parameter.baseType, parameter.access,
                          numberOf(*kernel.getMetadata("kernel_arg_addr_space"), argument.getArgNo()));
  parameter.scalarType = scalarTypeOf(parameter, *kernel.getParent());
  Type* type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
  parameter.size = kernel.getDataLayout().getTypeAllocSize(type);
  return parameter;
}

std::string typeHint(const MDNode& hint) {
  const Type* type = mdconst::extract<Constant>(hint.getOperand(0))->getType();
  const std::string name = scalarName(*type, numberOf(hint, 1) != 0);
  const auto* vector = dyn_cast<FixedVectorType>(type);
  return vector != nullptr ? name + std::to_string(vector->getNumElements()) : name;
}

std::string attributesOf(const Function& kernel) {
  std::string text;
  const auto add = [&](const Twine& attribute) { text += (text.empty() ? "" : " ") + attribute.str(); };
  for (const char* name : {"reqd_work_group_size", "work_group_size_hint"}) {
    if (const MDNode* size = kernel.getMetadata(name)) {
      add(Twine(name) + "(" + Twine(numberOf(*size, 0)) + "," + Twine(numberOf(*size, 1)) + "," +
          Twine(numberOf(*size, 2)) + ")");
    }
  }
  if (const MDNode* hint = kernel.getMetadata("vec_type_hint")) add("vec_type_hint(" + typeHint(*hint) + ")");
  return text;
}

}  // namespace

StructType* structOf(const Parameter& parameter, const llvm::Module& module) {
  StringRef name = StringRef(parameter.baseType).rtrim('*');
  name.consume_front("struct ");
  StructType* type = StructType::getTypeByName(module.getContext(), ("struct." + name).str());
  return type != nullptr && type->isSized() ? type : nullptr;
}

bool isKernel(const Function& function) {
  return function.getCallingConv() == CallingConv::SPIR_KERNEL && !function.isDeclaration();
}

Signature signatureOf(const Function& kernel) {
  Signature signature{kernel.getName().str(), attributesOf(kernel)};
  for (const Argument& argument : kernel.args()) signature.parameters.push_back(describe(argument));
  if (const MDNode* size = kernel.getMetadata("reqd_work_group_size")) {
    signature.requiredSize = {numberOf(*size, 0), numberOf(*size, 1), numberOf(*size, 2)};
  }
  return signature;
}

std::vector<Signature> readSignatures(const Binary& binary) {
  Workspace workspace;
  const ModulePointer module = workspace.read(binary.bitcode);
  std::vector<Signature> signatures;
  for (const Function& function : *module) {
    if (isKernel(function)) signatures.push_back(signatureOf(function));
  }
  return signatures;
}

}  // namespace warpscope::opencl
