#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "frontend/system/files.hpp"
#include "report/json.hpp"

namespace warpscope::test {
namespace {

// The file is a real run of kernels/transpose.cu with traces. Never regenerate it: it stands for what users have saved.
TEST_CASE("a report saved in format 1 opens whole") {
  const std::string path = WARPSCOPE_SOURCE_DIR "/tests/views/data/format_1.json";
  nlohmann::json stored = nlohmann::json::parse(readFile(path));
  // Advice is worked out afresh from the rest.
  stored.erase("advice");
  const nlohmann::json saved = stored.flatten(), kept = nlohmann::json::parse(toJson(loadReport(path))).flatten();
  REQUIRE(saved.size() > 1000);
  for (const auto& field : saved.items()) {
    const std::string& pointer = field.key();
    CHECK_MESSAGE((kept.contains(pointer) && kept[pointer] == field.value()), pointer);
  }
}

}  // namespace
}  // namespace warpscope::test
