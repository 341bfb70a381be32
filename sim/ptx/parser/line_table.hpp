#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/ptx/parser/lexer.hpp"
#include "sim/ptx/program.hpp"

namespace warpscope::ptx {

/// Turns a unit's `.loc` and `.file` directives into the program's source locations.
class LineTable {
 public:
  explicit LineTable(Program& program) : program_(program), first_(program.locations.size()) {}

  // Each reads what follows its directive.
  void parseFile(Lexer& lexer);
  void parseLocation(Lexer& lexer);

  void startFunction() { current_ = 0; }
  uint32_t current() const { return current_; }

  /// Adds the locations to the program, now that the files are known. Code that was inlined from a library's header
  /// gets the user's line that called it.
  void finish();

 private:
  struct Position {
    uint32_t file, line, column;
    auto operator<=>(const Position&) const = default;
  };
  struct Entry {
    Position position;
    uint32_t inlinedAt;
    auto operator<=>(const Entry&) const = default;
  };

  static Position parsePosition(Lexer& lexer);
  uint32_t add(const Entry& entry);

  Program& program_;
  size_t first_;
  uint32_t current_ = 0;
  std::map<uint32_t, std::string> files_;
  std::vector<Entry> entries_;
  std::map<Entry, uint32_t> indices_;
  std::map<Position, uint32_t> latest_;
};

}  // namespace warpscope::ptx
