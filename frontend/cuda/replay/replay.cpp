// Does what a journal says, with other inputs. The program that left it may have made it up, so nothing in it is
// trusted.

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "frontend/cuda/runtime/module_traits.hpp"
#include "frontend/journal/journal.hpp"
#include "frontend/session/session.hpp"
#include "frontend/system/files.hpp"
#include "sim/base/error.hpp"
#include "sim/device/occupancy.hpp"

namespace warpscope::cuda {
namespace {

using EntryKind = JournalEntry::Kind;

void expect(bool condition, std::string_view otherwise) {
  if (!condition) throw InputError(std::string(otherwise));
}

bool divides(Dim3 part, Dim3 whole) { return whole.x % part.x == 0 && whole.y % part.y == 0 && whole.z % part.z == 0; }

class Replayer {
 public:
  /// An upload that `usual` has is replaced by the one at its place in `other`.
  Replayer(const Journal& usual, const Journal& other) {
    const std::vector<std::string> from = bytesOf(usual, EntryKind::Upload), to = bytesOf(other, EntryKind::Upload);
    for (size_t i = 0; i < std::min(from.size(), to.size()); ++i) {
      if (from[i].size() == to[i].size()) otherInputs_.emplace(from[i], to[i]);
    }
  }

  void perform(const JournalEntry& entry) {
    switch (entry.kind) {
      case EntryKind::Allocate: return allocate(entry, MemoryKind::Device);
      case EntryKind::AllocateWritten: return allocate(entry, MemoryKind::Variable);
      case EntryKind::Release: return expectInMemory(made_.erase(entry.address) != 0 && memory_.release(entry.address));
      case EntryKind::Upload: return upload(entry);
      case EntryKind::Download: return download(entry);
      case EntryKind::Copy: return expectInMemory(memory_.copy(entry.address, entry.source, entry.size));
      case EntryKind::Fill:
        return expectInMemory(!entry.bytes.empty() && memory_.fill(entry.address, std::as_bytes(std::span(entry.bytes)),
                                                                   entry.size / entry.bytes.size()));
      case EntryKind::LoadModule:
        return modules_.push_back(session_.loadModule(0, {.ptx = entry.texts, .traits = traitsOfAnswer()}));
      case EntryKind::Launch: return launch(entry);
    }
  }

 private:
  /// Without the leniency that a module gets for looking like some client's.
  static ModuleTraits traitsOfAnswer() {
    ModuleTraits traits = traitsOf({});
    traits.fitFinding = nullptr;
    return traits;
  }

  static void expectInMemory(bool isValid) { expect(isValid, "it uses memory that cudaMalloc did not give it"); }

  /// The same allocations in the same order get the same addresses.
  void allocate(const JournalEntry& entry, MemoryKind kind) {
    const Memory::Handle allocation = memory_.allocate(entry.size, kind);
    expectInMemory(allocation && allocation->base == entry.address);
    made_.insert(entry.address);
  }

  void upload(const JournalEntry& entry) {
    const auto other = otherInputs_.find(entry.bytes);
    const std::string& bytes = other != otherInputs_.end() ? other->second : entry.bytes;
    expectInMemory(memory_.write(entry.address, std::as_bytes(std::span(bytes))));
  }

  /// It reaches this process's own journal.
  void download(const JournalEntry& entry) {
    std::vector<std::byte> bytes(entry.bytes.size());
    expectInMemory(memory_.read(bytes, entry.address));
  }

  const Kernel& kernelOf(const JournalEntry& entry) {
    for (const std::unique_ptr<Module>& module : modules_) {
      if (std::ranges::count(module->kernelSymbols(), entry.texts.at(0)) == 0) continue;
      const Kernel* kernel = module->kernelAt(entry.address);
      if (kernel != nullptr && kernel->symbol == entry.texts[0]) return *kernel;
    }
    throw InputError("it launches a kernel that it does not have");
  }

  bool canRun(const Kernel& kernel, const LaunchRequest& request) {
    Gpu& gpu = session_.gpu(0);
    const auto isWithin = [](Dim3 extent, Dim3 most) {
      return extent.x - 1 < most.x && extent.y - 1 < most.y && extent.z - 1 < most.z;
    };
    constexpr Dim3 kLargestGrid{INT32_MAX, UINT16_MAX, UINT16_MAX}, kLargestBlock{1024, 1024, 64};
    const Dim3 cluster = request.cluster.value_or(Dim3{});
    if (!isWithin(request.grid, kLargestGrid) || !isWithin(request.block, kLargestBlock) ||
        !isWithin(cluster, kLargestBlock) || cluster.count() > kLargestCluster || !divides(cluster, request.grid)) {
      return false;
    }
    const BlockResources block = gpu.resources(kernel, request.block.count(), request.dynamicSharedBytes);
    return request.parameters.size() == kernel.parameterBytes && request.dynamicSharedBytes < kHalfSharedSlot &&
           computeOccupancy(gpu.profile(), block, 1).blocksPerSm > 0;
  }

  void launch(const JournalEntry& entry) {
    const Kernel& kernel = kernelOf(entry);
    LaunchRequest request{entry.shape.at(0), entry.shape.at(1), static_cast<uint32_t>(entry.size),
                          std::as_bytes(std::span(entry.bytes)), entry.cooperative};
    if (entry.shape.size() > 2) request.cluster = entry.shape[2];
    expect(canRun(kernel, request), "it makes a launch that no card takes");
    expect(session_.launch(0, kernel, request).fault == LaunchFault::None, "a kernel fails");
  }

  Session& session_ = Session::instance();
  Memory& memory_ = session_.memory();
  std::map<std::string, std::string> otherInputs_;
  std::set<DeviceAddress> made_;
  std::vector<std::unique_ptr<Module>> modules_;
};

}  // namespace
}  // namespace warpscope::cuda

/// All of the program `replay`. Its arguments are the journal, and the two whose uploads say which inputs to replace.
extern "C" int warpscopeReplay(int count, char** arguments) {
  using namespace warpscope;
  try {
    cuda::expect(count == 4, "`replay` is a part of `warpscope learn grade`");
    const auto journalAt = [&](int index) { return unpackJournal(readFile(arguments[index])); };
    // It is never destroyed, since the report is written later.
    static auto& replayer = *new cuda::Replayer(journalAt(2), journalAt(3));
    for (const JournalEntry& entry : journalAt(1)) replayer.perform(entry);
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return EXIT_FAILURE;
  }
}
