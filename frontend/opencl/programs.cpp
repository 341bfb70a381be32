// Program objects, their binaries and their queries.

#include <algorithm>
#include <climits>
#include <cstring>

#include "frontend/opencl/objects.hpp"
#include "sim/base/error.hpp"

namespace warpscope::opencl {
namespace {

std::vector<std::string> binariesOf(Program& program) {
  std::vector<std::string> binaries;
  for (cl_device_id device : program.devices) {
    const auto& binary = program.builds[device].binary;
    binaries.push_back(binary ? saveBinary(*binary) : "");
  }
  return binaries;
}

/// The caller's array holds where each binary goes, so the answer is that same array.
std::vector<unsigned char*> copyBinaries(Program& program, size_t room, void* value) {
  std::vector<unsigned char*> targets(program.devices.size());
  if (value == nullptr || room < targets.size() * sizeof(void*)) return targets;
  std::copy_n(static_cast<unsigned char**>(value), targets.size(), targets.begin());
  for (size_t i = 0; const std::string& binary : binariesOf(program)) {
    if (unsigned char* target = targets[i++]) std::ranges::copy(binary, target);
  }
  return targets;
}

std::vector<size_t> binarySizes(Program& program) {
  std::vector<size_t> sizes;
  for (const std::string& binary : binariesOf(program)) sizes.push_back(binary.size());
  return sizes;
}

std::string kernelNames(const Program& program) {
  std::string names;
  for (const Signature& kernel : program.executable().signatures) names += (names.empty() ? "" : ";") + kernel.name;
  return names;
}

}  // namespace

Devices chooseDevices(const Devices& available, cl_uint count, const cl_device_id* list) {
  for (cl_device_id device : listOf(count, list, "device_list")) {
    require(std::ranges::count(available, device) != 0, CL_INVALID_DEVICE, "a device is not one of the program's");
  }
  return count == 0 ? available : Devices(list, list + count);
}

std::shared_ptr<Program> makeProgram(cl_context context, cl_uint deviceCount, const cl_device_id* devices) {
  const auto program = std::make_shared<Program>();
  program->context = Context::from(context);
  program->devices = chooseDevices(program->context->devices, deviceCount, devices);
  return program;
}

Executable& Program::executable() const {
  for (const auto& [device, build] : builds) {
    if (build.executable) return *build.executable;
  }
  fail(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built, or its build failed");
}

}  // namespace warpscope::opencl

using namespace warpscope::opencl;

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** strings, const size_t* lengths,
                                     cl_int* status) {
  return create(status, [&] {
    const auto program = makeProgram(context, 0, nullptr);
    require(count > 0 && strings != nullptr, CL_INVALID_VALUE, "there are no strings");
    std::string& source = program->source.emplace();
    for (cl_uint i = 0; i < count; ++i) {
      require(strings[i] != nullptr, CL_INVALID_VALUE, "string {} is null", i);
      // Many programs count the NUL at the end in the length.
      source.append(strings[i], strnlen(strings[i], lengths != nullptr && lengths[i] != 0 ? lengths[i] : SSIZE_MAX));
    }
    return program->publish();
  });
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                                     const size_t* lengths, const unsigned char** binaries, cl_int* statuses,
                                     cl_int* status) {
  return create(status, [&] {
    const auto program = makeProgram(context, count, devices);
    require(count > 0 && lengths != nullptr && binaries != nullptr, CL_INVALID_VALUE, "a list is null");
    ApiError failure{CL_SUCCESS};
    for (cl_uint i = 0; i < count; ++i) {
      ApiError outcome{CL_SUCCESS};
      try {
        if (lengths[i] == 0 || binaries[i] == nullptr) {
          outcome = {CL_INVALID_VALUE, fmt::format("binary {} is null or empty", i)};
        } else {
          program->builds[devices[i]].binary =
              std::make_shared<Binary>(loadBinary({reinterpret_cast<const char*>(binaries[i]), lengths[i]}));
        }
      } catch (const warpscope::InputError& error) {
        outcome = {CL_INVALID_BINARY, error.what()};
      }
      if (statuses != nullptr) statuses[i] = outcome.code;
      if (failure.code == CL_SUCCESS) failure = outcome;
    }
    require(failure.code == CL_SUCCESS, failure.code, "{}", failure.why);
    return program->publish();
  });
}

cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint count, const cl_device_id* devices,
                                             const char* /*names*/, cl_int* status) {
  return create(status, [&]() -> cl_program {
    makeProgram(context, count, devices);
    fail(CL_INVALID_VALUE, "the device has no built-in kernels");
  });
}

cl_int clRetainProgram(cl_program program) {
  return call([&] { Program::from(program)->retain(); });
}

cl_int clReleaseProgram(cl_program program) {
  return call([&] { Program::from(program)->release(); });
}

cl_int clGetProgramInfo(cl_program handle, cl_program_info query, size_t room, void* value, size_t* size) {
  return call([&] {
    const auto program = Program::from(handle);
    const Answer answer(room, value, size);
    switch (query) {
      case CL_PROGRAM_REFERENCE_COUNT: return answer(program->references());
      case CL_PROGRAM_CONTEXT: return answer(program->context->handle());
      case CL_PROGRAM_NUM_DEVICES: return answer(static_cast<cl_uint>(program->devices.size()));
      case CL_PROGRAM_DEVICES: return answer(program->devices);
      case CL_PROGRAM_SOURCE: return answer(program->source.value_or(""));
      case CL_PROGRAM_BINARY_SIZES: return answer(binarySizes(*program));
      case CL_PROGRAM_BINARIES: return answer(copyBinaries(*program, room, value));
      case CL_PROGRAM_NUM_KERNELS: return answer(program->executable().signatures.size());
      case CL_PROGRAM_KERNEL_NAMES: return answer(kernelNames(*program));
      default: Answer::unknown(query);
    }
  });
}

cl_int clGetProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info query, size_t room,
                             void* value, size_t* size) {
  return call([&] {
    const auto program = Program::from(handle);
    chooseDevices(program->devices, 1, &device);
    const Program::Build& build = program->builds[device];
    const Answer answer(room, value, size);
    switch (query) {
      case CL_PROGRAM_BUILD_STATUS: return answer(build.status);
      case CL_PROGRAM_BUILD_OPTIONS: return answer(build.options);
      case CL_PROGRAM_BUILD_LOG: return answer(build.log);
      case CL_PROGRAM_BINARY_TYPE:
        return answer(build.binary ? static_cast<cl_uint>(build.binary->type) : CL_PROGRAM_BINARY_TYPE_NONE);
      default: Answer::unknown(query);
    }
  });
}
