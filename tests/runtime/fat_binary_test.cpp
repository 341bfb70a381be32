#include "frontend/cuda/fatbin/fat_binary.hpp"

#include <doctest/doctest.h>
#include <lz4.h>
#include <zstd.h>

#include <cstring>
#include <random>

#include "frontend/cuda/fatbin/linkage.hpp"
#include "sim/base/error.hpp"

namespace warpscope {
namespace {

enum Packing : uint64_t { kPlain = 0, kLz4 = 0x2000, kZstd = 0x8000 };
enum Content : uint16_t { kPtx = 1, kMachineCode = 2 };

template <typename T>
void put(std::string& bytes, size_t offset, T value) {
  std::memcpy(&bytes[offset], &value, sizeof value);
}

std::string entry(Content content, uint32_t architecture, const std::string& text, Packing packing = kPlain) {
  std::string payload = packing == kPlain ? text : std::string(text.size() + 100, '\0');
  if (packing == kLz4) payload.resize(LZ4_compress_default(text.data(), payload.data(), text.size(), payload.size()));
  if (packing == kZstd) payload.resize(ZSTD_compress(payload.data(), payload.size(), text.data(), text.size(), 1));
  std::string header(80, '\0');
  put<uint16_t>(header, 0, content);
  put<uint32_t>(header, 4, header.size());
  put<uint32_t>(header, 16, payload.size());
  payload.resize(payload.size() / 8 * 8 + 8);
  put<uint64_t>(header, 8, payload.size());
  put<uint32_t>(header, 28, architecture);
  put<uint64_t>(header, 40, packing);
  put<uint64_t>(header, 56, text.size());
  return header + payload;
}

std::string fatBinary(const std::string& entries) {
  std::string header(16, '\0');
  put<uint32_t>(header, 0, 0xba55ed50);
  put<uint16_t>(header, 6, header.size());
  put<uint64_t>(header, 8, entries.size());
  return header + entries;
}

std::string mixedImage() {
  return fatBinary(entry(kMachineCode, 90, "machine code") + entry(kPtx, 100, "for 10.0", kZstd) +
                   entry(kPtx, 75, "for 7.5", kLz4) + entry(kPtx, 80, "for 8.0"));
}

TEST_CASE("the newest PTX that the card could run is chosen, or else the oldest") {
  const std::string image = mixedImage();
  CHECK(imageAt(image.data()).size() == image.size());
  CHECK(extractPtx(image, 120) == "for 10.0");
  CHECK(extractPtx(image, 90) == "for 8.0");
  CHECK(extractPtx(image, 75) == "for 7.5");
  CHECK(extractPtx(image, 35) == "for 7.5");
}

TEST_CASE("newer PTX is allowed on a card only if there is machine code for that card") {
  const std::string image = fatBinary(entry(kMachineCode, 80, "machine code") + entry(kPtx, 100, "for 10.0"));
  CHECK(extractPtx(image, 86) == "for 10.0\n//@warpscope architecture 86\n");
  CHECK(extractPtx(image, 75) == "for 10.0");
  CHECK(extractPtx(image, 90) == "for 10.0");
}

TEST_CASE("text is its own PTX, and machine code has none") {
  CHECK(extractPtx(imageAt(".version 8.3"), 90) == ".version 8.3");
  CHECK_FALSE(extractPtx(fatBinary(entry(kMachineCode, 90, "code")), 90).has_value());
  CHECK_FALSE(extractPtx("\177ELF", 90).has_value());
}

TEST_CASE("a fat binary that is cut short or claims too much is refused") {
  const std::string image = mixedImage();
  for (size_t size = 4; size < image.size(); ++size) CHECK_THROWS_AS(extractPtx(image.substr(0, size), 90), InputError);
  std::string bomb = entry(kPtx, 90, "text", kZstd);
  put<uint64_t>(bomb, 56, uint64_t{1} << 40);
  CHECK_THROWS_WITH_AS(extractPtx(fatBinary(bomb), 90), doctest::Contains("256 MiB"), InputError);
}

TEST_CASE("a mutated fat binary is read or refused, and nothing else") {
  std::mt19937 random(4);
  int read = 0, refused = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string image = mixedImage();
    for (int changes = 0; changes < 3; ++changes)
      image[random() % image.size()] ^= static_cast<char>(1 << random() % 8);
    try {
      extractPtx(image, 75 + random() % 40);
      ++read;
    } catch (const InputError&) {
      ++refused;
    }
  }
  CHECK(read > 100);
  CHECK(refused > 100);
}

TEST_CASE("units link when one defines what the other needs") {
  const Linkage user = scanLinkage(
      ".extern .func  (.param .b32 r) twice\n(\n.extern .global .align 4 .u32 total;\n.extern .shared .b8 "
      "dynamic[];\n");
  CHECK(user.needed == decltype(user.needed){"total", "twice"});
  CHECK(user.linksWith(scanLinkage(".visible .func (.param .b32 r) twice(\n")));
  CHECK(scanLinkage(".visible .global .attribute(.managed) .align 4 .u32 total = 3;").linksWith(user));
  CHECK_FALSE(user.linksWith(scanLinkage(".visible .entry dynamic(\n.func twice(\n")));
}

}  // namespace
}  // namespace warpscope
