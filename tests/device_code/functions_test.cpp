// Compares every intrinsic and math function of the headers with a recording of nvcc's build on a card.

#include <regex>
#include <set>
#include <sstream>

#include "tests/support/project.hpp"

namespace warpscope::test {
namespace {

std::string functionsFile(const std::string& name) { return projectFile("tests/device_code/functions/" + name); }

void checkAgainstCard(Arguments options, const Arguments& recordings) {
  options.insert(options.end(), {"-std=c++17", "--analysis", "off"});
  const std::string verdict = succeed(runFile(functionsFile("every_function.cu"), options, recordings));
  CHECK_MESSAGE(verdict.starts_with("0 of "), verdict);
}

TEST_CASE("every function gives the card's results, from variables and from constants") {
  checkAgainstCard({}, {functionsFile("precise.txt")});
}

TEST_CASE("every function gives the card's results under --use_fast_math") {
  checkAgainstCard({"-DFAST", "--use_fast_math"}, {functionsFile("precise.txt"), functionsFile("fast.txt")});
}

TEST_CASE("a literal that its integer cannot hold saturates, with and without optimisation") {
  constexpr std::string_view kSource = R"(
__global__ void kernel() {
  int best = INFINITY, worst = -1e10;
  printf("%d %d %u %d\n", best, worst, unsigned(-1.0f), (unsigned char)300.0f);
}
int main() { kernel<<<1, 1>>>(); cudaDeviceSynchronize(); })";
  for (const char* level : {"-O2", "-G"}) CHECK(runSource(kSource, {level}).out == "2147483647 -2147483648 0 44\n");
}

TEST_CASE("a product of halves is fused with its sum, unless --fmad=false") {
  constexpr std::string_view kSource = R"(
#include <cuda_fp16.h>
__global__ void kernel(half a, half c) { printf("%g\n", double(a * a - c)); }
int main() { kernel<<<1, 1>>>(half(45), half(2024)); kernel<<<1, 1>>>(half(47), half(2208)); cudaDeviceSynchronize(); })";
  CHECK(runSource(kSource).out == "1\n1\n");
  CHECK(runSource(kSource, {"--fmad=false"}).out == "1\n0\n");
}

/// The name of each function in `text` whose declaration has `prefix`.
std::set<std::string> namesAfter(std::string_view prefix, const std::string& text) {
  static const std::regex call(R"(operator|\w+(?= ?\())");
  std::set<std::string> names;
  std::smatch match;
  for (size_t at = 0; (at = text.find(prefix, at)) != std::string::npos;) {
    at += prefix.size();
    if (std::regex_search(text.begin() + at, text.end(), match, call)) names.insert(match[0]);
  }
  return names;
}

/// The preprocessed text of the headers whose functions compute a value from values.
std::string numericHeaders() {
  // Other programs of this suite test these, or the runtime's suite does.
  const std::regex elsewhere(
      "built_in_variables|c_library|memory_access|nvcc_dialect|older_names|standard_headers|surfaces|synchronization|"
      "textures|clusters|ordered_atomics");
  const std::regex marker(R"re(^# \d+ "(.*)")re"), numeric("/cuda/(warpscope/|cuComplex|cuda_fp16|cuda_bf16)");
  const Project project;
  project.write("all.cu", "#include <cuComplex.h>\n#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n");
  std::istringstream lines(succeed(project.warpscope({"cc", "-E", "all.cu"})));
  std::string text;
  bool isWanted = false;
  std::smatch match;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("# ") && std::regex_search(line, match, marker)) {
      const std::string file = match[1];
      isWanted = std::regex_search(file, numeric) && !std::regex_search(file.substr(file.rfind('/')), elsewhere);
    } else if (isWanted) {
      text += line + '\n';
    }
  }
  return text;
}

TEST_CASE("no function of the headers is missing from the recording") {
  std::set<std::string> recorded;
  std::istringstream lines(readFile(functionsFile("precise.txt")));
  const std::regex word(R"(\w+)");
  for (std::string name, values; std::getline(std::getline(lines, name, '\t'), values);)
    recorded.insert(std::sregex_token_iterator(name.begin(), name.end(), word), {});

  const std::regex unrecorded(
      "operator|__(half|nv_bfloat16)2?(_raw)?"                      // Operators and constructors are rows without a
                                                                    // name.
      "|__activemask|__all|__any|__ballot|__shfl(_up|_down|_xor)?"  // These depend on the schedule, or left the
                                                                    // toolkit.
      "|clamp|sumOfElements|saturate|withSignOf|compare_\\w+");     // Helpers.
  const std::set<std::string> defined = namesAfter("__nodebug__))", numericHeaders());
  CHECK(defined.size() > 800);
  for (const std::string& name : defined)
    CHECK_MESSAGE((recorded.contains(name) || std::regex_match(name, unrecorded)), name, " needs a row in list.inc");
}

}  // namespace
}  // namespace warpscope::test
