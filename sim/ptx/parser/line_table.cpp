#include "sim/ptx/parser/line_table.hpp"

#include <set>

namespace warpscope::ptx {

void LineTable::parseFile(Lexer& lexer) {
  const uint32_t line = lexer.peek().line;
  std::string& path = files_[lexer.expectCount("a file's number")];
  path = unescape(lexer.expect(Token::String, "a file's name"));
  if (lexer.at(Token::String)) {
    const std::string name = unescape(lexer.take().text);
    path = name.starts_with('/') ? name : path + '/' + name;
  }
  if (lexer.at(",")) lexer.skipRestOfLine(line);
}

LineTable::Position LineTable::parsePosition(Lexer& lexer) {
  const auto number = [&](std::string_view what) { return static_cast<uint32_t>(lexer.expectCount(what)); };
  return {number("a file's number"), number("a line number"), number("a column number")};
}

uint32_t LineTable::add(const Entry& entry) {
  const auto [found, isNew] = indices_.try_emplace(entry, entries_.size());
  if (isNew) entries_.push_back(entry);
  return latest_[entry.position] = found->second;
}

void LineTable::parseLocation(Lexer& lexer) {
  Entry entry{parsePosition(lexer), kNone};
  while (lexer.accept(",")) {
    if (lexer.accept("inlined_at")) {
      // The caller's own `.loc` came before, and says where it was inlined in turn.
      const Position caller = parsePosition(lexer);
      const auto known = latest_.find(caller);
      entry.inlinedAt = known != latest_.end() ? known->second : add({caller, kNone});
    } else {
      lexer.expect("function_name");
      lexer.take();
      if (lexer.accept("+")) lexer.take();
    }
  }
  const uint32_t index = add(entry);
  // Line 0 is code that the compiler made of several lines. The line before it is the best guess.
  if (entry.position.line != 0) current_ = first_ + index;
}

void LineTable::finish() {
  std::set<std::string> libraryHeaders;
  for (const auto& [number, path] : files_) {
    if (program_.conventions.isLibraryHeader && program_.conventions.isLibraryHeader(path)) libraryHeaders.insert(path);
  }
  for (const Entry& entry : entries_) {
    SourceLocation where{files_[entry.position.file], entry.position.line, entry.position.column};
    uint32_t caller = entry.inlinedAt == kNone ? 0 : first_ + entry.inlinedAt;
    // In a library's own kernel there may be no line of the user's, and then the innermost tells the most.
    if (caller != 0 && libraryHeaders.contains(where.file) &&
        !libraryHeaders.contains(program_.locations[caller].file)) {
      where = program_.locations[caller];
      caller = program_.inlinedAt[caller];
    }
    // A library's kernel may call the user's function, and then no caller is the user's.
    const SourceLocation& call = program_.locations[caller];
    program_.inlinedAt.push_back(call.line == 0 || libraryHeaders.contains(call.file) ? 0 : caller);
    program_.locations.push_back(std::move(where));
  }
}

}  // namespace warpscope::ptx
