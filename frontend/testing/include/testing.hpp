// Unit tests for CUDA kernels, with any test framework or none.
//
//   warpscope::testing::Buffer<float> in(values), out(values.size());
//   const auto report = warpscope::testing::launch(transpose, {grid, block}, out.data(), in.data(), n);
//   CHECK(out.read() == expected);
//   CHECK(report.hasNoErrors());
//   CHECK(report.hasNoBankConflicts());
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <cstdio>
#include <memory>
#include <ostream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "testing_api.h"

// Findings point at the line that calls such a function.
#ifdef __clang__
#define __WARPSCOPE_CALLER_LINE inline __attribute__((always_inline, nodebug))
#else
#define __WARPSCOPE_CALLER_LINE inline
#endif

namespace warpscope {
namespace testing {

/// The answer to one question about a report. When it is tested and does not hold, it prints the offending lines.
class Verdict {
 public:
  /// It holds if `explanation` is empty.
  explicit Verdict(std::string explanation) : explanation_(std::move(explanation)) {}

  /// Prints nothing.
  bool holds() const { return explanation_.empty(); }
  const std::string& explanation() const { return explanation_; }

  explicit operator bool() const {
    std::fputs(explanation_.c_str(), stderr);
    return holds();
  }

  friend std::ostream& operator<<(std::ostream& out, const Verdict& verdict) {
    return out << (verdict.holds() ? "true" : verdict.explanation_.substr(0, verdict.explanation_.find('\n')));
  }

 private:
  std::string explanation_;
};

struct Finding {
  std::string kind;      ///< "out-of-bounds", "data-race", ...
  std::string severity;  ///< "error", "warning" or "note"
  std::string message;
  std::string file;
  unsigned line;
};

/// What warpscope saw during one `launch` or `observe`. It is a value: copy it, keep it, compare two.
class Report {
 public:
  explicit Report(std::shared_ptr<WarpscopeReport> report) : report_(std::move(report)) {}

  Verdict hasNoErrors() const { return Verdict(warpscopeCheckFindings(report_.get(), 0)); }
  Verdict hasNoWarningsOrErrors() const { return Verdict(warpscopeCheckFindings(report_.get(), 1)); }
  /// On any line, unless `line` is given.
  Verdict hasFinding(const std::string& kind, unsigned line = 0) const {
    return Verdict(warpscopeCheckHasFinding(report_.get(), kind.c_str(), line));
  }

  /// `budget` is a budget flag of `warpscope run` without its hyphens. No budget holds if no kernel ran.
  Verdict keepsBudget(const std::string& budget, double limit) const {
    return Verdict(warpscopeCheckBudget(report_.get(), budget.c_str(), limit));
  }
  Verdict hasNoBankConflicts() const { return keepsBudget("max-bank-conflicts", 0); }
  Verdict hasNoDivergence() const { return keepsBudget("max-divergent-branches", 0); }
  Verdict sectorsPerRequestAtMost(double sectors) const { return keepsBudget("max-sectors-per-request", sectors); }
  Verdict occupancyAtLeast(double percent) const { return keepsBudget("min-occupancy", percent); }
  Verdict registersAtMost(unsigned perThread) const { return keepsBudget("max-registers", perThread); }
  Verdict localBytesAtMost(unsigned perThread) const { return keepsBudget("max-local-bytes", perThread); }
  /// The estimated time of each launch.
  Verdict microsecondsAtMost(double microseconds) const { return keepsBudget("max-microseconds", microseconds); }

  /// A counter by its name in the JSON report, over all launches; of one source line if `line` is given.
  std::uint64_t counter(const std::string& name, unsigned line = 0) const {
    std::uint64_t value = 0;
    if (warpscopeCounter(report_.get(), name.c_str(), line, &value)) return value;
    throw std::invalid_argument("warpscope has no counter '" + name + "', or did not collect it");
  }

  std::uint64_t launches() const { return warpscopeLaunchCount(report_.get()); }
  /// In percent: the lowest of any launch.
  double occupancy() const { return warpscopeOccupancy(report_.get()); }

  std::vector<Finding> findings() const {
    std::vector<Finding> all;
    for (WarpscopeFinding next{}; warpscopeFinding(report_.get(), all.size(), &next);) {
      all.push_back({next.kind, next.severity, next.message, next.file, next.line});
    }
    return all;
  }

  std::string text() const { return warpscopeReportText(report_.get()); }
  std::string json() const { return warpscopeReportJson(report_.get()); }

 private:
  std::shared_ptr<WarpscopeReport> report_;
};

namespace detail {

/// Ends by itself if the observed code throws.
class Observation {
 public:
  Report finish() {
    warpscopeEndObservation(report_.get());
    return Report(report_);
  }

 private:
  std::shared_ptr<WarpscopeReport> report_{warpscopeBeginObservation(), warpscopeFreeReport};
};

}  // namespace detail

/// Runs `work`, which may launch kernels and call CUDA as it likes, and gives the report on just that.
/// Its findings are the test's to judge: they affect neither later calls nor the program's exit status.
template <class Work>
Report observe(Work&& work) {
  detail::Observation observation;
  work();
  return observation.finish();
}

/// What stands between `<<<` and `>>>`.
struct LaunchShape {
  LaunchShape(dim3 grid, dim3 block, std::size_t sharedBytes = 0)
      : grid(grid), block(block), sharedBytes(sharedBytes) {}

  dim3 grid, block;
  std::size_t sharedBytes;
};

#ifdef __CUDACC__
/// Observes one launch.
template <class... Parameters, class... Arguments>
__WARPSCOPE_CALLER_LINE Report launch(void (*kernel)(Parameters...), const LaunchShape& shape,
                                      Arguments&&... arguments) {
  detail::Observation observation;
  kernel<<<shape.grid, shape.block, shape.sharedBytes>>>(std::forward<Arguments>(arguments)...);
  return observation.finish();
}
#endif

/// Device memory that frees itself. Given only a size it is not initialised, so that reading it too early is found.
template <class T>
class Buffer {
 public:
  __WARPSCOPE_CALLER_LINE explicit Buffer(std::size_t size) : size_(size) {
    void* memory = nullptr;
    require(cudaMalloc(&memory, size * sizeof(T)));
    data_.reset(static_cast<T*>(memory));
  }
  __WARPSCOPE_CALLER_LINE explicit Buffer(const std::vector<T>& values) : Buffer(values.size()) {
    require(cudaMemcpy(data(), values.data(), size_ * sizeof(T), cudaMemcpyHostToDevice));
  }

  T* data() const { return data_.get(); }
  std::size_t size() const { return size_; }

  __WARPSCOPE_CALLER_LINE std::vector<T> read() const {
    std::vector<T> values(size_);
    require(cudaMemcpy(values.data(), data(), size_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  struct Free {
    void operator()(T* memory) const { cudaFree(memory); }
  };

  static void require(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
  }

  std::unique_ptr<T, Free> data_;
  std::size_t size_;
};

}  // namespace testing
}  // namespace warpscope
