#include "frontend/cuda/fatbin/fat_binary.hpp"

#include <fmt/core.h>
#include <lz4.h>
#include <zstd.h>

#include <cstring>

#include "sim/base/error.hpp"

namespace warpscope {
namespace {

constexpr std::string_view kMagic = "\x50\xed\x55\xba";
constexpr std::string_view kElfMagic = "\177ELF";
constexpr uint16_t kPtxEntry = 1, kMachineCodeEntry = 2;
constexpr uint64_t kLz4Flag = 0x2000, kZstdFlag = 0x8000;
/// The "a" of sm_90a: the code runs on that architecture alone.
constexpr uint64_t kSpecificFlag = 0x100000;

struct FileHeader {
  uint32_t magic;
  uint16_t version, headerBytes;
  uint64_t bodyBytes;
};

struct EntryHeader {
  uint16_t kind, version;
  uint32_t headerBytes;
  uint64_t paddedBytes;
  uint32_t compressedBytes, optionsOffset;
  uint32_t isaVersion, architecture;
  uint32_t nameOffset, nameBytes;
  uint64_t flags, reserved, plainBytes;
};

struct Entry {
  EntryHeader header;
  std::string_view payload;
};

void require(bool holds, std::string_view problem) {
  if (!holds) throw InputError(fmt::format("the fat binary is damaged: {}", problem));
}

std::string_view take(std::string_view& rest, uint64_t count) {
  require(count <= rest.size(), "it is cut short");
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(count);
  return taken;
}

/// Headers state their own size, which has grown between versions.
template <typename Header>
Header takeHeader(std::string_view& rest) {
  Header header{};
  const std::string_view bytes = take(rest, sizeof header);
  std::memcpy(&header, bytes.data(), bytes.size());
  require(header.headerBytes >= sizeof header, "a header is too small");
  take(rest, header.headerBytes - sizeof header);
  return header;
}

bool suitsBetter(const EntryHeader& candidate, const EntryHeader& best, uint32_t card) {
  if (candidate.architecture == card && best.architecture == card) return (candidate.flags & kSpecificFlag) != 0;
  if (best.architecture > card) return candidate.architecture < best.architecture;
  return candidate.architecture <= card && candidate.architecture > best.architecture;
}

std::string decompress(const Entry& entry) {
  const EntryHeader& header = entry.header;
  require(header.compressedBytes <= entry.payload.size(), "compressed PTX runs past its entry");
  require(header.plainBytes <= kMaxPtxBytes && header.compressedBytes <= kMaxPtxBytes, "its PTX is over 256 MiB");
  const std::string_view packed = entry.payload.substr(0, header.compressedBytes);
  std::string text(header.plainBytes, '\0');
  const size_t produced =
      (header.flags & kZstdFlag) != 0
          ? ZSTD_decompress(text.data(), text.size(), packed.data(), packed.size())
          : static_cast<size_t>(LZ4_decompress_safe(packed.data(), text.data(), static_cast<int>(packed.size()),
                                                    static_cast<int>(text.size())));
  require(produced == text.size(), "its PTX does not decompress");
  return text;
}

std::string upToNul(std::string_view text) { return std::string(text.substr(0, text.find('\0'))); }

}  // namespace

std::string_view imageAt(const void* start) {
  const auto* bytes = static_cast<const char*>(start);
  if (std::strncmp(bytes, kMagic.data(), kMagic.size()) != 0) return bytes;
  FileHeader header{};
  std::memcpy(&header, bytes, sizeof header);
  return {bytes, header.headerBytes + header.bodyBytes};
}

std::optional<std::string> extractPtx(std::string_view image, uint32_t computeCapability) {
  if (image.starts_with(kElfMagic)) return std::nullopt;
  if (!image.starts_with(kMagic)) return upToNul(image);

  const auto file = takeHeader<FileHeader>(image);
  std::optional<Entry> best;
  bool hasMachineCode = false;
  for (std::string_view rest = take(image, file.bodyBytes); !rest.empty();) {
    const auto header = takeHeader<EntryHeader>(rest);
    const std::string_view payload = take(rest, header.paddedBytes);
    hasMachineCode |= header.kind == kMachineCodeEntry && header.architecture <= computeCapability &&
                      header.architecture / 10 == computeCapability / 10;
    if (header.kind != kPtxEntry) continue;
    if (!best || suitsBetter(header, best->header, computeCapability)) best = Entry{header, payload};
  }
  if (!best) return std::nullopt;
  std::string ptx =
      (best->header.flags & (kLz4Flag | kZstdFlag)) != 0 ? upToNul(decompress(*best)) : upToNul(best->payload);
  if (hasMachineCode && best->header.architecture > computeCapability)
    ptx += fmt::format("\n//@warpscope architecture {}\n", computeCapability);
  return ptx;
}

}  // namespace warpscope
