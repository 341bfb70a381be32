#pragma once

#include <array>
#include <atomic>
#include <optional>

#include "sim/streams/host_traps.hpp"
#include "sim/streams/missing_waits.hpp"

namespace warpscope::streams {

/// Catches host code that touches memory before the commands that use it have been awaited.
///
/// It protects the pages that such commands use. A fault is judged by the byte: the instruction is either a conflict,
/// or is let through by itself. There is one guard in a process, because there is one handler for each signal.
class HostGuard {
 public:
  static HostGuard& instance();

  struct Setup {
    const Memory* memory = nullptr;
    /// Makes the C library's calls create a `SystemUse`. It is called before any page is guarded, and none is if it
    /// fails.
    bool (*prepareSystemCalls)() = nullptr;
    bool hasPeerProcesses = false;  ///< As under MPI.
  };
  void setUp(const Setup& setup) { setup_ = setup; }

  /// Guards these uses and no others, from the next `close` or `leaveCall` on.
  void watch(std::vector<RecordPtr> records);
  void close();
  bool isWatching() const { return isWatching_; }

  /// The accesses that a thread makes between these two are the simulator's, and not the program's.
  void enterCall();
  /// `isIdle` says that no thread of the simulator's has work to do.
  void leaveCall(bool isIdle);
  /// Spares the simulator a fault, where lifting the protection costs less.
  void expectWork();
  /// Runs the program's code on a thread of the simulator's.
  static void runAsProgram(const std::function<void()>& code);

  bool hasNews() const { return hasNews_; }
  /// Reports the conflicts so far. Gives the commands whose flags the host has read, so that it knows of their work.
  std::vector<CommandPtr> collect(const MissingWaits& findings);

  /// Lets the system use a buffer of the program's while this lives, where it would fail with EFAULT. The use is judged
  /// like any other. Safe in a signal handler.
  class SystemUse {
   public:
    SystemUse(const void* bytes, size_t size, bool writes) noexcept;
    SystemUse(const SystemUse&) = delete;
    SystemUse& operator=(const SystemUse&) = delete;
    ~SystemUse();

   private:
    friend class HostGuard;
    AddressRange range_;
    SystemUse* next_ = nullptr;
    bool isListed_ = false;
  };

 private:
  friend class HostTraps;

  struct Sighting {
    AddressRange range;
    bool writes = false;
    const void* instruction = nullptr;
    std::array<void*, 16> callers{};
    int depth = 0;
  };

  struct Watch {
    RecordPtr record;
    AddressRange range;      ///< In the host's addresses.
    bool isSettled = false;  ///< It has been reported, or the host has learnt that its command is done.
    bool wasSignal = false;
    std::optional<Sighting> sighting;
  };

  /// Whole pages that hold nothing but guarded buffers.
  struct Fence {
    AddressRange pages;
    int protection = 0;
    unsigned openings = 0;  ///< Some of its pages are open unless this is 0.
    bool isOpen = false;    ///< All of them are.
  };

  enum class Verdict { NotOurs, Retry, Step };

  // For the signal handlers.
  bool hasEverGuarded(uint64_t address) const noexcept { return address >= lowest_ && address < highest_; }
  Verdict onFault(const Touch& touch, bool isBorrowed) noexcept;
  void onStepped(AddressRange pages) noexcept;
  void giveUp() noexcept;

  /// False if the access is innocent.
  bool judge(const Touch& touch) noexcept;
  Fence* fenceAt(uint64_t address) noexcept;
  static void open(Fence& fence, AddressRange pages) noexcept;
  bool isNeeded(const Fence& fence) const noexcept;
  bool isReadByOthers(const Use& use) const;
  bool hasOwnPages(const Use& use) const;
  void openAll() noexcept;
  void closeAll();
  void plan(std::vector<Fence>& fences);
  AddressRange ownPagesOf(const Watch& watch) const;

  SpinLock lock_;
  Setup setup_;
  std::vector<Watch> watches_;  ///< Sorted by record.
  std::vector<Watch> untold_;   ///< No longer guarded, but with a sighting to report.
  std::vector<Fence> fences_;   ///< Sorted, and apart.
  std::vector<AddressRange> borrowedPages_;
  std::map<HostSite, unsigned> borrowings_;
  SystemUse* systemUses_ = nullptr;
  int64_t stepsLeft_ = 20'000, borrowedStepsLeft_ = 0;
  uint64_t generation_ = 0;                                  ///< Counts the changes of `fences_`.
  std::atomic<uint64_t> lowest_ = UINT64_MAX, highest_ = 0;  ///< Of all that has ever been guarded.
  std::atomic<bool> isWatching_ = false, hasNews_ = false;
};

}  // namespace warpscope::streams
