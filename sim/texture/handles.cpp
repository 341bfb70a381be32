#include <algorithm>
#include <atomic>
#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "sim/texture/texture.hpp"

namespace warpscope {
namespace {

struct Table {
  std::mutex mutex;
  std::unordered_map<uint64_t, Texture> textures;
  std::unordered_set<uint64_t> partlyUnwritten;
};

Table& table() {
  static Table bound;
  return bound;
}

/// Counts changes to the table, so that each thread can keep what it looked up without taking the lock again.
std::atomic<uint64_t> generation = 1;

struct Lookup {
  uint64_t handle = 0, generation = 0;
  const Texture* texture = nullptr;
};

}  // namespace

void bindTexture(uint64_t handle, Texture texture) {
  const std::lock_guard lock(table().mutex);
  table().textures[handle] = std::move(texture);
  table().partlyUnwritten.insert(handle);
  ++generation;
}

void unbindTexture(uint64_t handle) {
  const std::lock_guard lock(table().mutex);
  table().textures.erase(handle);
  table().partlyUnwritten.erase(handle);
  ++generation;
}

bool hasUnwrittenTexels() {
  const std::lock_guard lock(table().mutex);
  std::erase_if(table().partlyUnwritten, [](uint64_t handle) {
    const Texture& texture = table().textures.at(handle);
    return std::ranges::all_of(texture.levels,
                               [&](const ImageLevel& level) { return level.isWritten(texture.format.bytes()); });
  });
  return !table().partlyUnwritten.empty();
}

const Texture* findTexture(uint64_t handle) {
  constexpr size_t kPrime = 31;
  thread_local std::array<Lookup, kPrime> recent;
  Lookup& lookup = recent[handle % kPrime];
  if (lookup.handle != handle || lookup.generation != generation) {
    const std::lock_guard lock(table().mutex);
    const auto found = table().textures.find(handle);
    lookup = {handle, generation, found == table().textures.end() ? nullptr : &found->second};
  }
  return lookup.texture;
}

}  // namespace warpscope
