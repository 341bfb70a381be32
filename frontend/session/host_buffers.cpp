#include "frontend/session/host_buffers.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "frontend/hooks/heap_blocks.hpp"
#include "frontend/session/host_variables.hpp"
#include "frontend/session/session.hpp"
#include "sim/base/text.hpp"

namespace warpscope {
namespace {

std::optional<HostBuffer> findHostBuffer(uint64_t address) {
  if (std::optional<HostBuffer> local = findOnStack(address)) return local;
  if (const auto block = hooks::findHeapBlock(address))
    return HostBuffer{HostBuffer::Kind::HeapBlock, block->start, block->size};
  return findGlobal(address);
}

/// Completes "copies 40 bytes to ...".
std::string describeHostBuffer(const HostBuffer& buffer, uint64_t address) {
  if (buffer.kind == HostBuffer::Kind::StackFrame) return "a buffer on the host's stack, whose whole function has less";
  const std::string from = address == buffer.start ? "" : fmt::format("byte {} of ", grouped(address - buffer.start));
  if (buffer.name.empty()) return fmt::format("{}a host buffer of {}", from, counted(buffer.size, "byte"));
  return fmt::format("{}the host's `{}`, which has {}", from, buffer.name, counted(buffer.size, "byte"));
}

Finding describeHostOverrun(const HostBuffer& buffer, uint64_t address, uint64_t bytes, HostUse use,
                            std::string_view call) {
  const bool writes = use == HostUse::Write;
  Finding finding{
      .kind = FindingKind::OutOfBounds,
      .message = fmt::format("`{}` {} {} {} {}", call,
                             writes                 ? "writes"
                             : use == HostUse::Read ? "reads"
                                                    : "takes",
                             counted(bytes, "byte"), writes ? "to" : "from", describeHostBuffer(buffer, address)),
      .notes = {writes ? "with a card this overwrites what lies behind the buffer; here those bytes were left alone"
                       : "with a card this takes whatever lies behind the buffer, or crashes"},
      .fix = "Make the buffer as large as the call's size, and check that both count bytes of the same type."};
  if (buffer.kind == HostBuffer::Kind::Local && buffer.size == sizeof(void*))
    finding.fix += " If the variable is a pointer, pass it without `&`.";
  if (buffer.declaredAt.line != 0) finding.locations.push_back({buffer.declaredAt, "declared here"});
  return finding;
}

}  // namespace

uint64_t checkHostBuffer(uint64_t address, uint64_t bytes, HostUse use, std::string_view call,
                         const std::function<HostSite()>& site) {
  const std::optional<HostBuffer> buffer = findHostBuffer(address);
  const uint64_t room = buffer ? buffer->start + buffer->size - address : bytes;
  if (!buffer || bytes <= room) return bytes;
  Session::instance().addHostFinding(describeHostOverrun(*buffer, address, bytes, use, call), site());
  if (use == HostUse::Read) return isMapped(address, bytes) ? bytes : room;
  return buffer->kind == HostBuffer::Kind::StackFrame ? 0 : room;
}

std::array<size_t, 3> boxWithin(uint64_t usable, std::array<size_t, 3> extent, size_t rowPitch, size_t slicePitch) {
  const auto [width, height, depth] = extent;
  if (width == 0 || height == 0 || depth == 0) return extent;
  // How many parts of `size` bytes fit, if one starts every `pitch` bytes.
  const auto fitting = [&](size_t size, size_t pitch, size_t wanted) {
    return pitch == 0 ? wanted : std::min<size_t>(wanted, (usable - size) / pitch + 1);
  };
  if (width > usable) return {usable, 1, 1};
  if (const size_t rows = fitting(width, rowPitch, height); rows < height) return {width, rows, 1};
  return {width, height, fitting((height - 1) * rowPitch + width, slicePitch, depth)};
}

bool isMapped(uint64_t address, uint64_t size) {
  const uint64_t inPage = address % static_cast<uint64_t>(getpagesize());
  return address + size >= address && msync(reinterpret_cast<void*>(address - inPage), size + inPage, MS_ASYNC) == 0;
}

}  // namespace warpscope
