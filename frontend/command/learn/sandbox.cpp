#include "frontend/command/learn/sandbox.hpp"

#include <fmt/core.h>
#include <pwd.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <set>

#include "frontend/system/installation.hpp"
#include "frontend/toolchain/cuda/compile_options.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace warpscope::learn {
namespace {

namespace fs = std::filesystem;

bool liesIn(const std::string& path, const std::string& folder) {
  return path == folder || relativeTo(folder, path) != path;
}

/// The system's programs and libraries, the compilers, and warpscope.
std::set<std::string> neededPaths() {
  std::set<std::string> paths{"/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"};
  std::error_code ignored;
  for (const std::string& compiler : {installation::clang(), findProgram("g++").value_or("/usr/bin/g++")}) {
    const fs::path prefix = fs::weakly_canonical(compiler, ignored).parent_path().parent_path();
    for (const char* part : {"bin", "include", "lib", "lib64", "libexec"}) paths.insert(prefix / part);
  }
  paths.insert({installation::program(), installation::root() + "/lib"});
  for (const std::string& folder : {installation::includeFolder() + "/warpscope", installation::dataFolder()}) {
    paths.insert(folder);
    // In a build folder, these are links into the checkout.
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
      if (entry.is_symlink()) paths.insert(fs::weakly_canonical(entry, ignored));
    }
  }
  return paths;
}

/// Left to itself, bubblewrap makes the folders on the way for their owner alone, which shuts out another user.
Words bound(const std::string& flag, const fs::path& path) { return {"--dir", path.parent_path(), flag, path, path}; }

Words viewWithout(const std::vector<std::string>& secrets) {
  Words flags, shown;
  for (const std::string& path : neededPaths()) {
    if (std::ranges::any_of(shown, [&](const std::string& outer) { return liesIn(path, outer); })) continue;
    shown.push_back(path);
    append(flags, bound("--ro-bind-try", path));
  }
  std::set<std::string> hidden;
  std::error_code error;
  for (const std::string& secret : secrets) {
    if (const fs::path path = fs::canonical(secret, error); !error) hidden.insert(path);
  }
  Words covered;
  for (const std::string& path : hidden) {
    const auto holdsIt = [&](const std::string& outer) { return liesIn(path, outer); };
    if (std::ranges::none_of(shown, holdsIt) || std::ranges::any_of(covered, holdsIt)) continue;
    covered.push_back(path);
    append(flags, fs::is_directory(path) ? Words{"--tmpfs", path, "--remount-ro", path}
                                         : Words{"--ro-bind", "/dev/null", path});
  }
  return flags;
}

/// One that no account has, and one for each thread, since the limit on processes counts by user.
uid_t spareUser() {
  constexpr uid_t kFirst = 61184, kCount = 4096;
  static std::atomic<uid_t> next = getpid() * 61;
  thread_local const uid_t kOwn = kFirst + next++ % kCount;
  return kOwn;
}

}  // namespace

Sandbox::Sandbox(Settings settings) : settings_(std::move(settings)) {
  constexpr std::string_view kWayOut =
      "With --no-isolation grading goes on, and each submission can read and change all that you can";
  if (!settings_.user.empty() && geteuid() != 0) throw InputError("only root can use --user");
  if (settings_.isolates && !findProgram("bwrap")) {
    throw InputError(
        fmt::format("submissions cannot be isolated: install bubblewrap (apt install bubblewrap). {}", kWayOut));
  }
  if (settings_.isolates) view_ = viewWithout(settings_.secrets);

  constexpr double kProbeSeconds = 60;
  const ContainedResult probe = run({{installation::program(), "--version"}}, kProbeSeconds, TemporaryFolder());
  if (probe.succeeded()) return;
  const std::string cause = probe.err.substr(0, probe.err.find('\n'));
  if (!settings_.isolates) throw InputError("submissions cannot be run: " + cause);
  throw InputError(fmt::format("submissions cannot be isolated here ({}). {}", cause, kWayOut));
}

Words Sandbox::wallsAround(const TemporaryFolder& scratch) const {
  Words words{"bwrap", "--die-with-parent", "--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts"};
  // The limit on processes does not hold for root, even in a user namespace. So root becomes another user inside.
  append(words, geteuid() == 0 ? Words{"--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID",
                                       "--cap-add", "CAP_DAC_READ_SEARCH"}
                               : Words{"--unshare-user"});
  append(words, view_);
  append(words, {"--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev"});
  append(words, bound("--bind", scratch.path()));
  append(words, {"--remount-ro", "/", "--"});
  return words;
}

Words Sandbox::changeOfUser(const TemporaryFolder& scratch) const {
  if (geteuid() != 0 || (!settings_.isolates && settings_.user.empty())) return {};
  uid_t user = spareUser();
  gid_t group = user;
  if (!settings_.user.empty()) {
    passwd account{}, *found = nullptr;
    char buffer[4096];
    getpwnam_r(settings_.user.c_str(), &account, buffer, sizeof buffer, &found);
    if (found == nullptr) throw InputError(fmt::format("there is no user '{}'", settings_.user));
    std::tie(user, group) = std::tie(account.pw_uid, account.pw_gid);
  }
  const auto handOver = [&](const fs::path& path) {
    if (lchown(path.c_str(), user, group) != 0) throw InputError(fmt::format("cannot give files to user {}", user));
  };
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(scratch.path())) handOver(entry.path());
  handOver(scratch.path());
  return {"setpriv",
          fmt::format("--reuid={}", user),
          fmt::format("--regid={}", group),
          "--clear-groups",
          "--inh-caps=-all",
          "--no-new-privs",
          "--"};
}

ContainedResult Sandbox::run(Command command, double seconds, const TemporaryFolder& scratch) const {
  for (const char* name : {"PATH", "LD_LIBRARY_PATH"})
    command.environment[name] = environmentVariable(name).value_or("");
  command.environment["WARPSCOPE_CLANG"] = installation::clang();
  command.environment["HOME"] = command.environment["TMPDIR"] = scratch.path();
  // A shared cache would let one submission leave programs for the next.
  command.environment["WARPSCOPE_CACHE"] = scratch.file("cache");

  Words words{"env", "-i"};
  for (const auto& [name, value] : command.environment) {
    if (!value.empty()) words.push_back(fmt::format("{}={}", name, value));
  }
  if (settings_.isolates) append(words, wallsAround(scratch));
  append(words, changeOfUser(scratch));
  // The quota is audited now and then, which is too slow for a fork bomb.
  if (settings_.isolates || !settings_.user.empty()) {
    append(words, {"prlimit", fmt::format("--nproc={}", 2 * Quota::kMostTasks), "--"});
  }
  append(words, command.arguments);
  return runContained({.arguments = words, .folder = command.folder.empty() ? scratch.path() : command.folder}, seconds,
                      Quota{settings_.memoryBytes, scratch.path()});
}

}  // namespace warpscope::learn
