#pragma once

#include <map>
#include <memory>

#include "sim/base/mapping.hpp"
#include "sim/exec/launch.hpp"

namespace warpscope {

/// What a launch needs of memory in order to run again: a copy of each allocation that it may both read and write.
/// Those that it only reads are as they were afterwards, and those that it only writes do not matter.
class MemoryBefore {
 public:
  /// Copies nothing yet.
  explicit MemoryBefore(const Launch& launch);

  size_t bytesToCopy() const;
  /// False if the host has no room.
  bool copy();

  /// Memory in which the launch can run again, and which leaves the real one alone.
  struct View {
    std::vector<Mapping> pages;
    std::unique_ptr<Memory> memory;
  };
  View view() const;

 private:
  struct Written {
    Memory::Handle allocation;
    bool isRead = false;
    std::unique_ptr<std::byte[]> copy;
  };

  const Memory& memory_;
  std::map<DeviceAddress, Written> written_;
};

}  // namespace warpscope
