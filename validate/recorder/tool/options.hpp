#pragma once

#include <string>

#include "../format/format.hpp"
#include "system.hpp"

namespace warpscope::recorder {

/// What the command line asks for.
struct Options {
  enum class Goal { Record, Describe, Help };

  Goal goal = Goal::Record;
  std::string output, inputFile, platform;
  Detail detail;
  bool counters = true;

  Words files;          ///< Sources and objects, or one built program.
  Words compilerFlags;  ///< Each with its value joined on, where it has one.
  Words arguments;      ///< For the program.

  bool isBuilt() const;
  bool hasCudaSource() const;
};

Options parseOptions(const Words& words);
std::string helpText();

bool isSourceFile(const std::string& path);

}  // namespace warpscope::recorder
