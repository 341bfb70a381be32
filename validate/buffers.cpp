#include "validate/buffers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/base/text.hpp"
#include "validate/recorder/format/sample.hpp"

namespace warpscope::validation {
namespace {

double errorAt(const Elements& one, const Elements& other, size_t i) {
  if (one.bits(i) == other.bits(i) || (std::isnan(one.value(i)) && std::isnan(other.value(i)))) return 0;
  const double error = std::abs(one.value(i) - other.value(i));
  return std::isnan(error) ? INFINITY : error;
}

/// Two sides' elements, and how far apart they may be.
class ElementPairs {
 public:
  ElementPairs(std::string_view simulatedBytes, std::string_view deviceBytes, ElementType type,
               const Tolerance& tolerance)
      : simulated(simulatedBytes, type),
        device(deviceBytes, type),
        relative_(tolerance.relative.value_or(type.defaultTolerance())),
        absolute_(tolerance.absolute ? *tolerance.absolute : relative_ * device.typicalMagnitude()) {}

  bool areFloats(size_t i) const { return simulated.isFloat(i) && device.isFloat(i); }

  bool agreeAt(size_t i) const {
    if (!areFloats(i)) return simulated.bits(i) == device.bits(i);
    const double error = errorAt(simulated, device, i);
    return error == 0 || (std::isfinite(error) && error <= std::max(relative_ * std::abs(device.value(i)), absolute_));
  }

  ElementDifferences differences() const {
    ElementDifferences all{.compared = device.size()};
    for (size_t i = 0; i < device.size(); ++i) {
      if (simulated.bits(i) == device.bits(i)) continue;
      all.largestError = std::max(all.largestError, errorAt(simulated, device, i));
      if (!agreeAt(i) && all.differing++ == 0) all.first = i;
    }
    return all;
  }

  const Elements simulated, device;

 private:
  double relative_, absolute_;
};

/// Whether each element that differs also varies between the simulator's own orders, and a float by about as much.
bool variesAsWidely(const ElementPairs& pairs, const std::vector<const BufferContent*>& orders, ElementType type) {
  for (size_t i = 0; i < pairs.device.size(); ++i) {
    if (pairs.agreeAt(i)) continue;
    double spread = 0;
    for (const BufferContent* order : orders) {
      spread = std::max(spread, errorAt(pairs.simulated, Elements(order->data, type), i));
    }
    if (spread == 0) return false;
    if (pairs.areFloats(i) && errorAt(pairs.simulated, pairs.device, i) > kOrderSpreadFactor * spread) return false;
  }
  return true;
}

/// Changes a check that found a difference, if the order of threads accounts for it.
void allowForOrder(Check& check, const BufferPair& pair, const ElementPairs& pairs, const Tolerance& tolerance) {
  const std::vector<const BufferContent*> orders = pair.otherOrders();
  const auto allShare = [&](std::string BufferContent::* digest) {
    return std::ranges::all_of(orders, [&](auto* order) { return order->*digest == pair.simulated.*digest; });
  };
  const auto conclude = [&](Verdict verdict, std::string_view reason) {
    check.verdict = verdict;
    check.detail = verdict == Verdict::Differs ? fmt::format("{}; {}", check.detail, reason) : std::string(reason);
  };
  if (orders.empty()) return;
  if (allShare(&BufferContent::digest)) return conclude(Verdict::Differs, "the order of atomics does not change it");

  const bool isWhole = pair.device.data.size() == pair.bytes;
  bool hasSameValues = pair.device.unorderedDigest == pair.simulated.unorderedDigest;
  if (isWhole) {
    const std::string simulated = pairs.simulated.sortedBytes(), device = pairs.device.sortedBytes();
    hasSameValues = ElementPairs(simulated, device, pair.type, tolerance).differences().differing == 0;
  }
  const bool onlyMovesValues = allShare(&BufferContent::unorderedDigest);
  if (hasSameValues) {
    conclude(Verdict::OrderDependent, "the same values in another order");
  } else if (onlyMovesValues && (isWhole || pair.type.isInteger())) {
    conclude(Verdict::Differs, "the order of atomics moves its values about, but the device has other values");
  } else if (onlyMovesValues || check.elements->differing == 0) {
    conclude(Verdict::NotCompared, "it depends on the order of atomics, and the recording has only a sample of it");
  } else if (variesAsWidely(pairs, orders, pair.type)) {
    conclude(Verdict::OrderDependent, check.detail + "; the simulator's own results vary there with the order");
  } else {
    conclude(Verdict::Differs, "that is more than the order of atomics changes it");
  }
}

}  // namespace

Check compareBuffer(const BufferPair& pair, const Tolerance& tolerance) {
  const size_t kept = pair.device.data.size();
  const uint64_t total = (pair.bytes + pair.type.bytes - 1) / pair.type.bytes;
  Check check{.aspect = Aspect::Buffers, .verdict = Verdict::Identical, .elements = {{.compared = total}}};
  if (pair.simulated.data == pair.device.data && (kept == pair.bytes || pair.simulated.digest == pair.device.digest)) {
    return check;
  }

  const ElementPairs pairs(pair.simulated.data, pair.device.data, pair.type, tolerance);
  ElementDifferences& found = check.elements.emplace(pairs.differences());
  const std::string_view guess = !pair.type.guessed     ? ""
                                 : pair.type.bytes == 8 ? ", taking its elements for doubles"
                                                        : ", taking it for 4-byte floats and integers";
  if (found.differing == 0 && (kept == pair.bytes || !pair.type.isInteger())) {
    check.verdict = kept == pair.bytes ? Verdict::WithinTolerance : Verdict::SampleWithinTolerance;
    check.detail = fmt::format("{} of {} compared{}", grouped(found.compared), counted(total, "element"), guess);
    return check;
  }

  check.verdict = Verdict::Differs;
  if (found.differing == 0) {
    check.detail = fmt::format("the checksums differ, though the {} in the recording's sample do not",
                               counted(found.compared, "element"));
  } else {
    const size_t first = *found.first;
    found.first = recorder::offsetInBuffer(first * pair.type.bytes, kept, pair.bytes) / pair.type.bytes;
    check.detail = fmt::format(
        "{} of {} {}{}; the first is [{}], {} in the simulator and {} on the device; the largest error is {:.3g}",
        grouped(found.differing), counted(found.compared, kept < pair.bytes ? "sampled element" : "element"),
        found.differing == 1 ? "differs" : "differ", guess, *found.first, pairs.simulated.text(first),
        pairs.device.text(first), found.largestError);
  }
  allowForOrder(check, pair, pairs, tolerance);
  return check;
}

}  // namespace warpscope::validation
