#include "frontend/cuda/driver/offload_mappings.hpp"

#include <cstring>

#include "frontend/cuda/runtime/state.hpp"
#include "sim/memory/parts.hpp"

namespace warpscope::cuda {

void noteMappedArrays(const Kernel& kernel, void* const* arguments) {
  constexpr size_t kMostEntries = 256;
  if (kernel.symbol.find("$_omp_fn$") == std::string::npos || kernel.parameters.empty() ||
      kernel.parameters.front().size != sizeof(DeviceAddress) || arguments == nullptr || arguments[0] == nullptr)
    return;
  Memory& memory = session().memory();
  DeviceAddress next = 0;
  std::memcpy(&next, arguments[0], sizeof next);
  const Memory::Handle table = memory.find(next);
  if (!table || !table->shadow) return;

  // The table ends with its allocation, or where the first array begins. It also holds plain numbers.
  std::map<Memory::Handle, std::set<size_t>> starts;
  for (DeviceAddress end = std::min(table->end(), next + kMostEntries * sizeof next); next + sizeof next <= end;
       next += sizeof next) {
    DeviceAddress entry = 0;
    std::memcpy(&entry, table->bytesAt(next), sizeof entry);
    const Memory::Handle mapping = memory.find(entry);
    if (!mapping || mapping->kind != MemoryKind::Device) continue;
    starts[mapping].insert({0, entry - mapping->base});
    if (entry > next) end = std::min(end, entry);
  }
  for (const auto& [mapping, offsets] : starts) memory.divide(*mapping)->guessPieces(offsets, mapping->size);
}

}  // namespace warpscope::cuda
