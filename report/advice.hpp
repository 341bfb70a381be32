#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "sim/report/report.hpp"

namespace warpscope {

struct AdviceKind {
  std::string_view name;
  std::string_view summary;  ///< With the marks of `Terms`.

  bool operator==(const AdviceKind&) const = default;
};

namespace advice_kinds {
inline constexpr AdviceKind kBankConflict{"bank-conflict", "Lanes of a warp queue for one bank of {{shared}} memory"};
inline constexpr AdviceKind kUncoalesced{"uncoalesced", "A warp's global access moves sectors that it barely uses"};
inline constexpr AdviceKind kDivergence{"divergence", "A branch splits a warp, which then runs each side in turn"};
inline constexpr AdviceKind kUnevenLoop{"uneven-loop", "Lanes that have left a loop wait for the slowest one"};
inline constexpr AdviceKind kAtomicContention{"atomic-contention", "Lanes queue to update one address"};
inline constexpr AdviceKind kSerializedConstant{"serialized-constant", "Lanes read different constant addresses"};
inline constexpr AdviceKind kLowOccupancy{"low-occupancy", "Too few warps fit on an SM to hide memory latency"};
inline constexpr AdviceKind kSmallGrid{"small-grid", "A long launch has too few {{blocks}} to use the card"};
inline constexpr AdviceKind kPartialWarps{"partial-warps", "The {{block}} size leaves much of each warp empty"};
inline constexpr AdviceKind kDoublePrecision{"double-precision",
                                             "Code on floats computes in double precision by accident"};
inline constexpr AdviceKind kRegisterSpill{"register-spill", "A {{thread}}'s values do not fit in its registers"};
inline constexpr AdviceKind kLocalArray{"local-array", "An array that is indexed at run time cannot stay in registers"};
inline constexpr AdviceKind kCopies{"copies", "Copies between the host and the device take much of the time"};

inline constexpr std::array kAll{kBankConflict,       kUncoalesced,  kDivergence, kUnevenLoop,   kAtomicContention,
                                 kSerializedConstant, kLowOccupancy, kSmallGrid,  kPartialWarps, kDoublePrecision,
                                 kRegisterSpill,      kLocalArray,   kCopies};
}  // namespace advice_kinds

/// The name and summary of every kind of finding, and then of every kind of advice.
std::vector<AdviceKind> allKinds();

/// A way to make a correct kernel faster.
struct Advice {
  AdviceKind kind;
  std::string message;  ///< A headline that stands alone.
  std::string cost;     ///< The cost beside its ideal.
  std::string cause, fix;
  std::string array;               ///< The array at fault, if there is one and its name is known.
  std::string kernel, kernelFile;  ///< Empty for advice on the run as a whole.
  SourceLocation where;
  std::vector<SourceLocation> callers;  ///< If that is in an inlined function: the calls that led there.
  double share = 0;                     ///< Roughly how much of the kernel's work is wasted, from 0 to 1.
  double secondsSaved = 0;  ///< An estimate, over all the kernel's launches. It ranks advice, and then `share` does.
};

/// The advice for one kernel, costliest first. Waste that is small or cannot be avoided gets none.
std::vector<Advice> adviseOn(const KernelReport& kernel, const Report& report);

/// The same for all kernels and the copies together.
std::vector<Advice> adviseOn(const Report& report);

}  // namespace warpscope
