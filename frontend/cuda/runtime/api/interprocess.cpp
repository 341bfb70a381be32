// An exported allocation moves into an anonymous file, which other processes open through /proc. Work is done by the
// time that it is issued, so a shared event is always complete, and its handle carries nothing.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cstring>
#include <filesystem>

#include "frontend/cuda/runtime/allocations.hpp"

namespace warpscope::cuda {
namespace {

constexpr std::string_view kSharedFileName = "warpscope-memory";

/// What the 64 bytes of a handle hold.
struct Exported {
  enum Kind : uint64_t { kMemory = 0x01'6d'65'6d'70'72'61'77, kEvent = 0x01'74'76'65'70'72'61'77 };  // With a version.

  Kind kind;
  int64_t process = getpid(), file = -1;
  uint64_t inode = 0;  ///< Tells the file from a later one with its number.
};

template <typename Handle>
Handle packed(const Exported& exported) {
  static_assert(sizeof exported <= sizeof(Handle));
  Handle handle{};
  std::memcpy(&handle, &exported, sizeof exported);
  return handle;
}

template <typename Handle>
Exported unpacked(const Handle& handle, Exported::Kind kind) {
  Exported exported{};
  std::memcpy(static_cast<void*>(&exported), &handle, sizeof exported);
  require(exported.kind == kind, "the handle is not one that this version of warpscope made for this call");
  if (exported.process == getpid()) fail(cudaErrorDeviceUninitialized, "a process cannot open its own handle");
  return exported;
}

Descriptor makeSharedFile() {
  Descriptor file(memfd_create(kSharedFileName.data(), MFD_CLOEXEC));
  if (!file) fail(cudaErrorOperatingSystem, "no file can be made to share: {}", std::strerror(errno));
  return file;
}

Exported exportBlock(Block& block) {
  const Allocation& allocation = *block.allocation;
  require(allocation.kind == MemoryKind::Device && !block.imported, "the pointer is not this process's device memory");
  if (!block.exportedFile) {
    Descriptor file = makeSharedFile();
    if (!file.writeAll({reinterpret_cast<const char*>(allocation.bytes), allocation.size}) ||
        !session().memory().moveToFile(allocation.base, file.number())) {
      fail(cudaErrorMapBufferObjectFailed, "the memory cannot be shared: {}", std::strerror(errno));
    }
    block.exportedFile = std::move(file);
  }
  struct stat status{};
  fstat(block.exportedFile.number(), &status);
  return {.kind = Exported::kMemory, .file = block.exportedFile.number(), .inode = status.st_ino};
}

Block& openBlock(const Exported& exported, Device& device) {
  const std::string path = fmt::format("/proc/{}/fd/{}", exported.process, exported.file);
  std::error_code error;
  const bool isOurs =
      std::filesystem::read_symlink(path, error).string().starts_with(fmt::format("/memfd:{} ", kSharedFileName));
  const Descriptor file(isOurs ? open(path.c_str(), O_RDWR | O_CLOEXEC) : -1);
  struct stat status{};
  if (!file || fstat(file.number(), &status) != 0 || status.st_ino != exported.inode) {
    fail(cudaErrorInvalidResourceHandle, "process {} has ended, has freed the memory, or is another user's",
         exported.process);
  }
  return importBlock(device, file.number(), status.st_size);
}

void requireFileDescriptorType(cudaMemAllocationHandleType type) {
  if (type != cudaMemHandleTypePosixFileDescriptor) failUnsupported("a pool can be shared only as a file descriptor");
}

}  // namespace

extern "C" {

cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t* handle, void* pointer) {
  return serve([&] {
    // The handle stands for the whole allocation, wherever in it the pointer lies.
    Block* holder = findBlock(pointer);
    Block& block = holder ? *holder : blockStartingAt(pointer);
    require(!block.pool, "the pointer is from a pool; see cudaMemPoolExportPointer");
    out(handle) = packed<cudaIpcMemHandle_t>(exportBlock(block));
  });
}

cudaError_t cudaIpcOpenMemHandle(void** pointer, cudaIpcMemHandle_t handle, unsigned flags) {
  return serve([&] {
    require(flags <= cudaIpcMemLazyEnablePeerAccess, "the flags hold an unknown bit");
    out(pointer) = nullptr;
    *pointer = openBlock(unpacked(handle, Exported::kMemory), currentDevice()).pointer();
  });
}

cudaError_t cudaIpcCloseMemHandle(void* pointer) {
  return serve([&] {
    Block& block = blockStartingAt(pointer);
    require(block.imported && !block.pool, "the pointer is not from cudaIpcOpenMemHandle");
    releaseBlock(block);
  });
}

cudaError_t cudaIpcGetEventHandle(cudaIpcEventHandle_t* handle, cudaEvent_t event) {
  return serve([&] {
    constexpr unsigned kNeeded = cudaEventInterprocess | cudaEventDisableTiming;
    if ((runtime().events[event].flags & kNeeded) != kNeeded)
      fail(cudaErrorInvalidResourceHandle,
           "the event was not made with cudaEventInterprocess and cudaEventDisableTiming");
    out(handle) = packed<cudaIpcEventHandle_t>({Exported::kEvent});
  });
}

cudaError_t cudaIpcOpenEventHandle(cudaEvent_t* event, cudaIpcEventHandle_t handle) {
  return serve([&] {
    unpacked(handle, Exported::kEvent);
    out(event) = runtime().events.add(
        std::make_shared<Event>(Event{&currentDevice(), cudaEventInterprocess | cudaEventDisableTiming}));
  });
}

// Each pointer has a file of its own, so the pool's file only names the device.
cudaError_t cudaMemPoolExportToShareableHandle(void* handle, cudaMemPool_t pool, cudaMemAllocationHandleType type,
                                               unsigned /*flags*/) {
  return serve([&] {
    requireFileDescriptorType(type);
    require(runtime().pools[pool].shareable, "the pool was not made with cudaMemHandleTypePosixFileDescriptor");
    const Descriptor file = makeSharedFile();
    require(file.writeAll(std::string(1, static_cast<char>(runtime().pools[pool].device->ordinal))),
            "the file cannot be written");
    out(static_cast<int*>(handle)) = dup(file.number());
  });
}

cudaError_t cudaMemPoolImportFromShareableHandle(cudaMemPool_t* pool, void* handle, cudaMemAllocationHandleType type,
                                                 unsigned /*flags*/) {
  return serve([&] {
    requireFileDescriptorType(type);
    char contents[2] = {};
    require(pread(static_cast<int>(reinterpret_cast<intptr_t>(handle)), contents, sizeof contents, 0) == 1,
            "the handle is not the file descriptor of a pool");
    out(pool) = makePool(deviceAt(contents[0]), 0);
  });
}

cudaError_t cudaMemPoolExportPointer(cudaMemPoolPtrExportData* data, void* pointer) {
  return serve([&] {
    Block& block = blockStartingAt(pointer);
    require(block.pool && block.pool->shareable, "the pointer is not from a pool that can be shared");
    out(data) = packed<cudaMemPoolPtrExportData>(exportBlock(block));
  });
}

cudaError_t cudaMemPoolImportPointer(void** pointer, cudaMemPool_t handle, cudaMemPoolPtrExportData* data) {
  return serve([&] {
    out(pointer) = nullptr;
    const std::shared_ptr<MemoryPool> pool = runtime().pools.share(handle);
    Block& block = openBlock(unpacked(in(data), Exported::kMemory), *pool->device);
    block.pool = pool;
    *pointer = block.pointer();
  });
}

}  // extern "C"

}  // namespace warpscope::cuda
