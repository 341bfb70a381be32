#include "sim/exec/warps/movers.hpp"

#include <cstring>
#include <functional>
#include <utility>

#include "sim/base/strips.hpp"
#include "sim/jit/warps/abi.hpp"

namespace warpscope {
namespace {

/// Compiled code loads this many lanes of a row at once. They have to be stored at once too, or that load would stall.
constexpr unsigned kStrip = jit::kStripLanes;

/// Element `i` of `to` becomes element `Source(i)` of `low` and `high` in a row.
template <auto Source, typename To, typename From>
WARPSCOPE_INLINE void shuffle(To& to, const From& low, const From& high) {
  [&]<size_t... I>(std::index_sequence<I...>) __attribute__((always_inline)) {
    to = __builtin_shufflevector(low, high, Source(I)...);
  }(std::make_index_sequence<sizeof(To) / sizeof(to[0])>());
}

/// Makes `to` of `Count` parts, from the one at `placeOf(first)` on.
template <typename T, unsigned PartElements, unsigned Count, typename PlaceOf>
WARPSCOPE_INLINE void join(Vector<T, PartElements * Count>& to, PlaceOf placeOf, unsigned first = 0) {
  if constexpr (Count == 1) {
    to = *reinterpret_cast<const typename VectorOf<T, PartElements>::InMemory*>(placeOf(first));
  } else {
    Vector<T, PartElements * Count / 2> low, high;
    join<T, PartElements, Count / 2>(low, placeOf, first);
    join<T, PartElements, Count / 2>(high, placeOf, first + Count / 2);
    shuffle<std::identity{}>(to, low, high);
  }
}

/// For elements of type `T`, of which each lane has `Elements`.
template <typename T, unsigned Elements>
struct Moves {
  using Strip = warpscope::Strip<T>;
  static constexpr size_t kRowBytes = kWarpSize * sizeof(T), kLaneBytes = Elements * sizeof(T);

  WARPSCOPE_INLINE static T at(const std::byte* place, size_t index) {
    T value;
    std::memcpy(&value, place + index * sizeof(T), sizeof(T));
    return value;
  }

  /// Loads a strip of lanes from `first` on, for each element.
  template <unsigned Run, unsigned Step>
  WARPSCOPE_INLINE static void loadStrips(Strip (&strips)[Elements], const MoveOffsets& offsets, const std::byte* site,
                                          unsigned first) {
    const auto placeOf = [&](unsigned lane) {
      return site + offsets.ofLanes[(first + lane) / Run * Run] + (first + lane) % Run * Step * sizeof(T);
    };
    if constexpr (Elements == 1 || (Step == 0 && Run > 1)) {
#pragma GCC unroll 4
      for (unsigned element = 0; element < Elements; ++element) {
        [&]<size_t... Lane>(std::index_sequence<Lane...>) __attribute__((always_inline)) {
          strips[element] = Strip{at(placeOf(Lane), element)...};
        }(std::make_index_sequence<kStrip>());
      }
    } else {
      constexpr unsigned kAtOnce = std::min(Run, kStrip);
      Vector<T, kStrip * Elements> all;
      join<T, kAtOnce * Elements, kStrip / kAtOnce>(all, [&](unsigned part) { return placeOf(part * kAtOnce); });
      [&]<size_t... Element>(std::index_sequence<Element...>) __attribute__((always_inline)) {
        (shuffle<&nthOfLane<Element>>(strips[Element], all, all), ...);
      }(std::make_index_sequence<Elements>());
    }
  }
  template <size_t Element>
  static constexpr size_t nthOfLane(size_t lane) {
    return lane * Elements + Element;
  }
  template <size_t Lanes>
  static constexpr size_t inOrderOfLanes(size_t i) {
    return i % Elements * Lanes + i / Elements;
  }

  /// Each `Run` lanes have one offset, and lie `Step` elements apart. After `Distinct` lanes the offsets repeat.
  template <unsigned Run, unsigned Step, unsigned Distinct = kWarpSize>
  WARPSCOPE_INLINE static void load(const MoveOffsets& offsets, std::byte* memory, std::byte* rows) {
    const int64_t *siteOffset = offsets.ofSites.data(), *const end = siteOffset + offsets.ofSites.size();
#pragma GCC unroll 1
    do {
      const std::byte* const site = memory + *siteOffset;
#pragma GCC unroll 4
      for (unsigned first = 0; first < Distinct; first += kStrip) {
        Strip strips[Elements];
        loadStrips<Run, Step>(strips, offsets, site, first);
#pragma GCC unroll 4
        for (unsigned element = 0; element < Elements; ++element) {
          for (unsigned lane = first; lane < kWarpSize; lane += Distinct) {
            // Without `volatile`, compilers store a strip that they have put together in its two halves.
            *reinterpret_cast<volatile typename VectorOf<T, kStrip>::InMemory*>(rows + element * kRowBytes +
                                                                                lane * sizeof(T)) = strips[element];
          }
        }
      }
      rows += Elements * kRowBytes;
    } while (++siteOffset != end);
  }

  /// The lanes of a run are all active or all idle.
  template <unsigned Run>
  WARPSCOPE_INLINE static void store(const MoveOffsets& offsets, std::byte* memory, std::byte* rows) {
    constexpr unsigned kAtOnce = std::min(Run, kStrip);
    const LaneMask starts = Run == kWarpSize ? 1 : offsets.lanes & kAllLanes / firstLanes(Run);
    const int64_t *siteOffset = offsets.ofSites.data(), *const end = siteOffset + offsets.ofSites.size();
#pragma GCC unroll 1
    do {
      for (const unsigned first : LanesOf(starts)) {
        std::byte* const place = memory + *siteOffset + offsets.ofLanes[first];
#pragma GCC unroll 4
        for (unsigned done = 0; done < Run; done += kAtOnce) {
          Vector<T, kAtOnce * Elements> ofRows, part;
          join<T, kAtOnce, Elements>(ofRows,
                                     [&](unsigned row) { return rows + row * kRowBytes + (first + done) * sizeof(T); });
          shuffle<&inOrderOfLanes<kAtOnce>>(part, ofRows, ofRows);
          std::memcpy(place + done * kLaneBytes, &part, sizeof part);
        }
      }
      rows += Elements * kRowBytes;
    } while (++siteOffset != end);
  }

  /// The fast path beside `store<1>`, for a whole warp.
  WARPSCOPE_INLINE static void scatter(const MoveOffsets& offsets, std::byte* memory, std::byte* rows) {
    if (Elements > 1 || offsets.lanes != kAllLanes) return store<1>(offsets, memory, rows);
    for (const int64_t siteOffset : offsets.ofSites) {
#pragma GCC unroll 32
      for (unsigned lane = 0; lane < kWarpSize; ++lane)
        std::memcpy(memory + siteOffset + offsets.ofLanes[lane], rows + lane * sizeof(T), sizeof(T));
      rows += kRowBytes;
    }
  }

  static Movers movers(bool loads) {
    if (!loads) {
      return {forHostVectors<scatter>(),
              {forHostVectors<store<32>>(), forHostVectors<store<16>>(), forHostVectors<store<8>>(),
               forHostVectors<store<4>>()}};
    }
    return {forHostVectors<load<1, 0>>(),
            {forHostVectors<load<32, Elements>>(), forHostVectors<load<16, Elements>>(),
             forHostVectors<load<8, Elements>>(), forHostVectors<load<4, Elements>>()},
            forHostVectors<load<16, 0>>(),
            forHostVectors<load<8, 0>>(),
            forHostVectors<load<1, 0, kWarpSize / 2>>()};
  }
};

template <typename T>
Movers moversOf(unsigned elements, bool loads) {
  return elements == 1   ? Moves<T, 1>::movers(loads)
         : elements == 2 ? Moves<T, 2>::movers(loads)
                         : Moves<T, 4>::movers(loads);
}

template <typename T>
WARPSCOPE_INLINE void digestElements(const ptx::Site& site, const std::byte* rows, jit::Row<>& room) {
  const auto* const values = reinterpret_cast<const T*>(rows);
  jit::Row<> digests{};
  for (unsigned element = 0; element < site.bytes / sizeof(T); ++element) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const T value = values[element * kWarpSize + lane];
      if constexpr (sizeof(T) < sizeof(uint32_t)) {
        const unsigned shift = element * sizeof(T) % sizeof(uint32_t) * 8;
        digests[lane] = digests[lane] * (shift == 0 ? jit::kDigestFactor : 1) + (uint32_t{value} << shift);
      } else {
        for (unsigned bit = 0; bit < 8 * sizeof(T); bit += 32) {
          digests[lane] = digests[lane] * jit::kDigestFactor + static_cast<uint32_t>(value >> bit);
        }
      }
    }
  }
  room = digests;
}

WARPSCOPE_INLINE void digestRows(const ptx::Site& site, const std::byte* rows, jit::Row<>& room) {
  switch (site.instruction->type().bytes()) {
    case 1: return digestElements<uint8_t>(site, rows, room);
    case 2: return digestElements<uint16_t>(site, rows, room);
    case 4: return digestElements<uint32_t>(site, rows, room);
    case 8: return digestElements<uint64_t>(site, rows, room);
    default: return digestElements<unsigned __int128>(site, rows, room);
  }
}

const auto kDigestRows = forHostVectors<digestRows>();

}  // namespace

Movers moversFor(const ptx::Site& site) {
  const unsigned elementBytes = site.instruction->type().bytes(), elements = site.bytes / elementBytes;
  const bool loads = site.role == ptx::Role::Load;
  Movers movers = elementBytes == 1   ? moversOf<uint8_t>(elements, loads)
                  : elementBytes == 2 ? moversOf<uint16_t>(elements, loads)
                  : elementBytes == 4 ? moversOf<uint32_t>(elements, loads)
                  : elementBytes == 8 ? moversOf<uint64_t>(elements, loads)
                                      : Movers{};
  movers.bytes = static_cast<int32_t>(site.bytes);
  movers.loads = loads;
  return movers;
}

void pointAtStrips(const MoveOffsets& offsets, std::byte* memory, std::byte* places) {
  for (unsigned strip = 0; strip < jit::kStrips; ++strip) {
    // Without `volatile`, compilers put the four together in a vector, which takes longer.
    reinterpret_cast<volatile uintptr_t*>(places)[strip] =
        reinterpret_cast<uintptr_t>(memory) + offsets.ofLanes[size_t{strip} * kStrip];
  }
}

[[gnu::no_sanitize_thread]] void moveLane(const ptx::Site& site, unsigned lane, std::byte* memory, std::byte* rows) {
  const size_t elementBytes = site.instruction->type().bytes();
  for (size_t at = 0; at < site.bytes; ++at) {
    std::byte& inRow = rows[(at / elementBytes * kWarpSize + lane) * elementBytes + at % elementBytes];
    site.role == ptx::Role::Load ? inRow = memory[at] : memory[at] = inRow;
  }
}

const uint32_t* digestsOf(const ptx::Site& site, const std::byte* rows, jit::Row<>& room) {
  if (site.bytes == sizeof(uint32_t) && site.instruction->type().bytes() == site.bytes) {
    return reinterpret_cast<const uint32_t*>(rows);
  }
  kDigestRows(site, rows, room);
  return room.data();
}

}  // namespace warpscope
