// A binary is a line with its format, a hash of the rest, and then fields that each follow a line with their length.

#include <fmt/core.h>

#include <charconv>

#include "frontend/system/files.hpp"
#include "frontend/toolchain/opencl/compiler.hpp"
#include "sim/base/error.hpp"

namespace warpscope::opencl {
namespace {

constexpr std::string_view kMagic = "warpscope OpenCL program ";
constexpr size_t kFormat = 1;

[[noreturn]] void refuseAsDamaged() { throw InputError("the binary is damaged or cut short"); }

size_t takeNumber(std::string_view& rest) {
  size_t number = 0;
  const size_t digits = std::from_chars(rest.data(), rest.data() + rest.size(), number).ptr - rest.data();
  if (digits == 0 || !rest.substr(digits).starts_with('\n')) refuseAsDamaged();
  rest.remove_prefix(digits + 1);
  return number;
}

std::string takeField(std::string_view& rest) {
  const size_t size = takeNumber(rest);
  if (size > rest.size()) refuseAsDamaged();
  std::string field(rest.substr(0, size));
  rest.remove_prefix(size);
  return field;
}

std::string field(std::string_view content) { return fmt::format("{}\n{}", content.size(), content); }

}  // namespace

std::string saveBinary(const Binary& binary) {
  std::string body = fmt::format("{}\n{:d}\n{}", static_cast<int>(binary.type), binary.optimize, field(binary.bitcode));
  for (const SourceText& source : binary.sources) body += field(source.name) + field(source.text);
  return fmt::format("{}{}\n{}{}", kMagic, kFormat, field(contentHash(body)), body);
}

Binary loadBinary(std::string_view bytes) {
  if (!bytes.starts_with(kMagic)) throw InputError("the binary was not made by warpscope; build from the source");
  bytes.remove_prefix(kMagic.size());
  if (const size_t format = takeNumber(bytes); format > kFormat) {
    throw InputError(fmt::format("the binary has format {}, and this warpscope reads up to {}", format, kFormat));
  }
  const std::string hash = takeField(bytes);
  if (hash != contentHash(bytes)) refuseAsDamaged();
  Binary binary{static_cast<Binary::Type>(takeNumber(bytes)), takeNumber(bytes) != 0, takeField(bytes)};
  while (!bytes.empty()) binary.sources.push_back({takeField(bytes), takeField(bytes)});
  return binary;
}

}  // namespace warpscope::opencl
