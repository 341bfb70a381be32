#include "frontend/command/learn/usage.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <sstream>

#include "sim/base/text.hpp"

namespace warpscope::learn {
namespace {

namespace fs = std::filesystem;

struct Usage {
  uint64_t tasks = 0, bytes = 0;
};

Usage usageOfTree(pid_t root) {
  // The fields of /proc/PID/stat, counted from the one after the program's name.
  constexpr size_t kParent = 1, kThreads = 17, kResidentPages = 21;
  std::multimap<pid_t, std::pair<pid_t, Usage>> children;
  std::error_code error;
  for (fs::directory_iterator entry("/proc", error), end; !error && entry != end; entry.increment(error)) {
    const auto id = static_cast<pid_t>(std::strtol(entry->path().filename().c_str(), nullptr, 10));
    std::string stat;
    if (id == 0 || !std::getline(std::ifstream(entry->path() / "stat"), stat, '\0')) continue;
    std::istringstream rest(stat.substr(stat.rfind(')') + 1));
    const std::vector<std::string> fields{std::istream_iterator<std::string>(rest), {}};
    if (fields.size() <= kResidentPages) continue;
    const Usage own{std::stoull(fields[kThreads]), std::stoull(fields[kResidentPages]) * getpagesize()};
    children.emplace(std::stoi(fields[kParent]), std::pair(id, own));
  }
  Usage total;
  for (std::vector<pid_t> parents{root}; !parents.empty();) {
    const auto [first, last] = children.equal_range(parents.back());
    parents.pop_back();
    for (const auto& [parent, child] : std::ranges::subrange(first, last)) {
      parents.push_back(child.first);
      total.tasks += child.second.tasks;
      total.bytes += child.second.bytes;
    }
    children.erase(first, last);
  }
  return total;
}

/// An entry counts as a disk block at least, so that countless empty files fill the quota too.
uint64_t bytesIn(const std::string& folder) {
  constexpr uint64_t kLeastBytes = 16 << 10;
  uint64_t bytes = 0;
  std::error_code error, notAFile;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
  for (; !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    const uint64_t size = entry->is_symlink(notAFile) ? 0 : entry->file_size(notAFile);
    bytes += notAFile ? kLeastBytes : std::max(kLeastBytes, size);
  }
  return bytes;
}

}  // namespace

std::string excessOf(pid_t process, const Quota& quota) {
  const Usage usage = usageOfTree(process);
  if (usage.tasks > Quota::kMostTasks) return fmt::format("more than {} processes and threads", Quota::kMostTasks);
  if (usage.bytes > quota.memoryBytes) return fmt::format("more than {} of memory", byteSize(quota.memoryBytes));
  if (bytesIn(quota.folder) <= Quota::kMostFolderBytes) return {};
  return fmt::format("more than {} of disk", byteSize(Quota::kMostFolderBytes));
}

}  // namespace warpscope::learn
