#include "frontend/opencl/mappings.hpp"

#include <algorithm>

#include "frontend/opencl/host_pointers.hpp"
#include "frontend/session/host_lines.hpp"
#include "sim/base/text.hpp"

namespace warpscope::opencl {
namespace {

/// Of all objects, since sub-buffers share their parent's bytes.
std::vector<std::weak_ptr<Mapping>> allMappings;

std::shared_ptr<Mapping> findMapping(const Memory::Handle& allocation, const auto& matches) {
  for (const std::weak_ptr<Mapping>& known : allMappings) {
    std::shared_ptr<Mapping> mapping = known.lock();
    if (mapping && mapping->allocation == allocation && matches(*mapping)) return mapping;
  }
  return nullptr;
}

/// Calls `visit` with the device address of each row.
void forEachMappedRow(const Mapping& mapping, const auto& visit) {
  for (size_t z = 0; z < mapping.extent[2]; ++z) {
    for (size_t y = 0; y < mapping.extent[1]; ++y) visit(mapping.box.address(y, z));
  }
}

void reportUseOf(const Mapping& mapping, const streams::Use& use, const streams::Command& command) {
  const std::string user = command.kernel.empty() ? "a command" : fmt::format("`{}`", shortKernelName(command.kernel));
  Finding finding{
      .kind = FindingKind::ApiError,
      .severity = mapping.isForWriting ? Severity::Error : Severity::Warning,
      .message = fmt::format("{} {} a memory object while the host has it mapped for {}", user,
                             use.manner.writes ? "writes to" : "reads", mapping.isForWriting ? "writing" : "reading"),
      .notes = {mapping.isForWriting ? "on a card the mapping is a copy, which reaches the device at the unmapping and "
                                       "overwrites what is there"
                                     : "on a card the mapping is a copy, which does not show the change"},
      .fix = "Call `clEnqueueUnmapMemObject` first."};
  if (use.line != nullptr) finding.locations.push_back({*use.line, "used here"});
  if (const SourceLocation mapped = locateHostSite(mapping.site); mapped.line != 0)
    finding.locations.push_back({mapped, "mapped here"});
  Session::instance().addHostFinding(std::move(finding), command.site, "enqueued here");
}

}  // namespace

std::shared_ptr<Mapping> addMapping(const Box& box, Size3 extent, bool isForWriting) {
  MemoryObject& object = *box.object;
  const auto mapping = std::make_shared<Mapping>(
      Mapping{object.allocation,
              {nullptr, box.address(0, 0), box.rowPitch, box.slicePitch},
              extent,
              object.hostPointer ? object.hostPointer->at(object.offset + box.start) : object.bytes() + box.start,
              isForWriting,
              callSite()});
  streams::ByteSetBuilder rows;
  forEachMappedRow(*mapping, [&](DeviceAddress row) { rows.add(row, row + extent[0]); });
  mapping->bytes = rows.build();
  const auto conflicts = [&](const Mapping& other) {
    return isForWriting && other.isForWriting && !other.isUnmapEnqueued && other.bytes.intersects(mapping->bytes);
  };
  require(findMapping(object.allocation, conflicts) == nullptr, CL_INVALID_OPERATION,
          "some of these bytes are mapped for writing already; unmap them first");
  std::erase_if(allMappings, [](const auto& known) { return known.expired(); });
  allMappings.push_back(mapping);
  return object.mappings.emplace_back(mapping);
}

std::shared_ptr<Mapping> takeMapping(MemoryObject& object, const void* pointer) {
  const auto found = std::ranges::find(object.mappings, pointer, &Mapping::pointer);
  require(found != object.mappings.end(), CL_INVALID_VALUE, "the pointer is not a mapping of this memory object");
  std::shared_ptr<Mapping> mapping = std::move(*found);
  object.mappings.erase(found);
  mapping->isUnmapEnqueued = true;
  return mapping;
}

void beginMapping(Mapping& mapping, const MemoryObject& object, bool fetchesContents) {
  mapping.isInForce = true;
  if (!object.hostPointer || !fetchesContents) return;
  forEachMappedRow(mapping, [&](DeviceAddress row) {
    object.hostPointer->copyToHost(row - mapping.allocation->base, mapping.extent[0]);
  });
}

void endMapping(Mapping& mapping, const MemoryObject& object) {
  mapping.isInForce = false;
  if (!object.hostPointer || !mapping.isForWriting) return;
  object.hostPointer->noteWrite();
  forEachMappedRow(mapping, [&](DeviceAddress row) {
    object.hostPointer->copyToDevice(row - mapping.allocation->base, mapping.extent[0]);
  });
}

bool isAnythingMapped() {
  return std::ranges::any_of(allMappings, [](const auto& known) { return !known.expired(); });
}

void reportUseOfMappings(streams::Command& command) {
  using Kind = streams::Command::Kind;
  if (command.kind == Kind::Map || command.kind == Kind::Unmap || !isAnythingMapped()) return;
  for (const streams::Use& use : command.footprint.takeUses()) {
    const auto isViolated = [&](const Mapping& mapping) {
      return mapping.isInForce && (mapping.isForWriting || use.manner.writes) && mapping.bytes.intersects(use.bytes);
    };
    if (const auto mapping = findMapping(use.allocation, isViolated)) reportUseOf(*mapping, use, command);
    command.footprint.add(use);
  }
}

}  // namespace warpscope::opencl
