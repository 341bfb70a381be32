#include "frontend/system/host_limits.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <sys/resource.h>

#include <new>
#include <system_error>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace warpscope {
namespace {

struct MemoryLimit {
  int resource;
  const char *flag, *subject;
  uint64_t leastBytes;

  rlim_t bytes() const {
    rlimit limit{};
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
  }
  std::string text() const { return fmt::format("`ulimit {}` allows {} of {}", flag, byteSize(bytes()), subject); }
};

/// Most of the least is LLVM's code and the table of allocations, of which little is ever touched.
constexpr MemoryLimit kMemoryLimits[] = {{RLIMIT_AS, "-v", "address space", 1 << 30},
                                         {RLIMIT_DATA, "-d", "data", 512 << 20}};

bool lacksThreads(const std::exception& error) {
  const auto* failure = dynamic_cast<const std::system_error*>(&error);
  return failure != nullptr && failure->code() == std::errc::resource_unavailable_try_again;
}

}  // namespace

std::string memoryLimitsText() {
  std::string text;
  for (const MemoryLimit& limit : kMemoryLimits) {
    if (limit.bytes() != RLIM_INFINITY) text += (text.empty() ? "" : ", and ") + limit.text();
  }
  return text;
}

bool isExhaustion(const std::exception& error) {
  return lacksThreads(error) || dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
}

std::string explainFailure(const std::exception& error) {
  if (!isExhaustion(error)) return error.what();
  const std::string limits = memoryLimitsText();
  return fmt::format("{}{}{}",
                     lacksThreads(error) ? "the host refused another thread: lower --jobs, or raise `ulimit -u`"
                                         : "the host ran out of memory",
                     limits.empty() ? "" : "; ", limits);
}

void requireRoomToWork() {
  for (const MemoryLimit& limit : kMemoryLimits) {
    // Otherwise malloc reserves 64 MiB of address space for each thread.
    if (limit.bytes() != RLIM_INFINITY) mallopt(M_ARENA_MAX, 2);
    if (limit.bytes() >= limit.leastBytes) continue;
    throw InputError(fmt::format("{}, and warpscope needs at least {}", limit.text(), byteSize(limit.leastBytes)));
  }
}

}  // namespace warpscope
