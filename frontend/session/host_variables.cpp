#include "frontend/session/host_variables.hpp"

#include <link.h>
#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Object/SymbolSize.h>
#include <llvm/Support/LEB128.h>
#include <pthread.h>
#include <unwind.h>

#include <map>
#include <span>

namespace warpscope {
namespace {

namespace dwarf = llvm::dwarf;

// DWARF's numbers.
#ifdef __x86_64__
constexpr int kFramePointer = 6, kStackPointer = 7;
#else
constexpr int kFramePointer = 29, kStackPointer = 31;
#endif

/// A function that is waiting for a call to return. Its variables lie between the stack pointer and the end.
struct Frame {
  uint64_t call = 0, stackPointer = 0, framePointer = 0, end = 0;
};

/// A variable at an offset from one of a frame's addresses.
struct Local {
  uint64_t Frame::* base;
  HostBuffer buffer;
};

/// What has been read of a program or a library. Addresses are those in its file.
struct LoadedFile {
  llvm::object::OwningBinary<llvm::object::ObjectFile> binary;
  std::unique_ptr<llvm::DWARFContext> debugInformation;
  std::optional<std::map<uint64_t, HostBuffer>> globals;  ///< By start.
  std::map<uint64_t, std::vector<Local>> locals;          ///< Those in scope at each call.
};

struct Place {
  LoadedFile* file = nullptr;
  uint64_t loadedAt = 0;
};

Place placeOf(uint64_t address) {
  struct Search {
    uint64_t address;
    std::optional<std::pair<std::string, uint64_t>> found;
  } search{address};
  const auto visit = [](dl_phdr_info* object, size_t /*size*/, void* erased) {
    auto& [wanted, found] = *static_cast<Search*>(erased);
    for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      if (segment.p_type == PT_LOAD && wanted - object->dlpi_addr - segment.p_vaddr < segment.p_memsz)
        found.emplace(object->dlpi_name[0] != '\0' ? object->dlpi_name : "/proc/self/exe", object->dlpi_addr);
    }
    return found ? 1 : 0;
  };
  dl_iterate_phdr(visit, &search);
  if (!search.found) return {};

  static std::map<std::pair<std::string, uint64_t>, LoadedFile> files;
  const auto [entry, isNew] = files.try_emplace(*search.found);
  if (isNew) {
    if (auto binary = llvm::expectedToOptional(llvm::object::ObjectFile::createObjectFile(search.found->first)))
      entry->second.binary = std::move(*binary);
  }
  return {entry->second.binary.getBinary() != nullptr ? &entry->second : nullptr, search.found->second};
}

std::map<uint64_t, HostBuffer> readGlobals(const llvm::object::ObjectFile& file) {
  std::map<uint64_t, HostBuffer> globals;
  for (const auto& [symbol, size] : llvm::object::computeSymbolSizes(file)) {
    const auto start = llvm::expectedToOptional(symbol.getAddress());
    const auto name = llvm::expectedToOptional(symbol.getName());
    if (!start || !name || llvm::expectedToOptional(symbol.getType()) != llvm::object::SymbolRef::ST_Data) continue;
    if (HostBuffer& known = globals[*start]; size > known.size)
      known = {HostBuffer::Kind::Global, *start, size, name->str()};
  }
  return globals;
}

/// Empty for an array whose length is known only at run time.
std::optional<uint64_t> fixedSizeOf(llvm::DWARFDie variable) {
  const auto typeOf = [](llvm::DWARFDie entry) {
    const auto reference = entry.findRecursively(dwarf::DW_AT_type);
    return reference ? entry.getAttributeValueAsReferencedDie(*reference) : llvm::DWARFDie();
  };
  const auto isFixed = [](llvm::DWARFDie range) {
    return dwarf::toUnsigned(range.find({dwarf::DW_AT_count, dwarf::DW_AT_upper_bound})).has_value();
  };
  for (llvm::DWARFDie type = typeOf(variable); type && !type.find(dwarf::DW_AT_byte_size); type = typeOf(type)) {
    if (type.getTag() == dwarf::DW_TAG_pointer_type) break;
    if (type.getTag() == dwarf::DW_TAG_array_type && !llvm::all_of(type.children(), isFixed)) return std::nullopt;
  }
  return typeOf(variable) ? typeOf(variable).getTypeSize(sizeof(void*)) : std::nullopt;
}

/// The expression that holds throughout the entry's scope. One that moves may borrow another variable's place.
llvm::ArrayRef<uint8_t> fixedExpression(llvm::DWARFDie entry, dwarf::Attribute attribute) {
  return dwarf::toBlock(entry.find(attribute)).value_or(llvm::ArrayRef<uint8_t>());
}

uint64_t Frame::* registerNumbered(int number) {
  return number == kFramePointer ? &Frame::framePointer : number == kStackPointer ? &Frame::stackPointer : nullptr;
}

std::optional<Local> readLocal(llvm::DWARFDie variable, uint64_t Frame::* frameBase) {
  const llvm::ArrayRef<uint8_t> location = fixedExpression(variable, dwarf::DW_AT_location);
  if (location.size() < 2) return std::nullopt;
  const auto base = location[0] == dwarf::DW_OP_fbreg ? frameBase : registerNumbered(location[0] - dwarf::DW_OP_breg0);
  unsigned length = 0;
  const int64_t offset = llvm::decodeSLEB128(&location[1], &length, location.end());
  const std::optional<uint64_t> size = fixedSizeOf(variable);
  if (base == nullptr || 1 + length != location.size() || !size) return std::nullopt;
  const char* name = variable.getShortName();
  return Local{base,
               {HostBuffer::Kind::Local,
                static_cast<uint64_t>(offset),
                *size,
                name != nullptr ? name : "",
                {variable.getDeclFile(llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath),
                 static_cast<uint32_t>(variable.getDeclLine())}}};
}

void collectLocals(llvm::DWARFDie scope, uint64_t call, uint64_t Frame::* frameBase, std::vector<Local>& locals) {
  for (const llvm::DWARFDie entry : scope.children()) {
    const dwarf::Tag tag = entry.getTag();
    if (tag == dwarf::DW_TAG_variable || tag == dwarf::DW_TAG_formal_parameter) {
      if (std::optional<Local> local = readLocal(entry, frameBase)) locals.push_back(std::move(*local));
    } else if (tag != dwarf::DW_TAG_subprogram && entry.addressRangeContainsAddress(call)) {
      collectLocals(entry, call, frameBase, locals);
    }
  }
}

std::vector<Local> readLocals(LoadedFile& file, uint64_t call) {
  if (!file.debugInformation) {
    const auto ignore = [](llvm::Error error) { llvm::consumeError(std::move(error)); };
    file.debugInformation = llvm::DWARFContext::create(
        *file.binary.getBinary(), llvm::DWARFContext::ProcessDebugRelocations::Process, nullptr, "", ignore, ignore);
  }
  llvm::DWARFCompileUnit* unit = file.debugInformation->getCompileUnitForCodeAddress(call);
  llvm::DWARFDie function = unit != nullptr ? unit->getSubroutineForAddress(call) : llvm::DWARFDie();
  while (function && !function.isSubprogramDIE()) function = function.getParent();
  std::vector<Local> locals;
  if (!function) return locals;
  const llvm::ArrayRef<uint8_t> base = fixedExpression(function, dwarf::DW_AT_frame_base);
  if (base.size() != 1) return locals;
  collectLocals(function, call,
                base[0] == dwarf::DW_OP_call_frame_cfa ? &Frame::end : registerNumbered(base[0] - dwarf::DW_OP_reg0),
                locals);
  return locals;
}

bool isOnOwnStack(uint64_t address) {
  thread_local const auto kStack = [] {
    std::pair<void*, size_t> range{};
    if (pthread_attr_t attributes; pthread_getattr_np(pthread_self(), &attributes) == 0) {
      pthread_attr_getstack(&attributes, &range.first, &range.second);
      pthread_attr_destroy(&attributes);
    }
    return range;
  }();
  return address - reinterpret_cast<uint64_t>(kStack.first) < kStack.second;
}

std::optional<Frame> frameHolding(uint64_t address) {
  struct Search {
    uint64_t address;
    Frame frame;
  } search{address};
  // The unwinder's "frame address" is the stack pointer at the call, and so the end of the frame before.
  const auto visit = [](_Unwind_Context* context, void* erased) {
    auto& [wanted, frame] = *static_cast<Search*>(erased);
    const uint64_t stackPointer = _Unwind_GetCFA(context);
    if (frame.call != 0 && wanted >= frame.stackPointer && wanted < stackPointer) {
      frame.end = stackPointer;
      return _URC_END_OF_STACK;
    }
    frame = {_Unwind_GetIP(context) - 1, stackPointer, _Unwind_GetGR(context, kFramePointer)};
    return _URC_NO_REASON;
  };
  _Unwind_Backtrace(visit, &search);
  return search.frame.end != 0 ? std::optional(search.frame) : std::nullopt;
}

}  // namespace

std::optional<HostBuffer> findOnStack(uint64_t address) {
  const std::optional<Frame> frame = isOnOwnStack(address) ? frameHolding(address) : std::nullopt;
  if (!frame) return std::nullopt;
  HostBuffer best{HostBuffer::Kind::StackFrame, frame->stackPointer, frame->end - frame->stackPointer};
  const auto [file, loadedAt] = placeOf(frame->call);
  if (file == nullptr) return best;
  const auto [locals, isNew] = file->locals.try_emplace(frame->call - loadedAt);
  if (isNew) locals->second = readLocals(*file, frame->call - loadedAt);
  for (const auto& [base, buffer] : locals->second) {
    const uint64_t start = (*frame).*base + buffer.start;
    // Variables may share a place. The one that reaches furthest gets the benefit of the doubt.
    if (address - start >= buffer.size || (best.kind == buffer.kind && start + buffer.size <= best.start + best.size))
      continue;
    best = buffer;
    best.start = start;
  }
  return best;
}

std::optional<HostBuffer> findGlobal(uint64_t address) {
  const auto [file, loadedAt] = placeOf(address);
  if (file == nullptr) return std::nullopt;
  if (!file->globals) file->globals = readGlobals(*file->binary.getBinary());
  const auto above = file->globals->upper_bound(address - loadedAt);
  if (above == file->globals->begin()) return std::nullopt;
  HostBuffer global = std::prev(above)->second;
  global.start += loadedAt;
  global.name = llvm::demangle(global.name);
  return address - global.start < global.size ? std::optional(global) : std::nullopt;
}

}  // namespace warpscope
