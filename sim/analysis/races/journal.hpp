#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "sim/analysis/access_forms.hpp"
#include "sim/analysis/races/block_order.hpp"
#include "sim/analysis/races/touched_set.hpp"
#include "sim/analysis/races/watched_sites.hpp"
#include "sim/memory/zeroed_array.hpp"

namespace warpscope::races {

/// The accesses to global memory that one host thread has not checked, because none of them can race with another.
///
/// In most kernels each thread has bytes of its own to write, and shares only bytes that atomics alone touch. A bitmap
/// proves that, and then the words need no history.
/// At the first access for which it cannot, the journal is closed, and hands all that it has kept to the full check.
/// Blocks that have no flags between them may run in any order, so that check may as well come late.
class Journal {
 public:
  /// The memory that the journals of one launch may still take. An access earns them what its history would need.
  struct Allowance {
    static constexpr int64_t kUnearnedBytes = 32 << 20;
    std::atomic<int64_t> bytes = kUnearnedBytes;
  };

  Journal(const Launch& launch, const std::vector<SiteWatch>& watches, Allowance& allowance);
  ~Journal();
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;

  bool isOpen() const { return isOpen_; }
  /// False if the access may touch another thread's bytes, or cannot be kept. The journal must then be closed.
  bool add(const Access& access, const BlockOrder& order);
  /// Calls `check` with each access in turn.
  void close(const std::function<void(const Access&, BlockOrder&)>& check);

  /// At the end of a launch: whether the journals have all of its accesses, and share no bytes but those of atomics.
  static bool areApart(std::span<Journal* const> journals);

 private:
  using Chunk = ZeroedArray<std::byte>;
  class SpareChunks;

  /// Its `Lanes` follow it if it has no form, and then the values of a store, from its first lane to its last.
  struct Entry {
    uint64_t origin, block;
    Time now, lastBarrier;
    uint32_t site;
    uint16_t form, warp;
  };

  static constexpr uint16_t kFormless = UINT16_MAX;

  /// Where the lanes of an access lie whose pattern will not come again.
  struct Lanes {
    LaneMask active, continuing;
    std::array<int32_t, kWarpSize> distances;  ///< 0 for an idle lane.
    bool operator==(const Lanes&) const = default;
  };

  /// Of an entry with its values.
  static size_t paddedSize(size_t valueBytes) {
    return sizeof(Entry) + ((valueBytes + alignof(Entry) - 1) & -alignof(Entry));
  }

  /// What the accesses of one form touch.
  struct Imprint {
    struct Window {
      int64_t first;  ///< In units, from the first lane's address.
      uint64_t bits;
    };
    std::vector<Window> windows;  ///< Empty if two lanes touch the same byte.
    uint32_t firstLane, valueBytes, historyBytes;
  };

  /// A warp's last few accesses to new bytes. Where it makes one again, as in `y[i] += x`, each thread meets only
  /// itself.
  struct Owned {
    struct Place {
      uint64_t block = UINT64_MAX;
      DeviceAddress address = 0;
      uint32_t form = 0;
      bool operator==(const Place&) const = default;
    };
    std::array<Place, 8> places;
    uint32_t count = 0;

    bool has(const Place& place) const { return std::ranges::find(places, place) != places.end(); }
  };

  /// The same for one that had no form.
  struct Formless {
    Owned::Place place;
    uint32_t warp, bytes;
    Lanes lanes;
  };

  static Lanes lanesOf(LaneMask active, LaneMask continuing, const uint64_t* bases);
  bool repeatsOwn(const Access& access) const;
  Imprint imprintOf(const AccessForm& form) const;
  bool claimBytes(const Access& access, uint32_t form);
  bool claimLanes(const Access& access);
  bool addFormless(const Access& access, const BlockOrder& order);
  bool addAtomic(const Access& access, const BlockOrder& order);
  /// Starts an entry, for which there must be room, and gives the place after it.
  std::byte* append(const Access& access, uint64_t origin, const BlockOrder& order, uint32_t form,
                    size_t followingBytes);
  bool startChunk();

  const Launch& launch_;
  const std::vector<SiteWatch>& watches_;
  Allowance& allowance_;
  unsigned unitBits_;
  bool isOpen_ = true;
  AccessForms forms_;
  std::vector<Imprint> imprints_;  ///< By form.
  /// In units of the narrowest access that the launch watches. The second is the part that only atomics have touched.
  TouchedSet touched_, touchedByAtomics_;
  std::vector<Owned> owned_;  ///< By warp.
  std::array<Formless, 4> formless_{};
  size_t formlessCount_ = 0;

  struct Filled {
    std::unique_ptr<Chunk> chunk;
    std::byte* end;
  };
  std::vector<Filled> chunks_;
  size_t room_ = 0;  ///< In the last chunk.
  size_t earned_ = 0, paidForBitmap_ = 0;
};

}  // namespace warpscope::races
