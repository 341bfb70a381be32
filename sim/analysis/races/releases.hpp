#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "sim/analysis/races/cell.hpp"
#include "sim/ptx/scope.hpp"

// Order through flags and locks, after "Memory Consistency Model" in the PTX manual. A thread that fences and then
// writes a flag releases its earlier accesses. A thread that reads the flag and then fences acquires them. Each fence's
// scope must include the other thread.
//
// A flag has a version, which counts its releases, and a log of what each version released. A thread remembers only
// which versions it has seen, so the cost of taking a lock does not grow with the number of threads that held it.

namespace warpscope::races {

/// The address of an atomic or volatile word, made unique across blocks.
using Flag = uint64_t;

/// All threads of a launch are on one GPU, so the system's scope counts as that one's.
constexpr size_t levelOf(ptx::Scope scope) { return static_cast<size_t>(std::min(scope, ptx::Scope::Gpu)); }
template <typename T>
using ByScope = std::array<T, levelOf(ptx::Scope::Gpu) + 1>;

/// The releases that a thread has seen.
class Knowledge {
 public:
  static constexpr size_t kMostEntries = 32;

  struct Entry {
    Flag flag;
    uint32_t seen, site;           ///< The latest version, and the read that saw it.
    ByScope<uint32_t> acquired{};  ///< The latest version that a fence of at least each scope has followed.
    /// The widest scope of a later release that passed it on, which widens the releases that it stands for.
    ptx::Scope carriedTo = ptx::Scope::Cta;

    void acquire(ptx::Scope scope) { std::fill_n(acquired.begin(), levelOf(scope) + 1, seen); }
  };

  bool empty() const { return entries_.empty() && !vague_; }
  /// It has seen more flags than it lists, and so may have seen any release.
  bool isVague() const { return vague_; }
  /// The latest last.
  std::span<const Entry> entries() const { return entries_; }
  const Entry* find(Flag flag) const;

  void learn(const Entry& entry);
  void learn(const Knowledge& other);
  void acquire(ptx::Scope scope);
  void becomeVague() { vague_ = true; }
  void clear();

 private:
  std::vector<Entry> entries_;
  bool vague_ = false;
};

/// The accesses before these times: of a thread, of its warp and of its block.
struct Horizon {
  Time thread = 0, warp = 0, block = 0;

  Time latest() const { return std::max({thread, warp, block}); }
};

struct Release {
  uint64_t block;
  uint32_t thread;
  ByScope<Horizon> horizons;  ///< What it shows to the threads in each scope.
  const Knowledge &ofThread, &ofBlock;
};

struct FlagRead {
  Flag flag;
  uint32_t site;
  std::optional<ptx::Scope> acquires;  ///< Set if the read is its own fence.
};

/// An access that a thread may have acquired.
struct PastAccess {
  uint64_t block;
  uint32_t thread;
  Time time;
  ptx::Scope scope;          ///< The narrowest that also holds the thread that asks.
  std::optional<Flag> flag;  ///< Its own address, if it is an access to a flag that may be reset.
};

/// How much it takes for a release to count.
enum class Demand : uint8_t {
  Acquired,
  Seen,      ///< The reader need not have fenced.
  AnyScope,  ///< Nor need the writer's fence have reached the reader.
};

/// How far some releases reach for one thread.
struct Trace {
  Horizon horizon;
  uint32_t site = ptx::kNone;  ///< The read that saw the last of them that was needed.

  bool covers(const PastAccess& access) const { return access.time < horizon.latest(); }
};

/// The flags of one launch. Any thread may call it.
class Releases {
 public:
  /// Past this many, the logs are dropped and all knowledge is vague.
  static constexpr size_t kMostLogs = 1 << 20;

  Releases(Flag gridBarrier, uint64_t blocks) : gridBarrier_(gridBarrier), blocks_(blocks) {}

  void release(Flag flag, const Release& release);
  void observe(const FlagRead& read, Knowledge& knowledge) const;

  bool hasOverflowed() const { return overflowed_.load(std::memory_order_relaxed); }
  /// Whether the block of `access` has released anything since.
  bool isReleased(const PastAccess& access) const;
  /// The search stops once it covers the access.
  Trace follow(std::span<const Knowledge::Entry> entries, const PastAccess& access, Demand demand) const;

 private:
  struct FlagState {
    uint32_t version = 0;
    Knowledge carried;  ///< What its releasers had seen.

    void carry(const Knowledge& knowledge, ptx::Scope scope);
  };

  /// How far a thread, a warp or a block had released at the last few versions.
  struct Log {
    struct Step {
      uint32_t version = 0;
      Time until = 0;
    };
    std::array<Step, 3> steps;  ///< Oldest first.

    void add(Step step);
    Time untilAt(uint32_t version) const;
  };

  using LogKey = std::pair<Flag, uint64_t>;
  struct LogHash {
    size_t operator()(const LogKey& key) const { return key.first * 0x9E3779B97F4A7C15 + key.second; }
  };

  void log(Flag flag, uint32_t version, const Release& release, size_t level);
  void extend(Horizon& horizon, Flag flag, uint32_t version, const PastAccess& access, size_t level) const;

  Flag gridBarrier_;
  uint64_t blocks_;
  mutable std::mutex mutex_;
  std::unordered_map<Flag, FlagState> flags_;
  std::unordered_map<LogKey, Log, LogHash> logs_;
  ByScope<bool> hasLogs_{};
  std::unordered_map<uint64_t, Time> latestOfBlock_;
  std::atomic<bool> overflowed_ = false;
};

}  // namespace warpscope::races
