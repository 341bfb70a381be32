#include "frontend/toolchain/cache/build_cache.hpp"

#include <doctest/doctest.h>

#include <atomic>
#include <filesystem>
#include <thread>

#include "tests/support/project.hpp"

using namespace warpscope;
namespace fs = std::filesystem;

namespace {

/// Builds by copying the file "header".
struct CacheFixture {
  test::Project project;
  BuildCache cache{project.path("cache"), 16'000};
  std::atomic<int> builds = 0;

  CacheFixture() { project.write("header", "one"); }

  BuildCache::Entry get(const std::string& key) {
    return cache.get(key, "name", [&](const std::string& output) {
      ++builds;
      writeFileAtomically(output, readFile(project.path("header")) + key);
      return BuildResult{"a warning", {project.path("header")}};
    });
  }
};

}  // namespace

TEST_CASE_FIXTURE(CacheFixture, "a product is built again only when its key or a file's content changes") {
  get("a");
  project.write("header", "one");
  CHECK(get("a").warnings == "a warning");
  CHECK(builds == 1);
  project.write("header", "two");
  CHECK(readFile(get("a").path) == "twoa");
  CHECK(readFile(get("b").path) == "twob");
  CHECK(builds == 3);
}

TEST_CASE_FIXTURE(CacheFixture, "a damaged entry is a miss") {
  writeFileAtomically(get("a").path, "garbage");
  CHECK(readFile(get("a").path) == "onea");
  for (const auto& file : fs::recursive_directory_iterator(project.path("cache"))) {
    if (file.path().extension() == ".manifest") fs::resize_file(file, file.file_size() / 2);
  }
  get("a");
  CHECK(builds == 3);
}

TEST_CASE_FIXTURE(CacheFixture, "builds of one key at the same time all get a whole product") {
  std::array<std::string, 8> products;
  {
    std::vector<std::jthread> threads;
    threads.reserve(products.size());
    for (std::string& product : products) threads.emplace_back([&] { product = readFile(get("a").path); });
  }
  for (const std::string& product : products) CHECK(product == "onea");
}

TEST_CASE_FIXTURE(CacheFixture, "a file that is saved during a build is built again") {
  cache.get("a", "name", [&](const std::string& output) {
    writeFileAtomically(output, readFile(project.path("header")));
    std::this_thread::sleep_for(std::chrono::milliseconds(20));  // Files are dated by a coarse clock.
    project.write("header", "two");
    return BuildResult{.dependencies = {project.path("header")}};
  });
  CHECK(readFile(get("a").path) == "twoa");
}

TEST_CASE_FIXTURE(CacheFixture, "bytes are made once, and again if their file is damaged or cannot be written") {
  const auto make = [&] { return std::to_string(++builds); };
  CHECK(cache.bytes("kernel", make) == "1");
  CHECK(cache.bytes("kernel", make) == "1");
  for (const auto& file : fs::recursive_directory_iterator(project.path("cache"))) {
    if (file.is_regular_file()) fs::resize_file(file, file.file_size() + 1);
  }
  CHECK(cache.bytes("kernel", make) == "2");
  CHECK(BuildCache(project.path("header")).bytes("kernel", make) == "3");
}

TEST_CASE_FIXTURE(CacheFixture, "old entries make room for new ones") {
  project.write("header", std::string(2000, 'x'));
  const fs::path old = get("old").path;
  fs::last_write_time(old, fs::last_write_time(old) - std::chrono::hours(1));
  fs::path fresh;
  for (int key = 0; fresh.parent_path() != old.parent_path(); ++key) fresh = get(std::to_string(key)).path;
  CHECK(!fs::exists(old));
  CHECK(fs::exists(fresh));
}
