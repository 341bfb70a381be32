#include <doctest/doctest.h>

#include "tests/support/project.hpp"

using namespace warpscope;
using namespace warpscope::test;

namespace {

constexpr std::string_view kProgram = R"(#include <warpscope/testing.hpp>
using namespace warpscope::testing;
__global__ void fill(int* p) { p[threadIdx.x] = 1; }  // the store

int main(int argc, char**) {
  const Buffer<int> values(32);
  if (argc > 1) fill<<<1, 33>>>(values.data());
  const Report nothing = observe([] {});
  const Report faulty = launch(fill, {1, 64}, values.data());
  const Report refused = launch(fill, {1, 4096}, values.data());  // the refused launch
  try {
    observe([&] { fill<<<1, 64>>>(values.data()); throw 1; });
  } catch (int) {
  }
  const Report good = launch(fill, {1, 32}, values.data());
  printf("%d %d ", nothing.hasNoErrors().holds(), nothing.hasNoBankConflicts().holds());
  printf("%s %u ", faulty.findings().at(0).kind.c_str(), faulty.findings().at(0).line);
  printf("%d %d ", refused.hasFinding("invalid-launch", 10).holds(), good.keepsBudget("max-typos", 1).holds());
  printf("%d%d%d ", good.registersAtMost(2).holds(), good.localBytesAtMost(0).holds(), good.microsecondsAtMost(0.1).holds());
  printf("%d %d %d", good.hasNoErrors().holds(), int(good.counter("global_store_sectors", 3)), values.read()[31]);
})";

}  // namespace

TEST_CASE("an observed fault belongs to its report alone") {
  const Outcome outcome = runSource(kProgram, {"-std=c++11"});
  CHECK(succeed(outcome) == "1 0 out-of-bounds 3 1 0 010 1 4 1");
}

TEST_CASE("a fault that no test observed still fails the program") {
  const Outcome outcome = runSource(kProgram, {"-std=c++11"}, {"unobserved"});
  CHECK(outcome.status == 1);
  CHECK(outcome.find(FindingKind::OutOfBounds, lineOf(kProgram, "// the store")) != nullptr);
}

TEST_CASE("a diff sees that an observed launch got worse") {
  const Project project;
  project.write("main.cu", R"(#include <warpscope/testing.hpp>
using namespace warpscope::testing;
__global__ void fill(int* p, int stride) { p[threadIdx.x * stride] = 1; }
int main(int argc, char**) {
  const Buffer<int> values(1024);
  observe([&] { fill<<<1, 32>>>(values.data(), argc > 1 ? 32 : 1); });
})");
  succeed(project.warpscope({"run", "--json", "before.json", "main.cu"}));
  succeed(project.warpscope({"run", "--json", "after.json", "main.cu", "--", "strided"}));
  CHECK(project.warpscope({"diff", "before.json", "after.json", "--fail-on-regression"}).status == 1);
  CHECK(project.warpscope({"diff", "after.json", "before.json", "--fail-on-regression"}).status == 0);
}
