#pragma once

// What handouts tell students to type. After `warpscope env` each of these names is a link to the warpscope program.

#include <string>
#include <string_view>
#include <vector>

namespace warpscope::tools {

// Each takes the words after its name, and gives the exit status. They throw `InputError`.
int runNvidiaSmi(const std::vector<std::string>& words);
int runComputeSanitizer(const std::vector<std::string>& words);
int runNcu(const std::vector<std::string>& words);
int runNvprof(const std::vector<std::string>& words);
int runCudaGdb(const std::vector<std::string>& words);

struct Tool {
  std::string_view name;
  int (*run)(const std::vector<std::string>&);
};

inline constexpr Tool kTools[] = {{"nvidia-smi", runNvidiaSmi},
                                  {"compute-sanitizer", runComputeSanitizer},
                                  {"cuda-memcheck", runComputeSanitizer},
                                  {"ncu", runNcu},
                                  {"nvprof", runNvprof},
                                  {"cuda-gdb", runCudaGdb}};

}  // namespace warpscope::tools
