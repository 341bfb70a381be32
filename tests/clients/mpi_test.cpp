#include "frontend/system/installation.hpp"
#include "report/json.hpp"
#include "tests/clients/checks.hpp"

namespace warpscope::test {
namespace {

/// Two ranks, which talk through shared memory and loopback alone.
Outcome runUnderMpi(const Project& project, const std::string& mpirun, const std::string& argument) {
  Outcome outcome{project.run({mpirun,
                               "--allow-run-as-root",
                               "--oversubscribe",
                               "--mca",
                               "pml",
                               "ob1",
                               "--mca",
                               "btl",
                               "self,vader",
                               "--mca",
                               "oob_tcp_if_include",
                               "lo",
                               "-n",
                               "2",
                               installation::program(),
                               "run",
                               "--json",
                               "run.json",
                               "./halo",
                               "--",
                               argument})};
  succeed(project.warpscope({"report", "run.rank0.json", "run.rank1.json", "--json", "all.json"}));
  outcome.report = loadReport(project.path("all.json"));
  return outcome;
}

TEST_CASE("under Open MPI, ranks exchange halos and their reports merge") {
  const auto mpirun = optionalClient("WARPSCOPE_TEST_MPIRUN");
  if (!mpirun) return;
  const Project project;
  const std::string source = clientFile("optional/halo.cu");
  succeed(project.warpscope({"cc", "-ccbin", "mpicxx", source, "-o", "halo"}));
  const Outcome right = runUnderMpi(project, *mpirun, "0");
  CHECK(checkClean(right) == "right\n");
  CHECK(right.report.kernels.at(0).launches == 2);

  const Outcome faulty = runUnderMpi(project, *mpirun, "1");
  checkOverrun(faulty, source, "sums[i] =");
  CHECK(faulty.errors().at(0).notes.back() == "on rank 1");
}

TEST_CASE("MPI takes device pointers, and knows no streams") {
  const auto mpirun = optionalClient("WARPSCOPE_TEST_MPIRUN");
  if (!mpirun) return;
  const Project project;
  const std::string file = clientFile("optional/device_buffers.cu"), source = readFile(file);
  // Ahead of warpscope's library, as a build system may put it.
  succeed(project.warpscope({"cc", "-ccbin", "mpicxx", file, "-lmpi", "-o", "halo"}));
  const Outcome right = runUnderMpi(project, *mpirun, "none");
  CHECK(checkClean(right) == "right\n");
  CHECK_MESSAGE(right.report.findings.empty(), right.err);

  const Outcome earlySend = runUnderMpi(project, *mpirun, "early-send");
  CHECK(earlySend.find(FindingKind::MissingWait, lineOf(source, "// sends")) != nullptr);
  CHECK(contains(earlySend.errors().at(0).fix, "cudaDeviceSynchronize"));
  CHECK(contains(runUnderMpi(project, *mpirun, "early-kernel").errors().at(0).fix, "MPI_Wait"));
  checkOverrun(runUnderMpi(project, *mpirun, "overrun"), file, "// too many");
}

}  // namespace
}  // namespace warpscope::test
