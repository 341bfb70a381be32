#include "frontend/toolchain/cuda/build_cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <ctime>
#include <filesystem>

#include "frontend/system/files.hpp"

namespace warpscope {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kManifestFormat = "warpscope build 1";
/// Each is trimmed alone, so that no run has to list the whole cache.
constexpr unsigned kShards = 16;
/// An entry this fresh may be about to be run by another process.
constexpr time_t kGraceSeconds = 600;

std::string hashOfFile(const std::string& path) {
  const auto content = tryReadFile(path);
  return content ? contentHash(*content) : "missing";
}

void markUsed(const std::string& path) { utimensat(AT_FDCWD, path.c_str(), nullptr, 0); }

/// Its fields each end in a NUL: the format, the warnings, then a path and a hash for the product and each dependency.
std::string manifestOf(const std::string& product, const BuildResult& result) {
  std::string manifest = fmt::format("{}{}{}{}", kManifestFormat, '\0', result.warnings.c_str(), '\0');
  const auto add = [&](const std::string& path) { manifest += path + '\0' + hashOfFile(path) + '\0'; };
  add(product);
  for (const std::string& path : result.dependencies) add(path);
  return manifest + contentHash(manifest);
}

std::optional<BuildCache::Entry> lookUp(const std::string& manifestPath) {
  const std::string manifest = tryReadFile(manifestPath).value_or("");
  Words fields;
  size_t start = 0;
  for (size_t end = 0; (end = manifest.find('\0', start)) != std::string::npos; start = end + 1) {
    fields.push_back(manifest.substr(start, end - start));
  }
  const bool isWhole = manifest.substr(start) == contentHash(std::string_view(manifest).substr(0, start));
  if (!isWhole || fields.size() < 4 || fields[0] != kManifestFormat) return std::nullopt;
  for (size_t i = 2; i + 1 < fields.size(); i += 2) {
    if (hashOfFile(fields[i]) != fields[i + 1]) return std::nullopt;
  }
  markUsed(manifestPath);
  markUsed(fields[2]);
  return BuildCache::Entry{fields[2], fields[1]};
}

/// Removes what was used longest ago, and the drafts of builds that were killed.
void trim(const std::string& shard, uint64_t maxBytes) {
  struct File {
    time_t used;
    uint64_t bytes;
    fs::path path;
  };
  std::vector<File> files;
  uint64_t total = 0;
  std::error_code ignored;
  const time_t now = std::time(nullptr);
  for (const fs::directory_entry& entry : fs::directory_iterator(shard, ignored)) {
    struct stat status{};
    if (lstat(entry.path().c_str(), &status) != 0) continue;
    if (S_ISDIR(status.st_mode) && status.st_mtime < now - 10 * kGraceSeconds) fs::remove_all(entry.path(), ignored);
    files.push_back({status.st_mtime, static_cast<uint64_t>(status.st_size), entry.path()});
    total += status.st_size;
  }
  std::ranges::sort(files, {}, &File::used);
  for (const File& file : files) {
    if (total <= maxBytes || file.used > now - kGraceSeconds) break;
    if (unlink(file.path.c_str()) == 0) total -= file.bytes;
  }
}

}  // namespace

BuildCache::BuildCache(std::string folder, uint64_t maxBytes) : folder_(std::move(folder)), maxBytes_(maxBytes) {}

BuildCache::Entry BuildCache::get(std::string_view key, std::string_view name, const Builder& build) const {
  const std::string keyHash = contentHash(key);
  const std::string shard = fmt::format("{}/{}", folder_, keyHash[0]);
  const std::string manifest = fmt::format("{}/{}.manifest", shard, keyHash);
  if (auto entry = lookUp(manifest)) return *entry;

  fs::create_directories(shard);
  const TemporaryFolder draft(shard);
  const BuildResult result = build(draft.file("product"));
  const std::string product = fmt::format("{}/{}-{}", shard, name.substr(0, 64), hashOfFile(draft.file("product")));
  fs::rename(draft.file("product"), product);
  writeFileAtomically(manifest, manifestOf(product, result));
  trim(shard, maxBytes_ / kShards);
  return {product, result.warnings};
}

}  // namespace warpscope
