// Finds two `extern __shared__` arrays that are used as if they were apart.
//
// Two names for that memory are often meant as two views of it, or for two phases. So the sign is narrow: a word is
// stored through one name, replaced through another before anything read it, and then read through both.

#include <algorithm>

#include "sim/analysis/analyses.hpp"
#include "sim/analysis/per_thread.hpp"

namespace warpscope {
namespace {

/// The dynamic shared variable that a site goes through, or none.
uint32_t dynamicNameOf(const ptx::KernelPlan& plan, const ptx::Site& site) {
  const auto array = plan.sharedArrayOf.find(site.origin.variable);
  const bool isDynamic = array != plan.sharedArrayOf.end() && plan.sharedArrays[array->second].dynamic;
  return isDynamic ? site.origin.variable : ptx::kNone;
}

class DynamicArrayChecker final : public Listener, public TallyingCheck {
 public:
  explicit DynamicArrayChecker(const Launch& launch) : launch_(launch) {}

  unsigned interests() const override { return kAccesses | kSynchronization; }

  void blockStarted(BlockId block) override {
    if (block.slot >= blocks_.size()) blocks_.resize(block.slot + 1);
    blocks_[block.slot].assign(launch_.sharedBytes() / kWordBytes + 1, {});
  }

  Attention accessed(const Access& access) override {
    const ptx::Site& site = access.site;
    if (access.space != ptx::Space::Shared) return Attention::Never;
    const uint32_t name = dynamicNameOf(launch_.plan, site);
    for (const unsigned lane : LanesOf(site.instruction->hoisted ? 0 : access.lanes)) {
      const uint32_t offset = sharedOffsetOf(access.address(lane));
      for (uint32_t byte = 0; byte < site.bytes; byte += kWordBytes) {
        Word& word = blocks_[access.warp.block.slot][(offset + byte) / kWordBytes];
        if (site.role == ptx::Role::Load) {
          read(word, name, access, lane);
        } else {
          write(word, name, site);
        }
      }
    }
    return Attention::Always;
  }

 private:
  static constexpr uint32_t kWordBytes = 4;

  struct Word {
    const ptx::Site* store = nullptr;
    const ptx::Site* lost = nullptr;  ///< The store through another name that it replaced unread.
    bool isRead = false, isReadAsStored = false, isReadAsLost = false;
  };

  static void write(Word& word, uint32_t name, const ptx::Site& site) {
    const ptx::Site* const earlier = word.isRead ? nullptr : word.store;
    word = {};
    if (name == ptx::kNone || site.role != ptx::Role::Store || site.bytes < kWordBytes) return;
    word.store = &site;
    if (earlier != nullptr && earlier->origin.variable != name) word.lost = earlier;
  }

  void read(Word& word, uint32_t name, const Access& access, unsigned lane) {
    word.isRead = true;
    if (word.lost == nullptr) return;
    word.isReadAsStored |= name == word.store->origin.variable;
    word.isReadAsLost |= name == word.lost->origin.variable;
    if (!word.isReadAsStored || !word.isReadAsLost) return;
    findings_.add({FindingKind::Aliasing, word.store->instruction, word.lost->instruction}, access.warp.block.index, 1,
                  [&] { return describe(*word.store, *word.lost, access, lane); });
    word.lost = nullptr;
  }

  Finding describe(const ptx::Site& store, const ptx::Site& lost, const Access& access, unsigned lane) const {
    const auto nameOf = [&](const ptx::Site& site) {
      return ptx::sourceName(launch_.plan.program->variables[site.origin.variable]);
    };
    Finding finding = launch_.findingAt(FindingKind::Aliasing, Severity::Warning, *store.instruction,
                                        fmt::format("this store to `{}`", nameOf(store)), access.warp.block.index,
                                        access.warp.thread(lane));
    finding.message = fmt::format("`{}` and `{}` are used as two arrays, but are the same shared memory", nameOf(lost),
                                  nameOf(store));
    launch_.blame(finding, *lost.instruction, fmt::format("replaces this one to `{}`", nameOf(lost)));
    finding.notes = {"every `extern __shared__` array of a kernel starts at the same address"};
    finding.fix = "declare one such array, and point into it at an offset for each further part";
    return finding;
  }

  const Launch& launch_;
  std::vector<std::vector<Word>> blocks_;
};

}  // namespace

std::unique_ptr<Analysis> checkDynamicArrays(const Launch& launch) {
  if (launch.dynamicSharedBytes == 0) return nullptr;
  uint32_t first = ptx::kNone;
  for (const ptx::Site& site : launch.plan.sites) {
    const uint32_t name = site.role == ptx::Role::Store ? dynamicNameOf(launch.plan, site) : ptx::kNone;
    if (first == ptx::kNone) first = name;
    if (name != ptx::kNone && name != first) return std::make_unique<PerThread<DynamicArrayChecker>>(launch);
  }
  return nullptr;
}

}  // namespace warpscope
