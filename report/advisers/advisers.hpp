#pragma once

#include <optional>
#include <vector>

#include "report/advice.hpp"
#include "report/advisers/what_if.hpp"

// One adviser a file. Each says what is wrong, what cures it, and what the cure would save. advice.cpp calls them.

namespace warpscope::advisers {

// Work is weighed in instruction slots. An SM issues four instructions in the cycle that its banks take for one
// wavefront, and a sector takes about two cycles. The weights only keep advice on small waste quiet.
inline constexpr double kWavefrontWeight = 4, kSectorWeight = 8, kTurnWeight = 4;

/// The least share of a kernel's work that is worth a reader's time.
inline constexpr double kLeastAccessShare = 0.02;

/// The kernel that advice is sought for.
struct Subject {
  const KernelReport& kernel;
  const Report& report;
  Terms say{kernel.language};

  /// What part of all the kernel's work so many instruction slots are.
  double shareOf(double slots) const;
  /// What part of the kernel's time so many seconds are, its launch overhead aside.
  double shareOfTime(double seconds) const;
  uint64_t blocks() const { return kernel.grid.count() * kernel.checkedLaunches(); }
};

/// Advice on one kind of access, and what is left of its sectors, wavefronts or turns after the fix.
struct AccessAdvice {
  Advice advice;
  double costAfter = 0;  ///< For each request.
};

// These work out from one warp's addresses why an access is costly. Nothing if it is as good as its kind gets.
std::optional<AccessAdvice> onBankConflict(const AccessSample& sample, const Subject& subject);
std::optional<AccessAdvice> onUncoalesced(const AccessSample& sample, const Subject& subject);

/// The seconds that the kernel would save with so many fewer sectors.
double savedByCoalescing(double sectors, const KernelReport& kernel);

std::vector<Advice> onAccesses(const LineReport& line, const Subject& subject);
std::optional<Advice> onBranch(const LineReport& line, const Subject& subject);
std::optional<Advice> onAsyncCopies(const LineReport& line, const Subject& subject);
std::optional<Advice> onAtomics(const LineReport& line, const Subject& subject);
std::optional<Advice> onPrecision(const LineReport& line, const Subject& subject);

std::vector<Advice> onLocalArrays(const Subject& subject);
std::optional<Advice> onSpills(const Subject& subject);
std::optional<Advice> onBlockSize(const Subject& subject);
std::optional<Advice> onOccupancy(const Subject& subject);
std::optional<Advice> onGridSize(const Subject& subject);

std::optional<Advice> onCopies(const Report& report);

/// Drops the advice that the author of a Triton kernel cannot act on, and gives the rest fixes that they can.
void fitToTriton(std::vector<Advice>& all);

}  // namespace warpscope::advisers
