// OpenACC and OpenMP programs, built by gcc, reach the simulator through libgomp and the driver API.

#include <doctest/doctest.h>

#include <filesystem>

#include "tests/support/end_to_end.hpp"
#include "tests/support/project.hpp"

namespace warpscope::test {
namespace {

struct Model {
  const char *name, *flag;
};
constexpr Model kModels[] = {{"openacc", "-fopenacc"}, {"openmp", "-fopenmp"}};

std::string jacobiIn(const Model& model) {
  return readFile(projectFile("kernels/jacobi_" + std::string(model.name) + ".c"));
}

std::string build(const TemporaryFolder& folder, const Model& model, const std::string& source, const char* target) {
  // A user's folder may have the name of one of gcc's own.
  std::filesystem::create_directory(folder.file("newlib"));
  writeFileAtomically(folder.file("newlib/main.c"), source);
  Command command{.arguments = {"gcc-12", "-O2", "-g", model.flag, target, "-no-pie", folder.file("newlib/main.c"),
                                "-o", folder.file("main")}};
  // Without the toolkit's folder, whose ptxas refuses the old architecture that gcc aims at.
  command.environment["PATH"] = "/usr/bin:/bin";
  const ProcessResult built = runProcess(command);
  REQUIRE_MESSAGE(built.succeeded(), built.err);
  return folder.file("main");
}

TEST_CASE("a data region saves the copies of an offloaded Jacobi") {
  constexpr uint64_t kArrayBytes = 32 * 32 * 4, kLoops = 8;
  for (const Model& model : kModels) {
    const TemporaryFolder folder;
    const std::string program = build(folder, model, jacobiIn(model), "-foffload=nvptx-none");
    const Outcome plain = runFile(program), kept = runFile(program, {}, {"region"});
    for (const Outcome* run : {&plain, &kept}) {
      INFO(run->err);
      CHECK(run->out == "130 1\n");
      CHECK(run->status == 0);
      CHECK(run->report.launches.size() == kLoops);
    }
    CHECK(plain.report.transfers.deviceToHost.bytes == kLoops * kArrayBytes);
    CHECK(kept.report.transfers.deviceToHost.bytes == kArrayBytes);
  }
}

TEST_CASE("an offloaded loop that overruns its array is reported at its line") {
  const std::string source = R"(int main(void) {
    int values[1000];
    volatile int count = 2000;
    const int n = count;
    #pragma acc parallel loop copyout(values)
    #pragma omp target teams distribute parallel for simd num_teams(2) map(from : values)
    for (int i = 0; i < n; ++i)
      values[i] = i;
  })";
  for (const Model& model : kModels) {
    const TemporaryFolder folder;
    const Outcome outcome = runFile(build(folder, model, source, "-foffload=nvptx-none"));
    CHECK_MESSAGE(outcome.find(FindingKind::OutOfBounds, lineOf(source, "values[i]")) != nullptr, outcome.err);
    CHECK_MESSAGE(outcome.find(FindingKind::Deadlock) == nullptr, outcome.err);
  }
}

TEST_CASE("an offloaded loop that runs into the next array of its mapping gets a warning") {
  const std::string source = R"(int main(int count, char** arguments) {
    static int first[1000], second[1000];
    const int shift = 3 * (count - 1);
    #pragma acc parallel loop copy(first, second)
    #pragma omp target teams distribute parallel for simd num_teams(2) map(first, second)
    for (int i = 0; i < 997; ++i)
      first[i + 3] = second[i + 3] + first[i + 3 + shift * (i == 996)] + second[i + 3 + shift * (i == 996)];
  })";
  for (const Model& model : kModels) {
    const TemporaryFolder folder;
    const std::string program = build(folder, model, source, "-foffload=nvptx-none");
    CHECK(runFile(program).find(FindingKind::OutOfBounds) == nullptr);
    const Outcome outcome = runFile(program, {}, {"shifted"});
    CHECK_MESSAGE(contains(outcome.err, "in another one that was mapped together with it"), outcome.err);
  }
}

TEST_CASE("Fortran's loops and reductions are offloaded, and an overrun is reported at its line") {
  const std::string file = projectFile("tests/clients/programs/offloaded.f90");
  for (const Model& model : kModels) {
    const TemporaryFolder folder;
    const std::string program = folder.file("main");
    succeed(runTool(
        {.arguments = {"gfortran-12", "-O2", "-g", model.flag, "-foffload=nvptx-none", "-no-pie", file, "-o", program},
         .environment = {{"PATH", "/usr/bin:/bin"}}}));
    const Outcome right = runFile(program), faulty = runFile(program, {}, {"longer"});
    CHECK(succeed(right) == "1001000\n");
    CHECK(right.report.launches.size() == 2);
    CHECK_MESSAGE(right.report.findings.empty(), right.err);
    CHECK_MESSAGE(faulty.find(FindingKind::OutOfBounds, lineOf(readFile(file), "values(i) = ")) != nullptr, faulty.err);
  }
}

TEST_CASE("a sum with no reduction clause is a race between OpenMP's threads") {
  const std::string source = R"(int main(void) {
    int sum = 0;
    #pragma omp target parallel for map(sum)
    for (int i = 0; i < 64; ++i)
      sum += i;
  })";
  const TemporaryFolder folder;
  const Outcome outcome = runFile(build(folder, kModels[1], source, "-foffload=nvptx-none"));
  CHECK_MESSAGE(outcome.find(FindingKind::DataRace, lineOf(source, "sum +=")) != nullptr, outcome.err);
}

TEST_CASE("a program that falls back to the host is told so") {
  const TemporaryFolder folder;
  const Outcome outcome = runFile(build(folder, kModels[1], jacobiIn(kModels[1]), "-foffload=disable"));
  CHECK(outcome.out == "130 1\n");
  CHECK(outcome.find(FindingKind::NoLaunch) != nullptr);
  CHECK_MESSAGE(outcome.err.find("loops ran on the host") != std::string::npos, outcome.err);
}

TEST_CASE("a program that finds the GPU but launches nothing is told so") {
  const std::string source = R"(int main(int count, char** arguments) {
    #pragma acc init
    #pragma acc parallel if (count > 1)
    count = 0;
  })";
  const TemporaryFolder folder;
  const Outcome outcome = runFile(build(folder, kModels[0], source, "-foffload=nvptx-none"));
  CHECK(outcome.status == 0);
  CHECK(outcome.find(FindingKind::NoLaunch) != nullptr);
  CHECK_MESSAGE(outcome.err.find("launched no kernel") != std::string::npos, outcome.err);
}

}  // namespace
}  // namespace warpscope::test
