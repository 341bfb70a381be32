#pragma once

#include <vector>

#include "sim/report/report.hpp"

namespace warpscope {

/// One report of all the ranks of an MPI run. Kernels and copies add up, and a finding that several ranks had becomes
/// one that names them. Throws `InputError` if the reports cannot be of one run.
Report mergeRanks(std::vector<Report> reports);

/// One report of several processes that ran one after another or side by side, as after a fork.
Report mergeProcesses(std::vector<Report> reports);

/// Marks a process's report as that of one rank.
void setRank(Report& report, uint32_t rank, uint32_t worldSize);

/// "rank 2", "ranks 0-3, 7". The numbers must be in order.
std::string rankList(const std::vector<uint32_t>& ranks);

}  // namespace warpscope
