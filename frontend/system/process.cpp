#include "frontend/system/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "sim/base/error.hpp"

namespace warpscope {
namespace {

/// If a standard stream is closed, the next descriptor gets its number. A child's own streams would then replace it.
Descriptor aboveStandardStreams(int number) {
  Descriptor opened(number);
  return opened && number <= STDERR_FILENO ? Descriptor(fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1))
                                           : std::move(opened);
}

/// Unlike a pipe it never fills up, so several programs can run at once with nobody reading.
Descriptor memoryFile(std::string_view content = {}) {
  Descriptor file = aboveStandardStreams(memfd_create("warpscope", MFD_CLOEXEC));
  if (!file || !file.writeAll(content)) throw InputError(fmt::format("cannot open a file: {}", std::strerror(errno)));
  lseek(file.number(), 0, SEEK_SET);
  return file;
}

std::string contentOf(const Descriptor& file) {
  if (!file) return {};
  lseek(file.number(), 0, SEEK_SET);
  return file.readAll().value_or("");
}

std::vector<std::string> environmentWith(const std::map<std::string, std::string>& changes) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!changes.contains(std::string(*entry, std::strcspn(*entry, "=")))) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : changes) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> pointersTo(const std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](const auto& word) { return const_cast<char*>(word.c_str()); });
  return pointers;
}

bool isExecutableFile(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && access(path.c_str(), X_OK) == 0;
}

/// `streams` become its stdin, stdout and stderr, unless they are negative.
int start(const Command& command, const std::array<int, 3>& streams) {
  const std::vector<std::string> environment = environmentWith(command.environment);
  const std::vector<char*> arguments = pointersTo(command.arguments), variables = pointersTo(environment);
  volatile int error = 0;
  // Unlike posix_spawn, vfork lets the child ask to die with its parent, so a killed run leaves no simulator behind.
  const int id = vfork();  // NOLINT(bugprone-unsafe-functions)
  if (id == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int i = 0; i < 3; ++i) {
      if (streams[i] >= 0) dup2(streams[i], i);
    }
    if (command.folder.empty() || chdir(command.folder.c_str()) == 0) {
      execvpe(arguments[0], arguments.data(), variables.data());
    }
    error = errno;
    _exit(EXIT_FAILURE);
  }
  if (id > 0 && error == 0) return id;
  const int cause = id < 0 ? errno : error;
  if (id > 0) waitpid(id, nullptr, 0);
  throw InputError(fmt::format("cannot run '{}': {}", command.arguments.at(0), std::strerror(cause)));
}

}  // namespace

Process::Process(const Command& command) {
  Descriptor in = command.input ? memoryFile(*command.input) : Descriptor();
  if (int ends[2]; command.awaitsInput && pipe2(ends, O_CLOEXEC) == 0) {
    in = aboveStandardStreams(ends[0]);
    in_ = aboveStandardStreams(ends[1]);
  }
  if (command.captureOutput) {
    out_ = memoryFile();
    err_ = memoryFile();
  }
  id_ = start(command, {in.number(), out_.number(), err_.number()});
}

Process::~Process() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

void Process::send(std::string_view input) {
  const Descriptor pipe = std::move(in_);
  const auto previous = std::signal(SIGPIPE, SIG_IGN);
  pipe.writeAll(input);
  std::signal(SIGPIPE, previous);
}

ProcessResult Process::wait() {
  int status = 0;
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  id_ = 0;
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  return {signal != 0 ? 128 + signal : WEXITSTATUS(status), signal, contentOf(out_), contentOf(err_)};
}

std::vector<std::string> searchPath() {
  const std::string path = environmentVariable("PATH").value_or("/usr/bin:/bin");
  std::vector<std::string> folders;
  for (size_t start = 0, end = 0; start <= path.size(); start = end + 1) {
    end = std::min(path.find(':', start), path.size());
    folders.push_back(end == start ? "." : path.substr(start, end - start));
  }
  return folders;
}

std::optional<std::string> findProgram(std::string_view name) {
  if (name.find('/') != std::string_view::npos) {
    return isExecutableFile(std::string(name)) ? std::optional<std::string>(name) : std::nullopt;
  }
  for (const std::string& folder : searchPath()) {
    std::string path = fmt::format("{}/{}", folder, name);
    if (isExecutableFile(path)) return path;
  }
  return std::nullopt;
}

std::optional<std::string> environmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

bool wantsColor() {
  return isatty(STDERR_FILENO) != 0 && !environmentVariable("NO_COLOR") && environmentVariable("TERM") != "dumb";
}

std::string shellQuoted(std::string_view word) {
  const auto isPlain = [](unsigned char c) { return std::isalnum(c) != 0 || std::strchr("_-+=/.,:@%", c) != nullptr; };
  if (!word.empty() && std::ranges::all_of(word, isPlain)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + '\'';
}

}  // namespace warpscope
