#include "sim/report/occupancy.hpp"

#include <fmt/core.h>

#include "sim/base/text.hpp"

namespace warpscope {

std::string limiterText(const Occupancy& occupancy, Terms say) {
  const BlockResources& block = occupancy.resources;
  switch (occupancy.limiter) {
    case OccupancyLimiter::Warps: return fmt::format("warp slots ({} per SM)", occupancy.maxWarpsPerSm);
    case OccupancyLimiter::Blocks: return say("{{block}} slots ({} per SM)", occupancy.blocksPerSm);
    case OccupancyLimiter::Registers:
      return say("registers ({} per {{thread}}{})", block.registersPerThread,
                 block.registersEstimated ? ", estimated" : "");
    case OccupancyLimiter::SharedMemory:
      return say("{{shared}} memory ({} per {{block}})", byteSize(block.sharedBytes));
  }
  return {};
}

std::string wavesText(const Occupancy& occupancy, Terms say) {
  if (occupancy.waves() < 1) {
    return fmt::format("under one: {} where the card holds {}", say.count(occupancy.gridBlocks, "{{block}}"),
                       grouped(occupancy.blocksPerWave()));
  }
  std::string waves =
      fmt::format("{:.2f}, of {} each", occupancy.waves(), say.count(occupancy.blocksPerWave(), "{{block}}"));
  if (occupancy.idleTail() == 0) return waves;
  return fmt::format("{}; the last leaves {} of the card idle", waves, percent(occupancy.idleTail()));
}

std::string howToRaise(const Occupancy& occupancy, Terms say) {
  std::string ways;
  if (occupancy.betterBlockSize != 0 && occupancy.maxWarpsPerSm != 0) {
    ways = say("use {{blocks}} of {} {{threads}}, which reach {}", occupancy.betterBlockSize,
               percent(static_cast<double>(occupancy.betterWarpsPerSm) / occupancy.maxWarpsPerSm));
  }
  if (occupancy.limitForOneMoreBlock == 0) return ways;
  const char* what = occupancy.limiter == OccupancyLimiter::Registers
                         ? "registers per {{thread}}{{ (see __launch_bounds__)|}}"
                         : "bytes of {{shared}} memory per {{block}}";
  return say("{}{}get down to {} {}, which fits another {{block}}", ways, ways.empty() ? "" : "; or ",
             grouped(occupancy.limitForOneMoreBlock), say.of(what));
}

}  // namespace warpscope
