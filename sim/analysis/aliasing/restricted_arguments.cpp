// Finds a buffer that is passed twice, and written through one argument while the other is taken to be read-only.
//
// PTX does not say which parameters are `__restrict__`. But a compiler loads through one that the kernel only reads
// with `ld.global.nc`, as `__ldg` does. Other threads' stores to such bytes are left to the race check.

#include <algorithm>
#include <cstring>

#include "sim/analysis/analyses.hpp"
#include "sim/analysis/per_thread.hpp"
#include "sim/exec/array_view.hpp"
#include "sim/exec/finding_tally.hpp"

namespace warpscope {
namespace {

/// The pointer argument that a site starts from; 0 if there is none.
DeviceAddress pointerOf(const Launch& launch, const ptx::Site& site) {
  DeviceAddress pointer = 0;
  if (!site.origin.pointerOffset) return pointer;
  const size_t offset = size_t{launch.plan.parameterOffsets.at(site.origin.variable)} + *site.origin.pointerOffset;
  if (offset + sizeof pointer <= launch.parameters.size())
    std::memcpy(&pointer, &launch.parameters[offset], sizeof pointer);
  return pointer;
}

struct Clash {
  const ptx::Site *load, *store;
};

/// The read-only loads and the stores that start from different arguments with the same value.
std::vector<Clash> possibleClashes(const Launch& launch) {
  std::multimap<DeviceAddress, const ptx::Site*> loads;
  for (const ptx::Site& site : launch.plan.sites) {
    if (site.role == ptx::Role::Load && site.origin.pointerOffset && !site.instruction->hoisted &&
        site.instruction->has("nc"))
      loads.emplace(pointerOf(launch, site), &site);
  }
  loads.erase(0);
  std::vector<Clash> clashes;
  for (const ptx::Site& site : launch.plan.sites) {
    if (loads.empty() || site.role == ptx::Role::Load) continue;
    for (auto [load, end] = loads.equal_range(pointerOf(launch, site)); load != end; ++load) {
      if (load->second->origin != site.origin) clashes.push_back({load->second, &site});
    }
  }
  return clashes;
}

/// The first instruction after the store that uses what was loaded before it, where no branch lies between.
const ptx::Instruction* lateUseOf(const ptx::KernelPlan& plan, const Clash& clash) {
  const auto segment = std::ranges::find_if(plan.segments, [&](const ptx::Segment& candidate) {
    return clash.store->index - candidate.firstSite < candidate.siteCount;
  });
  if (segment == plan.segments.end() || clash.load->index < segment->firstSite ||
      clash.load->index > clash.store->index || clash.load->bytes > clash.store->bytes)
    return nullptr;
  std::vector<uint32_t> loaded;
  clash.load->instruction->forEachWritten([&](uint32_t index) { loaded.push_back(index); });
  for (const ptx::Instruction* next = clash.load->instruction + 1; next <= &segment->last(); ++next) {
    bool usesIt = false;
    next->forEachRead([&](uint32_t index) { usesIt |= std::ranges::count(loaded, index) != 0; });
    if (usesIt && next > clash.store->instruction) return next;
    next->forEachWritten([&](uint32_t index) { std::erase(loaded, index); });
  }
  return nullptr;
}

class ArgumentChecker final : public Listener {
 public:
  explicit ArgumentChecker(const Launch& launch) : launch_(launch) {
    for (const Clash& clash : possibleClashes(launch)) {
      rivals_[clash.load->index].push_back(clash);
      rivals_[clash.store->index].push_back(clash);
    }
  }

  unsigned interests() const override { return kAccesses; }

  Attention accessed(const Access& access) override {
    const auto rivals = rivals_.find(access.site.index);
    if (rivals == rivals_.end()) return Attention::Never;
    Latest& own = latest_[{access.warp.block.slot, access.warp.index, access.site.index}];
    own.block = access.warp.block.index;
    own.lanes = access.lanes;
    for (const unsigned lane : LanesOf(access.lanes)) own.addresses[lane] = access.address(lane);
    for (const Clash& clash : rivals->second) compare(access, own, clash);
    return Attention::Always;
  }

  void absorb(const ArgumentChecker& other) { findings_.merge(other.findings_); }

  void report(LaunchResults& results) const {
    for (Finding& finding : findings_.findings()) results.findings.push_back(std::move(finding));
  }

 private:
  /// A warp's last access at a site.
  struct Latest {
    uint64_t block = 0;
    LaneMask lanes = 0;
    std::array<DeviceAddress, kWarpSize> addresses{};
  };

  void compare(const Access& access, const Latest& own, const Clash& clash) {
    const bool loadsLast = clash.load == &access.site;
    const ptx::Site& rival = loadsLast ? *clash.store : *clash.load;
    const auto other = latest_.find({access.warp.block.slot, access.warp.index, rival.index});
    if (other == latest_.end() || other->second.block != own.block) return;
    for (const unsigned lane : LanesOf(own.lanes & other->second.lanes)) {
      const DeviceAddress mine = own.addresses[lane], theirs = other->second.addresses[lane];
      if (mine >= theirs + rival.bytes || theirs >= mine + access.site.bytes) continue;
      return findings_.add({FindingKind::Aliasing, access.site.instruction, rival.instruction}, own.block, 1,
                           [&] { return describe(clash, loadsLast, own.block, access.warp.thread(lane)); });
    }
  }

  std::string argumentOf(const ptx::Site& site) const {
    const auto& parameters = launch_.plan.functions.front().source->parameters;
    const auto found = std::ranges::find(parameters, site.origin.variable, &ptx::Operand::index);
    return nameOfArgument(launch_.plan.program->variables[site.origin.variable], found - parameters.begin() + 1);
  }

  Finding describe(const Clash& clash, bool loadsLast, uint64_t block, uint32_t thread) const {
    const ptx::Instruction* const late = loadsLast ? clash.load->instruction : lateUseOf(launch_.plan, clash);
    const std::string read = argumentOf(*clash.load), written = argumentOf(*clash.store);
    Finding finding = launch_.findingAt(
        FindingKind::Aliasing, late != nullptr ? Severity::Error : Severity::Warning,
        late != nullptr ? *late : *clash.load->instruction,
        fmt::format("{} through `{}`", late != nullptr ? "may get the value from before the write," : "read", read),
        block, thread);
    finding.message = launch_.say(
        "`{}` and `{}` are the same buffer, which is written, though {{`__restrict__` or `__ldg`|`restrict`}} promises "
        "that `{}` does not change",
        read, written, read);
    launch_.blame(finding, *clash.store->instruction, fmt::format("written through `{}`", written));
    finding.notes = {late != nullptr
                         ? "the compiler may keep or move such a load, and a card may serve it from a stale cache"
                         : "the read came before the write here, but the behaviour is undefined"};
    finding.fix = launch_.say(
        "pass separate buffers, or remove {{`__restrict__` and `__ldg`|`restrict`}} from a kernel that works in place");
    return finding;
  }

  const Launch& launch_;
  std::map<uint32_t, std::vector<Clash>> rivals_;                      ///< By site.
  std::map<std::tuple<uint32_t, uint32_t, uint32_t>, Latest> latest_;  ///< By the block's slot, the warp and the site.
  FindingTally findings_;
};

}  // namespace

std::unique_ptr<Analysis> checkRestrictedArguments(const Launch& launch) {
  if (possibleClashes(launch).empty()) return nullptr;
  return std::make_unique<PerThread<ArgumentChecker>>(launch);
}

}  // namespace warpscope
