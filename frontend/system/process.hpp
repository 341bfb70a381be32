#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/system/descriptor.hpp"

namespace warpscope {

/// A program to run. No shell is involved, so each argument arrives as it is.
struct Command {
  std::vector<std::string> arguments;              ///< The first is the program: a path, or a name on PATH.
  std::map<std::string, std::string> environment;  ///< Set on top of this process's own.
  std::string folder;                              ///< The working folder, if not the current one.
  std::optional<std::string> input;                ///< Its stdin, if not this process's own.
  bool awaitsInput = false;                        ///< Its stdin is a pipe, which Process::send fills.
  bool captureOutput = true;                       ///< Otherwise it writes to this process's stdout and stderr.
};

struct ProcessResult {
  int status = 0;  ///< As a shell gives it: the exit code, or 128 plus the signal.
  int signal = 0;  ///< The signal that ended it, if one did.
  std::string out, err;

  bool succeeded() const { return status == 0; }
};

/// A running program. It is killed if it is still running at the end of the scope, or when its starter dies.
class Process {
 public:
  /// Throws InputError if the program cannot be started.
  explicit Process(const Command& command);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  int id() const { return id_; }
  /// Writes all of its input. It is no error if the program has stopped reading.
  void send(std::string_view input);
  ProcessResult wait();

 private:
  int id_ = 0;
  Descriptor in_, out_, err_;
};

inline ProcessResult runProcess(const Command& command) { return Process(command).wait(); }

/// The path of an executable file, looked up on PATH unless `name` has a slash.
std::optional<std::string> findProgram(std::string_view name);
std::vector<std::string> searchPath();

/// An empty variable counts as unset.
std::optional<std::string> environmentVariable(const char* name);

/// Whether stderr is a terminal that takes colour.
bool wantsColor();

/// `word` in a form that a POSIX shell reads back unchanged, for commands that are shown to the user.
std::string shellQuoted(std::string_view word);

}  // namespace warpscope
