// Result codes, the lookup of calls by name, and the calls that are refused.

#include <dlfcn.h>

#include <cctype>

#include "frontend/cuda/driver/context.hpp"

namespace warpscope::cuda {
namespace {

const char* nameOf(unsigned result) {
  switch (result) {
#define WARPSCOPE_ERROR(name, value) \
  case value: return #name;
#include <warpscope_host/driver_errors.inc>
#undef WARPSCOPE_ERROR
    default: return nullptr;
  }
}

/// Where a call's parameters changed, the symbol that serves programs written for `since` or later. Newest first.
struct Revision {
  std::string_view name;
  int since;
  const char* suffix;
};

constexpr Revision kRevisions[] = {
    {"cuCtxCreate", 12050, "_v4"},        {"cuCtxCreate", 11040, "_v3"},      {"cuCtxGetDevice", 13000, "_v2"},
    {"cuCtxSynchronize", 13000, "_v2"},   {"cuGetProcAddress", 12000, "_v2"}, {"cuMemAdvise", 12020, "_v2"},
    {"cuMemPrefetchAsync", 12020, "_v2"},
};

// A driver serves the later minor versions of its own major one.
constexpr int kMinorVersions = 999;
constexpr cuuint64_t kLastStreamFlag = CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;

void* findEntryPoint(std::string name, int version, bool perThread) {
  if (!name.starts_with("cu") || std::isupper(static_cast<unsigned char>(name[2])) == 0) return nullptr;
  for (const Revision& revision : kRevisions) {
    if (name == revision.name && version >= revision.since) name += revision.suffix;
  }
  // The program may have opened this library privately, so it is found by an address in it.
  static void* const library = [] {
    Dl_info self{};
    dladdr(static_cast<const void*>(kRevisions), &self);
    return dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  }();
  for (const char* suffix : {"_ptsz", "_ptds"}) {
    if (void* second = perThread ? dlsym(library, (name + suffix).c_str()) : nullptr) return second;
  }
  return dlsym(library, name.c_str());
}

CUresult refuse(const char* name, const char* topic, HostSite site) {
  return atAnyTime([&] { refuseCall(topic); }, {name, site});
}

}  // namespace

CUresult resultFor(cudaError_t error) {
  if (error == cudaErrorInvalidDeviceFunction) return CUDA_ERROR_INVALID_HANDLE;
  // The other codes that only the runtime has tell kinds of invalid value apart.
  return nameOf(error) != nullptr ? same<CUresult>(error) : CUDA_ERROR_INVALID_VALUE;
}

const char* resultName(cudaError_t error) { return nameOf(resultFor(error)); }

extern "C" {

CUresult cuGetErrorName(CUresult result, const char** name) {
  if (name != nullptr) *name = nameOf(result);
  return name != nullptr && *name != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult result, const char** text) {
  if (cuGetErrorName(result, text) != CUDA_SUCCESS) return CUDA_ERROR_INVALID_VALUE;
  // The runtime lacks these two.
  *text = result == CUDA_ERROR_CONTEXT_ALREADY_CURRENT ? "the context is current already"
          : result == CUDA_ERROR_KEY_ROTATION          ? "the keys of confidential computing could not be changed"
                                                       : describeError(same<cudaError_t>(result));
  return CUDA_SUCCESS;
}

CUresult cuGetProcAddress_v2(const char* name, void** function, int version, cuuint64_t flags,
                             CUdriverProcAddressQueryResult* status) {
  if (name == nullptr || function == nullptr || version > CUDA_VERSION + kMinorVersions || flags > kLastStreamFlag)
    return CUDA_ERROR_INVALID_VALUE;
  *function = findEntryPoint(name, version, (flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) != 0);
  if (status) *status = *function ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  return CUDA_SUCCESS;
}

// The parentheses keep the header's macro away from the name that older programs import.
CUresult(cuGetProcAddress)(const char* name, void** function, int version, cuuint64_t flags) {
  const CUresult result = cuGetProcAddress_v2(name, function, version, flags, nullptr);
  return result == CUDA_SUCCESS && *function == nullptr ? CUDA_ERROR_NOT_FOUND : result;
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned version,
                                             unsigned long long flags, cudaDriverEntryPointQueryResult* status) {
  return serve([&] {
    require(name != nullptr, "the name is null");
    require(version <= CUDA_VERSION + kMinorVersions, "the version is newer than the driver");
    require(flags <= cudaEnablePerThreadDefaultStream, "the flags are not cudaGetDriverEntryPointFlags");
    const bool perThread =
        flags == cudaEnableDefault ? currentCall().isPerThread : flags == cudaEnablePerThreadDefaultStream;
    out(function) = findEntryPoint(name, static_cast<int>(version), perThread);
    if (status != nullptr)
      *status = *function != nullptr ? cudaDriverEntryPointSuccess : cudaDriverEntryPointSymbolNotFound;
  });
}

cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long flags,
                                    cudaDriverEntryPointQueryResult* status) {
  return serve([&] { cudaGetDriverEntryPointByVersion(name, function, CUDA_VERSION, flags, status); });
}

// These exist so that a program which mentions one still links and starts.
#define UNSUPPORTED(name, topic) \
  CUresult(name)() { return refuse(#name, topic, __builtin_return_address(0)); }
#include "frontend/cuda/driver/unsupported.inc"
#undef UNSUPPORTED

}  // extern "C"
}  // namespace warpscope::cuda
