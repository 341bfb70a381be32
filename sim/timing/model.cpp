#include "sim/timing/model.hpp"

#include <algorithm>
#include <cmath>

#include "sim/device/access_cost.hpp"
#include "sim/timing/utilization.hpp"

namespace warpscope::timing {
namespace {

double pipeCycles(double instructions, double lanes) { return instructions * kWarpSize / lanes; }

/// The cycles that one SM's schedulers, and each of its pipes, need for `mix`.
std::array<std::pair<TimeLimit, double>, 6> smCycles(const Mix& mix, const DeviceProfile& device) {
  const TimingConstants& card = *device.timing;
  return {{{TimeLimit::Issue, mix.issued / device.schedulersPerSm},
           {TimeLimit::Fp32, pipeCycles(mix.fp32, device.fp32LanesPerSm)},
           {TimeLimit::Fp64, pipeCycles(mix.fp64, device.fp64LanesPerSm)},
           {TimeLimit::Integer, pipeCycles(mix.integer, card.integerLanes)},
           {TimeLimit::SpecialFunctions, pipeCycles(mix.special, card.specialLanes)},
           {TimeLimit::Tensor, mix.tensorFmas / card.tensorFmas + mix.warpgroupFmas / card.tensorPeakFmas}}};
}

double dramBytesPerSecond(const DeviceProfile& device) {
  return device.memoryBytesPerSecond * device.timing->dramShare;
}

/// Each term gives the cycles that the launch would take if nothing else held it up.
struct Terms {
  const Workload& work;
  const DeviceProfile& device;
  const TimingConstants& card = *device.timing;
  const Traffic& traffic = work.traffic;
  double blocks = std::max<double>(1, work.occupancy.gridBlocks);

  /// Blocks are dealt out whole, so the launch lasts as long as the SM that gets the most.
  double busiestSmBlocks() const { return std::ceil(blocks / device.smCount); }
  double onBusiestSm(double total) const { return total * busiestSmBlocks() / blocks; }

  /// Where blocks differ in length, some SM ends up with long ones when there are no more to even it out.
  double unevenness() const {
    constexpr double kDeviationsOfUnluckiestSm = 2.5;
    const double extra = kDeviationsOfUnluckiestSm * work.blockVariation * std::sqrt(residentBlocks(work.occupancy));
    return 1 + extra / busiestSmBlocks();
  }

  double blockStarts() const { return busiestSmBlocks() * card.blockStartCycles; }

  /// A warp waits for the slowest sector of a batch of loads, and in DRAM the slowest of many is slower.
  double loadLatency() const {
    const double batches = std::max(1.0, work.loadRounds);
    const auto share = [&](double loads) { return std::min(1.0, loads / batches); };
    const double sectors = std::clamp<double>(traffic.l2LoadSectors / batches, 1, kWarpSize);
    const double dram = card.dramLatency + card.dramSpread * std::log2(sectors);
    constexpr double kWayToDramOfFarL2 = 0.7;
    const double l2 = std::lerp(card.l2Latency, card.dramLatency, kWayToDramOfFarL2 * traffic.farL2Share);
    return card.l1Latency + share(traffic.loadsFromL2) * (l2 - card.l1Latency) +
           share(traffic.loadsFromDram) * (dram - l2);
  }

  /// The next block gets no room until all of this one's warps have had their turns.
  double drainOfBlock() const {
    return work.occupancy.waves() > 1 ? (busiestPipeCycles(work.mix, device) + l1Wavefronts()) / blocks : 0;
  }

  /// Resident blocks wait side by side, and waves follow one another. The last costs as much as a full one.
  double latency() const {
    const double average = work.allBlocks.cyclesWith(loadLatency()) / blocks + card.blockLatency + drainOfBlock();
    const double slowest = work.slowestBlock.cyclesWith(loadLatency()) + card.blockLatency;
    return std::max(std::ceil(work.occupancy.waves()) * average, slowest);
  }

  double memoryLatency() const {
    return std::ceil(work.occupancy.waves()) * (work.allBlocks.loads * loadLatency() / blocks + card.blockLatency);
  }

  double l1Wavefronts() const {
    return traffic.l1Wavefronts + work.mix.wavefronts + traffic.sharedAtomicTurns * card.sharedAtomicCycles +
           traffic.sharedAtomicRetries * card.sharedRetryCycles;
  }

  /// The slower of the cache, which all SMs share, and each SM's own port to it. Loads and stores go opposite ways.
  double l2() const {
    const double stores = traffic.l2StoreSectors + traffic.partialStoreLines;
    const double loading =
        std::max(traffic.l2LoadSectors * card.l2SectorCycles, traffic.l2LoadLines * card.l2LineCycles);
    return std::max(std::hypot(loading, (stores + traffic.crowdedStoreSectors) * card.l2StoreCycles) / device.smCount,
                    onBusiestSm(std::max(traffic.l2LoadLines, stores) * card.portCycles));
  }

  double dram() const {
    const double hostBytesPerSecond = device.pcieBytesPerSecond * card.pinnedShare;
    const double seconds = (traffic.dramBytes - traffic.scatteredDramBytes) / dramBytesPerSecond(device) +
                           traffic.scatteredDramBytes / (device.memoryBytesPerSecond * card.dramScatteredShare);
    return std::max(seconds, traffic.hostBytes / hostBytesPerSecond) * device.clockHz;
  }

  /// L2's slices work side by side, each on one sector at a time. A float's addition must end before the next begins.
  double atomics() const {
    return std::max({traffic.atomicTurns * card.atomicSectorCycles / device.smCount,
                     traffic.hottestSliceTurns * card.atomicTurnCycles,
                     traffic.hottestFloatSectorTurns * card.floatAtomicCycles});
  }
};

/// What a kernel's own clock has seen beyond the limits, its threads spent waiting.
void lengthenTo(double seconds, TimeEstimate& time) {
  constexpr int kSteps = 32;
  for (int step = 0; step < kSteps && time.total() < seconds; ++step)
    time[TimeLimit::Latency] += seconds - time.total();
}

}  // namespace

TimeEstimate estimateTime(const Workload& work, const DeviceProfile& device) {
  const Terms terms{work, device};
  const Traffic& traffic = work.traffic;
  const auto whole = [](double count) { return static_cast<uint64_t>(std::llround(count)); };
  TimeEstimate time{
      .l1Wavefronts = whole(terms.l1Wavefronts()),
      .l2Bytes = whole((traffic.l2LoadSectors + traffic.l2StoreSectors + traffic.atomicTurns) * kSectorBytes),
      .dramBytes = whole(traffic.dramBytes),
      .coldDramBytes = whole(traffic.coldDramBytes),
      .memoryLatency = terms.memoryLatency() / device.clockHz};

  for (const auto& [limit, cycles] : smCycles(work.mix, device))
    time[limit] = terms.onBusiestSm(cycles) * terms.unevenness();
  time[TimeLimit::BlockStarts] = terms.blockStarts();
  time[TimeLimit::Latency] = terms.latency();
  time[TimeLimit::SharedAndL1] = terms.onBusiestSm(terms.l1Wavefronts());
  time[TimeLimit::L2] = terms.l2();
  time[TimeLimit::Dram] = terms.dram();
  time[TimeLimit::Atomics] = terms.atomics();
  for (double& cycles : time.seconds) cycles /= device.clockHz;
  lengthenTo(work.latestClockReading / device.clockHz, time);
  time[TimeLimit::Launch] = device.timing->launchSeconds;
  time.utilization = utilizationOf(work, time, device);
  return time;
}

double busiestPipeCycles(const Mix& mix, const DeviceProfile& device) {
  return std::ranges::max(smCycles(mix, device), {}, &std::pair<TimeLimit, double>::second).second;
}

uint64_t residentBlocks(const Occupancy& occupancy) {
  const uint64_t sms = std::max(1U, occupancy.smCount);
  return std::clamp<uint64_t>((occupancy.gridBlocks + sms - 1) / sms, 1, std::max(1U, occupancy.blocksPerSm));
}

double l2HitShare(double bytes, const DeviceProfile& device) {
  const double kept = device.l2CacheBytes * device.timing->l2KeptShare;
  return bytes <= kept ? 1 : std::max(0.0, device.l2CacheBytes - bytes) / std::max(1.0, device.l2CacheBytes - kept);
}

double copySeconds(CopyDirection direction, uint64_t bytes, bool pinned, const DeviceProfile& device) {
  if (direction == CopyDirection::DeviceToDevice) return fillSeconds(2 * bytes, device);
  const TimingConstants& card = *device.timing;
  return card.copySeconds + bytes / (device.pcieBytesPerSecond * (pinned ? card.pinnedShare : card.pageableShare));
}

double fillSeconds(uint64_t bytes, const DeviceProfile& device) {
  return device.timing->launchSeconds + bytes / dramBytesPerSecond(device);
}

}  // namespace warpscope::timing
