#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace warpscope {

/// Triton has CUDA's words. Its source describes whole blocks, and leaves threads and shared memory to the compiler.
enum class KernelLanguage { Cuda, OpenCl, Triton };

/// Writes sentences in one language's own words. A sentence marks each word that the languages do not share:
///
///   say("{{thread}} {} is outside {{shared}} memory", 5)      "work-item 5 is outside local memory"
///   say("pad the rows{{, or use cudaMallocPitch|}}")           what CUDA gets, and after the bar what OpenCL gets
///
/// terms.cpp lists the words that need no bar. Arguments are never reworded, so the user's own names stay as they are.
struct Terms {
  KernelLanguage language = KernelLanguage::Cuda;

  template <typename... Arguments>
  std::string operator()(fmt::format_string<Arguments...> sentence, Arguments&&... arguments) const {
    const fmt::string_view text = sentence;
    return fmt::vformat(of({text.data(), text.size()}), fmt::make_format_args(arguments...));
  }

  /// The same for a text from a table, which has no arguments.
  std::string of(std::string_view marked) const;

  /// "1 thread", "1,024 work-items"
  std::string count(uint64_t number, std::string_view markedNoun) const;
};

}  // namespace warpscope
