#include <doctest/doctest.h>

#include "tests/analysis/expectations.hpp"

namespace warpscope::test {
namespace {

TEST_CASE("an asynchronous copy is pending until its wait") { checkOnBothExecutors("pending_copies.cu"); }

TEST_CASE("constant memory takes no store, and local memory no atomic") { checkOnBothExecutors("wrong_memory.cu"); }

TEST_CASE("two names for one memory are found where they are taken for separate") {
  checkOnBothExecutors("aliasing.cu");
}

TEST_CASE("matrix instructions and bulk copies are held to a card's rules") {
  for (const std::string executor : {"warps", "threads"}) {
    CAPTURE(executor);
    const auto run = [&](const std::string& rule) {
      return runFile(pathOf("matrix_rules.cu"), {"--executor", executor}, {rule});
    };
    const Outcome clean = run("none");
    CHECK(clean.out == "cudaSuccess\n");
    CHECK(clean.report.findings.empty());
    for (const std::string rule : {"rows", "stride", "size"}) {
      CAPTURE(rule);
      const Outcome faulty = run(rule);
      CHECK(faulty.out == "cudaErrorMisalignedAddress\n");
      CHECK(faulty.find(FindingKind::Misaligned) != nullptr);
    }
    CHECK(run("lanes").find(FindingKind::WarpMask) != nullptr);
  }
}

}  // namespace
}  // namespace warpscope::test
