#include "sim/streams/child_grids.hpp"

#include <list>
#include <utility>

#include "sim/kernel_code.hpp"

namespace warpscope::streams {

Family::Family(const MissingWaits& findings, Command& whole, const Advice& advice)
    : findings_(findings),
      whole_(whole),
      parents_(std::make_shared<Stream>(Stream{"a parent grid", &advice})),
      children_(std::make_shared<Stream>(Stream{"a child grid", &advice})) {}

CommandPtr Family::makeCommand(Command::Kind kind, std::vector<CommandPtr> after, std::string kernel) const {
  std::erase(after, nullptr);
  return std::make_shared<Command>(Command{
      .kind = kind, .stream = children_, .site = whole_.site, .after = std::move(after), .kernel = std::move(kernel)});
}

void Family::start(Command& command) {
  for (const CommandPtr& earlier : std::exchange(command.after, {})) command.clock.join(earlier->clock);
  command.clock.place(command);
}

void Family::finish(const CommandPtr& command) {
  std::vector<Use> uses = command->footprint.takeUses();
  for (const Use& use : uses) whole_.footprint.add(use);
  for (const Conflict& conflict : ledger_.judge(command, uses)) findings_.between(command, conflict);
  ledger_.add(command, std::move(uses));
}

/// Gives each warp's accesses to a recorder of its own.
class FamilyGrid::BlockListener final : public Listener {
 public:
  explicit BlockListener(FamilyGrid& grid) : grid_(grid) {}

  unsigned interests() const override { return kAccesses | kSynchronization; }
  Attention accessed(const Access& access) override {
    auto& warps = blocks_[access.warp.block.slot]->warps;
    return warps.try_emplace(access.warp.index, *grid_.launch_, true).first->second.accessed(access);
  }
  void barrierReleased(const BarrierRelease& release) override { addWarps(*blocks_[release.block.slot]); }
  void blockFinished(BlockId block) override { grid_.endBlock(block.index); }
  void blockStarted(BlockId block) override {
    if (block.slot >= blocks_.size()) blocks_.resize(block.slot + 1);
    blocks_[block.slot] = &grid_.blockAt(block.index);
  }

 private:
  FamilyGrid& grid_;
  std::vector<Block*> blocks_;
};

class FamilyGrid::Watcher final : public Analysis {
 public:
  explicit Watcher(FamilyGrid& grid) : grid_(grid) {}

  Listener& addListener() override {
    if (grid_.mayLaunch_) return byBlock_.emplace_back(grid_);
    return plain_.emplace_back(*grid_.launch_, true);
  }

  void finish(LaunchResults& /*results*/) override {
    for (Recorder& recorder : plain_) {
      for (const Use& use : recorder.takeUses()) grid_.uncut_.add(use);
    }
    grid_.end();
  }

 private:
  FamilyGrid& grid_;
  std::list<BlockListener> byBlock_;
  std::list<Recorder> plain_;
};

FamilyGrid::FamilyGrid(Family& family, CommandPtr origin, bool mayLaunch)
    : family_(family),
      origin_(std::move(origin)),
      mayLaunch_(mayLaunch),
      number_(++family.grids_),
      lastStretch_(origin_) {}

std::unique_ptr<Analysis> FamilyGrid::observe(const Launch& launch) {
  launch_ = &launch;
  blocksCooperate_ = mayOrderBlocks(launch.plan);
  warpsCooperate_ = std::ranges::any_of(launch.plan.sites, &ptx::Site::ordered);
  return std::make_unique<Watcher>(*this);
}

void FamilyGrid::addWarps(Block& block, std::optional<uint32_t> only) {
  for (auto& [warp, recorder] : block.warps) {
    if (only && warp != *only) continue;
    for (const Use& use : recorder.takeUses()) block.stretch.add(use);
  }
}

FamilyGrid::Block& FamilyGrid::blockAt(uint64_t index) {
  const std::lock_guard lock(mutex_);
  return blocks_[index];
}

CommandPtr FamilyGrid::endStretch(Block& block) {
  block.after.push_back(blocksCooperate_ ? lastStretch_ : origin_);
  const CommandPtr stretch = family_.makeCommand(Command::Kind::Kernel, std::move(block.after), origin_->kernel);
  stretch->stream = family_.parents_;
  stretch->grid = number_;
  stretch->footprint = std::exchange(block.stretch, {});
  Family::start(*stretch);
  family_.finish(stretch);
  block.after = {stretch};
  return lastStretch_ = stretch;
}

CommandPtr FamilyGrid::cut(uint64_t index, uint32_t thread) {
  Block& block = blockAt(index);
  addWarps(block, warpsCooperate_ ? std::nullopt : std::optional(thread / kWarpSize));
  return endStretch(block);
}

void FamilyGrid::resumeAfter(uint64_t block, std::span<const CommandPtr> children) {
  std::vector<CommandPtr>& after = blockAt(block).after;
  after.insert(after.end(), children.begin(), children.end());
}

/// A block that has been cut has the turn, so only one of those is here at a time.
void FamilyGrid::endBlock(uint64_t index) {
  Block& block = blockAt(index);
  addWarps(block);
  const bool wasCut = !block.after.empty();
  if (wasCut) ends_.push_back(endStretch(block));
  const std::vector<Use> uses = block.stretch.takeUses();
  const std::lock_guard lock(mutex_);
  for (const Use& use : uses) uncut_.add(use);
  blocks_.erase(index);
}

void FamilyGrid::end() {
  while (!blocks_.empty()) endBlock(blocks_.begin()->first);
  // Where the children may rely on the other blocks, those count as done from the start.
  CommandPtr rest = origin_;
  if (mayLaunch_ && !blocksCooperate_) {
    rest = family_.makeCommand(Command::Kind::Kernel, {origin_}, origin_->kernel);
    rest->stream = family_.parents_;
    Family::start(*rest);
  }
  rest->grid = number_;
  std::vector<Use> uses = uncut_.takeUses();
  for (const Use& use : uses) rest->footprint.add(use);
  family_.finish(rest);
  ends_.push_back(std::move(rest));
}

bool callsHostFunction(const Kernel& kernel, std::string_view part) {
  const ptx::KernelPlan& plan = kernel.code->plan;
  return std::ranges::any_of(plan.segments, [&](const ptx::Segment& segment) {
    return segment.ending == ptx::Segment::Ending::SystemCall &&
           plan.program->functions[segment.last().operands[1].index].symbol.find(part) != std::string::npos;
  });
}

}  // namespace warpscope::streams
