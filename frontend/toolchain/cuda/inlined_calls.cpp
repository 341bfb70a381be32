#include "frontend/toolchain/cuda/inlined_calls.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <vector>

namespace warpscope {
namespace {

constexpr std::string_view kFile = "\t.file", kLoc = "\t.loc", kCallMark = "|inlined at|";

class CallRestorer {
 public:
  explicit CallRestorer(std::string_view ptx) {
    while (!ptx.empty()) {
      lines_.push_back(ptx.substr(0, ptx.find('\n')));
      ptx.remove_prefix(std::min(lines_.back().size() + 1, ptx.size()));
      if (lines_.back().starts_with(kFile)) readFile(lines_.back());
    }
  }

  std::string rewrite() {
    std::string ptx;
    for (const std::string_view line : lines_) {
      if (line.starts_with(kFile) && line.find(kCallMark) != std::string_view::npos) continue;
      ptx.append(line.starts_with(kLoc) ? rewriteLoc(line) : line) += '\n';
    }
    // The assembler insists that an inlined function has a name.
    return ptx + newFiles_ + "\t.section\t.debug_str\n\t{\n$L__inlined:\n.b8 0\n\t}\n";
  }

 private:
  void readFile(std::string_view directive) {
    const unsigned long number = std::strtoul(&directive[kFile.size()], nullptr, 10);
    const size_t open = directive.find('"') + 1;
    const std::string_view path = directive.substr(open, directive.rfind('"') - open);
    lastNumber_ = std::max(lastNumber_, number);
    if (path.find(kCallMark) == std::string_view::npos) {
      numbers_.emplace(path, number);
    } else {
      chains_.emplace(number, path);
    }
  }

  unsigned long numberOf(std::string_view path) {
    const auto [entry, isNew] = numbers_.try_emplace(path, lastNumber_ + 1);
    if (isNew) newFiles_ += fmt::format("{}\t{} \"{}\"\n", kFile, ++lastNumber_, path);
    return entry->second;
  }

  /// `position` is the line and column in the chain's first file. A call's own directive must come before it is named.
  std::string directivesFor(std::string_view position, std::string_view chain) {
    const size_t mark = chain.find(kCallMark);
    std::string own = fmt::format("{}\t{} {}", kLoc, numberOf(chain.substr(0, mark)), position);
    if (mark == std::string_view::npos) return own;
    chain.remove_prefix(mark + kCallMark.size());
    const std::string_view call = chain.substr(0, chain.find('|'));
    chain.remove_prefix(std::min(call.size() + 1, chain.size()));
    const unsigned long callerFile = numberOf(chain.substr(0, chain.find(kCallMark)));
    return fmt::format("{}\n{}, function_name $L__inlined, inlined_at {} {}", directivesFor(call, chain), own,
                       callerFile, call);
  }

  std::string rewriteLoc(std::string_view directive) {
    const std::string text(directive.substr(0, directive.find("//")));
    char* end = nullptr;
    const auto chain = chains_.find(std::strtoul(&text[kLoc.size()], &end, 10));
    if (chain == chains_.end()) return std::string(directive);
    const unsigned long line = std::strtoul(end, &end, 10), column = std::strtoul(end, &end, 10);
    return directivesFor(fmt::format("{} {}", line, column), chain->second);
  }

  std::vector<std::string_view> lines_;
  std::map<std::string_view, unsigned long> numbers_;  ///< Of the real files.
  std::map<unsigned long, std::string_view> chains_;   ///< The names of the made-up ones.
  unsigned long lastNumber_ = 0;
  std::string newFiles_;
};

}  // namespace

std::string withInlinedCalls(std::string ptx) {
  if (ptx.find(kCallMark) == std::string::npos) return ptx;
  return CallRestorer(ptx).rewrite();
}

}  // namespace warpscope
