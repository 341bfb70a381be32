// Finds a pointer to one thread's local variable that another thread takes from shared or global memory, and uses.
// Each thread finds its own memory at a local address, so on a card the access goes to whatever that has there.

#include <algorithm>
#include <unordered_map>

#include "sim/analysis/analyses.hpp"
#include "sim/analysis/objects/stray_wording.hpp"
#include "sim/analysis/per_thread.hpp"
#include "sim/exec/lanes_where.hpp"
#include "sim/ptx/definitions.hpp"
#include "sim/ptx/passes/passes.hpp"
#include "sim/ptx/plan_facts.hpp"

namespace warpscope {
namespace {

/// The ways on which a local address may go from one thread to another.
struct PointerTraffic {
  explicit PointerTraffic(const ptx::KernelPlan& plan) : sites(plan.sites.size()) {
    if (std::ranges::none_of(plan.functions, &ptx::FunctionPlan::frameBytes)) return;
    for (const ptx::FunctionPlan& function : plan.functions) {
      const ptx::Definitions definitions(function);
      for (const uint32_t index : function.siteOf) {
        if (index != ptx::kNone) describe(plan.sites[index], function, definitions);
      }
    }
  }

  struct OfSite {
    uint32_t loadedBy = ptx::kNone;  ///< The site that loads its pointer.
    bool loadsPointer = false, mayStoreLocalAddress = false;
  };
  std::vector<OfSite> sites;
  bool hasLoadedPointers = false, mayStoreLocalAddresses = false;

 private:
  struct Roots {
    std::vector<uint32_t> loads;
    bool mayBeOwnVariable = false;
  };

  static Roots rootsOf(const ptx::Operand& pointer, const ptx::FunctionPlan& function,
                       const ptx::Definitions& definitions) {
    Roots roots;
    definitions.traceAddress(pointer, [&](const ptx::Instruction& definition) {
      if (definition.role() == ptx::Role::Load && definition.type().bits() == 64) {
        if (ptx::isSite(definition)) roots.loads.push_back(function.siteOf[&definition - function.body.data()]);
        roots.mayBeOwnVariable |= !ptx::isSite(definition) && !function.source->isKernel;
      }
      roots.mayBeOwnVariable |= std::ranges::any_of(definition.operands, [&](const ptx::Operand& operand) {
        return operand.is(ptx::Operand::Variable) && function.frameOffsets.contains(operand.index);
      });
      return true;
    });
    return roots;
  }

  void describe(const ptx::Site& site, const ptx::FunctionPlan& function, const ptx::Definitions& definitions) {
    const ptx::Instruction& access = *site.instruction;
    if (site.role != ptx::Role::Load && site.space <= ptx::Space::Shared && access.type().bits() == 64 &&
        rootsOf(access.operands.back(), function, definitions).mayBeOwnVariable)
      mayStoreLocalAddresses = sites[site.index].mayStoreLocalAddress = true;
    if (site.space != ptx::Space::Generic || site.origin.variable != ptx::kNone) return;
    const Roots roots = rootsOf(access.address(), function, definitions);
    if (roots.mayBeOwnVariable || roots.loads.size() != 1) return;
    sites[site.index].loadedBy = roots.loads.front();
    hasLoadedPointers = sites[roots.loads.front()].loadsPointer = true;
  }
};

class ForeignLocalChecker final : public Listener, public TallyingCheck {
 public:
  explicit ForeignLocalChecker(const Launch& launch)
      : launch_(launch), traffic_(ptx::factsOf<PointerTraffic>(launch.plan)) {}

  unsigned interests() const override { return kAccesses | kSynchronization; }

  void blockStarted(BlockId block) override {
    if (block.slot >= blocks_.size()) blocks_.resize(block.slot + 1);
    blocks_[block.slot].storers.clear();
    blocks_[block.slot].foreignLanes.clear();
  }

  Attention accessed(const Access& access) override {
    const PointerTraffic::OfSite& site = traffic_.sites[access.site.index];
    const bool usesPointer = site.loadedBy != ptx::kNone && access.space == ptx::Space::Local;
    const bool storesPointer = site.mayStoreLocalAddress && isCommon(access.space);
    const bool loadsPointer = site.loadsPointer && traffic_.mayStoreLocalAddresses;
    if (usesPointer) checkUse(access, launch_.plan.sites[site.loadedBy]);
    if (loadsPointer) noteLoad(access);
    for (const unsigned lane : LanesOf(storesPointer ? access.lanes : 0)) {
      for (uint32_t offset = 0; offset < access.site.bytes; offset += sizeof(DeviceAddress))
        blocks_[access.warp.block.slot].storers[placeOf(access, lane) + offset] = access.warp.thread(lane);
    }
    return usesPointer || storesPointer || loadsPointer ? Attention::Always : Attention::Never;
  }

 private:
  struct BlockPointers {
    std::unordered_map<DeviceAddress, uint32_t> storers;  ///< The thread that stored the pointer at each place.
    /// By warp and site: the lanes whose last pointer from there is not one that they stored themselves.
    std::map<std::pair<uint32_t, uint32_t>, LaneMask> foreignLanes;
  };

  static bool isCommon(ptx::Space space) { return space == ptx::Space::Shared || space == ptx::Space::Global; }
  static DeviceAddress placeOf(const Access& access, unsigned lane) {
    return access.space == ptx::Space::Shared ? sharedOffsetOf(access.address(lane)) : access.address(lane);
  }

  void noteLoad(const Access& access) {
    BlockPointers& block = blocks_[access.warp.block.slot];
    const auto isForeign = [&](unsigned lane) {
      const auto storer = block.storers.find(placeOf(access, lane));
      return storer == block.storers.end() || storer->second != access.warp.thread(lane);
    };
    LaneMask& foreign = block.foreignLanes[{access.warp.index, access.site.index}];
    foreign = (foreign & ~access.lanes) | (isCommon(access.space) ? lanesWhere(access.lanes, isForeign) : 0);
  }

  void checkUse(const Access& access, const ptx::Site& load) {
    // A kernel that stores no local address can only find one that an earlier kernel left.
    const LaneMask foreign = traffic_.mayStoreLocalAddresses
                                 ? blocks_[access.warp.block.slot].foreignLanes[{access.warp.index, load.index}]
                             : isCommon(load.space) ? kAllLanes
                                                    : 0;
    const LaneMask lanes = access.lanes & foreign;
    if (lanes == 0) return;
    findings_.add(
        {FindingKind::InvalidAddress, access.site.instruction}, access.warp.block.index, laneCount(lanes), [&] {
          Finding finding =
              findingAtAccess(launch_, FindingKind::InvalidAddress, Severity::Error, access, firstLane(lanes));
          finding.message =
              launch_.say("{} through a pointer to another {{thread}}'s own variable", nameOfAccess(access.site));
          if (launch_.locationOf(*load.instruction).line != finding.locations.front().where.line)
            finding.locations.push_back({launch_.locationOf(*load.instruction), "the pointer is loaded here"});
          finding.notes = {launch_.say("at such an address, each {{thread}} finds its own {{local}} memory")};
          finding.fix = launch_.say("Put what other {{threads}} are to see in {{shared}} or global memory.");
          return finding;
        });
  }

  const Launch& launch_;
  const PointerTraffic& traffic_;
  std::vector<BlockPointers> blocks_;  ///< By slot.
};

}  // namespace

std::unique_ptr<Analysis> checkForeignLocals(const Launch& launch) {
  if (!ptx::factsOf<PointerTraffic>(launch.plan).hasLoadedPointers) return nullptr;
  return std::make_unique<PerThread<ForeignLocalChecker>>(launch);
}

}  // namespace warpscope
