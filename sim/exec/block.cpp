#include "sim/exec/block.hpp"

#include <algorithm>
#include <numeric>

#include "sim/exec/worker.hpp"

namespace warpscope {
namespace {

/// After so many rounds of polling that changes memory, other blocks get to run.
constexpr unsigned kPollingRoundsPerTurn = 64;

std::byte* bytesWithin(const Region& region, DeviceAddress address, size_t size) {
  const uint64_t offset = address - region.base;
  return offset < region.size && size <= region.size - offset ? region.bytes + offset : nullptr;
}

}  // namespace

Block::Block(Worker& worker, uint32_t slot)
    : BlockContext(worker.run().context),
      relay(worker.relay()),
      worker_(worker),
      id_{.slot = slot},
      threads_(worker.launch().threadsPerBlock()),
      barriers_(makeWarps(), worker),
      warpOrder_(warps_.size()) {
  const size_t chunksPerThread = (worker.run().kernel.waitingBytes + sizeof(Chunk) - 1) / sizeof(Chunk);
  waitingRoom_.resize(chunksPerThread * threads_.size());
  allThreads_.reserve(threads_.size());
  Dim3 position{0, 0, 0};
  for (uint32_t index = 0; index < threads_.size(); ++index) {
    auto* const request = reinterpret_cast<jit::Operands*>(waitingRoom_.data() + index * chunksPerThread);
    threads_[index] = {.request = request, .block = this, .index = index, .tid = position};
    allThreads_.push_back(&threads_[index]);
    if (++position.x == ntid.x)
      position = position.y + 1 < ntid.y ? Dim3{0, position.y + 1, position.z} : Dim3{0, 0, position.z + 1};
  }
  queue = &relay.queue();
  mapSharedArrays();
}

std::span<Warp> Block::makeWarps() {
  warps_.reserve((threads_.size() + kWarpSize - 1) / kWarpSize);
  for (size_t first = 0; first < threads_.size(); first += kWarpSize) {
    const size_t count = std::min<size_t>(kWarpSize, threads_.size() - first);
    warps_.emplace_back(*this, warps_.size(), std::span(threads_).subspan(first, count));
  }
  return warps_;
}

void Block::mapSharedArrays() {
  const std::vector<ptx::SharedArray>& arrays = worker_.launch().plan.sharedArrays;
  static constexpr std::array<Region, kSharedSlots> kNoArrays{};
  sharedRegions = kNoArrays.data();
  if (arrays.empty()) return;

  sharedMemory_.resize(totalSharedBytes / sizeof(Chunk) + 2);
  shared = sharedMemory_.front().bytes;
  sharedRegions_.resize(kSharedSlots);
  sharedRegions = sharedRegions_.data();
  for (uint32_t index = 0; index < arrays.size(); ++index) {
    const ptx::SharedArray& array = arrays[index];
    const uint32_t address = sharedAddress(index, array.offset);
    sharedRegions_[address >> kSharedSlotBits] = {address, array.dynamic ? dynamicSharedBytes : array.size,
                                                  shared + array.offset};
  }
}

void Block::start(uint64_t sequence, uint64_t index) {
  sequence_ = sequence;
  id_.index = index;
  ctaid = nctaid.positionOf(index);
  smid = sequence % nsmid;
  hasSkippedAccesses = false;
  // Whatever an earlier block left there would make results depend on which host thread runs which block.
  std::ranges::fill(sharedMemory_, Chunk{});

  shuffler = Shuffler(worker_.run().seed, index);
  if (worker_.run().logging == jit::Logging::None) return;
  std::iota(warpOrder_.begin(), warpOrder_.end(), 0);
  liveWarps_ = warps_.size();
  barriers_.start();
  for (Warp& warp : warps_) warp.start(id_);
  for (Listener* listener : worker_.listeners().synchronization) listener->blockStarted(id_);
}

bool Block::hasTurn() const { return !worker_.run().takesTurns || worker_.run().turns.isHeldBy(sequence_); }

/// A kernel that stops only at one plain barrier needs no warp model for its results.
Block::Status Block::runWithoutLogs() {
  queue_ = allThreads_;
  while (!queue_.empty()) {
    shuffler.shuffle(std::span(queue_));
    queue_.push_back(nullptr);
    relay.run(queue_);
    queue_.pop_back();
    if (worker_.cancelled()) return Status::Cancelled;
    if (!queue->anyWaits) break;
    if (queue->anyFinished)
      std::erase_if(queue_, [](const jit::Thread* thread) { return thread->stop == jit::Thread::kFinished; });
  }
  return Status::Finished;
}

Block::Status Block::run(Activity& activity) {
  if (worker_.run().logging == jit::Logging::None) return runWithoutLogs();
  for (unsigned pollingRounds = 0;;) {
    if (!runRound()) return worker_.cancelled() ? Status::Cancelled : Status::NeedsTurn;
    const Activity round = std::exchange(round_, {});
    if (liveWarps_ == 0) break;

    activity |= round;
    const bool goesOn =
        round.polled ? round.progressed && ++pollingRounds < kPollingRoundsPerTurn : round.passedBarrier;
    if (!goesOn || round.keptPolling) return Status::Waiting;
  }
  for (Listener* listener : worker_.listeners().synchronization) listener->blockFinished(id_);
  return Status::Finished;
}

bool Block::runRound() {
  if (nextInRound_ == 0 && !cutShort_) shuffler.shuffle(std::span(warpOrder_));
  for (; nextInRound_ < warps_.size(); ++nextInRound_) {
    Warp& warp = warps_[warpOrder_[nextInRound_]];
    if (warp.live() == 0 || barriers_.holds(warp)) continue;
    cutShort_ = !warp.run(round_);
    if (cutShort_) return false;

    if (warp.live() == 0) {
      --liveWarps_;
      round_.progressed = true;
      round_.passedBarrier |= barriers_.exit();
    } else if (warp.isAtBarrier()) {
      round_.passedBarrier |= barriers_.arrive(warp);
    }
  }
  nextInRound_ = 0;
  return true;
}

std::byte* Block::locate(const jit::Thread& thread, ptx::Space space, DeviceAddress address, size_t size) const {
  if (space == ptx::Space::Generic) {
    space = spaceOf(address);
    address -= jit::windowBaseOf(space);
  }
  switch (space) {
    case ptx::Space::Shared:
      return bytesWithin(sharedRegions[(address >> kSharedSlotBits) % kSharedSlots], address, size);
    case ptx::Space::Local: return bytesWithin({kFirstAddress, thread.localBytesInUse, thread.local}, address, size);
    case ptx::Space::Parameter:
      return bytesWithin({kFirstAddress, worker_.launch().plan.parameterBytes, const_cast<std::byte*>(parameters)},
                         address, size);
    default: {
      const Allocation* allocation = worker_.launch().memory.locate(address);
      return allocation != nullptr && allocation->holds(address, size) ? allocation->bytesAt(address) : nullptr;
    }
  }
}

}  // namespace warpscope
