#include "frontend/session/journal_keeper.hpp"

#include "frontend/system/files.hpp"

namespace warpscope {
namespace {

using EntryKind = JournalEntry::Kind;

std::string copyOf(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace

JournalKeeper::JournalKeeper(std::string path, Memory& memory) : path_(std::move(path)) {
  memory.onAllocation([this](const Allocation& allocation) {
    const EntryKind made = allocation.kind == MemoryKind::Device ? EntryKind::Allocate : EntryKind::AllocateWritten;
    note({.kind = allocation.freed ? EntryKind::Release : made, .address = allocation.base, .size = allocation.size});
  });
  memory.onRead([this](DeviceAddress from, std::span<const std::byte> bytes) {
    note({.kind = EntryKind::Download, .address = from, .size = bytes.size(), .bytes = copyOf(bytes)});
  });
  memory.onWrite([this](const Memory::Handle& target, DeviceAddress to, size_t size, DeviceAddress source,
                        std::span<const std::byte> pattern) {
    const EntryKind kind = source != 0 ? EntryKind::Copy : pattern.empty() ? EntryKind::Upload : EntryKind::Fill;
    note({kind, to, source, size, copyOf(kind == EntryKind::Upload ? std::span(target->bytesAt(to), size) : pattern)});
  });
}

std::unique_ptr<JournalKeeper::Work> JournalKeeper::startLoading(const ModuleSource& source) {
  note({.kind = EntryKind::LoadModule, .texts = source.ptx});
  return std::make_unique<Work>(depth_);
}

std::unique_ptr<JournalKeeper::Work> JournalKeeper::startLaunch(const Kernel& kernel, const LaunchRequest& request) {
  std::vector shape{request.grid, request.block};
  if (request.cluster) shape.push_back(*request.cluster);
  note({.kind = EntryKind::Launch,
        .address = kernel.address,
        .size = request.dynamicSharedBytes,
        .bytes = copyOf(request.parameters),
        .texts = {kernel.symbol},
        .shape = std::move(shape),
        .cooperative = request.cooperative});
  return std::make_unique<Work>(depth_);
}

void JournalKeeper::save() {
  const std::lock_guard lock(mutex_);
  writeFileAtomically(path_, packJournal(journal_));
}

void JournalKeeper::note(JournalEntry entry) {
  const std::lock_guard lock(mutex_);
  if (depth_ == 0) journal_.push_back(std::move(entry));
}

}  // namespace warpscope
