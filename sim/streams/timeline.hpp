#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/device/profile.hpp"
#include "sim/report/report_builder.hpp"

namespace warpscope {

/// The simulated clock, in seconds since the program started. The scheduler carries work out as soon as it can;
/// this class works out when a real card would have finished it.
///
/// Work starts when the host has issued it, the work before it in its stream has ended, and its engine is free.
/// Kernels have one engine and each direction of copy another, so copies overlap kernels and each other.
class Timeline {
 public:
  using Seconds = double;

  /// `report`, if there is one, hears of each piece of work.
  explicit Timeline(const std::vector<DeviceProfile>& devices, ReportBuilder* report = nullptr);

  Seconds hostTime() const { return host_; }
  /// The part of that which the host spent in API calls, mostly waiting for the card. It needs no lock.
  Seconds cardSeconds() const { return inCalls_; }
  /// Tells of time that passed without the host computing, as in a sleep. It needs no lock.
  void addHostTime(Seconds time) { uncounted_ += time; }

  void waitUntil(Seconds time);
  /// The host sleeps until the work that ends at `time` is done, and takes a while to hear of it.
  void synchronize(size_t device, Seconds time);
  /// The host has issued a launch, and so cannot issue the next at once.
  void launchIssued(size_t device);

  /// Call these two around each API call, so that the host's own computing takes time too.
  void enterCall();
  static void leaveCall();

  /// The work that is given until `endCommand` was issued at that time, into the stream of that name.
  void beginCommand(Seconds issuedAt, const std::string& stream);
  /// Gives the index of its last span in the report's timeline, if it has one.
  std::optional<size_t> endCommand();

  // These give the time at which the work ends, if it may start at `after`.
  Seconds runKernel(size_t device, Seconds after, Seconds duration, uint64_t blocks);
  Seconds copy(size_t device, Seconds after, CopyDirection direction, uint64_t bytes, bool pinned);
  Seconds fill(size_t device, Seconds after, uint64_t bytes);
  Seconds recordEvent(size_t device, Seconds after);

  /// When the work that was given last starts.
  Seconds lastStart() const { return lastStart_; }

  Seconds copyDuration(size_t device, CopyDirection direction, uint64_t bytes, bool pinned) const;

 private:
  enum Engine { kKernels, kUploads, kDownloads, kEngineCount };
  struct Work {
    TimelineSpan::Kind kind;
    size_t device;
    uint64_t bytes = 0;
  };

  /// Work that needs only a `share` of its engine lets the next start early.
  Seconds occupy(Work work, Engine engine, Seconds after, Seconds duration, double share = 1);
  void record(Work work, Seconds start, Seconds duration);

  const std::vector<DeviceProfile>& devices_;
  std::vector<std::array<Seconds, kEngineCount>> freeAt_;
  Seconds host_ = 0, lastStart_ = 0, lastEvent_ = 0;
  std::atomic<Seconds> inCalls_ = 0, uncounted_ = 0;

  struct Issue {
    std::optional<Seconds> time;
    const std::string* stream = nullptr;
    std::optional<size_t> span;
  };
  Issue issue_;

  ReportBuilder* report_;
  Seconds busyUntil_ = 0, idle_ = 0;  ///< Of all devices together.

  /// The last stretch in which each device's kernel engine was left idle by work that had to wait for other work.
  struct Gap {
    Seconds from = 0, until = 0;
  };
  std::vector<Gap> gaps_;
};

}  // namespace warpscope
