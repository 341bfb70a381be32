// NVTX's ranges. A program may open them before its first call of CUDA and after its last, so they need no session.

#include "frontend/cuda/runtime/ranges.hpp"

#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <thread>

namespace warpscope::cuda {
namespace {

struct OpenRange {
  std::string name;
  std::thread::id thread;  ///< That which pushed it; none for a started one.
};

struct RangeRegistry {
  std::mutex mutex;
  std::map<nvtxRangeId_t, OpenRange> open;
  std::map<std::pair<std::thread::id, nvtxDomainHandle_t>, std::vector<nvtxRangeId_t>> stacks;
  nvtxRangeId_t lastId = 0;
  std::set<std::string> texts;  ///< The handle of a domain or a registered string is the address of its text here.
};

RangeRegistry& rangeRegistry() {
  static RangeRegistry& registry = *new RangeRegistry;
  return registry;
}

std::string rangeText(const char* text) { return text != nullptr ? text : ""; }

/// As UTF-8.
std::string rangeText(const wchar_t* text) {
  std::string bytes;
  for (const auto letter : std::wstring_view(text != nullptr ? text : L"")) {
    const int following = letter < 0x80 ? 0 : letter < 0x800 ? 1 : letter < 0x10000 ? 2 : 3;
    bytes += static_cast<char>(following == 0 ? letter : 0xF80 >> following | letter >> 6 * following);
    for (int i = following; i-- > 0;) bytes += static_cast<char>(0x80 | (letter >> 6 * i & 0x3F));
  }
  return bytes;
}

std::string rangeText(const nvtxEventAttributes_t* range) {
  switch (range != nullptr ? range->messageType : int{NVTX_MESSAGE_UNKNOWN}) {
    case NVTX_MESSAGE_TYPE_ASCII:
    case NVTX_MESSAGE_TYPE_REGISTERED: return rangeText(range->message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE: return rangeText(range->message.unicode);
    default: return {};
  }
}

template <typename Handle>
Handle keepText(std::string text) {
  const std::scoped_lock lock(rangeRegistry().mutex);
  return reinterpret_cast<Handle>(const_cast<char*>(rangeRegistry().texts.insert(std::move(text)).first->c_str()));
}

nvtxRangeId_t openRange(std::string name, std::thread::id thread = {}) {
  RangeRegistry& registry = rangeRegistry();
  const std::scoped_lock lock(registry.mutex);
  registry.open[++registry.lastId] = {name.empty() ? "(unnamed)" : std::move(name), thread};
  return registry.lastId;
}

int pushRange(std::string name, nvtxDomainHandle_t domain = nullptr) {
  const nvtxRangeId_t range = openRange(std::move(name), std::this_thread::get_id());
  const std::scoped_lock lock(rangeRegistry().mutex);
  std::vector<nvtxRangeId_t>& stack = rangeRegistry().stacks[{std::this_thread::get_id(), domain}];
  stack.push_back(range);
  return static_cast<int>(stack.size()) - 1;
}

}  // namespace

std::vector<std::string> openRanges() {
  // A program that forgets to end its ranges must not make each launch dearer than the last.
  constexpr size_t kDeepest = 16;
  const std::scoped_lock lock(rangeRegistry().mutex);
  std::vector<std::string> names;
  for (const auto& [id, range] : rangeRegistry().open) {
    if (range.thread == std::thread::id() || range.thread == std::this_thread::get_id()) names.push_back(range.name);
    if (names.size() == kDeepest) break;
  }
  return names;
}

extern "C" {

int nvtxRangePushA(const char* name) { return pushRange(rangeText(name)); }
int nvtxRangePushW(const wchar_t* name) { return pushRange(rangeText(name)); }
int nvtxRangePushEx(const nvtxEventAttributes_t* range) { return pushRange(rangeText(range)); }
int nvtxRangePop() { return nvtxDomainRangePop(nullptr); }

int nvtxDomainRangePushEx(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* range) {
  return pushRange(rangeText(range), domain);
}

int nvtxDomainRangePop(nvtxDomainHandle_t domain) {
  const std::scoped_lock lock(rangeRegistry().mutex);
  std::vector<nvtxRangeId_t>& stack = rangeRegistry().stacks[{std::this_thread::get_id(), domain}];
  if (stack.empty()) return -1;
  rangeRegistry().open.erase(stack.back());
  stack.pop_back();
  return static_cast<int>(stack.size());
}

nvtxRangeId_t nvtxRangeStartA(const char* name) { return openRange(rangeText(name)); }
nvtxRangeId_t nvtxRangeStartW(const wchar_t* name) { return openRange(rangeText(name)); }
nvtxRangeId_t nvtxRangeStartEx(const nvtxEventAttributes_t* range) { return openRange(rangeText(range)); }

nvtxRangeId_t nvtxDomainRangeStartEx(nvtxDomainHandle_t /*domain*/, const nvtxEventAttributes_t* range) {
  return openRange(rangeText(range));
}

void nvtxRangeEnd(nvtxRangeId_t range) {
  const std::scoped_lock lock(rangeRegistry().mutex);
  rangeRegistry().open.erase(range);
}

void nvtxDomainRangeEnd(nvtxDomainHandle_t /*domain*/, nvtxRangeId_t range) { nvtxRangeEnd(range); }

nvtxDomainHandle_t nvtxDomainCreateA(const char* name) { return keepText<nvtxDomainHandle_t>(rangeText(name)); }
nvtxDomainHandle_t nvtxDomainCreateW(const wchar_t* name) { return keepText<nvtxDomainHandle_t>(rangeText(name)); }

nvtxStringHandle_t nvtxDomainRegisterStringA(nvtxDomainHandle_t /*domain*/, const char* text) {
  return keepText<nvtxStringHandle_t>(rangeText(text));
}

nvtxStringHandle_t nvtxDomainRegisterStringW(nvtxDomainHandle_t /*domain*/, const wchar_t* text) {
  return keepText<nvtxStringHandle_t>(rangeText(text));
}

/// NVIDIA's NVTX header calls this in the library that NVTX_INJECTION64_PATH names, and lets it fill in its tables of
/// functions. The numbers are those of its interface for tools.
int InitializeInjectionNvtx2(const void* (*exportedTable)(uint32_t id)) {
  struct Callbacks {
    size_t size;
    int (*functionsOf)(int module, void**** table, unsigned* last);
  };
  constexpr int kCallbacks = 1, kCore = 1, kDomains = 5;
  const auto* callbacks = static_cast<const Callbacks*>(exportedTable(kCallbacks));
  const auto fill = [&](int module, unsigned slot, auto*... functions) {
    void*** table = nullptr;
    unsigned last = 0;
    if (callbacks->functionsOf(module, &table, &last) == 0 || slot + sizeof...(functions) > last + 1) return;
    ((*table[slot++] = reinterpret_cast<void*>(functions)), ...);
  };
  fill(kCore, 4, nvtxRangeStartEx, nvtxRangeStartA, nvtxRangeStartW, nvtxRangeEnd, nvtxRangePushEx, nvtxRangePushA,
       nvtxRangePushW, nvtxRangePop);
  fill(kDomains, 2, nvtxDomainRangeStartEx, nvtxDomainRangeEnd, nvtxDomainRangePushEx, nvtxDomainRangePop);
  fill(kDomains, 10, nvtxDomainRegisterStringA, nvtxDomainRegisterStringW, nvtxDomainCreateA, nvtxDomainCreateW);
  return 1;
}

}  // extern "C"
}  // namespace warpscope::cuda
