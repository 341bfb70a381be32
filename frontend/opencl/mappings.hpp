#pragma once

#include "frontend/opencl/boxes.hpp"

namespace warpscope::opencl {

/// A part of a memory object that the host may use, from the end of its map command to the start of its unmap command.
struct Mapping {
  Memory::Handle allocation;
  Box box;  ///< It has no object, so as not to keep that alive, and starts at a device address.
  Size3 extent{};
  /// Into the program's own memory under CL_MEM_USE_HOST_PTR, and otherwise to the object's bytes.
  void* pointer = nullptr;
  bool isForWriting = false;
  HostSite site = nullptr;

  streams::ByteSet bytes;
  bool isInForce = false, isUnmapEnqueued = false;
};

// These two follow the program's calls, and fail as the standard says.
std::shared_ptr<Mapping> addMapping(const Box& box, Size3 extent, bool isForWriting);
std::shared_ptr<Mapping> takeMapping(MemoryObject& object, const void* pointer);

// These two are the work of the commands.
void beginMapping(Mapping& mapping, const MemoryObject& object, bool fetchesContents);
void endMapping(Mapping& mapping, const MemoryObject& object);

/// While this holds, commands need exact footprints.
bool isAnythingMapped();
/// Reports what a command that has just run did to bytes that are mapped.
void reportUseOfMappings(streams::Command& command);

}  // namespace warpscope::opencl
