#include "validate/recorder/tool/nsight.hpp"

#include <cstdlib>

#include "tests/support/project.hpp"

namespace warpscope::test {
namespace {

/// The recorder's lines, when the installed Nsight Compute writes `log`.
std::string recordsFrom(const std::optional<std::string>& log) {
  const Project toolkit;
  if (log) {
    toolkit.write("bin/ncu",
                  "#!/bin/sh\nwhile [ \"$1\" != --log-file ]; do shift; done\ncat > \"$2\" <<END\n" + *log + "\nEND\n");
    chmod(toolkit.path("bin/ncu").c_str(), 0755);
  }
  setenv("WARPSCOPE_TOOLKIT", toolkit.folder().c_str(), 1);
  const std::string records = recorder::counterRecords({{"program"}}, 3);
  unsetenv("WARPSCOPE_TOOLKIT");
  return records;
}

TEST_CASE("Nsight Compute's rows become records, without the metrics that it could not give") {
  CHECK(recordsFrom(R"(==PROF== Connected
"ID","Kernel Name","gpu__time_duration.sum","memory_l1_wavefronts_shared"
"","","ns",""
"0","_Z3addPfi","1,203,456","n/a")") ==
        R"json({"record":"counters","kernel":"add(float*, int)","counts":{"nanoseconds":1203456}})json"
        "\n");
}

TEST_CASE("the output of Nsight Compute 2025.3 on an H200 is read") {
  const std::string records = recordsFrom(readFile(projectFile("tests/validate/recordings/nsight_compute.csv")));
  CHECK(contains(
      records,
      R"json("kernel":"transposeNaive(float*, float const*, int)","counts":{"global_load_sectors":8192,)json"));
  CHECK(contains(records, R"("shared_wavefronts":67584,)"));
}

TEST_CASE("Nsight Compute is kept from grouping digits by the user's locale") {
  setenv("LC_ALL", "de_DE.UTF-8", 1);
  const std::string records = recordsFrom("==ERROR== ${LC_ALL:-$LC_NUMERIC}");
  unsetenv("LC_ALL");
  CHECK(contains(records, "Nsight Compute failed: C"));
}

TEST_CASE("a recording says why it has no counters") {
  CHECK(contains(recordsFrom(std::nullopt), "(ncu) was not found"));
  CHECK(contains(recordsFrom("==ERROR== ERR_NVGPUCTRPERM - no"), "may not read the GPU's performance counters"));
  CHECK(contains(recordsFrom("==ERROR== It broke."), "Nsight Compute failed: It broke."));
}

}  // namespace
}  // namespace warpscope::test
