#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace warpscope::test {

inline constexpr unsigned kThreadsPerBlock = 128;
inline constexpr const char* kKernelName = "forms";

/// A kernel `forms(inputs, outputs)` that runs many forms, with one case in each thread.
struct Batch {
  std::string ptx;
  std::vector<size_t> firstLines;  ///< Of each form in the PTX.
  /// The inputs and the outputs are columns of `kCases` 64-bit values. The outputs must be zero at the start.
  std::vector<std::string> inputNames;
  std::vector<size_t> firstOutputs;  ///< The first column of each form, and then the number of columns.
};

/// A form is one line of PTX statements, less the last semicolon, in which these registers need no declaration:
///
///     %f32_0, %count_2, ...   inputs, by kind and position (see inputs.hpp)
///     %out32_0, %out1_1, ...  results, by width and number; those of one bit are predicates
///     %tmp64_0, %tmp1_0, ...  temporaries, likewise
///     %out32_0..3             short for four registers with commas between them
///     %global, %shared        the addresses of 64 bytes that are the thread's own
///     %tile                   the address of the warp's 32 `%shared` areas
Batch makeBatch(std::span<const std::string> forms);

/// The values of an input such as "%f32_0", in every case.
const std::vector<uint64_t>& inputColumn(const std::string& name);

/// The form with its ranges of registers written out.
std::string expandRanges(const std::string& form);

/// Runs a batch's kernel on a card or on the simulator.
using Runner =
    std::function<void(const std::string& ptx, std::span<const uint64_t> inputs, std::span<uint64_t> outputs)>;

/// Gives each form's results to `take`: those of all cases for its first result register, then for the next.
void runForms(std::span<const std::string> forms, const Runner& run,
              const std::function<void(size_t form, std::span<const uint64_t> results)>& take);

/// The inputs of one case, for a message.
std::string describeInputs(const std::string& form, size_t index);

/// The warp executor takes no kernel with such PTX, so `runForms` keeps these forms apart from the others.
bool needsUnboundedStack(std::string_view ptx);

}  // namespace warpscope::test
