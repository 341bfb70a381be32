#pragma once

#include <span>
#include <vector>

#include "sim/base/mapping.hpp"
#include "sim/jit/abi.hpp"

namespace warpscope {

/// Runs GPU threads on Boost.Context fibers, on one host thread.
///
/// A switch costs more than a short kernel does, so there are as few as can be. A thread that gives way resumes the
/// next in line directly, and one that finishes or parks passes its fiber to the next without any switch. In most
/// kernels all threads therefore share one stack, which stays in the cache.
class Relay {
 public:
  ~Relay() { release(); }

  /// Gets ready for a kernel whose threads need this much native stack and local memory.
  void prepare(jit::KernelEntry entry, size_t stackBytes, size_t localBytes);

  /// Runs each thread until it gives way or finishes. The relay fills in the last place of `queue` itself.
  void run(std::span<jit::Thread*> queue);
  jit::Queue& queue() { return queue_; }

  // The running thread calls these.
  void* fiberFor(jit::Thread& thread);
  /// Ends the thread where it is. Nothing on its stack is destroyed.
  [[noreturn]] void abandon(jit::Thread& thread);

  /// Ends a thread that has given way.
  void discard(jit::Thread& thread);

  /// Gives back the memory of the fibers, unless they are few or this launch needed most of them.
  void trim();

 private:
  /// Linux allows too few mappings for a guarded stack each, so stacks come in slabs and calls check their depth.
  static constexpr size_t kFibersPerSlab = 256;

  struct Fiber {
    void* context;  ///< Null if it has to start afresh.
    std::byte* top;
  };

  void* nextContext();
  bool hasSuspendedThreads() const { return idle_.size() != slabs_.size() * kFibersPerSlab; }

  size_t stride() const;
  std::byte* topOf(const Mapping& slab, size_t fiber) const { return slab.data() + fiber * stride() + stackBytes_; }
  void addSlab();
  void release();
  [[noreturn]] void runThreads(std::byte* top);

  jit::Queue queue_;
  jit::Thread* starting_ = nullptr;

  jit::Thread scheduler_;
  void* discarded_ = nullptr;
  jit::KernelEntry entry_ = nullptr;

  size_t fewestIdle_ = SIZE_MAX;
  size_t stackBytes_ = 0, localBytes_ = 0;
  std::vector<Fiber> idle_;
  std::vector<Mapping> slabs_;
};

}  // namespace warpscope
