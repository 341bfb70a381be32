#pragma once

#include <random>
#include <string>
#include <vector>

namespace warpscope::test {

/// A kernel without races that mixes whatever the executors do differently: lanes that part and meet, uniform and
/// varying registers, accesses of many shapes and widths, barriers, collectives, atomics, local arrays and calls.
class RandomKernel {
 public:
  /// The words of `out` that all threads only read, and those that each thread has to itself after them.
  static constexpr unsigned kInputWords = 1024, kOwnWords = 8;

  /// The last of `out`'s words is a counter. With `overruns`, some threads stray from their arrays.
  RandomKernel(unsigned seed, unsigned threads, bool overruns);

  static const char* const kFunctions;
  std::string body;

 private:
  unsigned below(unsigned limit) { return random_() % limit; }
  template <size_t Count>
  const char* oneOf(const char* const (&choices)[Count]) {
    return choices[below(Count)];
  }
  std::string anyRegister();
  std::string condition();
  std::string index();

  /// `together` says that all threads of the block that are left get here, so there may be a barrier.
  void addStatements(unsigned depth, bool together);
  void addSimpleStatement();
  void addAccess();
  void addBarriers();
  void addBranch(unsigned depth);
  void addLoop(unsigned depth, bool together);

  std::mt19937 random_;
  unsigned threads_;
  bool overruns_;
  unsigned labels_ = 0;
  std::vector<unsigned> loops_;  ///< Those around the next statement that it may leave.
};

}  // namespace warpscope::test
