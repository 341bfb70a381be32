#include <algorithm>
#include <bit>
#include <cstdlib>
#include <functional>

#include "report/advisers/access_pattern.hpp"
#include "report/advisers/advisers.hpp"
#include "sim/base/text.hpp"
#include "sim/device/access_cost.hpp"

namespace warpscope::advisers {
namespace {

constexpr int64_t kBankRowBytes = kWavefrontBytes, kMatrixRowBytes = 16;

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
    const BankFix fix = chooseFix();
    return {{.kind = advice_kinds::kBankConflict,
             .message =
                 fmt::format("{}-way bank conflict on {}", (sample_.cost + sample_.ideal - 1) / sample_.ideal, array_),
             .cause = fmt::format("{} {}", layoutText(), queueText()),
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
    return (isLoad_ ? loadWavefrontsOf(request) : storeWavefrontsOf(request)).actual;
  }

  /// "all 32 lanes queue for bank 0", "lanes 0, 8, 16 and 24 queue for bank 0"
  std::string queueText() const {
    const Addresses addresses = addressesAfter(std::identity());
    const BankQueue queue = longestBankQueue({sample_.lanes, sample_.bytes, addresses.data()}, isLoad_);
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
    const int64_t rowsTogether = std::max<int64_t>(1, kBankRowBytes / pitch),
                  chunks = std::min(pitch, kBankRowBytes) / kMatrixRowBytes;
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
      if (const Cost cost = storeWavefrontsOf({kAllLanes, sample_.bytes, rows.data()}); cost.waste() > 0)
        fix.text += say_(". An access along the rows then takes {}, which only {{blocks}} and tiles 32 wide avoid",
                         cost.actual);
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
          "and `t + step`. Where the order matters, as in a scan, pad instead: keep element `i` at `i + i / 32`")};
    }
    if (pattern_.rowStride && pattern_.stride == static_cast<int64_t>(sample_.bytes) && !sample_.movesMatrix)
      return {
          say_("make {{blocks}} and tiles 32 wide, not {}, so that a warp stays within one row", sample_.blockShape.x)};
    const int64_t stride = sample_.movesMatrix ? matrixPitch() : std::abs(pattern_.stride.value_or(0));
    if (const auto padding =
            stride >= kBankRowBytes / 2 && stride % element_ == 0 ? bestPadding(stride) : std::nullopt) {
      return withResult(fmt::format("pad {}: lay it out in rows of {} elements in place of {}", array_,
                                    stride / element_ + padding->elements, stride / element_),
                        padding->wavefronts);
    }
    if (const auto padding = bestPadding(kBankRowBytes); padding && kBankRowBytes % element_ == 0) {
      return withResult(
          fmt::format("let neighbouring lanes use neighbouring elements, or pad {}: keep element `i` at `i + i / {}{}`",
                      array_, kBankRowBytes / element_,
                      padding->elements == 1 ? "" : fmt::format(" * {}", padding->elements)),
          padding->wavefronts);
    }
    return {"reorder the data or the work so that neighbouring lanes use neighbouring elements"};
  }

  const AccessSample& sample_;
  const KernelReport& kernel_;
  Terms say_;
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
