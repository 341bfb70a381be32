#include "sim/exec/array_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <tuple>
#include "sim/memory/shadow.hpp"

namespace warpscope {
namespace {

using ptx::Space;

int64_t floorDivide(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

void takeShape(ArrayView& view, const ptx::Variable& variable) {
  view.name = sourceName(variable);
  view.extents = variable.extents;
  if (variable.elementBytes != 0) view.elementBytes = variable.elementBytes;
}

std::optional<ArrayView> findSharedArray(const Launch& launch, const ptx::Site& site, DeviceAddress address) {
  const ptx::KernelPlan& plan = launch.plan;
  if (plan.sharedArrays.empty()) return std::nullopt;
  const auto origin = plan.sharedArrayOf.find(site.origin.variable);
  const bool known = origin != plan.sharedArrayOf.end();
  const uint32_t index =
      known ? origin->second : std::min<uint32_t>(sharedArrayOf(address), plan.sharedArrays.size() - 1);
  const ptx::SharedArray& array = plan.sharedArrays[index];

  ArrayView view{
      .space = Space::Shared,
      .start = sharedAddress(index, array.offset) + (site.space == Space::Generic ? baseOf(Window::Shared) : 0),
      .size = array.dynamic ? launch.dynamicSharedBytes : array.size,
      .elementBytes = site.bytes,
      .say = launch.say};
  takeShape(view, plan.program->variables[known ? origin->first : array.variable]);
  return view;
}

/// A pointer in the kernel's arguments.
struct PointerArgument {
  const ptx::Variable* parameter;
  size_t position;
  DeviceAddress value;
  bool isOrigin;
};

/// Every aligned word of the arguments, since a struct may hold pointers. The site's origin comes first.
std::vector<PointerArgument> pointerArguments(const Launch& launch, const ptx::Site& site) {
  std::vector<PointerArgument> pointers;
  for (size_t position = 0; const ptx::Operand& operand : launch.plan.functions.front().source->parameters) {
    const ptx::Variable& parameter = launch.plan.program->variables[operand.index];
    ++position;
    for (uint32_t offset = 0; offset + sizeof(DeviceAddress) <= parameter.size; offset += sizeof(DeviceAddress)) {
      PointerArgument pointer{&parameter, position, 0, site.origin == ptx::Origin{operand.index, offset}};
      std::memcpy(&pointer.value, &launch.parameters[launch.plan.parameterOffsets.at(operand.index) + offset],
                  sizeof pointer.value);
      pointers.insert(pointer.isOrigin ? pointers.begin() : pointers.end(), pointer);
    }
  }
  return pointers;
}

Memory::Handle findAllocation(const Launch& launch, const ptx::Site& site, DeviceAddress address) {
  if (Memory::Handle holder = launch.memory.find(address)) return holder;
  if (site.origin.variable != ptx::kNone) {
    const DeviceAddress origin = originAddress(launch, site).value_or(0);
    if (Memory::Handle source = launch.memory.nearest(origin)) return source;
  }
  return launch.memory.nearest(address);
}

std::optional<ArrayView> findGlobalArray(const Launch& launch, const ptx::Site& site, DeviceAddress address) {
  const Memory::Handle allocation = findAllocation(launch, site, address);
  if (!allocation) return std::nullopt;
  ArrayView view{.space = allocation->kind == MemoryKind::Constant ? Space::Constant : Space::Global,
                 .name = allocation->name,
                 .start = allocation->base,
                 .size = allocation->size,
                 .elementBytes = site.bytes,
                 .allocation = allocation,
                 .say = launch.say};

  if (const auto variable = std::ranges::find(launch.variables, allocation->base); variable != launch.variables.end()) {
    takeShape(view, launch.plan.program->variables[variable - launch.variables.begin()]);
    return view;
  }
  std::vector<PointerArgument> pointers = pointerArguments(launch, site);
  std::erase_if(pointers,
                [&](const PointerArgument& pointer) { return pointer.value - allocation->base > allocation->size; });
  if (pointers.empty()) return view;
  // Without a known origin, the likeliest pointer is the nearest one below the address.
  const PointerArgument pointer = std::ranges::min(pointers, {}, [&](const PointerArgument& each) {
    const bool isEnd = each.value == allocation->base + allocation->size, isAbove = each.value > address;
    return std::tuple(!each.isOrigin, isEnd, isAbove, isAbove ? each.value - address : address - each.value);
  });
  view.name = nameOfArgument(*pointer.parameter, pointer.position);
  if (pointer.parameter->elementBytes != 0) view.elementBytes = pointer.parameter->elementBytes;
  view.pointerOffset = static_cast<int64_t>(pointer.value - allocation->base);
  // A struct's name says nothing of which of its pointers this is.
  if (pointer.parameter->size > sizeof(DeviceAddress) && allocation->shadow) {
    const std::optional<Parts::Piece> piece = allocation->shadow->parts.pieceNear(view.pointerOffset);
    if (piece && !piece->name.empty() && static_cast<int64_t>(piece->offset) == view.pointerOffset)
      view.name = piece->name;
  }
  return view;
}

}  // namespace

std::string nameOfArgument(const ptx::Variable& parameter, size_t position) {
  return parameter.name.empty() ? fmt::format("argument {}", position) : parameter.name;
}

std::optional<DeviceAddress> originAddress(const Launch& launch, const ptx::Site& site) {
  if (site.origin.variable == ptx::kNone) return std::nullopt;
  if (!site.origin.pointerOffset) return launch.variables[site.origin.variable];
  const std::vector<PointerArgument> pointers = pointerArguments(launch, site);
  return !pointers.empty() && pointers.front().isOrigin ? std::optional(pointers.front().value) : std::nullopt;
}

std::string ArrayView::description() const {
  const std::string kind = space == Space::Shared ? say("{{shared}} ") : space == Space::Constant ? "constant " : "";
  if (!name.empty()) return kind.empty() ? fmt::format("`{}`", name) : fmt::format("{}array `{}`", kind, name);
  if (space == Space::Local) return say("a {{local}} array of {} bytes", size);
  if (space == Space::Parameter) return "the kernel's arguments";
  return space == Space::Shared ? say("a {{shared}} array of {} bytes", size)
                                : say("{{an allocation}} of {} bytes", size);
}

int64_t ArrayView::indexOf(DeviceAddress address) const {
  return floorDivide(static_cast<int64_t>(address - start - pointerOffset), elementBytes);
}

std::string ArrayView::elementAt(DeviceAddress address) const {
  int64_t index = indexOf(address);
  if (name.empty() || name.find(' ') != std::string::npos) return fmt::format("element {} of {}", index, description());
  if (extents.empty() && size == elementBytes && index == 0 && (!allocation || !allocation->name.empty()))
    return description();
  std::string subscripts;
  for (size_t axis = std::max<size_t>(extents.size(), 1) - 1; axis > 0 && extents[axis] != 0; --axis) {
    const int64_t outer = floorDivide(index, extents[axis]);
    subscripts.insert(0, fmt::format("[{}]", index - outer * extents[axis]));
    index = outer;
  }
  return fmt::format("`{}[{}]{}`", name, index, subscripts);
}

std::optional<FindingLocation> ArrayView::allocatedAt(const Launch& launch) const {
  if (!allocation || allocation->allocatedAt == nullptr || !launch.locateHostSite) return std::nullopt;
  SourceLocation where = launch.locateHostSite(allocation->allocatedAt);
  if (where.line == 0) return std::nullopt;
  return FindingLocation{std::move(where), say("{} bytes {{allocated}} here", size)};
}

std::optional<ArrayView> findArray(const Launch& launch, const ptx::Site& site, Space space, DeviceAddress address) {
  if (space == Space::Shared) return findSharedArray(launch, site, address);
  if (space == Space::Global || space == Space::Constant) return findGlobalArray(launch, site, address);
  return std::nullopt;
}

}  // namespace warpscope
