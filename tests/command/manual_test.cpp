#include <filesystem>
#include <regex>

#include "sim/base/text_file.hpp"
#include "tests/support/project.hpp"

namespace warpscope::test {
namespace {

namespace fs = std::filesystem;

bool hasHeading(const fs::path& page, const std::string& anchor) {
  for (const std::string& line : splitLines(readFile(page))) {
    if (!line.starts_with('#')) continue;
    std::string made;
    for (const unsigned char c : line.substr(line.find(' ') + 1)) {
      if (c == ' ' || c == '-') made += '-';
      if (std::isalnum(c) != 0 || c == '_') made += static_cast<char>(std::tolower(c));
    }
    if (made == anchor) return true;
  }
  return false;
}

TEST_CASE("every link in the manual leads to a file and a heading") {
  std::vector<fs::path> pages{projectFile("README.md"), projectFile("CHANGELOG.md"), projectFile("CONTRIBUTING.md")};
  for (const fs::path& path : fs::directory_iterator(projectFile("docs"))) {
    if (path.extension() == ".md") pages.push_back(path);
  }
  const std::regex link(R"(\]\(([\w./-]*)(?:#([\w-]+))?\))");
  for (const fs::path& page : pages) {
    const std::string text = readFile(page);
    for (std::sregex_iterator match(text.begin(), text.end(), link), end; match != end; ++match) {
      const fs::path target = match->length(1) == 0 ? page : page.parent_path() / match->str(1);
      const bool holds = fs::exists(target) && (match->length(2) == 0 || hasHeading(target, match->str(2)));
      CHECK_MESSAGE(holds, page.filename().string(), ": ", match->str());
    }
  }
}

}  // namespace
}  // namespace warpscope::test
