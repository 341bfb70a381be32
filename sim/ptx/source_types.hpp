#pragma once

#include <deque>
#include <string>
#include <vector>

#include "sim/ptx/kernel_plan.hpp"

namespace warpscope::ptx {

/// A type of the source language, without typedefs and qualifiers.
struct SourceType {
  enum class Kind : uint8_t { Unknown, Signed, Unsigned, Float, BrainFloat, Bool, Pointer, Reference, Array, Struct };
  struct Member {
    std::string name;
    uint64_t offset = 0;
    const SourceType* type = nullptr;
  };

  Kind kind = Kind::Unknown;
  uint64_t bytes = 0;                   ///< 0 for `void`, and for an array whose length is not known.
  std::string name;                     ///< Of a number or a struct.
  const SourceType* element = nullptr;  ///< Of a pointer, a reference or an array.
  std::vector<Member> members;
  bool isGuessed = false;  ///< From the accesses, where the compiler left no note.

  bool isFloat() const { return kind == Kind::Float || kind == Kind::BrainFloat; }
  bool holdsAddress() const { return kind == Kind::Pointer || kind == Kind::Reference; }
  /// Such as "float*" or "int[4][8]".
  std::string spelling() const;
};

/// The number that an instruction of this type works on, or one element of it if the type is packed.
SourceType numberLike(Type type);

// These work out what they can from the kernel's signature and accesses, and keep new types in `types`.
const SourceType& guessTypeOfArgument(const KernelPlan& plan, size_t position, std::deque<SourceType>& types);
const SourceType& guessTypeOfVariable(const KernelPlan& plan, uint32_t variable, std::deque<SourceType>& types);

}  // namespace warpscope::ptx
