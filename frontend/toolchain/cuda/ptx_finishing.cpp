#include "frontend/toolchain/cuda/ptx_finishing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontend/toolchain/cuda/access_notes.hpp"
#include "frontend/toolchain/cuda/inlined_calls.hpp"

namespace warpscope {
namespace {

/// CUB 1 writes and polls the words that its blocks exchange with generic `.cg` accesses. They go to L2 as volatile
/// ones do, and are meant as such.
bool isStatusAccess(std::string_view line) {
  constexpr std::string_view kStarts[] = {"\tld.cg.u", "\tld.cg.v2.u", "\tld.cg.v4.u",
                                          "\tst.cg.u", "\tst.cg.v2.u", "\tst.cg.v4.u"};
  return std::ranges::any_of(kStarts, [&](std::string_view start) { return line.starts_with(start); });
}

}  // namespace

std::string finishPtx(std::string_view ptx, const CompileOptions& options) {
  std::string result;
  bool needsLimit = false;
  while (!ptx.empty()) {
    std::string line(ptx.substr(0, std::min(ptx.find('\n'), ptx.size() - 1) + 1));
    ptx.remove_prefix(line.size());
    if (line.find(".entry ") != std::string::npos) needsLimit = options.maxRegisters != 0;
    // __launch_bounds__ overrides the limit, as with nvcc.
    if (line.starts_with(".maxntid") || line.starts_with(".maxnreg") || line.starts_with(";")) needsLimit = false;
    if (line.starts_with('{') && std::exchange(needsLimit, false)) {
      result += fmt::format(".maxnreg {}\n", options.maxRegisters);
    }
    // One file must have one name, however it was included.
    for (size_t dot = 0; line.starts_with("\t.file") && (dot = line.find("/./")) != std::string::npos;) {
      line.erase(dot, 2);
    }
    if (isStatusAccess(line)) line.replace(line.find("cg"), 2, "volatile");
    result += line;
  }
  result = withInlinedCalls(withAccessNotes(std::move(result)));
  result += fmt::format("//@warpscope architecture {}\n", std::min(options.oldestArchitecture, kNewestArchitecture));
  if (options.relocatable) result += "//@warpscope relocatable\n";
  return result;
}

}  // namespace warpscope
