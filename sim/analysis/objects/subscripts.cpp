// Finds an index that leaves its row or its struct member, and yet stays inside the variable or the allocation.
//
// The compiler's notes give the index, or the start of its array, as a formula. Most are shown to be in range by the
// launch's shape and arguments, and then this check hears of no access at all.

#include <algorithm>

#include "sim/analysis/analyses.hpp"
#include "sim/analysis/objects/stray_wording.hpp"
#include "sim/analysis/objects/subscript_notes.hpp"
#include "sim/analysis/per_thread.hpp"
#include "sim/exec/array_view.hpp"
#include "sim/exec/lanes_where.hpp"
#include "sim/ptx/plan_facts.hpp"

namespace warpscope {
namespace {

/// How a subscript is checked, by what is known of it.
enum class SubscriptTest {
  None,
  Index,
  Start,       ///< The address must lie in the array, whose start is known.
  EndsOfLoop,  ///< The index is known in the first and the last round of a loop that will make both.
  Stride,      ///< The address must lie in that member of one of an array of structs.
};

SubscriptTest testFor(const SubscriptNote& note, const Launch& launch) {
  const Interval range = note.index.rangeIn(launch).values;
  if (std::max(range.low, note.known.low) >= 0 && std::min(range.high, note.known.high) < note.extent)
    return SubscriptTest::None;
  const bool hasStart = note.base != SubscriptNote::Base::Unknown;
  if (note.index.isExact()) return SubscriptTest::Index;
  if (hasStart && note.stride == 0) return SubscriptTest::Start;
  if (note.index.hasKnownEnds()) return SubscriptTest::EndsOfLoop;
  return hasStart && note.stride > note.bytes() ? SubscriptTest::Stride : SubscriptTest::None;
}

class SubscriptChecker final : public Listener, public TallyingCheck {
 public:
  explicit SubscriptChecker(const Launch& launch) : launch_(launch), notes_(ptx::factsOf<SubscriptNotes>(launch.plan)) {
    checks_.reserve(notes_.notes.size());
    for (const SubscriptNote& note : notes_.notes) checks_.push_back({note, testFor(note, launch)});
  }

  unsigned interests() const override { return kAccesses; }

  Attention accessed(const Access& access) override {
    Attention attention = Attention::Never;
    for (const uint32_t number : notes_.sites[access.site.index].notes) {
      Check& check = checks_[number];
      if (check.test == SubscriptTest::None) continue;
      attention = Attention::Always;
      if (findStrays(check, access)) break;
    }
    return attention;
  }

 private:
  /// A warp's indices, or the starts of its arrays.
  struct WarpValues {
    uint64_t block = UINT64_MAX;
    LaneMask outside = 0;
    jit::Row<int64_t> values;
  };
  struct Check {
    const SubscriptNote& note;
    SubscriptTest test;
    std::vector<WarpValues> warps;

    bool goesByIndex() const { return test == SubscriptTest::Index || test == SubscriptTest::EndsOfLoop; }
  };

  const WarpValues& valuesOf(Check& check, const WarpId& warp) const {
    if (check.warps.empty()) check.warps.resize(launch_.warpsPerBlock());
    const Formula& formula = check.goesByIndex() ? check.note.index : check.note.start;
    const uint64_t block = formula.dependsOnBlock() ? warp.block.index : 0;
    WarpValues& own = check.warps[warp.index];
    if (std::exchange(own.block, block) == block) return own;
    const auto isOutside = [&](unsigned lane) { return own.values[lane] < 0 || own.values[lane] >= check.note.extent; };
    own.values = formula.valuesIn(launch_, block, warp.index);
    if (check.test == SubscriptTest::EndsOfLoop) {
      const jit::Row<int64_t> last = formula.valuesIn(launch_, block, warp.index, Formula::Reading::LastRound);
      for (const unsigned lane : LanesOf(~lanesWhere(kAllLanes, isOutside))) own.values[lane] = last[lane];
    }
    own.outside = lanesWhere(kAllLanes, isOutside);
    return own;
  }

  std::optional<DeviceAddress> startOfVariable(const Access& access) const {
    const DeviceAddress address = access.address(firstLane(access.lanes));
    const DeviceAddress firstInWindow = address - static_cast<uint32_t>(address) + kFirstAddress;
    if (access.space == ptx::Space::Shared)
      return address - sharedOffsetOf(address) + launch_.plan.sharedArrays[sharedArrayOf(address)].offset;
    if (access.space == ptx::Space::Local) {
      const std::optional<uint32_t> offset = notes_.sites[access.site.index].frameOffset;
      return offset ? std::optional(firstInWindow + *offset) : std::nullopt;
    }
    if (access.space == ptx::Space::Parameter) {
      const auto offset = launch_.plan.parameterOffsets.find(access.site.origin.variable);
      return offset != launch_.plan.parameterOffsets.end() ? std::optional(firstInWindow + offset->second)
                                                           : std::nullopt;
    }
    const Allocation* const variable = launch_.memory.locate(address);
    return variable != nullptr ? std::optional(variable->base) : std::nullopt;
  }

  bool findStrays(Check& check, const Access& access) {
    const SubscriptNote& note = check.note;
    const WarpValues& own = valuesOf(check, access.warp);
    if (check.goesByIndex()) {
      const LaneMask strays = access.lanes & own.outside;
      if (strays != 0) add(note, access, strays, own.values[firstLane(strays)]);
      return strays != 0;
    }
    const std::optional<DeviceAddress> base = note.base == SubscriptNote::Base::Variable ? startOfVariable(access) : 0;
    if (!base) return false;
    // The back end may have merged the access with its neighbours, so it need only touch the array.
    const uint64_t slack = access.site.bytes - 1, span = note.bytes() + slack;
    const auto offsetOf = [&](unsigned lane) { return access.address(lane) - *base - own.values[lane]; };
    if (check.test == SubscriptTest::Stride) {
      const LaneMask strays = lanesWhere(access.lanes, [&](unsigned lane) {
        const int64_t rest = static_cast<int64_t>(offsetOf(lane) + slack) % note.stride;
        return static_cast<uint64_t>(rest < 0 ? rest + note.stride : rest) >= span;
      });
      if (strays != 0) add(note, access, strays, std::nullopt);
      return strays != 0;
    }
    const LaneMask strays = lanesWhere(access.lanes, [&](unsigned lane) { return offsetOf(lane) + slack >= span; });
    if (strays == 0) return false;
    const auto offset = static_cast<int64_t>(offsetOf(firstLane(strays)));
    add(note, access, strays, (offset < 0 ? offset - note.elementBytes + 1 : offset) / note.elementBytes);
    return true;
  }

  void add(const SubscriptNote& note, const Access& access, LaneMask strays, std::optional<int64_t> index) {
    findings_.add({FindingKind::OutOfBounds, access.site.instruction}, access.warp.block.index, laneCount(strays),
                  [&] { return describe(note, access, firstLane(strays), index); });
  }

  static std::string describeTarget(const SubscriptNote& note, std::optional<int64_t> index) {
    using Kind = SubscriptNote::Kind;
    const bool isRow = note.kind == Kind::Row || note.kind == Kind::FirstRow;
    const std::string_view part = isRow ? "row" : note.kind == Kind::Member ? "member" : "array";
    const std::string array = isRow && !note.name.empty() ? fmt::format("a row of `{}`", note.name)
                              : isRow                     ? "a row of an array"
                              : !note.name.empty()        ? fmt::format("`{}`", note.name)
                                                          : "an array inside a larger object";
    if (!index) return fmt::format("outside {}, which has {} elements", array, note.extent);
    const std::string element = isRow || note.name.empty() ? fmt::format("element {} of {}", *index, array)
                                                           : fmt::format("`{}[{}]`", note.name, *index);
    return fmt::format("of {}, {} of that {}", element, *index < 0 ? "before the start" : "past the end", part);
  }

  Finding describe(const SubscriptNote& note, const Access& access, unsigned lane, std::optional<int64_t> index) const {
    using Kind = SubscriptNote::Kind;
    // A stray read is often a halo's, whose value is dropped. `a[0][i]` is often meant to run over all rows.
    const bool harmsOtherData =
        access.site.role != ptx::Role::Load && (note.kind == Kind::Member || note.kind == Kind::Row);
    Finding finding = findingAtAccess(launch_, FindingKind::OutOfBounds,
                                      harmsOtherData ? Severity::Error : Severity::Warning, access, lane);
    finding.message = fmt::format("{} {}", nameOfAccess(access.site), describeTarget(note, index));
    if (index)
      finding.notes.push_back(fmt::format("the index is {}, and the valid range is 0 to {}", *index, note.extent - 1));
    const std::optional<ArrayView> whole = findArray(launch_, access.site, access.space, access.address(lane));
    finding.notes.push_back(fmt::format("a card does not notice, and {} another part of {}",
                                        access.site.role == ptx::Role::Load ? "reads" : "overwrites",
                                        whole ? whole->description() : "the same variable"));
    finding.fix = note.kind == Kind::Member || note.kind == Kind::Array
                      ? "Keep the index below the array's length, or make the array large enough."
                      : "Keep each index below the length of its own dimension, and check their order. To run over "
                        "several rows with one index, go through a pointer to the first element.";
    return finding;
  }

  const Launch& launch_;
  const SubscriptNotes& notes_;
  std::vector<Check> checks_;  ///< By note.
};

}  // namespace

std::unique_ptr<Analysis> checkSubscripts(const Launch& launch) {
  const auto needsNoTest = [&](const SubscriptNote& note) { return testFor(note, launch) == SubscriptTest::None; };
  if (std::ranges::all_of(ptx::factsOf<SubscriptNotes>(launch.plan).notes, needsNoTest)) return nullptr;
  return std::make_unique<PerThread<SubscriptChecker>>(launch);
}

}  // namespace warpscope
