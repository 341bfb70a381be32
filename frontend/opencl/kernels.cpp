// Kernel objects and their arguments.

#include <algorithm>

#include "frontend/opencl/objects.hpp"
#include "sim/device/occupancy.hpp"

namespace warpscope::opencl {
namespace {

using Argument = KernelObject::Argument;
using Kind = Parameter::Kind;

/// For the interposer of `warpscope validate`, which compares a buffer by the type of its numbers.
constexpr cl_kernel_arg_info kScalarTypeQuery = 0x5753'0001;

Gpu& gpuOf(cl_device_id device) { return Session::instance().gpu(indexOf(device)); }

Argument bytesOf(const void* value, size_t size) {
  const auto* bytes = static_cast<const std::byte*>(value);
  return {true, {bytes, bytes + size}};
}

const Parameter& parameterAt(const KernelObject& kernel, cl_uint index) {
  const auto& parameters = kernel.signature.parameters;
  require(index < parameters.size(), CL_INVALID_ARG_INDEX, "`{}` has no argument {}: it has {}, counted from 0",
          kernel.signature.name, index, parameters.size());
  return parameters[index];
}

std::string_view typeNameOf(cl_mem_object_type type) {
  return std::array{"buffer",    "image2d_t",       "image3d_t",       "image2d_array_t",
                    "image1d_t", "image1d_array_t", "image1d_buffer_t"}
      .at(type - CL_MEM_OBJECT_BUFFER);
}

Argument memoryArgument(const KernelObject& kernel, const Parameter& parameter, cl_mem handle) {
  const bool wantsImage = parameter.kind == Kind::Image;
  DeviceAddress address = 0;
  if (handle == nullptr && !wantsImage) return bytesOf(&address, sizeof address);
  const auto object = MemoryObject::from(handle);
  require(object->context == kernel.context, CL_INVALID_MEM_OBJECT, "the memory object belongs to another context");
  require(wantsImage ? parameter.baseType == typeNameOf(object->type) : !object->image, CL_INVALID_MEM_OBJECT,
          "`{}` has the type {}, and was given a memory object of type {}", parameter.name, parameter.typeName,
          typeNameOf(object->type));
  const cl_mem_flags forbidden = parameter.access == "read_only" ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY;
  require(!wantsImage || (object->flags & forbidden) == 0, CL_INVALID_ARG_VALUE,
          "`{}` is {}, which the image's flags forbid", parameter.name, parameter.access);
  address = object->proxy ? object->proxy->base : object->address();
  Argument argument = bytesOf(&address, sizeof address);
  argument.memory = object;
  return argument;
}

Argument makeArgument(const KernelObject& kernel, const Parameter& parameter, size_t size, const void* value) {
  if (parameter.kind == Kind::Local) {
    require(value == nullptr, CL_INVALID_ARG_VALUE, "`{}` is `__local`, so it takes a size and a null value",
            parameter.name);
    require(size != 0, CL_INVALID_ARG_SIZE, "`{}` is `__local`, and was given 0 bytes", parameter.name);
    return {.isSet = true, .localBytes = size};
  }
  const bool mayBeNull = parameter.kind == Kind::Global || parameter.kind == Kind::Constant;
  require(value != nullptr || mayBeNull, CL_INVALID_ARG_VALUE, "the value for `{}` is null", parameter.name);
  require(size == parameter.size, CL_INVALID_ARG_SIZE, "`{}` has the type {}, which takes {} bytes, and was given {}",
          parameter.name, parameter.typeName, parameter.size, size);
  if (parameter.kind == Kind::Value) return bytesOf(value, size);
  if (parameter.kind == Kind::Sampler) {
    const uint64_t bits = Sampler::from(*static_cast<const cl_sampler*>(value))->bits();
    return bytesOf(&bits, sizeof bits);
  }
  return memoryArgument(kernel, parameter, value != nullptr ? *static_cast<const cl_mem*>(value) : nullptr);
}

/// `localSizes` has an entry for each parameter, or none to leave the `__local` arguments out.
const Kernel& loadSized(const KernelObject& kernel, cl_device_id device, const std::vector<size_t>& localSizes) {
  const auto& executable = kernel.program->builds[device].executable;
  require(executable != nullptr, CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built for this device");
  const std::string& name = kernel.signature.name;
  auto& module = executable->modules[{indexOf(device), localSizes.empty() ? "" : name, localSizes}];
  if (!module) {
    std::string ptx = executable->ptx;
    for (size_t i = 0; i < localSizes.size(); ++i) {
      if (localSizes[i] != 0) sizeLocalParameter(ptx, kernel.signature, i, localSizes[i]);
    }
    module = gpuOf(device).loadModule({.ptx = {std::move(ptx)}, .traits = {.language = KernelLanguage::OpenCl}});
  }
  const Kernel* loaded = module->findKernel(name);
  require(loaded != nullptr, CL_INVALID_PROGRAM_EXECUTABLE, "this device's build has no kernel `{}`", name);
  return *loaded;
}

bool keepsArgumentInfo(const std::pair<const cl_device_id, Program::Build>& build) {
  return build.second.options.find("-cl-kernel-arg-info") != std::string::npos;
}

cl_kernel_arg_address_qualifier addressQualifier(Kind kind) {
  if (kind == Kind::Global || kind == Kind::Image) return CL_KERNEL_ARG_ADDRESS_GLOBAL;
  if (kind == Kind::Constant) return CL_KERNEL_ARG_ADDRESS_CONSTANT;
  return kind == Kind::Local ? CL_KERNEL_ARG_ADDRESS_LOCAL : CL_KERNEL_ARG_ADDRESS_PRIVATE;
}

cl_kernel_arg_access_qualifier accessQualifier(std::string_view access) {
  if (access == "read_only") return CL_KERNEL_ARG_ACCESS_READ_ONLY;
  return access == "write_only" ? CL_KERNEL_ARG_ACCESS_WRITE_ONLY : CL_KERNEL_ARG_ACCESS_NONE;
}

cl_kernel_arg_type_qualifier typeQualifier(std::string_view words) {
  const auto bit = [&](std::string_view word, int value) { return words.find(word) != std::string::npos ? value : 0; };
  return bit("const", CL_KERNEL_ARG_TYPE_CONST) | bit("restrict", CL_KERNEL_ARG_TYPE_RESTRICT) |
         bit("volatile", CL_KERNEL_ARG_TYPE_VOLATILE);
}

}  // namespace

KernelObject::KernelObject(std::shared_ptr<Program> owner, Signature declared)
    : program(std::move(owner)),
      context(program->context),
      signature(std::move(declared)),
      arguments(signature.parameters.size()) {
  ++program->kernelCount;
}

KernelObject::~KernelObject() { --program->kernelCount; }

const Kernel& KernelObject::load(cl_device_id device) const {
  std::vector<size_t> sizes(arguments.size());
  std::ranges::transform(arguments, sizes.begin(), &Argument::localBytes);
  if (std::ranges::all_of(sizes, [](size_t size) { return size == 0; })) sizes.clear();
  return loadSized(*this, device, sizes);
}

size_t KernelObject::localBytes(cl_device_id device) const {
  size_t bytes = loadSized(*this, device, {}).staticSharedBytes;
  for (const Argument& argument : arguments) bytes += std::min(argument.localBytes, SIZE_MAX - bytes);
  return bytes;
}

size_t KernelObject::maxGroupSize(cl_device_id device) const {
  Gpu& gpu = gpuOf(device);
  const Kernel& kernel = loadSized(*this, device, {});
  uint32_t threads = gpu.profile().maxThreadsPerBlock;
  for (; threads > kWarpSize; threads -= kWarpSize) {
    BlockResources block = gpu.resources(kernel, threads, 0);
    block.sharedBytes = 0;
    if (block.registersEstimated || whyBlockCannotRun(gpu.profile(), block).empty()) break;
  }
  return threads;
}

}  // namespace warpscope::opencl

using namespace warpscope::opencl;

cl_kernel clCreateKernel(cl_program handle, const char* name, cl_int* status) {
  return create(status, [&] {
    const auto program = Program::from(handle);
    const auto& signatures = program->executable().signatures;
    requirePointer(name, "kernel_name");
    const auto found = std::ranges::find(signatures, std::string_view(name), &Signature::name);
    if (found != signatures.end()) return std::make_shared<KernelObject>(program, *found)->publish();
    std::string names;
    for (const Signature& other : signatures) names += fmt::format("{}`{}`", names.empty() ? "" : ", ", other.name);
    fail(CL_INVALID_KERNEL_NAME, "the program has no kernel `{}`; it has {}", name, names.empty() ? "none" : names);
  });
}

cl_int clCreateKernelsInProgram(cl_program handle, cl_uint room, cl_kernel* kernels, cl_uint* count) {
  return call([&] {
    const auto program = Program::from(handle);
    const auto& signatures = program->executable().signatures;
    if (kernels != nullptr) {
      require(room >= signatures.size(), CL_INVALID_VALUE, "there is room for {} kernels, and the program has {}", room,
              signatures.size());
      for (const Signature& kernel : signatures)
        *kernels++ = std::make_shared<KernelObject>(program, kernel)->publish();
    }
    if (count != nullptr) *count = signatures.size();
  });
}

cl_kernel clCloneKernel(cl_kernel handle, cl_int* status) {
  return create(status, [&] {
    const auto original = KernelObject::from(handle);
    const auto clone = std::make_shared<KernelObject>(original->program, original->signature);
    clone->arguments = original->arguments;
    return clone->publish();
  });
}

cl_int clRetainKernel(cl_kernel kernel) {
  return call([&] { KernelObject::from(kernel)->retain(); });
}

cl_int clReleaseKernel(cl_kernel kernel) {
  return call([&] { KernelObject::from(kernel)->release(); });
}

cl_int clSetKernelArg(cl_kernel handle, cl_uint index, size_t size, const void* value) {
  return call([&] {
    const auto kernel = KernelObject::from(handle);
    kernel->arguments[index] = makeArgument(*kernel, parameterAt(*kernel, index), size, value);
  });
}

cl_int clGetKernelInfo(cl_kernel handle, cl_kernel_info query, size_t room, void* value, size_t* size) {
  return call([&] {
    const auto kernel = KernelObject::from(handle);
    const Answer answer(room, value, size);
    switch (query) {
      case CL_KERNEL_FUNCTION_NAME: return answer(kernel->signature.name);
      case CL_KERNEL_NUM_ARGS: return answer(static_cast<cl_uint>(kernel->arguments.size()));
      case CL_KERNEL_REFERENCE_COUNT: return answer(kernel->references());
      case CL_KERNEL_CONTEXT: return answer(kernel->context->handle());
      case CL_KERNEL_PROGRAM: return answer(kernel->program->handle());
      case CL_KERNEL_ATTRIBUTES: return answer(kernel->signature.attributes);
      default: Answer::unknown(query);
    }
  });
}

cl_int clGetKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info query, size_t room, void* value,
                          size_t* size) {
  return call([&] {
    const auto kernel = KernelObject::from(handle);
    const Parameter& parameter = parameterAt(*kernel, index);
    require(!kernel->program->source || std::ranges::any_of(kernel->program->builds, keepsArgumentInfo),
            CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "the program was built without `-cl-kernel-arg-info`");
    const Answer answer(room, value, size);
    switch (query) {
      case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return answer(addressQualifier(parameter.kind));
      case CL_KERNEL_ARG_ACCESS_QUALIFIER: return answer(accessQualifier(parameter.access));
      case CL_KERNEL_ARG_TYPE_NAME: return answer(parameter.typeName);
      case CL_KERNEL_ARG_TYPE_QUALIFIER: return answer(typeQualifier(parameter.qualifiers));
      case kScalarTypeQuery: return answer(parameter.scalarType);
      case CL_KERNEL_ARG_NAME: return answer(parameter.name);
      default: Answer::unknown(query);
    }
  });
}

cl_int clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info query, size_t room,
                                void* value, size_t* size) {
  return call([&] {
    const auto kernel = KernelObject::from(handle);
    if (device == nullptr && kernel->program->devices.size() == 1) device = kernel->program->devices.front();
    kernel->context->requireDevice(device);
    const Answer answer(room, value, size);
    switch (query) {
      case CL_KERNEL_WORK_GROUP_SIZE: return answer(kernel->maxGroupSize(device));
      case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return answer(kernel->signature.requiredSize);
      case CL_KERNEL_LOCAL_MEM_SIZE: return answer(kernel->localBytes(device));
      case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return answer(size_t{warpscope::kWarpSize});
      case CL_KERNEL_PRIVATE_MEM_SIZE: return answer(cl_ulong{loadSized(*kernel, device, {}).localBytes});
      default: Answer::unknown(query);
    }
  });
}
