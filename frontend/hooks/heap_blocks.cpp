#include "frontend/hooks/heap_blocks.hpp"

#include <malloc.h>
#include <pthread.h>
#include <search.h>
#include <sys/mman.h>

#include <array>
#include <cstdlib>

#include "frontend/hooks/next_definition.hpp"

extern "C" void* __libc_malloc(size_t size);  // NOLINT(readability-identifier-naming)

namespace warpscope::hooks {
namespace {

// Programs make many small blocks, so those are noted without a lock, in a table with a mark for every 16 bytes of the
// address space. A mark is one more than the size of the block that starts there, or says to look among the large ones.
using Mark = uint16_t;
constexpr size_t kMarkSpacing = 16, kLargeBlock = 8192;
constexpr Mark kLargeMark = kLargeBlock + 1;
constexpr unsigned kAddressBits = 48, kZoneBits = 28;
constexpr uintptr_t kZoneBytes = uintptr_t{1} << kZoneBits;

constinit std::array<Mark*, size_t{1} << (kAddressBits - kZoneBits)> zones{};

/// A search tree of HeapBlock. Its nodes are small blocks, which need no lock.
constinit void* largeBlocks = nullptr;
constinit pthread_mutex_t largeBlocksMutex = PTHREAD_MUTEX_INITIALIZER;

void lockLargeBlocks() { pthread_mutex_lock(&largeBlocksMutex); }
void unlockLargeBlocks() { pthread_mutex_unlock(&largeBlocksMutex); }

__attribute__((constructor)) void keepLockUsableAfterFork() {
  pthread_atfork(lockLargeBlocks, unlockLargeBlocks, unlockLargeBlocks);
}

/// Blocks that touch are equal, so that an address finds its block.
int compareBlocks(const void* left, const void* right) {
  const auto &a = *static_cast<const HeapBlock*>(left), &b = *static_cast<const HeapBlock*>(right);
  return a.start + a.size < b.start ? -1 : b.start + b.size < a.start ? 1 : 0;
}

HeapBlock* findLargeBlock(uintptr_t address) {
  const HeapBlock key{address, 0};
  void* node = tfind(&key, &largeBlocks, compareBlocks);
  return node == nullptr ? nullptr : *static_cast<HeapBlock**>(node);
}

/// Null where no block has been yet, unless `create` is set.
Mark* markAt(uintptr_t address, bool create = false) {
  constexpr size_t kTableBytes = kZoneBytes / kMarkSpacing * sizeof(Mark);
  if (address >> kAddressBits != 0) return nullptr;
  const std::atomic_ref zone(zones[address >> kZoneBits]);
  Mark* marks = zone;
  if (marks == nullptr && create) {
    void* table =
        mmap(nullptr, kTableBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (table == MAP_FAILED) return nullptr;
    madvise(table, kTableBytes, MADV_NOHUGEPAGE);
    if (!zone.compare_exchange_strong(marks, static_cast<Mark*>(table))) munmap(table, kTableBytes);
    marks = zone;
  }
  return marks == nullptr ? nullptr : marks + address % kZoneBytes / kMarkSpacing;
}

void* remember(void* pointer, size_t size) {
  // Another allocator may free its blocks by calls that do not pass through here.
  if (pointer == nullptr || NEXT(malloc) != __libc_malloc) return pointer;
  const auto start = reinterpret_cast<uintptr_t>(pointer);
  Mark* mark = markAt(start, true);
  if (mark == nullptr) return pointer;
  std::atomic_ref(*mark).store(size < kLargeBlock ? size + 1 : kLargeMark, std::memory_order_relaxed);
  auto* block = size < kLargeBlock ? nullptr : static_cast<HeapBlock*>(NEXT(malloc)(sizeof(HeapBlock)));
  if (block == nullptr) return pointer;
  *block = {start, size};
  lockLargeBlocks();
  if (tsearch(block, &largeBlocks, compareBlocks) == nullptr) NEXT(free)(block);
  unlockLargeBlocks();
  return pointer;
}

void forget(void* pointer) {
  const auto start = reinterpret_cast<uintptr_t>(pointer);
  Mark* mark = markAt(start);
  if (mark == nullptr) return;
  const bool isLarge = std::atomic_ref(*mark).load(std::memory_order_relaxed) == kLargeMark;
  std::atomic_ref(*mark).store(0, std::memory_order_relaxed);
  if (!isLarge) return;
  lockLargeBlocks();
  HeapBlock* block = findLargeBlock(start);
  if (block != nullptr) tdelete(block, &largeBlocks, compareBlocks);
  unlockLargeBlocks();
  NEXT(free)(block);
}

}  // namespace

std::optional<HeapBlock> findHeapBlock(uintptr_t address) {
  lockLargeBlocks();
  const HeapBlock* large = findLargeBlock(address);
  const std::optional<HeapBlock> found = large == nullptr ? std::nullopt : std::optional(*large);
  unlockLargeBlocks();
  if (found) return found;

  for (uintptr_t start = address - address % kMarkSpacing; address - start < kLargeBlock; start -= kMarkSpacing) {
    Mark* slot = markAt(start);
    const Mark mark = slot == nullptr ? 0 : std::atomic_ref(*slot).load(std::memory_order_relaxed);
    if (mark != 0)
      return mark != kLargeMark && address - start < mark ? std::optional(HeapBlock{start, mark - 1U}) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace warpscope::hooks

using warpscope::hooks::forget;
using warpscope::hooks::remember;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's own names are reserved.
extern "C" {

void* malloc(size_t size) noexcept { return remember(NEXT(malloc)(size), size); }

void* calloc(size_t count, size_t size) noexcept { return remember(NEXT(calloc)(count, size), count * size); }

void* aligned_alloc(size_t alignment, size_t size) noexcept {
  return remember(NEXT(aligned_alloc)(alignment, size), size);
}

void* memalign(size_t alignment, size_t size) noexcept { return remember(NEXT(memalign)(alignment, size), size); }

void* valloc(size_t size) noexcept { return remember(NEXT(valloc)(size), size); }

int posix_memalign(void** pointer, size_t alignment, size_t size) noexcept {
  const int error = NEXT(posix_memalign)(pointer, alignment, size);
  if (error == 0) remember(*pointer, size);
  return error;
}

void* realloc(void* pointer, size_t size) noexcept {
  forget(pointer);
  return remember(NEXT(realloc)(pointer, size), size);
}

void free(void* pointer) noexcept {
  forget(pointer);
  NEXT(free)(pointer);
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
