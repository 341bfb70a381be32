// Finds accesses that stay inside an allocation, but leave their part of it: a pitched row, or a pool's piece.

#include <algorithm>

#include "sim/analysis/analyses.hpp"
#include "sim/analysis/objects/fixed_pointers.hpp"
#include "sim/analysis/objects/stray_wording.hpp"
#include "sim/analysis/per_thread.hpp"
#include "sim/base/text.hpp"
#include "sim/exec/array_view.hpp"
#include "sim/exec/finding_tally.hpp"
#include "sim/memory/shadow.hpp"
#include "sim/ptx/plan_facts.hpp"

namespace warpscope {
namespace {

using Piece = Parts::Piece;

class PartsChecker final : public Listener {
 public:
  explicit PartsChecker(const Launch& launch) : launch_(launch), sites_(launch.plan.sites.size()) {}

  unsigned interests() const override { return kAccesses; }

  Attention accessed(const Access& access) override {
    if (access.space != ptx::Space::Global || access.site.instruction->hoisted) return Attention::Never;
    SiteParts& site = sites_[access.site.index];
    access.forEachRun([&](unsigned lane, unsigned count) {
      if (!moveTo(site, access.site, access.address(lane))) return;
      if (site.rows.pitch != 0) checkRows(site, access, lane, count);
      if (site.hasPieces) checkPieces(site, access, lane, count);
    });
    return access.shape.inOneArray && site.rows.pitch == 0 && !site.hasPieces ? Attention::Never : Attention::Always;
  }

  void absorb(const PartsChecker& other) {
    findings_.merge(other.findings_);
    for (const auto& [key, theirs] : other.uses_) {
      for (const auto& [offset, use] : theirs) uses_[key][offset].add(use);
    }
  }

  void report(LaunchResults& results) const {
    for (Finding& finding : findings_.findings()) results.findings.push_back(std::move(finding));
    for (const auto& [key, uses] : uses_) {
      const auto home = std::ranges::max_element(uses, {}, [](const auto& use) { return use.second.lanes; });
      const auto stray = home == uses.begin() ? std::next(home) : std::prev(home);
      if (stray == uses.end()) continue;
      Finding finding =
          describeStray(launch_.plan.sites[key.first], key.second, home->second.piece, stray->second.first);
      finding.count = stray->second.lanes;
      results.findings.push_back(std::move(finding));
    }
  }

 private:
  /// One lane's access, with its offset in the allocation.
  struct LaneAccess {
    uint64_t block = UINT64_MAX;
    uint32_t thread = 0;
    size_t offset = 0;
    auto operator<=>(const LaneAccess&) const = default;
  };
  /// A site's accesses to one piece.
  struct PieceUse {
    Piece piece;
    uint64_t lanes = 0;
    LaneAccess first;

    void add(const PieceUse& other) { *this = {other.piece, lanes + other.lanes, std::min(first, other.first)}; }
  };
  /// What a site has last found out. A kernel may free an allocation, so that is known by its range.
  struct SiteParts {
    DeviceAddress base = 0;
    size_t size = 0;
    const Parts* parts = nullptr;
    Parts::Rows rows;
    bool hasPieces = false;
    bool isBoundToPiece = false;  ///< Its pointer is an argument that points into `piece`.
    std::optional<Piece> piece;
    PieceUse* use = nullptr;
  };

  bool moveTo(SiteParts& state, const ptx::Site& site, DeviceAddress address) const {
    if (address - state.base < state.size) return true;
    const Allocation* const allocation = launch_.memory.locate(address);
    if (allocation == nullptr || allocation->shadow == nullptr) return false;
    const Parts& parts = allocation->shadow->parts;
    state = {allocation->base, allocation->size, &parts, parts.rows, parts.hasPieces()};
    if (!state.hasPieces) return true;
    const size_t pointer = originAddress(launch_, site).value_or(0) - state.base;
    if (std::optional<Piece> piece = parts.pieceNear(pointer); piece && piece->holds(pointer) && !piece->isGuessed) {
      state.piece = std::move(piece);
      state.isBoundToPiece = true;
    }
    return true;
  }

  static LaneAccess accessOf(const SiteParts& site, const Access& access, unsigned lane) {
    return {access.warp.block.index, access.warp.thread(lane), access.address(lane) - site.base};
  }

  void checkRows(const SiteParts& site, const Access& access, unsigned first, unsigned count) {
    const auto [pitch, width] = site.rows;
    if ((access.address(first) - site.base) % pitch + size_t{count - 1} * access.site.bytes < width) return;
    // A wide access that starts in its row may end in the padding.
    for (unsigned lane = first; lane < first + count; ++lane) {
      if ((access.address(lane) - site.base) % pitch < width) continue;
      findings_.add({FindingKind::OutOfBounds, access.site.instruction}, access.warp.block.index, 1,
                    [&] { return describePadding(site, access, lane); });
    }
  }

  void checkPieces(SiteParts& site, const Access& access, unsigned lane, unsigned count) {
    const LaneAccess at = accessOf(site, access, lane);
    const size_t bytes = size_t{count} * access.site.bytes;
    if (!site.isBoundToPiece && !(site.piece && site.piece->holds(at.offset, bytes)))
      moveToPiece(site, access, at.offset);
    if (!site.piece) return;
    const Piece& piece = *site.piece;
    if (piece.holds(at.offset, bytes) && !piece.isReleased) {
      if (site.use == nullptr) return;
      site.use->lanes += count;
      site.use->first = std::min(site.use->first, at);
    } else if (count > 1) {
      for (unsigned each = lane; each < lane + count; ++each) checkPieces(site, access, each, 1);
    } else if (!piece.isGuessed) {
      const FindingKind kind = piece.holds(at.offset, bytes) ? FindingKind::UseAfterFree : FindingKind::OutOfBounds;
      findings_.add({kind, access.site.instruction}, at.block, 1,
                    [&] { return describeStray(access.site, site.base, piece, at); });
    }
  }

  void moveToPiece(SiteParts& site, const Access& access, size_t offset) {
    site.piece = site.parts->pieceNear(offset);
    site.use = nullptr;
    if (fixedPointers_ == nullptr) fixedPointers_ = &ptx::factsOf<FixedPointers>(launch_.plan);
    if (!site.piece || site.piece->isReleased || !site.piece->holds(offset, access.site.bytes) ||
        !fixedPointers_->bySite[access.site.index])
      return;
    site.use = &uses_[{access.site.index, site.base}][site.piece->offset];
    site.use->piece = *site.piece;
  }

  Finding describePadding(const SiteParts& site, const Access& access, unsigned lane) const {
    const size_t offset = access.address(lane) - site.base;
    const ArrayView array = findArray(launch_, access.site, access.space, access.address(lane)).value_or(ArrayView{});
    Finding finding = findingAtAccess(launch_, FindingKind::OutOfBounds, Severity::Warning, access, lane);
    finding.message = fmt::format("{} of the padding after row {} of {}", nameOfAccess(access.site),
                                  offset / site.rows.pitch, array.description());
    finding.notes = {fmt::format("it is at byte {} of a row that has {} and a pitch of {}",
                                 grouped(offset % site.rows.pitch), counted(site.rows.width, "byte"),
                                 grouped(site.rows.pitch))};
    finding.fix =
        "Keep the column below the row's width, and find each row with `(char*)array + row * pitch`. The width that "
        "the "
        "allocation was given counts bytes.";
    if (const auto allocated = array.allocatedAt(launch_)) finding.locations.push_back(*allocated);
    return finding;
  }

  Finding describeStray(const ptx::Site& site, DeviceAddress base, const Piece& piece, const LaneAccess& at) const {
    const bool isInside = piece.holds(at.offset, site.bytes);
    Finding finding = launch_.findingAt(isInside ? FindingKind::UseAfterFree : FindingKind::OutOfBounds,
                                        piece.isGuessed ? Severity::Warning : Severity::Error, *site.instruction,
                                        labelOfAccess(site), at.block, at.thread);
    const ArrayView array{
        .name = piece.name, .start = base + piece.offset, .size = piece.size, .elementBytes = site.bytes};
    const std::string element = array.elementAt(base + at.offset);
    const char* const side = at.offset < piece.offset ? "before the start" : "past the end";
    if (piece.isGuessed) {
      finding.message =
          fmt::format("{} {} of an array, in another one that was mapped together with it", nameOfAccess(site), side);
      finding.notes = {fmt::format("the index is {}, and there is room for at most {}", array.indexOf(base + at.offset),
                                   counted(piece.size / site.bytes, "element"))};
      finding.fix = "Keep the index within the section that the directive maps, or map a larger one.";
    } else if (isInside) {
      finding.message = fmt::format("{} of {} after it was given back to its pool", nameOfAccess(site), element);
      finding.fix = "Give the piece back only after the last kernel that uses it.";
    } else {
      finding.message = fmt::format("{} of {}, {} of its piece of a pool", nameOfAccess(site), element, side);
      finding.fix = "Keep the index within the piece, or take a larger one. Its size counts bytes.";
    }
    addHostLine(finding, piece.markedAt, fmt::format("{} marked here", counted(piece.size, "byte")));
    if (isInside) addHostLine(finding, piece.releasedAt, "given back here");
    return finding;
  }

  void addHostLine(Finding& finding, HostSite site, std::string label) const {
    if (site == nullptr || !launch_.locateHostSite) return;
    if (SourceLocation where = launch_.locateHostSite(site); where.line != 0)
      finding.locations.push_back({std::move(where), std::move(label)});
  }

  const Launch& launch_;
  const FixedPointers* fixedPointers_ = nullptr;
  std::vector<SiteParts> sites_;
  /// By site and allocation, and then by the piece's offset. A site with a fixed pointer belongs to the piece that it
  /// uses most.
  std::map<std::pair<uint32_t, DeviceAddress>, std::map<size_t, PieceUse>> uses_;
  FindingTally findings_;
};

}  // namespace

std::unique_ptr<Analysis> checkDividedAllocations(const Launch& launch) {
  return launch.memory.hasParts() ? std::make_unique<PerThread<PartsChecker>>(launch) : nullptr;
}

}  // namespace warpscope
