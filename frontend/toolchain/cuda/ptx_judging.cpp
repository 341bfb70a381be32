#include "frontend/toolchain/cuda/ptx_judging.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "sim/ptx/parser/malformed_ptx.hpp"
#include "sim/ptx/parser/parser.hpp"
#include "sim/ptx/parser/size_limits.hpp"

namespace warpscope {
namespace {

/// warpscope's headers put this before an instruction for which NVIDIA's have a substitute on older cards.
constexpr std::string_view kOnAnyCard = "/* any card */";

class PtxJudge {
 public:
  PtxJudge(const std::string& ptx, const Source& source, const CompileOptions& options)
      : ptx_(ptx), source_(source), options_(options) {
    std::istringstream text(ptx);
    bool isInline = false;
    for (std::string line; std::getline(text, line);) {
      if (line.ends_with(" inline asm")) isInline = line.ends_with("begin inline asm");
      isOwnAssembly_.push_back(isInline && line.find(kOnAnyCard) == std::string::npos);
      lines_.push_back(std::move(line));
    }
  }

  PtxVerdict run() {
    try {
      ptx::Program program;
      const ptx::Target target = ptx::parseUnit(program, ptx_);
      if (const auto oversize = ptx::findOversize(program, target)) refuse(startOf(*oversize->kernel), oversize->why);
      for (const ptx::Function& function : program.functions) {
        for (const ptx::Instruction& instruction : function.body) judgeAssembly(instruction, target);
      }
    } catch (const ptx::MalformedPtx& error) {
      refuse(error.line, error.why);
    }
    return verdict_;
  }

 private:
  static uint32_t startOf(const ptx::Function& kernel) { return kernel.body.front().ptxLine; }

  /// Clang writes for the newest card whatever -arch says, so only inline assembly can be held to that.
  void judgeAssembly(const ptx::Instruction& instruction, ptx::Target target) {
    if (instruction.ptxLine == 0 || !isOwnAssembly_[instruction.ptxLine - 1]) return;
    target.architecture = std::max(options_.architecture, kOldestToolkitArchitecture);
    if (const auto fault = ptx::faultOnTarget(instruction.spelling, target)) return refuse(instruction.ptxLine, *fault);
    if (!ptx::isOldCollective(instruction.spelling) || std::ranges::count(options_.hostFlags, "-w") != 0) return;
    say(instruction.ptxLine, "warning",
        fmt::format("warpscope runs '{}', but today's CUDA toolkit refuses it: add .sync and a mask",
                    instruction.spelling));
  }

  void refuse(uint32_t ptxLine, const std::string& why) {
    verdict_.isRefused = true;
    say(ptxLine, "error", why + (why.find(" needs sm_") == std::string::npos ? "" : "; -arch chooses it"));
  }

  void say(uint32_t ptxLine, std::string_view level, const std::string& text) {
    const std::string diagnostic = fmt::format("{}: {}: {}\n", placeOf(ptxLine), level, text);
    if (told_.insert(diagnostic).second) verdict_.diagnostics += diagnostic;
  }

  /// From the text, since a unit that does not parse has no table of lines.
  std::string placeOf(uint32_t ptxLine) const {
    for (size_t i = std::min<size_t>(ptxLine, lines_.size()); i-- > 0;) {
      std::string directive;
      unsigned file = 0, line = 0;
      std::istringstream(lines_[i]) >> directive >> file >> line;
      if (directive == ".loc" && line != 0) return fmt::format("{}:{}", fileNumbered(file), line);
    }
    return source_.path;
  }

  /// A `.file` directive may give a folder first.
  std::string fileNumbered(unsigned number) const {
    const std::string start = fmt::format("\t.file\t{} \"", number);
    const auto line = std::ranges::find_if(lines_, [&](const std::string& text) { return text.starts_with(start); });
    if (line == lines_.end()) return source_.path;
    const std::string quoted = line->substr(0, line->rfind('"'));
    return quoted.substr(quoted.rfind('"') + 1);
  }

  const std::string& ptx_;
  const Source& source_;
  const CompileOptions& options_;
  std::vector<std::string> lines_;
  std::vector<bool> isOwnAssembly_;  ///< For each line, whether the program wrote it.
  std::set<std::string> told_;
  PtxVerdict verdict_;
};

}  // namespace

PtxVerdict judgePtx(const std::string& ptx, const Source& source, const CompileOptions& options) {
  return PtxJudge(ptx, source, options).run();
}

}  // namespace warpscope
