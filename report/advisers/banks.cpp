#include <algorithm>
#include <bit>
#include <cstdlib>
#include <functional>

#include "report/advisers/access_pattern.hpp"
#include "report/advisers/advisers.hpp"
#include "sim/base/text.hpp"
#include "sim/device/memory_rules.hpp"

namespace warpscope::advisers {
namespace {

constexpr int64_t kMatrixRowBytes = 16;

/// A cure, and the wavefronts that the sampled access takes after it.
struct BankFix {
  std::string text;
  uint32_t wavefronts = 0;
};

class BankAdviser {
 public:
  BankAdviser(const AccessSample& sample, const Subject& subject)
      : sample_(sample), kernel_(subject.kernel), say_(subject.say) {}

  AccessAdvice advise() const {
    const std::optional<Quirk> quirk = quirkOfOlderCard();
    const BankFix fix = quirk ? quirk->fix : chooseFix();
    return {{.kind = advice_kinds::kBankConflict,
             .message =
                 fmt::format("{}-way bank conflict on {}", (sample_.cost + sample_.ideal - 1) / sample_.ideal, array_),
             .cause = fmt::format("{} {}", quirk ? quirk->cause : layoutText(), queueText()),
             .fix = fix.text},
            static_cast<double>(fix.wavefronts)};
  }

 private:
  using Addresses = std::array<uint64_t, kWarpSize>;

  /// The sample's addresses, each moved by `relocate`.
  Addresses addressesAfter(const auto& relocate) const {
    Addresses addresses{};
    for (const unsigned lane : LanesOf(sample_.lanes))
      addresses[lane] = sample_.arrayPhase + relocate(sample_.offsets[lane]);
    return addresses;
  }

  uint32_t wavefrontsAfter(const auto& relocate) const {
    const Addresses addresses = addressesAfter(relocate);
    const LaneAddresses request{sample_.lanes, sample_.bytes, addresses.data()};
    return sharedRuleOf(sample_.rules, isLoad_)(request).actual;
  }

  /// "all 32 lanes queue for bank 0", "lanes 0, 8, 16 and 24 queue for bank 0"
  std::string queueText() const {
    const Addresses addresses = addressesAfter(std::identity());
    const BankQueue queue = longestBankQueue({sample_.lanes, sample_.bytes, addresses.data()}, isLoad_, sample_.rules);
    const std::string lanes =
        queue.lanes == sample_.lanes ? fmt::format("all {} lanes", laneCount(queue.lanes)) : laneList(queue.lanes);
    return fmt::format("{} queue for bank {}", lanes, queue.bank);
  }

  /// In a report of the first release, four lanes moved each row of a matrix.
  int64_t matrixPitch() const {
    return std::abs(sample_.offsets[kMatrixRowBytes / sample_.bytes] - sample_.offsets[0]);
  }

  std::string layoutText() const {
    if (sample_.movesMatrix)
      return fmt::format("the matrix's eight rows lie {} apart, so", counted(matrixPitch(), "byte"));
    if (pattern_.stride && std::abs(*pattern_.stride) > sample_.bytes) {
      const bool column = sample_.extents.size() > 1 && *pattern_.stride == sample_.extents.back() * element_;
      return fmt::format("{}{}, so", column ? "the warp walks down a column: " : "",
                         strideText(sample_, *pattern_.stride));
    }
    if (!pattern_.rowStride) return "the lanes' addresses follow no fixed stride, and";
    return say_("the warp spans rows of the {{block}} that lie {} apart, so",
                counted(std::abs(*pattern_.rowStride), "byte"));
  }

  static BankFix withResult(const std::string& text, uint32_t wavefronts) {
    return {fmt::format("{}; that takes {}", text, counted(wavefronts, "wavefront")), wavefronts};
  }

  struct Quirk {
    std::string cause;
    BankFix fix;
  };

  /// Older cards have conflicts even between lanes that use the same or neighbouring elements.
  std::optional<Quirk> quirkOfOlderCard() const {
    const bool areNeighbours = std::abs(pattern_.stride.value_or(0)) == sample_.bytes && !pattern_.rowStride;
    if (sample_.rules == MemoryRules::Kepler && sample_.bytes > kBankBytes && areNeighbours) {
      const Addresses addresses = addressesAfter(std::identity());
      const Cost wide =
          sharedRuleOf(MemoryRules::KeplerWide, isLoad_)({sample_.lanes, sample_.bytes, addresses.data()});
      return Quirk{"a bank serves two of its words together only from the same aligned 256 bytes, so",
                   withResult(say_("{{call cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeEightByte)|start each "
                                   "warp at a multiple of 256 bytes}}"),
                              wide.actual)};
    }
    if (sample_.rules != MemoryRules::Tesla) return std::nullopt;
    if (areNeighbours && sample_.bytes > kBankBytes) {
      return Quirk{
          fmt::format("this card moves {} bytes in {} requests of 4, so", sample_.bytes, sample_.bytes / kBankBytes),
          {fmt::format("keep each 4-byte part of {}'s elements in an array of its own", array_)}};
    }
    if (areNeighbours) {
      return Quirk{"on this card, lanes conflict even on the bytes of one word, so",
                   withResult(fmt::format("give each element of {} 4 bytes", array_),
                              wavefrontsAfter([&](int64_t at) { return at / sample_.bytes * kBankBytes; }))};
    }
    const Addresses addresses = addressesAfter(std::identity());
    if (isLoad_ && sharedRuleOf(sample_.rules, false)({sample_.lanes, sample_.bytes, addresses.data()}).waste() == 0) {
      return Quirk{"this card broadcasts only one word at a time, so",
                   {"let the 16 lanes of a half-warp read one element, or 16 different ones"}};
    }
    return std::nullopt;
  }

  struct Padding {
    int64_t elements = 0;
    uint32_t wavefronts = 0;
  };

  /// The least padding of each row that brings the cost down furthest; none if no padding halves it.
  std::optional<Padding> bestPadding(int64_t rowBytes) const {
    constexpr int64_t kMostSteps = 16;
    // Any less would misalign this access, or a wider one to the same array.
    const int64_t step = std::max<int64_t>(1, std::max(sample_.bytes, sample_.alignment) / element_);
    std::optional<Padding> best;
    for (int64_t pad = step; pad <= kMostSteps * step && pad * element_ <= rowBytes / 2; pad += step) {
      const uint32_t cost = wavefrontsAfter([&](int64_t at) { return at + at / rowBytes * pad * element_; });
      if (2 * cost <= sample_.cost && (!best || cost < best->wavefronts)) best = Padding{pad, cost};
    }
    return best;
  }

  /// Padding costs 16 bytes a row here, since the rows must stay aligned. A swizzle costs nothing.
  std::optional<BankFix> swizzle() const {
    const int64_t pitch = matrixPitch();
    if (!sample_.movesMatrix || pitch < 2 * kMatrixRowBytes || !std::has_single_bit(static_cast<uint64_t>(pitch)))
      return std::nullopt;
    const int64_t rowsTogether = std::max<int64_t>(1, turnBytes_ / pitch),
                  chunks = std::min(pitch, turnBytes_) / kMatrixRowBytes;
    const uint32_t cost =
        wavefrontsAfter([&](int64_t at) { return at ^ (at / pitch / rowsTogether % chunks * kMatrixRowBytes); });
    if (cost >= sample_.cost) return std::nullopt;
    return withResult(fmt::format("swizzle {}, since each row must stay aligned to 16 bytes: wherever it is stored or "
                                  "loaded, keep the 16-byte chunk `c` of row `r` at chunk `c ^ (r{} % {})`",
                                  array_, rowsTogether > 1 ? fmt::format(" / {}", rowsTogether) : "", chunks),
                      cost);
  }

  std::optional<BankFix> paddedDeclaration() const {
    const std::vector<uint32_t>& extents = sample_.extents;
    const auto padding =
        extents.size() > 1 && extents.back() > 0 ? bestPadding(extents.back() * element_) : std::nullopt;
    if (!padding) return std::nullopt;
    std::string outer;
    for (size_t i = 0; i + 1 < extents.size(); ++i) outer += fmt::format("[{}]", extents[i]);
    BankFix fix = withResult(fmt::format("pad each row: declare `{}{}[{}]` in place of `{}[{}]`", sample_.array, outer,
                                         extents.back() + padding->elements, outer, extents.back()),
                             padding->wavefronts);
    // A warp of a narrow block covers several rows, which the padding has moved apart.
    const int64_t width = sample_.blockShape.x, pitch = (extents.back() + padding->elements) * element_;
    if (width > 1 && width < kWarpSize && element_ == sample_.bytes) {
      Addresses rows{};
      for (int64_t lane = 0; lane < kWarpSize; ++lane) rows[lane] = lane / width * pitch + lane % width * element_;
      if (const Cost cost = sharedRuleOf(sample_.rules, false)({kAllLanes, sample_.bytes, rows.data()});
          cost.waste() > 0)
        fix.text += say_(". An access along the rows then takes {}, which only {{blocks}} and tiles {} wide avoid",
                         cost.actual, layout_.banks);
    }
    return fix;
  }

  /// A tree in place stores to the array it loads from, between barriers, at a stride that changes from step to step.
  bool isInterleavedTree() const {
    if (!pattern_.stride || !std::has_single_bit(static_cast<uint64_t>(*pattern_.stride))) return false;
    if (sample_.extents.size() > 1 || sample_.blockShape.y > 1 || kernel_.counters.barriers == 0) return false;
    const auto storesToArray = [&](const AccessSample& other) {
      return other.array == sample_.array && other.operation == AccessSample::Operation::Store;
    };
    const auto updatesArray = [&](const LineReport& line) {
      return line.counters.sharedLoadRequests > 0 && std::ranges::any_of(line.accesses, storesToArray);
    };
    return sample_.totalCost < sample_.requests * sample_.cost && std::ranges::any_of(kernel_.lines, updatesArray);
  }

  BankFix chooseFix() const {
    if (const auto fix = swizzle()) return *fix;
    if (picksOneField(sample_, pattern_))
      return {
          fmt::format("keep each field of {} in an array of its own, so that lanes use neighbouring banks", array_)};
    if (const auto fix = paddedDeclaration()) return *fix;
    if (isInterleavedTree()) {
      return {say_(
          "use sequential addressing: halve the step each round, and let {{thread}} `t < step` combine elements `t` "
          "and `t + step`. Where the order matters, as in a scan, pad instead: keep element `i` at `i + i / {}`",
          layout_.banks)};
    }
    if (pattern_.rowStride && pattern_.stride == static_cast<int64_t>(sample_.bytes) && !sample_.movesMatrix)
      return {say_("make {{blocks}} and tiles {} wide, not {}, so that a {} stays within one row", layout_.banks,
                   sample_.blockShape.x, layout_.banks < kWarpSize ? "half-warp" : "warp")};
    const int64_t stride = sample_.movesMatrix ? matrixPitch() : std::abs(pattern_.stride.value_or(0));
    if (const auto padding = stride >= turnBytes_ / 2 && stride % element_ == 0 ? bestPadding(stride) : std::nullopt) {
      return withResult(fmt::format("pad {}: lay it out in rows of {} elements in place of {}", array_,
                                    stride / element_ + padding->elements, stride / element_),
                        padding->wavefronts);
    }
    if (const auto padding = bestPadding(turnBytes_); padding && turnBytes_ % element_ == 0) {
      return withResult(
          fmt::format("let neighbouring lanes use neighbouring elements, or pad {}: keep element `i` at `i + i / {}{}`",
                      array_, turnBytes_ / element_,
                      padding->elements == 1 ? "" : fmt::format(" * {}", padding->elements)),
          padding->wavefronts);
    }
    return {"reorder the data or the work so that neighbouring lanes use neighbouring elements"};
  }

  const AccessSample& sample_;
  const KernelReport& kernel_;
  Terms say_;
  BankLayout layout_ = bankLayoutOf(sample_.rules);
  int64_t turnBytes_ = int64_t{layout_.banks} * layout_.wordBytes;  ///< From a word to the next in the same bank.
  Pattern pattern_ = patternOf(sample_);
  int64_t element_ = elementBytesOf(sample_);
  std::string array_ = arrayName(sample_, say_);
  /// The lanes of `ldmatrix` are served like those of a store.
  bool isLoad_ = sample_.operation == AccessSample::Operation::Load && !sample_.movesMatrix;
};

}  // namespace

std::optional<AccessAdvice> onBankConflict(const AccessSample& sample, const Subject& subject) {
  // A saved report may hold anything.
  if (sample.bytes > kMatrixRowBytes || !std::has_single_bit(sample.bytes)) return std::nullopt;
  return BankAdviser(sample, subject).advise();
}

}  // namespace warpscope::advisers
