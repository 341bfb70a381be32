#pragma once

#include <vector>

#include "sim/ptx/kernel_plan.hpp"

// A note is a call of a function named `__warpscope_note_...`, which nobody defines. It does nothing, and listeners
// hear of it with its arguments. A compiler or a pass puts it where the checks need a value that no access shows.

namespace warpscope::ptx {

enum class Note : uint8_t {
  None,
  /// (handle, four coordinates, up to four stored elements), just before a `suld` or a `sust`.
  SurfaceAccess,
  /// (to, from, elements, element bytes, global step in elements, whether `to` is shared, event). The threads of a
  /// block copy together, and the copy may go on until its event is awaited.
  CopyBegins,
  CopyEnds,     ///< The accesses since `CopyBegins` were the thread's share of the copy.
  CopyAwaited,  ///< (event), just before a barrier.
};

/// The note that a segment ends with, if any.
Note noteOf(const KernelPlan& plan, const Segment& segment);

/// Declares the function that `noteSurfaceAccesses` calls, if the program may need it.
void declareNotes(Program& program, std::string_view text);
/// A pass: in a kernel that writes to a surface, puts a note before each access to one.
void noteSurfaceAccesses(KernelPlan& plan);
const Instruction& surfaceAccessAfter(const Instruction& note);

/// By site, whether it lies between `CopyBegins` and `CopyEnds`.
std::vector<bool> sitesOfGroupCopies(const KernelPlan& plan);

}  // namespace warpscope::ptx
