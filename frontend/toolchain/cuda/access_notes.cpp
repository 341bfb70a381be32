#include "frontend/toolchain/cuda/access_notes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include "sim/base/text_file.hpp"

namespace warpscope {
namespace {

constexpr std::string_view kFileDirective = "\t.file", kLocDirective = "\t.loc", kNotesMark = "|subscripts|";

struct NotedFile {
  unsigned long realNumber = 0;
  std::string ofLoads, ofStores;
};

unsigned long fileNumberIn(const std::string& line, std::string_view directive, char** end = nullptr) {
  return std::strtoul(&line[directive.size()], end, 10);
}

/// Takes the notes out of the `.file` directives, and empties each directive that then repeats another.
std::map<unsigned long, NotedFile> takeNotedFiles(std::vector<std::string>& lines) {
  std::map<std::string, unsigned long> numbers;
  for (const std::string& line : lines) {
    if (line.starts_with(kFileDirective) && line.find(kNotesMark) == std::string::npos)
      numbers.emplace(line.substr(line.find('"')), fileNumberIn(line, kFileDirective));
  }
  std::map<unsigned long, NotedFile> files;
  for (std::string& line : lines) {
    const size_t mark = line.starts_with(kFileDirective) ? line.rfind(kNotesMark) : std::string::npos;
    if (mark == std::string::npos) continue;
    const size_t first = mark + kNotesMark.size(), middle = line.find('|', first), end = line.rfind('"');
    const unsigned long number = fileNumberIn(line, kFileDirective);
    NotedFile& file =
        files[number] = {0, line.substr(first, middle - first), line.substr(middle + 1, end - middle - 1)};
    line.erase(mark, end - mark);
    file.realNumber = numbers.try_emplace(line.substr(line.find('"')), number).first->second;
    if (file.realNumber != number) line.clear();
  }
  return files;
}

std::string_view noteForLine(std::string_view line, const NotedFile& file) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  if (!line.ends_with(';')) return {};
  if (line.starts_with("ld.") || line.starts_with("ldu.")) return file.ofLoads;
  if (line.starts_with("st.") || line.starts_with("atom.") || line.starts_with("red.")) return file.ofStores;
  return {};
}

}  // namespace

std::string withAccessNotes(std::string ptx) {
  if (ptx.find(kNotesMark) == std::string::npos) return ptx;
  std::vector<std::string> lines = splitLines(ptx);
  const std::map<unsigned long, NotedFile> files = takeNotedFiles(lines);
  std::string result;
  auto current = files.end();
  for (std::string& line : lines) {
    if (line.starts_with(kLocDirective) && !line.starts_with("\t.local")) {
      char* rest = nullptr;
      current = files.find(fileNumberIn(line, kLocDirective, &rest));
      if (current != files.end()) {
        const std::string_view position(rest);
        line =
            fmt::format("{}\t{}{}", kLocDirective, current->second.realNumber, position.substr(0, position.find("//")));
      }
    } else if (line.starts_with("$L__BB") || line.starts_with('}')) {
      // The next block has the same place, but is not the instruction that the note was made for.
      current = files.end();
    }
    const std::string_view note = current == files.end() ? std::string_view() : noteForLine(line, current->second);
    result += note.empty() ? line + '\n' : fmt::format("{} //@warpscope subscripts {}\n", line, note);
  }
  return result;
}

}  // namespace warpscope
