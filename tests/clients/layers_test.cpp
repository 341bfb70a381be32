// The portability layers, which are built outside this project.

#include "frontend/system/installation.hpp"
#include "tests/clients/checks.hpp"

namespace warpscope::test {
namespace {

Arguments linking(const std::string& prefix, Arguments libraries) {
  libraries.insert(libraries.begin(),
                   {"-arch=sm_90", "-x", "cu", "-I" + prefix + "/include", "-L" + prefix + "/lib", "-ldl"});
  return libraries;
}

TEST_CASE("Kokkos's kernels have their labels, and findings and advice land on the lambda") {
  const auto kokkos = optionalClient("WARPSCOPE_TEST_KOKKOS");
  if (!kokkos) return;
  const std::string file = clientFile("optional/with_kokkos.cpp"), source = readFile(file);
  const Arguments flags = linking(*kokkos, {"-lkokkoscore"});
  const Outcome right = runFile(file, flags);
  CHECK(checkClean(right) == "right\n");
  CHECK_MESSAGE(right.report.findings.empty(), right.err);
  for (const char* label : {"fill", "total", "running sums", "teams"})
    CHECK(right.launchOf(label).counters.globalStoreRequests > 0);
  CHECK(!contains(right.err, "uncoalesced load"));

  const Outcome past = runFile(file, flags, {"overrun"}), before = runFile(file, flags, {"underrun"});
  checkOverrun(past, file, "// shifted");
  checkOverrun(before, file, "// shifted");
  CHECK(contains(past.err, "`values[20000]`"));
  CHECK(runFile(file, flags, {"race"}).find(FindingKind::DataRace, lineOf(source, "// shared with")) != nullptr);
  const std::string advice = runFile(file, flags, {"layout"}).err;
  CHECK(contains(advice, "uncoalesced load from `matrix`"));
  CHECK(contains(advice, "// along a row"));
}

TEST_CASE("RAJA's kernels have their names, and findings land on the lambda") {
  const auto raja = optionalClient("WARPSCOPE_TEST_RAJA");
  if (!raja) return;
  const std::string file = clientFile("optional/with_raja.cu");
  const Arguments flags = linking(*raja, {"-lRAJA", "-lcamp"});
  const Outcome right = runFile(file, flags);
  CHECK(checkClean(right) == "right\n");
  CHECK_MESSAGE(right.report.findings.empty(), right.err);
  CHECK(right.launchOf("fill").counters.globalStoreRequests == 625);
  checkOverrun(runFile(file, flags, {"overrun"}), file, "// shifted");
}

TEST_CASE("hipcc builds HIP with AMD's headers for NVIDIA cards") {
  const auto hip = optionalClient("WARPSCOPE_TEST_HIP");
  if (!hip) return;
  const Project project;
  const std::string file = clientFile("optional/with_hip.cpp");
  const ProcessResult built = runTool({.arguments = {installation::standInToolkit() + "/bin/hipcc",
                                                     "--offload-arch=gfx90a", file, "-o", project.path("sum")},
                                       .environment = {{"HIP_PATH", *hip}}});
  succeed(built);
  CHECK(contains(built.err, "warps of 32 lanes"));
  CHECK(checkClean(runFile(project.path("sum"))) == "right with 32 lanes\n");
  checkOverrun(runFile(project.path("sum"), {}, {"shifted"}), file, "// shifted");
}

TEST_CASE("SYCL runs through AdaptiveCpp's back end for CUDA") {
  const auto acpp = optionalClient("WARPSCOPE_TEST_ADAPTIVECPP");
  if (!acpp) return;
  const Project project;
  const std::string file = clientFile("optional/with_sycl.cpp");
  succeed(project.run({*acpp + "/bin/acpp", "-O2", "-g", file, "-o", "reverse"}));
  const Outcome right = runFile(project.path("reverse"));
  CHECK(contains(checkClean(right), "right\n"));  // AdaptiveCpp may print a remark too.
  CHECK(right.report.launches.back().counters.sharedLoadRequests == 128);
  checkOverrun(runFile(project.path("reverse"), {}, {"shifted"}), file, "// shifted");
}

}  // namespace
}  // namespace warpscope::test
