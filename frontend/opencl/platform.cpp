// The platform, and the list of its devices.

#include <algorithm>

#include "frontend/opencl/objects.hpp"
#include "frontend/session/options/visible_devices.hpp"
#include "frontend/system/installation.hpp"

namespace warpscope::opencl {
namespace {

const std::vector<cl_device_id>& allDevices() {
  static std::vector<Dispatcher> dispatchers(Session::instance().deviceCount(), {&dispatchTable()});
  static std::vector<cl_device_id> devices;
  while (devices.size() < dispatchers.size()) {
    devices.push_back(reinterpret_cast<cl_device_id>(&dispatchers[devices.size()]));
  }
  return devices;
}

template <typename Handle>
void giveList(const std::vector<Handle>& all, cl_uint room, Handle* list, cl_uint* count) {
  require(list == nullptr || room > 0, CL_INVALID_VALUE, "there is a list to fill, but `num_entries` is 0");
  require(list != nullptr || count != nullptr, CL_INVALID_VALUE, "both the list and the count are null");
  if (list != nullptr) std::copy_n(all.begin(), std::min<size_t>(room, all.size()), list);
  if (count != nullptr) *count = all.size();
}

/// The loader asks for these from every platform that is installed, so they must not start a session.
template <typename Body>
cl_int callQuietly(const Body& body) {
  try {
    body();
    return CL_SUCCESS;
  } catch (const ApiError& error) {
    return error.code;
  }
}

void describePlatform(cl_platform_info query, const Answer& answer) {
  switch (query) {
    case CL_PLATFORM_PROFILE: return answer("FULL_PROFILE");
    case CL_PLATFORM_VERSION: return answer(versionText());
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR: return answer("warpscope");
    case CL_PLATFORM_EXTENSIONS: return answer(extensionsText());
    case CL_PLATFORM_ICD_SUFFIX_KHR: return answer("WARPSCOPE");
    default: Answer::unknown(query);
  }
}

}  // namespace

const DeviceProfile& profileOf(cl_device_id device) { return Session::instance().options().devices[indexOf(device)]; }

std::string versionText() { return fmt::format("OpenCL 1.2 warpscope {}", installation::version()); }

std::string extensionsText() {
  std::string text = "cl_khr_icd cl_nv_device_attribute_query";
  for (const std::string_view extension : kLanguageExtensions) text += fmt::format(" {}", extension);
  return text;
}

cl_platform_id platformHandle() {
  static Dispatcher platform{&dispatchTable()};
  return reinterpret_cast<cl_platform_id>(&platform);
}

void requirePlatform(cl_platform_id platform) {
  require(platform == nullptr || platform == platformHandle(), CL_INVALID_PLATFORM, "the platform is not warpscope's");
}

std::vector<cl_device_id> devicesOfType(cl_device_type type) {
  constexpr cl_device_type kKnown = 2 * CL_DEVICE_TYPE_CUSTOM - 1;
  require(type == CL_DEVICE_TYPE_ALL || (type != 0 && type <= kKnown), CL_INVALID_DEVICE_TYPE,
          "{:#x} is not a type of device", type);
  // NVIDIA's platform heeds CUDA's variable too.
  Devices shown;
  for (const size_t index : visibleDevices(allDevices().size()).value_or(std::vector<size_t>()))
    shown.push_back(allDevices()[index]);
  require(!shown.empty(), CL_DEVICE_NOT_FOUND, "CUDA_VISIBLE_DEVICES hides every device");
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return shown;
  if ((type & CL_DEVICE_TYPE_DEFAULT) != 0) return {shown.front()};
  throw ApiError{CL_DEVICE_NOT_FOUND};
}

size_t indexOf(cl_device_id device) {
  const size_t index = std::ranges::find(allDevices(), device) - allDevices().begin();
  require(index < allDevices().size(), CL_INVALID_DEVICE,
          "the device is not one that `clGetDeviceIDs` gave; there are {}, and each `--device` adds one", index);
  return index;
}

}  // namespace warpscope::opencl

using namespace warpscope::opencl;

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  return callQuietly([&] { giveList({platformHandle()}, room, platforms, count); });
}

cl_int clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  return clGetPlatformIDs(room, platforms, count);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info query, size_t room, void* value, size_t* size) {
  const auto body = [&] {
    requirePlatform(platform);
    describePlatform(query, {room, value, size});
  };
  return callQuietly(body) == CL_SUCCESS ? CL_SUCCESS : call(body);
}

void* clGetExtensionFunctionAddress(const char* name) {
  const std::string_view wanted = name != nullptr ? name : "";
  if (wanted == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(&clIcdGetPlatformIDsKHR);
  // Not an extension, but loaders ask for it this way.
  return wanted == "clGetPlatformInfo" ? reinterpret_cast<void*>(&clGetPlatformInfo) : nullptr;
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  return platform == platformHandle() ? clGetExtensionFunctionAddress(name) : nullptr;
}

cl_int clUnloadCompiler() { return CL_SUCCESS; }

cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
  return call([&] { require(platform == platformHandle(), CL_INVALID_PLATFORM, "the platform is not warpscope's"); });
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* devices,
                      cl_uint* count) {
  return call([&] {
    requirePlatform(platform);
    giveList({}, room, devices, count);
    giveList(devicesOfType(type), room, devices, count);
  });
}

cl_int clRetainDevice(cl_device_id device) {
  return call([&] { indexOf(device); });
}

cl_int clReleaseDevice(cl_device_id device) {
  return call([&] { indexOf(device); });
}

cl_int clCreateSubDevices(cl_device_id device, const cl_device_partition_property* /*properties*/, cl_uint /*room*/,
                          cl_device_id* /*devices*/, cl_uint* /*count*/) {
  return call([&] { fail(CL_INVALID_VALUE, "the {} cannot be partitioned", profileOf(device).name); });
}
