#include "frontend/command/learn/archives.hpp"

#include <fmt/core.h>

#include "frontend/command/learn/file_names.hpp"
#include "sim/base/error.hpp"

namespace warpscope::learn {

std::string unpack(const std::string& archive, const TemporaryFolder& scratch, const Sandbox* sandbox) {
  namespace fs = std::filesystem;
  constexpr double kSeconds = 120;
  constexpr uint64_t kMemoryBytes = uint64_t{1} << 30;
  const std::string copy = scratch.file(isZip(archive) ? "archive.zip" : "archive"), folder = scratch.file(kUnpacked);
  Command command{
      .arguments = {"tar", "--no-same-owner", "-xf", copy}, .environment = {{"LC_ALL", "C.UTF-8"}}, .folder = folder};
  if (isZip(archive)) command.arguments = {"unzip", "-q", "-o", "-P", "", copy};
  if (!findProgram(command.arguments[0]))
    throw InputError(fmt::format("install {}, to unpack archives", command.arguments[0]));
  fs::create_directory(folder);
  fs::copy_file(archive, copy);

  const ContainedResult result = sandbox != nullptr ? sandbox->run(command, kSeconds, scratch)
                                                    : runContained(command, kSeconds, Quota{kMemoryBytes, folder});
  std::vector<fs::path> links;
  for (const auto& entry : fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
    if (entry.is_symlink()) links.push_back(entry.path());
  }
  for (const fs::path& link : links) fs::remove(link);

  if (!result.excess.empty()) return "it takes " + result.excess;
  if (result.timedOut) return "it takes too long";
  // unzip gives 1 for a warning, as about the backslashes in an archive from Windows.
  const bool worked = result.succeeded() || (isZip(archive) && result.status == 1);
  return worked ? "" : "it is damaged, has a password, or holds a file of over 256 MiB";
}

}  // namespace warpscope::learn
