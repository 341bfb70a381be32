#include "frontend/command/learn/gradescope.hpp"

#include <nlohmann/json.hpp>

namespace warpscope::learn {

OutputKind gradescopeResultsKind() { return kindOpeningWith("Gradescope's results", R"({"score":)"); }

std::string gradescopeResults(const Mark& mark) {
  using Ordered = nlohmann::ordered_json;
  Ordered tests = Ordered::array();
  for (const Check& check : mark.assessment.checks) {
    tests.push_back({{"name", check.text}, {"status", check.passed ? "passed" : "failed"}, {"output", check.detail}});
  }
  // "text" keeps what a student's program printed from becoming markup.
  const Ordered results{{"score", mark.points},
                        {"output", mark.feedback},
                        {"output_format", "text"},
                        {"test_output_format", "text"},
                        {"tests", tests}};
  return results.dump(2, ' ', false, Ordered::error_handler_t::replace) + '\n';
}

}  // namespace warpscope::learn
