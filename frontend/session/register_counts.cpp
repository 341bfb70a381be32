#include "frontend/session/register_counts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "frontend/system/files.hpp"
#include "frontend/system/installation.hpp"
#include "frontend/system/process.hpp"
#include "frontend/toolchain/cache/build_cache.hpp"
#include "sim/base/error.hpp"

namespace warpscope {
namespace {

/// ptxas refuses PTX that names a newer card than the one asked for, even if it uses nothing new.
std::string retargeted(std::string ptx, const std::string& architecture) {
  constexpr std::string_view kDirective = "\n.target ";
  const size_t directive = ptx.find(kDirective);
  if (directive == std::string::npos) return ptx;
  const size_t name = directive + kDirective.size();
  if (ptx.compare(name, architecture.size(), architecture) == 0) return ptx;
  return ptx.replace(name, ptx.find_first_of(", \r\n", name) - name, architecture);
}

/// What ptxas says with -v. Relocatable code is the second choice, since it is allocated less tightly.
std::string assemble(const std::string& ptxas, const std::string& ptx, const std::string& architecture,
                     double timeout) {
  // ptxas takes minutes for a very long kernel. It always gets the time that ordinary ones need, so that their counts
  // do not depend on the timeout.
  constexpr double kLeastSeconds = 5;
  constexpr int kTimedOut = 124;
  const std::string seconds = std::to_string(timeout > 0 ? std::max(timeout, kLeastSeconds) : 0);
  const TemporaryFolder folder;
  writeFileAtomically(folder.file("module.ptx"), retargeted(ptx, architecture));
  Command command{.arguments = {"timeout", "--foreground", seconds, ptxas, "-v", "-arch=" + architecture,
                                folder.file("module.ptx"), "-o", folder.file("module.cubin")},
                  .input = ""};
  ProcessResult result = runProcess(command);
  const auto wasStopped = [&] { return result.signal != 0 || result.status == kTimedOut; };
  if (!result.succeeded() && !wasStopped()) {
    command.arguments.emplace_back("-c");
    result = runProcess(command);
  }
  if (wasStopped()) throw InputError("ptxas was stopped");
  return result.succeeded() ? result.out + result.err : std::string();
}

/// The first number in `log` that stands just before `unit`.
std::optional<uint32_t> numberBefore(std::string_view unit, std::string_view log) {
  const size_t end = log.find(unit);
  if (end == std::string_view::npos) return std::nullopt;
  const std::string_view digits = log.substr(0, end).substr(log.substr(0, end).rfind(' ') + 1);
  uint32_t number = 0;
  if (std::from_chars(digits.begin(), digits.end(), number).ec != std::errc{}) return std::nullopt;
  return number;
}

std::optional<RegisterUse> registersInLog(std::string_view log, const std::string& symbol) {
  log.remove_prefix(std::min(log.find(fmt::format("entry function '{}'", symbol)), log.size()));
  const std::optional<uint32_t> registers = numberBefore(" registers", log);
  if (!registers) return std::nullopt;
  // A value may be stored in several places of the code, and the frame holds local arrays too.
  const auto bytesOf = [&](std::string_view unit) { return numberBefore(unit, log).value_or(0); };
  const uint32_t stored = bytesOf(" bytes spill stores");
  return RegisterUse{*registers, std::min(stored, bytesOf(" bytes stack frame")),
                     stored + bytesOf(" bytes spill loads")};
}

/// A client that has run ptxas itself leaves the note "registers KERNEL COUNT SPILLED_BYTES".
std::optional<RegisterUse> registersInNote(const std::string& ptx, const std::string& symbol) {
  const std::string note = fmt::format("\n//@warpscope registers {} ", symbol);
  const size_t start = ptx.rfind(note);
  if (start == std::string::npos) return std::nullopt;
  RegisterUse use;
  std::istringstream numbers(ptx.substr(start + note.size()));
  return numbers >> use.registers >> use.spilledBytes ? std::optional(use) : std::nullopt;
}

}  // namespace

std::optional<RegisterUse> countRegisters(const std::string& ptx, const std::string& symbol, uint32_t computeCapability,
                                          double timeoutSeconds) {
  if (const std::optional<RegisterUse> noted = registersInNote(ptx, symbol)) return noted;
  static const std::optional<std::string> ptxas = installation::toolkitProgram("ptxas");
  if (!ptxas) return std::nullopt;
  try {
    std::string architecture = fmt::format("sm_{}", computeCapability);
    if (ptx.find("\n.target " + architecture + 'a') != std::string::npos) architecture += 'a';
    const auto run = [&] { return assemble(*ptxas, ptx, architecture, timeoutSeconds); };
    return registersInLog(BuildCache().bytes(toolStamp(*ptxas) + architecture + ptx, run), symbol);
  } catch (const InputError&) {
    return std::nullopt;  // The report then labels the count as an estimate.
  }
}

}  // namespace warpscope
