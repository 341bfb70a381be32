#include "viz/csv.hpp"

#include "viz/page.hpp"

namespace warpscope {

// An apostrophe keeps a spreadsheet from reading a formula. Some split a line at semicolons, whatever the quotes say,
// so a formula can also start after one of those.
std::string csvCell(std::string_view text, Quotes quotes) {
  std::string cell;
  bool atStart = true;
  for (const char c : printable(text)) {
    if (atStart && std::string_view("=+-@").find(c) != std::string_view::npos) {
      cell.insert(cell.rfind(';') + 1, 1, '\'');
    }
    atStart = c == ';' || (atStart && (c == ' ' || c == '"'));
    cell.append(c == '"' ? 2 : 1, c);
  }
  const bool isPlain = quotes == Quotes::WhereNeeded && cell.find_first_of(",;\"") == std::string::npos;
  return isPlain ? cell : '"' + cell + '"';
}

}  // namespace warpscope
