#include "sim/exec/overrun_fixes.hpp"

#include <algorithm>
#include <cstring>

#include "sim/base/text.hpp"

namespace warpscope {
namespace {

constexpr int64_t kWrap = int64_t{1} << 32;
/// No stencil or halo reaches this many elements beyond an array.
constexpr int64_t kFar = 1 << 20;

class OverrunFixes {
 public:
  explicit OverrunFixes(const Overrun& overrun) : at_(overrun) {}

  std::string choose() const {
    if (std::string fix = forWrappedIndex(); !fix.empty()) return fix;
    if (offset_ < 0) return forIndexBelowStart();
    if (array_.space == ptx::Space::Shared && launch_.plan.sharedArrays[sharedArrayOf(array_.start)].dynamic) {
      return fmt::format(
          "The launch gave {} bytes of dynamic shared memory. Check the index, and that the third value in "
          "`<<<grid, block, bytes>>>` counts bytes, not elements.",
          size_);
    }
    if (array_.space != ptx::Space::Global)
      return "Keep the index below the array's length, or make the array large enough.";
    if (std::string fix = forPitch(); !fix.empty()) return fix;
    return forIndexPastEnd();
  }

 private:
  std::string forWrappedIndex() const {
    if (index_ > kWrap - kFar && index_ < kWrap) {
      return say_(
          "The index is {}, wrapped round as an unsigned number. Compute it as an `int`, and guard the access so that "
          "the first {{threads}} do not reach back beyond the array's start.",
          index_ - kWrap);
    }
    // Either the index or the offset in bytes may have been computed in 32 bits.
    for (const int64_t unit : {element_, int64_t{1}}) {
      if (offset_ > -kFar || offset_ + unit * kWrap < 0 || offset_ + unit * kWrap >= size_) continue;
      return fmt::format(
          "The index has overflowed a 32-bit `int`: it should be {}. Compute it in 64 bits, by making one factor a "
          "`size_t` before the multiplication.",
          array_.indexOf(at_.address + unit * kWrap));
    }
    return {};
  }

  std::string forIndexBelowStart() const {
    if (offset_ > -std::max(size_, kFar))
      return say_("Guard the access so that the first {{threads}} do not reach back beyond the array's start.");
    return "The index is far below zero. Check how it is computed: for an overflow of an `int`, or for a value that "
           "was never set.";
  }

  /// A pitch is an argument that divides the array into rows of so many bytes, and yet the index counts it in elements.
  std::string forPitch() const {
    constexpr int64_t kPitchUnit = 32;
    if (element_ == 1 || index_ >= size_) return {};
    for (size_t position = 0; const ptx::Operand& operand : launch_.plan.functions.front().source->parameters) {
      const ptx::Variable& parameter = launch_.plan.program->variables[operand.index];
      ++position;
      int64_t pitch = 0;
      if (parameter.size != sizeof(int32_t) && parameter.size != sizeof pitch) continue;
      std::memcpy(&pitch, &launch_.parameters[launch_.plan.parameterOffsets.at(operand.index)], parameter.size);
      if (pitch < kPitchUnit || pitch % kPitchUnit != 0 || size_ % pitch != 0 || size_ == pitch) continue;
      const Dim3 thread = positionInGrid();
      const int64_t row = index_ / pitch;
      // A grid that is only one row too large would not come near that many rows.
      const auto goesByRows = [&](int64_t position, int64_t extent) {
        return row == position && 4 * extent > 3 * (size_ / pitch);
      };
      const Dim3 grid = launch_.grid, block = launch_.block;
      const bool isRowOfThread = goesByRows(thread.y, int64_t{grid.y} * block.y) ||
                                 goesByRows(thread.x, int64_t{grid.x} * block.x) ||
                                 goesByRows(grid.positionOf(at_.block).x, grid.x);
      if (row == 0 || !isRowOfThread || index_ == thread.x) continue;
      return say_(
          "The array has {0} rows of {1} bytes, but the index steps by `{2}`, which is {1} elements. If that is a "
          "pitch, it counts bytes: find the row with `(char*)array + row * pitch`. If it is a width, the "
          "{{allocation}}'s size lacks a `sizeof`.",
          grouped(size_ / pitch), grouped(pitch), nameOfArgument(parameter, position));
    }
    return {};
  }

  std::string forIndexPastEnd() const {
    const Dim3 grid = launch_.grid, block = grid.positionOf(at_.block);
    const auto threads = static_cast<int64_t>(grid.count() * launch_.threadsPerBlock());
    // A grid is rounded up to whole blocks. If it has a thread for each byte, the size was given in elements.
    const bool hasThreadPerByte = size_ <= threads && size_ > threads - int64_t{launch_.threadsPerBlock()};
    if (element_ > 1 && hasThreadPerByte && grid.count() > 1 && index_ < size_) {
      return say_(
          "The array has {} bytes, about one for each {{thread}}. {{An allocation|A buffer}}'s size counts bytes: "
          "multiply it by "
          "the size of an element.",
          grouped(size_));
    }
    if (index_ > 2 * (size_ / element_) + std::max(threads, kFar)) {
      return "The index is far past the end. Check how it is computed: for an overflow, for a value that was never "
             "set, or for a stride in the wrong unit.";
    }
    const auto isLast = [](uint32_t position, uint32_t extent) { return extent > 1 && position + 1 == extent; };
    const bool atEdge =
        grid.count() == 1 || isLast(block.x, grid.x) || isLast(block.y, grid.y) || isLast(block.z, grid.z);
    if (atEdge && threads <= size_ / element_) {
      return say_(
          "If the last {{threads}} have no element there, as at a stencil's edge, guard the access, as in `if (i < "
          "n)`. "
          "Otherwise check how the index is computed, and the {{allocation}}'s size.");
    }
    if (atEdge || index_ == positionInGrid().x) {
      return say_(
          "Guard the access, as in `if (i < n)`: {{a grid}} usually has more {{threads}} than the array has elements. "
          "Check too that the {{allocation}}'s size counts bytes.");
    }
    return say_(
        "The index passes the end well before the {{grid}}'s last {{threads}}. Check the lengths and the order of the "
        "dimensions in the index, that the {{allocation}}'s size counts bytes, and the number of {{blocks}}.");
  }

  Dim3 positionInGrid() const {
    const Dim3 shape = launch_.block, block = launch_.grid.positionOf(at_.block), thread = shape.positionOf(at_.thread);
    return {block.x * shape.x + thread.x, block.y * shape.y + thread.y, block.z * shape.z + thread.z};
  }

  const Overrun& at_;
  const Launch& launch_ = at_.launch;
  const ArrayView& array_ = at_.array;
  Terms say_ = launch_.say;
  int64_t offset_ = static_cast<int64_t>(at_.address - array_.start), index_ = array_.indexOf(at_.address);
  int64_t size_ = static_cast<int64_t>(array_.size), element_ = array_.elementBytes;
};

}  // namespace

std::string fixForOverrun(const Overrun& overrun) { return OverrunFixes(overrun).choose(); }

}  // namespace warpscope
