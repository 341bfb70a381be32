#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace warpscope {

/// Where this process stands in an MPI run.
struct MpiRank {
  uint32_t rank = 0;
  uint32_t worldSize = 1, ranksOnHost = 1;

  /// This rank's own name for a report: "out/run.rank2.json" for "out/run.json".
  std::string ownFile(const std::string& path) const;
};

/// From the variables that mpirun, mpiexec or srun set. Empty for a process that is alone.
std::optional<MpiRank> mpiRankFromEnvironment();

}  // namespace warpscope
