#include "sim/analysis/values/launch_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "sim/exec/array_view.hpp"
#include "sim/jit/abi.hpp"
#include "sim/ptx/plan_facts.hpp"

namespace warpscope {
namespace {

/// Takes the index of an element off `offset`. One before the start counts as -1.
int64_t takeIndex(int64_t& offset, uint64_t elementBytes) {
  const auto step = static_cast<int64_t>(std::max<uint64_t>(elementBytes, 1));
  const int64_t index = offset / step - (offset % step < 0 ? 1 : 0);
  offset -= index * step;
  return index;
}

/// Goes down to the first thing that `bytes` at `offset` cover whole.
void descend(LaunchNames::Element& element, int64_t offset, size_t bytes) {
  for (;;) {
    const ptx::SourceType& type = *element.type;
    if (type.kind == ptx::SourceType::Kind::Array) {
      element.subscripts += fmt::format("[{}]", takeIndex(offset, type.element->bytes));
      element.type = type.element;
      continue;
    }
    if (offset == 0 && type.bytes <= bytes) return;
    const auto member = std::ranges::find_if(type.members, [&](const ptx::SourceType::Member& candidate) {
      return offset - candidate.offset < candidate.type->bytes;
    });
    if (member == type.members.end()) break;
    element.subscripts += '.' + member->name;
    offset -= static_cast<int64_t>(member->offset);
    element.type = member->type;
  }
  if (offset == 0) return;
  element.subscripts += fmt::format(" {} {} bytes", offset < 0 ? '-' : '+', std::abs(offset));
  element.type = nullptr;
}

}  // namespace

DeviceAddress genericAddress(ptx::Space space, DeviceAddress address) {
  const bool hasWindow = windowOf(address) != Window{};
  return hasWindow ? address : address + jit::windowBaseOf(space);
}

LaunchNames::LaunchNames(const Launch& of) : launch(of), variables(ptx::factsOf<ptx::SourceVariables>(of.plan)) {
  const ptx::KernelPlan& plan = launch.plan;
  for (const ptx::Home& home : variables.homes) {
    const ptx::SourceVariable& variable = variables.variables[home.variable];
    if (plan.parameterOffsets.contains(home.storage)) {
      addPointers(variable.name, *variable.type, home, 0);
    } else if (home.function == 0) {
      const uint32_t offset = plan.functions.front().frameOffsets.at(home.storage) + home.offset;
      addVariable(variable.name, *variable.type, home.storage, baseOf(Window::Local) + kFirstAddress + offset,
                  variable.type->bytes);
    }
  }
  for (const auto& [storage, type] : variables.typesOfStorage) {
    const ptx::Variable& variable = plan.program->variables[storage];
    const auto shared = plan.sharedArrayOf.find(storage);
    if (shared == plan.sharedArrayOf.end()) {
      addVariable(ptx::sourceName(variable), *type, storage, launch.variables[storage], variable.size);
      continue;
    }
    const ptx::SharedArray& array = plan.sharedArrays[shared->second];
    addVariable(ptx::sourceName(variable), *type, storage,
                baseOf(Window::Shared) + sharedAddress(shared->second, array.offset),
                array.dynamic ? launch.dynamicSharedBytes : array.size);
  }
}

std::span<const std::byte> LaunchNames::argumentAt(const ptx::Home& home) const {
  const auto offset = launch.plan.parameterOffsets.find(home.storage);
  if (offset == launch.plan.parameterOffsets.end()) return {};
  return launch.parameters.subspan(offset->second + home.offset, variables.variables[home.variable].type->bytes);
}

void LaunchNames::addVariable(const std::string& name, const ptx::SourceType& type, uint32_t storage,
                              DeviceAddress address, size_t size) {
  memories.push_back({name, &type, false, address, address, address + size, {storage}});
}

void LaunchNames::addPointers(const std::string& name, const ptx::SourceType& type, const ptx::Home& home,
                              uint64_t offset) {
  const std::span<const std::byte> argument = argumentAt(home);
  if (offset + sizeof(DeviceAddress) > argument.size()) return;
  for (const ptx::SourceType::Member& member : type.members)
    addPointers(name + '.' + member.name, *member.type, home, offset + member.offset);
  if (type.kind == ptx::SourceType::Kind::Array && type.element->bytes >= sizeof(DeviceAddress)) {
    for (uint64_t index = 0; index < std::min(type.bytes, argument.size()) / type.element->bytes; ++index)
      addPointers(fmt::format("{}[{}]", name, index), *type.element, home, offset + index * type.element->bytes);
  }
  if (!type.holdsAddress()) return;
  DeviceAddress address = 0;
  std::memcpy(&address, &argument[offset], sizeof address);
  const Memory::Handle allocation = launch.memory.nearest(address);
  memories.push_back({name,
                      type.element,
                      true,
                      address,
                      allocation ? allocation->base : 0,
                      allocation ? allocation->end() : 0,
                      {home.storage, static_cast<uint32_t>(home.offset + offset)}});
}

const NamedMemory* LaunchNames::memoryAt(DeviceAddress address, const ptx::Site* site) const {
  const NamedMemory* best = nullptr;
  // A pointer stands for what follows it, so of several into one allocation the last before the address fits best.
  const auto merit = [&](const NamedMemory* memory) {
    const bool holds = address >= memory->start && address < memory->end;
    const bool isOrigin = site != nullptr && site->origin == memory->origin;
    return std::tuple(holds || isOrigin, holds, isOrigin, memory->address - address - 1);
  };
  for (const NamedMemory& memory : memories) {
    if (best == nullptr || merit(&memory) > merit(best)) best = &memory;
  }
  return best != nullptr && std::get<0>(merit(best)) ? best : nullptr;
}

LaunchNames::Element LaunchNames::elementAt(DeviceAddress address, size_t bytes, const ptx::Site* site) const {
  if (const NamedMemory* memory = memoryAt(address, site)) {
    Element element{.array = memory->name, .type = memory->type};
    auto offset = static_cast<int64_t>(address - memory->address);
    if (memory->isPointer) element.subscripts = fmt::format("[{}]", takeIndex(offset, memory->type->bytes));
    descend(element, offset, bytes);
    return element;
  }
  if (windowOf(address) == Window::Local)
    return {launch.say("{{local}} memory"),
            fmt::format(" at byte {}", static_cast<int64_t>(address - baseOf(Window::Local) - kFirstAddress))};
  const Memory::Handle allocation = launch.memory.nearest(address);
  if (!allocation) return {"memory", fmt::format(" at {:#x}", address)};
  const std::optional<ArrayView> view =
      site != nullptr ? findArray(launch, *site, ptx::Space::Global, address) : std::nullopt;
  if (view && !view->name.empty() && view->name.find(' ') == std::string::npos)
    return {view->name, fmt::format("[{}]", view->indexOf(address))};
  return {launch.say("{{an allocation}} of {} bytes", allocation->size),
          fmt::format(" at byte {}", static_cast<int64_t>(address - allocation->base))};
}

std::string LaunchNames::textOf(const ptx::SourceType& type, const KnownBytes& value) const {
  return warpscope::textOf(type, value, 0, [&](DeviceAddress address, const ptx::SourceType& target) {
    const Element element = elementAt(genericAddress(ptx::Space::Shared, address), target.bytes, nullptr);
    const bool isNamed = element.array.find(' ') == std::string::npos && !element.subscripts.starts_with(" at ");
    return (isNamed ? "&" : "") + element.array + element.subscripts;
  });
}

std::string LaunchNames::textOf(const LaneAccess& access, const Element& element) const {
  const ptx::Site& site = *access.site;
  if (!access.isValid) return "invalid";
  const ptx::SourceType own = ptx::numberLike(site.instruction->type());
  // Code may use memory as floats that was declared as something else, but it copies floats as integers.
  const auto suits = [&](const ptx::SourceType* type, size_t bytes) {
    return type != nullptr && type->bytes == bytes && type->kind != ptx::SourceType::Kind::Unknown &&
           (!own.isFloat() || type->isFloat() || type->kind == ptx::SourceType::Kind::Struct);
  };
  if (suits(element.type, site.bytes)) return textOf(*element.type, access.data);

  std::string text;
  for (size_t offset = 0; offset < site.bytes && own.bytes != 0; offset += own.bytes) {
    const ptx::SourceType* declared =
        offset == 0 && own.bytes == site.bytes ? nullptr : elementAt(access.address + offset, own.bytes, &site).type;
    KnownBytes part;
    part.overlay(-static_cast<int64_t>(offset), access.data, offset + own.bytes);
    text += (offset == 0 ? "" : ", ") + textOf(suits(declared, own.bytes) ? *declared : own, part);
  }
  return own.bytes == site.bytes ? text : '{' + text + '}';
}

ThreadAccess LaunchNames::describe(const LaneAccess& access) const {
  const ptx::Site& site = *access.site;
  const Element element = elementAt(access.address, site.bytes, &site);
  const ThreadAccess::Kind kind = site.role == ptx::Role::Load    ? ThreadAccess::Kind::Load
                                  : site.role == ptx::Role::Store ? ThreadAccess::Kind::Store
                                                                  : ThreadAccess::Kind::Atomic;
  return {kind, launch.locationOf(*site.instruction), element.array + element.subscripts, textOf(access, element)};
}

}  // namespace warpscope
