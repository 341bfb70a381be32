#include "tests/learn/classroom.hpp"

namespace warpscope::test {
namespace {

/// A lesson's solution or starter with some parts replaced, and a part of the reason for which it must fail.
struct Slip {
  std::string file;
  std::vector<std::pair<std::string, std::string>> changes;
  std::string reason;
};

void checkSlips(const std::string& folder, const std::vector<Slip>& slips) {
  CAPTURE(folder);
  std::vector<WrongAnswer> answers;
  answers.reserve(slips.size());
  for (const Slip& slip : slips) {
    std::string source = lessonFile(fmt::format("{}/{}.cu", folder, slip.file));
    for (const auto& [from, to] : slip.changes) source = replaced(source, from, to);
    answers.push_back({std::to_string(answers.size()), source, slip.reason});
  }
  checkAllFail(folder.substr(folder.find('-') + 1), answers);
}

}  // namespace

TEST_CASE("the first lesson fails a launch with the block before the grid") {
  checkSlips("01-indexing", {{"solution", {{"<<<grid, block>>>", "<<<block, grid>>>"}}, "invalid-launch"}});
}

// These two take a minute or more, and run with --no-skip.
TEST_CASE("plausible wrong answers fail the lessons on single kernels" * doctest::skip()) {
  checkSlips("01-indexing", {{"solution", {{"x < width && y < height", "y * width + x < width * height"}}, "data-race"},
                             {"solution", {{"x < width", "x <= width"}}, "out-of-bounds"}});
  checkSlips("02-grid-stride", {{"solution", {{"i += gridDim.x * blockDim.x", "i += blockDim.x"}}, "data-race"},
                                {"solution", {{"<<<8, 256>>>", "<<<256, 8>>>"}}, "blocks"}});
  checkSlips("03-divergence", {{"starter", {{"i % 2 == 0", "i / 32 % 2 == 0"}}, "wrong in"},
                               {"solution", {{"(n + 1) / 2", "n / 2"}}, "wrong in"},
                               {"solution", {{"if (odd < n) ", "if (even < n) "}}, "out-of-bounds"}});
  checkSlips("04-coalescing",
             {{"solution", {{"(columns + 31) / 32, (rows + 7) / 8", "(rows + 31) / 32, (columns + 7) / 8"}}, ",fail,"},
              {"starter",
               {{"block(32, 8)", "block(8, 32)"},
                {"(rows + 31) / 32, (columns + 7) / 8", "(rows + 7) / 8, (columns + 31) / 32"}},
               "sectors"}});
  checkSlips("05-data-layout",
             {{"solution", {{"field * n + particle", "(field / 2 * n + particle) * 2 + field % 2"}}, "sectors"}});
  checkSlips("06-shared-memory", {{"solution", {{"  __syncthreads();\n", ""}}, "data-race"},
                                  {"solution", {{"if (i < inputs)", "if (i < n)"}}, "uninitialized-read"}});
  checkSlips("07-bank-conflicts", {{"solution", {{"kTile + 1]", "kTile + 2]"}}, "bank conflicts"},
                                   {"starter", {{"tile[kTile][kTile]", "tile[kTile + 1][kTile]"}}, "bank conflicts"}});
  checkSlips("08-races",
             {{"solution", {{"atomicMax(best, score)", "if (score > *best) atomicExch(best, score)"}}, "data-race"}});
  checkSlips("09-reduction", {{"solution", {{"atomicAdd(total, part[0])", "*total += part[0]"}}, "data-race"},
                              {"solution",
                               {{"half = kThreads / 2; half > 0; half /= 2", "half = 1; half < kThreads; half *= 2"},
                                {"t < half", "t % (2 * half) == 0"}},
                               "divergent branches"}});
  checkSlips("10-shuffles", {{"solution", {{"__shfl_xor_sync", "__shfl_down_sync"}}, "wrong in"},
                             {"solution", {{"largest = value;", "largest = fmaxf(value, 0);"}}, "wrong in"}});
  checkSlips(
      "11-tiling",
      {{"solution", {{"tileOfB[y][x] =", "tileOfB[x][y] ="}, {"tileOfB[k][x]", "tileOfB[x][k]"}}, "bank conflicts"}});
  checkSlips("12-occupancy", {{"solution", {{"kThreads = 128", "kThreads = 32"}}, "occupancy"},
                              {"solution", {{"kThreads = 128", "kThreads = 1024"}}, "blocks"}});
  checkSlips("18-index-order",
             {{"starter", {{"(z * ny + y) * nx + x", "(z * nx + x) * ny + y"}}, "sectors"},
              {"solution", {{"(ny + 31) / 32, (nx + 3) / 4", "(nx + 31) / 32, (ny + 3) / 4"}}, "wrong in"}});
  checkSlips("19-precision",
             {{"solution", {{"origin = readings[sensor]", "origin = 10000"}}, "wrong in"},
              {"starter", {{"float mean", "double mean"}, {"float value", "double value"}}, "FP64 operations"}});
}

TEST_CASE("plausible wrong answers fail the lessons on whole programs" * doctest::skip()) {
  checkSlips("13-copies", {{"solution", {{"(field, now,", "(field, next,"}}, "wrong in"},
                           {"solution", {{"std::swap(now, next);", ""}}, "wrong in"}});
  checkSlips(
      "14-waiting",
      {{"solution", {{"(largestIsKnown, second)", "(largestIsKnown, first)"}}, "missing-wait"},
       {"solution", {{"  launchLargest(largest,", "cudaDeviceSynchronize(); launchLargest(largest,"}}, "overlap"}});
  checkSlips("15-overlap", {{"solution", {{"piece % 3", "0"}}, "overlap"},
                            {"solution", {{"min(most, n - first)", "n / pieces"}}, ",fail,"}});
  checkSlips(
      "16-amdahl",
      {{"solution", {{"(serial + parallel) /", "(serial + parallel + copies) /"}}, "wrong in"},
       {"solution", {{"(n + 255) / 256", "n / 256"}}, "wrong in"},
       {"starter",
        {{"/ processors", "/ processors + copies"},
         {"  bestKernel<<<1, 1>>>(best, scores, n);\n  cudaMemcpy(&result, best, sizeof(int), cudaMemcpyDeviceToHost);",
          "static int all[200000]; cudaMemcpy(all, scores, 4 * n, cudaMemcpyDeviceToHost); result = 0; for (int i = 0; "
          "i < n; ++i) result = max(result, all[i]);"}},
        "microseconds"}});
  checkSlips("17-gustafson",
             {{"solution", {{"parallel * processors)", "(parallel + copies) * processors)"}}, "wrong in"},
              {"solution", {{"i < n && ", ""}}, "wrong in"}});
}

}  // namespace warpscope::test
