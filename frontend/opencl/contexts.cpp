#include <algorithm>
#include <set>

#include "frontend/opencl/objects.hpp"

namespace warpscope::opencl {
namespace {

using ContextCallback = void(CL_CALLBACK*)(const char*, const void*, size_t, void*);

std::shared_ptr<Context> makeContext(const cl_context_properties* properties, ContextCallback notify, void* userData) {
  const auto context = std::make_shared<Context>();
  context->properties = propertyList(properties);
  std::set<cl_context_properties> seen;
  for (size_t i = 0; i + 1 < context->properties.size(); i += 2) {
    const cl_context_properties name = properties[i], value = properties[i + 1];
    require(seen.insert(name).second, CL_INVALID_PROPERTY, "the property {:#x} is given twice", name);
    if (name == CL_CONTEXT_PLATFORM) {
      require(value != 0, CL_INVALID_PLATFORM, "the property CL_CONTEXT_PLATFORM is null");
      requirePlatform(reinterpret_cast<cl_platform_id>(value));
    } else {
      require(name == CL_CONTEXT_INTEROP_USER_SYNC, CL_INVALID_PROPERTY, "{:#x} is not a supported property", name);
    }
  }
  requireUserData(notify != nullptr, userData);
  if (notify != nullptr) context->notify = [=](const char* text) { notify(text, nullptr, 0, userData); };
  return context;
}

}  // namespace

void Context::requireDevice(cl_device_id device) const {
  require(std::ranges::count(devices, device) != 0, CL_INVALID_DEVICE, "the device is not one of the context's");
}

}  // namespace warpscope::opencl

using namespace warpscope::opencl;

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                           ContextCallback notify, void* userData, cl_int* status) {
  return create(status, [&] {
    const auto context = makeContext(properties, notify, userData);
    requirePointer(devices, "devices");
    for (cl_device_id device : listOf(count, devices, "devices")) {
      indexOf(device);
      if (std::ranges::count(context->devices, device) == 0) context->devices.push_back(device);
    }
    return context->publish();
  });
}

cl_context clCreateContextFromType(const cl_context_properties* properties, cl_device_type type, ContextCallback notify,
                                   void* userData, cl_int* status) {
  return create(status, [&] {
    const auto context = makeContext(properties, notify, userData);
    context->devices = devicesOfType(type);
    return context->publish();
  });
}

cl_int clRetainContext(cl_context context) {
  return call([&] { Context::from(context)->retain(); });
}

cl_int clReleaseContext(cl_context context) {
  return call([&] { Context::from(context)->release(); });
}

cl_int clSetContextDestructorCallback(cl_context context, void(CL_CALLBACK* notify)(cl_context, void*), void* data) {
  return call([&] {
    const auto found = Context::from(context);
    require(notify != nullptr, CL_INVALID_VALUE, "the callback is null");
    found->destructorCallbacks.emplace_back([=] { notify(context, data); });
  });
}

cl_int clGetContextInfo(cl_context handle, cl_context_info query, size_t room, void* value, size_t* size) {
  return call([&] {
    const auto context = Context::from(handle);
    const Answer answer(room, value, size);
    switch (query) {
      case CL_CONTEXT_REFERENCE_COUNT: return answer(context->references());
      case CL_CONTEXT_NUM_DEVICES: return answer(static_cast<cl_uint>(context->devices.size()));
      case CL_CONTEXT_DEVICES: return answer(context->devices);
      case CL_CONTEXT_PROPERTIES: return answer(context->properties);
      default: Answer::unknown(query);
    }
  });
}
