#include "frontend/toolchain/cache/build_cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <filesystem>

#include "frontend/system/files.hpp"
#include "frontend/system/installation.hpp"
#include "sim/base/error.hpp"

namespace warpscope {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kManifestFormat = "warpscope build 3";
/// Each is trimmed alone, so that no run has to list the whole cache.
constexpr unsigned kShards = 16;
/// An entry this fresh may be about to be run by another process.
constexpr time_t kGraceSeconds = 600;

std::string hashOfFile(const std::string& path) {
  const auto content = tryReadFile(path);
  return content ? contentHash(*content) : "missing";
}

void markUsed(const std::string& path) { utimensat(AT_FDCWD, path.c_str(), nullptr, 0); }

/// How a manifest knows that a file is unchanged.
enum class Watch : char { Content = 'c', Stamp = 's', Presence = 'p' };

std::string stateOf(Watch watch, const std::string& path) {
  if (watch == Watch::Content) return hashOfFile(path);
  if (watch == Watch::Stamp) return toolStamp(path);
  struct stat status{};
  return stat(path.c_str(), &status) != 0 ? "" : S_ISDIR(status.st_mode) ? "folder" : "file";
}

/// Its fields each end in a NUL: the format, the warnings, and then two for the product and for each other file. The
/// first of these is a `Watch` and the path, and the second is the file's state.
std::string manifestOf(const std::string& product, const BuildResult& result) {
  std::string manifest = fmt::format("{}{}{}{}", kManifestFormat, '\0', result.warnings.c_str(), '\0');
  const auto add = [&](Watch watch, const std::vector<std::string>& paths) {
    for (const std::string& path : paths)
      manifest += fmt::format("{0}{1}{2}{3}{2}", static_cast<char>(watch), path.c_str(), '\0', stateOf(watch, path));
  };
  add(Watch::Content, {product});
  add(Watch::Content, result.dependencies);
  add(Watch::Stamp, result.libraries);
  add(Watch::Presence, result.searched);
  return manifest + contentHash(manifest);
}

std::optional<BuildCache::Entry> lookUp(const std::string& manifestPath) {
  const std::string manifest = tryReadFile(manifestPath).value_or("");
  std::vector<std::string> fields;
  size_t start = 0;
  for (size_t end = 0; (end = manifest.find('\0', start)) != std::string::npos; start = end + 1) {
    fields.push_back(manifest.substr(start, end - start));
  }
  const bool isWhole = manifest.substr(start) == contentHash(std::string_view(manifest).substr(0, start));
  if (!isWhole || fields.size() < 4 || fields[0] != kManifestFormat) return std::nullopt;
  for (size_t i = 2; i + 1 < fields.size(); i += 2) {
    if (stateOf(static_cast<Watch>(fields[i][0]), fields[i].substr(1)) != fields[i + 1]) return std::nullopt;
  }
  const std::string product = fields[2].substr(1);
  markUsed(manifestPath);
  markUsed(product);
  return BuildCache::Entry{product, fields[1]};
}

std::pair<time_t, long> changeTime(const std::string& path) {
  struct stat status{};
  stat(path.c_str(), &status);
  return {status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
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

BuildCache::BuildCache() : BuildCache(installation::cacheFolder() + "/builds") {}

BuildCache::BuildCache(std::string folder, uint64_t maxBytes) : folder_(std::move(folder)), maxBytes_(maxBytes) {}

std::string BuildCache::shardOf(const std::string& keyHash) const { return fmt::format("{}/{}", folder_, keyHash[0]); }

BuildCache::Entry BuildCache::get(std::string_view key, std::string_view name, const Builder& build) const {
  const std::string keyHash = contentHash(key), shard = shardOf(keyHash);
  const std::string manifestPath = fmt::format("{}/{}.manifest", shard, keyHash);
  if (auto entry = lookUp(manifestPath)) return *entry;

  fs::create_directories(shard);
  const TemporaryFolder draft(shard);
  const auto start = changeTime(draft.path());
  const BuildResult result = build(draft.file("product"));
  const std::string product = fmt::format("{}/{}-{}", shard, name.substr(0, 64), hashOfFile(draft.file("product")));
  fs::rename(draft.file("product"), product);

  const std::string manifest = manifestOf(product, result);
  // If a file was saved during the build, the compiler may have read its earlier text.
  const auto isNewer = [&](const std::string& path) {
    return !path.starts_with(folder_) && changeTime(path) > start && stateOf(Watch::Presence, path) == "file";
  };
  const bool wasEdited = std::ranges::any_of(result.dependencies, isNewer) ||
                         std::ranges::any_of(result.libraries, isNewer) ||
                         std::ranges::any_of(result.searched, isNewer);
  if (!result.servesOnce && !wasEdited) writeFileAtomically(manifestPath, manifest);
  trim(shard, maxBytes_ / kShards);
  return {product, result.warnings};
}

std::string BuildCache::bytes(std::string_view key, const std::function<std::string()>& make) const {
  const std::string keyHash = contentHash(key), shard = shardOf(keyHash);
  const std::string path = fmt::format("{}/{}.bytes", shard, keyHash);
  // The file begins with the hash of the rest.
  if (const std::string kept = tryReadFile(path).value_or(""); kept.size() >= keyHash.size()) {
    std::string content = kept.substr(keyHash.size());
    markUsed(path);
    if (kept.starts_with(contentHash(content))) return content;
  }
  std::string content = make();
  try {
    std::error_code ignored;
    fs::create_directories(shard, ignored);
    writeFileAtomically(path, contentHash(content) + content);
  } catch (const InputError&) {
    return content;
  }
  // These entries are small and many, so it is enough to list the shard for one in sixteen.
  if (keyHash[1] == '0') trim(shard, maxBytes_ / kShards);
  return content;
}

std::string toolStamp(const std::string& path) {
  struct stat status{};
  stat(path.c_str(), &status);
  return fmt::format("{} {} {}.{}\n", path, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

}  // namespace warpscope
