// For a lesson's harness.cu, which calls the student's function on fresh inputs and compares what comes back.
//
//   void twice(float* out, const float* in, int n);  // The student's.
//
//   void harness::runCases() {
//     const int n = number(1000, 2000);
//     std::vector<float> values = numbers<float>(n, -99, 99);
//     const Array<float> in(values), out(n);
//     twice(out, in, n);
//     for (float& value : values) value *= 2;
//     expect(text("%d elements", n), out.read(), values);
//     count("element", n);
//   }
//
// This header supplies main, so only one file of a program includes it.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace harness {

/// The lesson defines this.
void runCases();

// Nothing here has a name that an answer could link to, or replace.
namespace {

unsigned long long randomState = 1;
unsigned long long secretState = 0;  // Not 0 when the grader wants other data for cases of the same sizes.
FILE* checkerLog = nullptr;          // Null when the program is run by hand.
FILE* checkerValues = nullptr;       // Null unless the answer is being graded.
bool anyCaseFailed = false;

/// Formats as printf does.
template <class... Values>
std::string text(const char* format, Values... values) {
  char buffer[512];
  std::snprintf(buffer, sizeof buffer, format, values...);
  return buffer;
}

void tellChecker(const std::string& line) {
  if (checkerLog == nullptr) return;
  std::fprintf(checkerLog, "%s\n", line.c_str());
  std::fflush(checkerLog);
}

inline int drawNumber(unsigned long long& state, int low, int high) {
  state = state * 6364136223846793005 + 1442695040888963407;
  return static_cast<int>(low + static_cast<long long>(state >> 32) % (1LL + high - low));
}

/// A whole number from `low` to `high`. Each check draws different ones.
inline int number(int low, int high) { return drawNumber(randomState, low, high); }

/// Small whole numbers are exact as floats, so the order of additions cannot change a result.
template <class T>
std::vector<T> numbers(size_t size, int low, int high) {
  std::vector<T> values(size);
  for (T& value : values) {
    const int usual = number(low, high);
    value = static_cast<T>(secretState == 0 ? usual : drawNumber(secretState, low, high));
  }
  return values;
}

/// Adds to the amount of work done, in a unit that the lesson's goals can be `per`.
inline void count(const char* unit, double amount) { tellChecker(text("count %.17g %s", amount, unit)); }

/// Records one case, which passes if `problem` is empty.
inline void report(const std::string& name, const std::string& problem) {
  const std::string line = problem.empty() ? "right " + name : "wrong " + name + ": " + problem;
  checkerLog != nullptr ? tellChecker(line) : static_cast<void>(std::puts(line.c_str()));
  anyCaseFailed |= !problem.empty();
}

/// A grader compares the results by itself, with what a run of the teacher's own code expected.
template <class T>
void showGrader([[maybe_unused]] const std::vector<T>& got, [[maybe_unused]] const std::vector<T>& expected,
                double tolerance) {
  if (checkerValues == nullptr) return;
#ifdef WARPSCOPE_HARNESS_REFERENCE
  const std::vector<T>& shown = expected;
#else
  const std::vector<T>& shown = got;
#endif
  std::vector<double> record{static_cast<double>(shown.size()), tolerance};
  for (const T& value : shown) record.push_back(1.0 * value);
  std::fwrite(record.data(), sizeof(double), record.size(), checkerValues);
  std::fflush(checkerValues);
}

template <class T>
void expect(const std::string& name, const std::vector<T>& got, const std::vector<T>& expected, double tolerance = 0) {
  showGrader(got, expected, tolerance);
  if (got.size() != expected.size()) return report(name, text("%zu elements, not %zu", got.size(), expected.size()));
  size_t wrong = 0, first = 0;
  for (size_t i = 0; i < got.size(); ++i) {
    const double error = got[i] > expected[i] ? got[i] - 1.0 * expected[i] : expected[i] - 1.0 * got[i];
    if (got[i] != expected[i] && !(error <= tolerance) && wrong++ == 0) first = i;
  }
  if (wrong == 0) return report(name, "");
  const std::string values = text("%.10g, not %.10g", 1.0 * got[first], 1.0 * expected[first]);
  report(name, got.size() == 1
                   ? "it is " + values
                   : text("element %zu is %s (%zu of %zu are wrong)", first, values.c_str(), wrong, got.size()));
}

/// Device memory. Its own copies do not count against the answer.
template <class T>
class Array {
 public:
  /// Unwritten, so that an answer which reads it too early is caught.
  explicit Array(size_t size) : size_(size) { require(cudaMalloc(&data_, size * sizeof(T))); }
  explicit Array(const std::vector<T>& values) : Array(values.size()) {
    require(cudaMemcpy(data_, values.data(), size_ * sizeof(T), cudaMemcpyHostToDevice));
    tellChecker(text("to-device %zu", size_ * sizeof(T)));
  }
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array() { cudaFree(data_); }

  operator T*() const { return data_; }

  std::vector<T> read() const {
    std::vector<T> values(size_);
    require(cudaDeviceSynchronize());
    require(cudaMemcpy(values.data(), data_, size_ * sizeof(T), cudaMemcpyDeviceToHost));
    tellChecker(text("to-host %zu", size_ * sizeof(T)));
    return values;
  }

 private:
  static void require(cudaError_t status) {
    if (status == cudaSuccess) return;
    std::fprintf(stderr, "the harness stopped: %s\n", cudaGetErrorString(status));
    std::exit(EXIT_FAILURE);
  }

  T* data_ = nullptr;
  size_t size_;
};

}  // namespace
}  // namespace harness

/// Takes a seed for the inputs, and from the checker a file for the verdicts, one for the values and a secret.
int main(int argc, char** argv) {
  if (argc > 1) harness::randomState = std::strtoull(argv[1], nullptr, 10);
  if (argc > 2) harness::checkerLog = std::fopen(argv[2], "w");
  if (argc > 3) harness::checkerValues = std::fopen(argv[3], "wb");
  if (argc > 4) harness::secretState = std::strtoull(argv[4], nullptr, 10);
  harness::number(0, 0);  // Small seeds would all start alike.
  harness::runCases();
  harness::tellChecker("done");
  return harness::anyCaseFailed && argc <= 2 ? EXIT_FAILURE : EXIT_SUCCESS;
}
