#include "frontend/cuda/driver/source_strings.hpp"

#include <algorithm>
#include <cstdio>

#include "frontend/cuda/driver/driver_state.hpp"
#include "frontend/session/host_lines.hpp"
#include "frontend/session/python_frames.hpp"
#include "frontend/system/embedded_source.hpp"
#include "frontend/system/files.hpp"
#include "sim/base/text_file.hpp"

namespace warpscope::cuda {
namespace {

using Lines = std::vector<std::string>;

/// Without the indentation, and without the semicolon that a client may have added.
std::string_view gistOf(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  return line.substr(0, line.find_last_not_of(" \t;") + 1);
}

/// Where a stretch of the source stands in a file. Lines count from 0.
struct Match {
  std::string file;
  ptrdiff_t shift = 0;  ///< From a line of the source to its line in the file.
  size_t first = SIZE_MAX, last = 0, letters = 0;
  std::map<size_t, ptrdiff_t> indents;  ///< By line, how much further right it is in the file.
};

/// Takes in the neighbours that begin alike, whose rest the program may have filled in.
void widen(Match& match, const Lines& source, const Lines& file) {
  constexpr size_t kBeginning = 4;
  const auto beginsAlike = [&](size_t from) {
    const size_t to = from + match.shift;
    return from < source.size() && to < file.size() &&
           gistOf(source[from]).substr(0, kBeginning) == gistOf(file[to]).substr(0, kBeginning);
  };
  while (beginsAlike(match.first - 1)) --match.first;
  while (beginsAlike(match.last + 1)) ++match.last;
}

/// Each line that the file has too votes for its shift. Lines with placeholders lie between those that match.
Match bestMatch(const Lines& source, const std::set<std::string>& files) {
  constexpr size_t kShortestTellingLine = 6, kLeastLetters = 20;
  Match best;
  for (const std::string& file : files) {
    const Lines lines = splitLines(tryReadFile(file).value_or(""));
    std::map<ptrdiff_t, Match> matches;
    for (size_t from = 0; from < source.size(); ++from) {
      const std::string_view gist = gistOf(source[from]);
      for (size_t to = 0; gist.size() >= kShortestTellingLine && to < lines.size(); ++to) {
        const size_t column = lines[to].find(gist);
        if (column == std::string::npos) continue;
        Match& match = matches[static_cast<ptrdiff_t>(to - from)];
        match.first = std::min(match.first, from);
        match.last = from;
        // A string that is just this line, such as an elementwise operation, is a sure sign.
        const bool isQuoted = column > 0 && (lines[to][column - 1] == '"' || lines[to][column - 1] == '\'');
        match.letters += gist.size() + (isQuoted ? kLeastLetters : 0);
        match.indents[from] = static_cast<ptrdiff_t>(column) - (gist.data() - source[from].data());
      }
    }
    for (auto& [shift, match] : matches) {
      if (match.letters < std::max(best.letters + 1, kLeastLetters)) continue;
      best = std::move(match);
      best.file = file;
      best.shift = shift;
      widen(best, source, lines);
    }
  }
  return best;
}

/// Rewrites each "FILE LINE COLUMN" that follows `keyword`.
void moveLines(std::string& ptx, std::string_view keyword, uint32_t from, uint32_t to, const Match& match) {
  std::string moved;
  size_t copied = 0;
  for (size_t at = 0; (at = ptx.find(keyword, at)) != std::string::npos;) {
    at += keyword.size();
    char* end = &ptx[at];
    const auto number = [&] { return std::strtol(end, &end, 10); };
    const long file = number(), line = number(), column = number();
    const auto index = static_cast<size_t>(line - 1);
    if (file != from || index < match.first || index > match.last) continue;
    const auto indent = match.indents.find(index);
    const long newColumn = indent == match.indents.end() || column == 0 ? 0 : column + indent->second;
    moved.append(ptx, copied, at - copied) += fmt::format(" {} {} {}", to, line + match.shift, std::max(newColumn, 0L));
    copied = end - ptx.data();
  }
  ptx = moved.append(ptx, copied);
}

std::string fileDirective(uint32_t number, std::string_view path) {
  std::string directive = fmt::format("\n\t.file {} \"", number);
  for (const char letter : path) directive.append(letter == '"' || letter == '\\' ? 1 : 0, '\\').push_back(letter);
  return directive + "\"\n";
}

std::string nameInReport(const std::string& text) {
  std::map<std::string, std::string>& names = driver().sourceNames;
  const auto [entry, isNew] = names.try_emplace(contentHash(text), fmt::format("<CUDA source {}>", names.size() + 1));
  if (isNew) session().report().addSource(entry->second, text);
  return entry->second;
}

}  // namespace

std::string withSourceInPlace(std::string ptx) {
  constexpr uint32_t kUnusedFileNumber = 9999;
  const std::optional<EmbeddedSource> source = takeSource(ptx);
  if (!source) return ptx;
  std::set<std::string> files = pythonFilesSeen();
  files.insert(locateHostSite(currentCall().site).file);
  const Match match = bestMatch(splitLines(source->text), files);
  if (match.letters > 0) {
    for (const char* keyword : {"\t.loc", "inlined_at"})
      moveLines(ptx, keyword, source->file, kUnusedFileNumber, match);
    ptx += fileDirective(kUnusedFileNumber, match.file);
  }
  const bool isOnDisk = tryReadFile(source->path) == source->text;
  return ptx + fileDirective(source->file, isOnDisk ? source->path : nameInReport(source->text));
}

}  // namespace warpscope::cuda
