#include "frontend/testing/include/pools.h"

#include "frontend/session/host_lines.hpp"
#include "frontend/session/session.hpp"
#include "sim/memory/shadow.hpp"

using warpscope::DeviceAddress;
using warpscope::Memory;
using warpscope::Parts;
using warpscope::Session;

int warpscopeMarkPiece(const void* start, size_t bytes, const char* name) {
  Memory& memory = Session::instance().memory();
  const auto address = reinterpret_cast<DeviceAddress>(start);
  const Memory::Handle pool = memory.find(address);
  if (!pool || bytes == 0 || !pool->holds(address, bytes)) return 0;
  if (Parts* const parts = memory.divide(*pool))
    parts->add({address - pool->base, bytes, name != nullptr ? name : "",
                warpscope::withCallers(__builtin_return_address(0))});
  return 1;
}

int warpscopeReleasePiece(const void* start) {
  const auto address = reinterpret_cast<DeviceAddress>(start);
  const Memory::Handle pool = Session::instance().memory().find(address);
  if (!pool || !pool->shadow) return pool ? 1 : 0;
  const std::optional<size_t> bytes =
      pool->shadow->parts.release(address - pool->base, warpscope::withCallers(__builtin_return_address(0)));
  if (bytes) pool->shadow->forgetWritten(address - pool->base, *bytes);
  return bytes ? 1 : 0;
}
