#include "frontend/system/installation.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <vector>

#include "frontend/system/process.hpp"
#include "sim/base/error.hpp"

namespace warpscope::installation {
namespace {

namespace fs = std::filesystem;

/// The program or shared library that this code is part of.
fs::path ownFile() {
  Dl_info info{};
  link_map* map = nullptr;
  dladdr1(reinterpret_cast<void*>(&ownFile), &info, reinterpret_cast<void**>(&map), RTLD_DL_LINKMAP);
  const bool isLibrary = map != nullptr && map->l_name[0] != '\0';
  std::error_code ignored;
  return fs::canonical(isLibrary ? map->l_name : "/proc/self/exe", ignored);
}

bool makeWritableFolder(const std::string& folder) {
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  return fs::is_directory(folder, ignored) && access(folder.c_str(), W_OK | X_OK) == 0;
}

/// The cache holds programs that get run, so in a shared place it must be one that nobody else can have filled.
bool makePrivateFolder(const std::string& folder) {
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status{};
  return lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

std::string findCacheFolder() {
  constexpr std::pair<const char*, const char*> kPlaces[] = {
      {"WARPSCOPE_CACHE", ""}, {"XDG_CACHE_HOME", "/warpscope"}, {"HOME", "/.cache/warpscope"}};
  for (const auto& [variable, suffix] : kPlaces) {
    const auto base = environmentVariable(variable);
    if (base && makeWritableFolder(*base + suffix)) return fs::absolute(*base + suffix);
  }
  for (const std::string& base : {environmentVariable("TMPDIR").value_or("/tmp"), std::string("/tmp")}) {
    const std::string folder = fmt::format("{}/warpscope-{}", base, geteuid());
    if (makePrivateFolder(folder)) return fs::absolute(folder);
  }
  throw InputError("there is no writable folder for the cache; set WARPSCOPE_CACHE to one");
}

std::optional<std::string> findToolkitHome() {
  const auto nvcc = toolkitProgram("nvcc");
  if (!nvcc) return std::nullopt;
  // It lists its settings before it refuses the input.
  const std::string settings = runProcess({.arguments = {*nvcc, "-v", "no-input"}, .input = ""}).err;
  constexpr std::string_view kTop = "#$ TOP=";
  const size_t line = settings.find(kTop);
  // A distribution's package has no such folder, and puts its files among the system's.
  if (line == std::string::npos) return fs::path(*nvcc).parent_path().parent_path();
  const size_t start = line + kTop.size();
  std::error_code ignored;
  return fs::canonical(settings.substr(start, settings.find('\n', start) - start), ignored);
}

}  // namespace

std::string_view version() { return WARPSCOPE_VERSION; }

std::string root() {
  static const std::string kRoot = [] {
    const fs::path folder = ownFile().parent_path();
    return folder.string().ends_with("/lib/warpscope") ? folder.parent_path().parent_path() : folder.parent_path();
  }();
  return kRoot;
}

std::string program() { return root() + "/bin/warpscope"; }
std::string libraryFolder() { return root() + "/lib/warpscope"; }
std::string library() { return libraryFolder() + "/libwarpscope.so"; }
std::string includeFolder() { return root() + "/include"; }
std::string cudaIncludeFolder() { return includeFolder() + "/warpscope/cuda"; }
std::string standInToolkit() { return libraryFolder() + "/toolkit"; }
std::string bundleFolder() { return libraryFolder() + "/bundled"; }
std::string dataFolder() { return root() + "/share/warpscope"; }

std::string cacheFolder() {
  static const std::string kFolder = findCacheFolder();
  return kFolder;
}

std::optional<std::string> toolkitProgram(std::string_view name) {
  std::vector<std::string> folders = searchPath();
  if (const auto home = environmentVariable("CUDA_HOME")) folders.push_back(*home + "/bin");
  if (const auto chosen = environmentVariable("WARPSCOPE_TOOLKIT")) {
    if (*chosen == "none") return std::nullopt;
    folders = {*chosen + "/bin"};
  }
  for (const std::string& folder : folders) {
    const auto found = findProgram(fmt::format("{}/{}", folder, name));
    if (!found) continue;
    std::error_code ignored;
    const fs::path target = fs::canonical(*found, ignored);
    if (target.filename() == "warpscope") continue;
    // Started through a link, nvcc misses its own files. A link to something else, such as ccache, needs its name.
    return target.filename() == name ? target : fs::absolute(*found);
  }
  return std::nullopt;
}

std::optional<std::string> toolkitHome() {
  static const std::optional<std::string> kHome = findToolkitHome();
  return kHome;
}

std::string clang() {
  if (const auto chosen = environmentVariable("WARPSCOPE_CLANG")) {
    if (auto found = findProgram(*chosen)) return *found;
    throw InputError(fmt::format("WARPSCOPE_CLANG names '{}', which is not a program", *chosen));
  }
  if (auto bundled = findProgram(bundleFolder() + "/bin/clang")) return *bundled;
  for (const char* name : {"clang-19", "/usr/lib/llvm-19/bin/clang"}) {
    if (auto found = findProgram(name)) return *found;
  }
  throw InputError("clang-19 was not found; install it (apt install clang-19), or set WARPSCOPE_CLANG to its path");
}

}  // namespace warpscope::installation
