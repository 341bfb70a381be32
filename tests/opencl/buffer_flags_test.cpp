#include <doctest/doctest.h>

#include <set>

#include "tests/support/end_to_end.hpp"

namespace warpscope::test {
namespace {

TEST_CASE("a kernel that goes against a buffer's flags gets a warning for each access that ran") {
  const std::string program = "tests/opencl/programs/buffer_flags.cpp";
  for (const std::string executor : {"warps", "threads"}) {
    CAPTURE(executor);
    CHECK(runFile(program, {"--executor", executor}).report.findings.empty());
    const Outcome outcome = runFile(program, {"--executor", executor}, {""});
    CHECK(outcome.out == "14\n");
    CHECK(outcome.status == 0);
    std::multiset<std::string> messages;
    for (const Finding& finding : outcome.report.findings) messages.insert(finding.message);
    const std::multiset<std::string> expected{"read of `out[0]`, whose buffer was created with CL_MEM_WRITE_ONLY",
                                              "write of `in[0]`, whose buffer was created with CL_MEM_READ_ONLY"};
    CHECK(messages == expected);
  }
  const Outcome unoptimised = runFile(program, {}, {"-cl-opt-disable"});
  CHECK(unoptimised.report.findings.size() == 2);
  for (const uint32_t line : {6, 7}) CHECK(unoptimised.find(FindingKind::InvalidAddress, line) != nullptr);
}

}  // namespace
}  // namespace warpscope::test
