#include "sim/jit/threads/debug_types.hpp"

namespace warpscope::jit {
namespace {

// DWARF's own numbers.
constexpr LLVMDWARFTypeEncoding kDwarfBool = 2, kDwarfFloat = 4, kDwarfSigned = 5, kDwarfUnsigned = 7;
constexpr unsigned kDwarfReference = 0x10;

}  // namespace

LLVMMetadataRef DebugTypes::describe(const ptx::SourceType& type, bool hasHostPointers) {
  if (const auto found = known_.find({&type, hasHostPointers}); found != known_.end()) return found->second;
  LLVMMetadataRef described = describeAnew(type, hasHostPointers);
  return known_[{&type, hasHostPointers}] = described;
}

LLVMMetadataRef DebugTypes::describeNumber(std::string_view name, uint64_t bytes,
                                           LLVMDWARFTypeEncoding encoding) const {
  return LLVMDIBuilderCreateBasicType(builder_, name.data(), name.size(), 8 * bytes, encoding, LLVMDIFlagZero);
}

LLVMMetadataRef DebugTypes::describeArray(LLVMMetadataRef element, uint64_t bytes, uint64_t count) const {
  LLVMMetadataRef range = LLVMDIBuilderGetOrCreateSubrange(builder_, 0, count == 0 ? -1 : static_cast<int64_t>(count));
  return LLVMDIBuilderCreateArrayType(builder_, 8 * bytes, 0, element, &range, 1);
}

LLVMMetadataRef DebugTypes::describeAnew(const ptx::SourceType& type, bool hasHostPointers) {
  using enum ptx::SourceType::Kind;
  switch (type.kind) {
    case Signed: return describeNumber(type.name, type.bytes, kDwarfSigned);
    case Unsigned: return describeNumber(type.name, type.bytes, kDwarfUnsigned);
    case Bool: return describeNumber(type.name, type.bytes, kDwarfBool);
    // A debugger tells the two narrow formats apart by these names.
    case Float: return describeNumber(type.bytes == 2 ? "_Float16" : type.name, type.bytes, kDwarfFloat);
    case BrainFloat: return describeNumber("__bf16", type.bytes, kDwarfFloat);
    case Pointer:
    case Reference: {
      const bool isVoid = !hasHostPointers || (type.element->kind == Unknown && type.element->bytes == 0);
      LLVMMetadataRef target = isVoid ? nullptr : describe(*type.element, false);
      if (type.kind == Reference && !isVoid) return LLVMDIBuilderCreateReferenceType(builder_, kDwarfReference, target);
      return LLVMDIBuilderCreatePointerType(builder_, target, 8 * type.bytes, 0, 0, "", 0);
    }
    case Array:
      return describeArray(describe(*type.element, hasHostPointers), type.bytes,
                           type.element->bytes == 0 ? 0 : type.bytes / type.element->bytes);
    case Struct: {
      std::vector<LLVMMetadataRef> members;
      members.reserve(type.members.size());
      for (const auto& [name, offset, own] : type.members) {
        members.push_back(LLVMDIBuilderCreateMemberType(builder_, file_, name.data(), name.size(), file_, 0,
                                                        8 * own->bytes, 0, 8 * offset, LLVMDIFlagZero,
                                                        describe(*own, hasHostPointers)));
      }
      return LLVMDIBuilderCreateStructType(builder_, file_, type.name.data(), type.name.size(), file_, 0,
                                           8 * type.bytes, 0, LLVMDIFlagZero, nullptr, members.data(), members.size(),
                                           0, nullptr, "", 0);
    }
    default: return describeArray(describeNumber("byte", 1, kDwarfUnsigned), type.bytes, type.bytes);
  }
}

}  // namespace warpscope::jit
