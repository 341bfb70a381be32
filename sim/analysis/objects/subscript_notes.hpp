#pragma once

#include <string>
#include <vector>

#include "sim/analysis/objects/formula.hpp"

namespace warpscope {

/// What warpscope's compiler says of one `[i]` behind an access, into an array that is only a part of something.
///
///     st.shared.u32 [%rd3], 0; //@warpscope subscripts centre,member,3,4,0,1023,tid.x,variable,0,0;
///
/// The fields are those below, in their order. Several subscripts come innermost first.
struct SubscriptNote {
  enum class Kind { Member, Row, FirstRow, Array };
  enum class Base { Unknown, Variable, Address };

  std::string name;
  Kind kind = Kind::Array;
  int64_t extent = 0, elementBytes = 0;
  Interval known;  ///< What the compiler has proved of the index.
  Formula index;
  /// The array starts at `start` plus some multiple of `stride`, counted from the variable's start or from address 0.
  Base base = Base::Unknown;
  int64_t stride = 0;
  Formula start;

  int64_t bytes() const { return extent * elementBytes; }
};

/// The notes of a kernel, for `ptx::factsOf`.
struct SubscriptNotes {
  explicit SubscriptNotes(const ptx::KernelPlan& plan);

  struct OfSite {
    std::vector<uint32_t> notes;
    /// Where in the kernel's own frame its variable starts, if it has one there.
    std::optional<uint32_t> frameOffset;
  };

  std::vector<SubscriptNote> notes;  ///< The copies in an unrolled loop share one.
  std::vector<OfSite> sites;         ///< Empty if there are no notes.
};

}  // namespace warpscope
