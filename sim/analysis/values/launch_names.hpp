#pragma once

#include "sim/analysis/values/value_text.hpp"
#include "sim/exec/launch.hpp"
#include "sim/ptx/source_variables.hpp"
#include "sim/report/witness.hpp"

namespace warpscope {

/// Memory that a kernel's source has a name for: a variable, or what an argument points at. Addresses are generic.
struct NamedMemory {
  std::string name;                       ///< Such as "tile", or "grid.cells" for a pointer in a struct.
  const ptx::SourceType* type = nullptr;  ///< Of the variable, or of what the pointer points at.
  bool isPointer = false;
  DeviceAddress address = 0;
  DeviceAddress start = 0, end = 0;  ///< Of the allocation or array around `address`.
  ptx::Origin origin;
};

/// One lane's part in a load, a store or an atomic.
struct LaneAccess {
  const ptx::Site* site = nullptr;
  DeviceAddress address = 0;  ///< Generic.
  bool isValid = true;
  bool writes = false;            ///< A compare-and-swap that fails does not.
  KnownBytes data;                ///< What it loads, or leaves in memory.
  uint64_t operand = 0, old = 0;  ///< Of an atomic.
};

/// The generic form of an address in `space`.
DeviceAddress genericAddress(ptx::Space space, DeviceAddress address);

/// Puts a launch's addresses and values into the words of its source.
class LaunchNames {
 public:
  explicit LaunchNames(const Launch& of);

  const Launch& launch;
  const ptx::SourceVariables& variables;
  std::vector<NamedMemory> memories;

  /// An element as "tile" and "[3][7]".
  struct Element {
    std::string array, subscripts;
    const ptx::SourceType* type = nullptr;  ///< Of what starts at the address. Null if that is not known.
  };
  /// `site` tells apart names for the same memory, and may be null.
  Element elementAt(DeviceAddress address, size_t bytes, const ptx::Site* site) const;

  std::string textOf(const ptx::SourceType& type, const KnownBytes& value) const;
  /// The value of an access, whose element has been looked up.
  std::string textOf(const LaneAccess& access, const Element& element) const;
  ThreadAccess describe(const LaneAccess& access) const;

  /// A kernel argument's bytes. Empty for a variable that lies elsewhere.
  std::span<const std::byte> argumentAt(const ptx::Home& home) const;

 private:
  void addPointers(const std::string& name, const ptx::SourceType& type, const ptx::Home& home, uint64_t offset);
  void addVariable(const std::string& name, const ptx::SourceType& type, uint32_t storage, DeviceAddress address,
                   size_t size);
  const NamedMemory* memoryAt(DeviceAddress address, const ptx::Site* site) const;
};

}  // namespace warpscope
