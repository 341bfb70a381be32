#pragma once

#include <fstream>
#include <string>

namespace warpscope {

inline bool isBeingDebugged() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (word == "TracerPid:") return status >> word && word != "0";
  }
  return false;
}

}  // namespace warpscope
