#pragma once

#include <string>
#include <vector>

#include "frontend/command/learn/contained_run.hpp"
#include "frontend/system/files.hpp"

namespace warpscope::learn {

/// Where a student's code is unpacked, built and run. bubblewrap shows it the system's programs, warpscope, and one
/// folder to write in. It gets no network, no other process, and none of the teacher's environment.
class Sandbox {
 public:
  struct Settings {
    bool isolates = true;  ///< Otherwise only the quota and the user apply.
    std::string user;      ///< To run as, which only root may choose.
    uint64_t memoryBytes = 0;
    std::vector<std::string> secrets;  ///< Hidden even if they lie among the system's files.
  };

  /// Throws InputError, saying what to do, if this machine cannot isolate.
  explicit Sandbox(Settings settings);

  /// The command may write only in `scratch`.
  ContainedResult run(Command command, double seconds, const TemporaryFolder& scratch) const;

 private:
  std::vector<std::string> wallsAround(const TemporaryFolder& scratch) const;
  std::vector<std::string> changeOfUser(const TemporaryFolder& scratch) const;

  Settings settings_;
  std::vector<std::string> view_;  ///< bubblewrap's flags for what every command sees.
};

}  // namespace warpscope::learn
