#pragma once

#include <list>

#include "sim/analysis/analysis.hpp"
#include "sim/analysis/values/nan_tracker.hpp"
#include "sim/analysis/watch/watcher.hpp"
#include "sim/analysis/watch/write_spotter.hpp"

namespace warpscope {

/// One launch's part in the watches. It hears the writes while the launch runs, and a replay then tells the rest.
class WatchedLaunch final : public Analysis {
 public:
  WatchedLaunch(Watcher& watcher, const LaunchNames& names, KernelKey kernel);

  /// Among its kernel's launches, from 1.
  uint64_t number() const { return number_; }
  /// Whether a replay may have anything to add.
  bool mayNeedReplay() const;

  Listener& addListener() override;
  void finish(LaunchResults& results) override;

  /// For after `finish`, if a replay can be made.
  void prepare(Replay& replay);
  /// Adds the launch's writes to the watches, after the replay if there is one.
  void conclude();

 private:
  struct Written {
    Watcher::Subject* subject;
    WatchedElement* element;
    uint64_t count = 0;
    std::vector<HeardWrite>
        writes;  ///< The first ones, and then the first NaN and the last, if those are not among them.
    size_t complete = 0;
    std::optional<HeardNan> nan;
    std::unique_ptr<WriteSpotter> spotter;
  };

  void gather(Written& written, size_t index);
  void seekAtomicNan(Written& written, const Replay& replay) const;
  void addWrites(Written& written);
  /// Goes on to the launch that made the NaN, if the block only loaded it. `notes` may be null.
  std::optional<NanOrigin> originOf(const HeardNan& nan, std::set<std::string>* notes) const;

  Watcher& watcher_;
  const LaunchNames& names_;
  KernelKey kernel_;
  uint64_t number_ = 0, runLaunch_ = 0;
  bool seeksNans_ = false;
  std::vector<WatchedElement*> elements_;
  std::vector<Written> written_;
  std::atomic<uint64_t> clock_ = 0;
  std::list<WriteListener> listeners_;
  std::map<DeviceAddress, HeardNan> nans_;   ///< The first in each allocation that had none, by its base.
  std::map<uint64_t, NanTracker> trackers_;  ///< By block.
};

}  // namespace warpscope
