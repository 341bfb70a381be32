#include "frontend/session/options/mpi_rank.hpp"

#include <fmt/core.h>

#include <charconv>

#include "frontend/system/process.hpp"

namespace warpscope {
namespace {

struct Launcher {
  const char *rank, *worldSize, *ranksOnHost;
};

/// Slurm comes late, since its variables are also set around an mpirun inside a job.
constexpr Launcher kLaunchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_SIZE"},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_STEP_TASKS_PER_NODE"},
};

/// Slurm follows its number with more, as in "4(x2)".
std::optional<uint32_t> numberAtStartOf(const char* variable) {
  const std::string text = environmentVariable(variable).value_or("");
  uint32_t number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc{}) return std::nullopt;
  return number;
}

}  // namespace

std::string MpiRank::ownFile(const std::string& path) const {
  const size_t name = path.rfind('/') + 1, dot = path.rfind('.');
  const size_t end = dot != std::string::npos && dot > name ? dot : path.size();
  return fmt::format("{}.rank{}{}", path.substr(0, end), rank, path.substr(end));
}

std::optional<MpiRank> mpiRankFromEnvironment() {
  for (const Launcher& launcher : kLaunchers) {
    const auto rank = numberAtStartOf(launcher.rank), worldSize = numberAtStartOf(launcher.worldSize);
    if (!rank || !worldSize) continue;
    if (*worldSize < 2) break;
    return MpiRank{*rank, *worldSize, numberAtStartOf(launcher.ranksOnHost).value_or(1)};
  }
  return std::nullopt;
}

}  // namespace warpscope
