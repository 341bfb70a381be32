// The table through which the loader calls this platform.

#include "frontend/opencl/objects.hpp"

// clang-format off
#define SUPPORTED_CALLS(X) \
  X(clBuildProgram) X(clCloneKernel) X(clCompileProgram) X(clCreateBuffer) X(clCreateBufferWithProperties) \
  X(clCreateCommandQueue) X(clCreateCommandQueueWithProperties) X(clCreateContext) X(clCreateContextFromType) \
  X(clCreateImage) X(clCreateImage2D) X(clCreateImage3D) X(clCreateImageWithProperties) X(clCreateKernel) \
  X(clCreateKernelsInProgram) X(clCreateProgramWithBinary) X(clCreateProgramWithBuiltInKernels) \
  X(clCreateProgramWithSource) X(clCreateSampler) X(clCreateSamplerWithProperties) X(clCreateSubBuffer) \
  X(clCreateSubDevices) X(clCreateUserEvent) X(clEnqueueBarrier) X(clEnqueueBarrierWithWaitList) \
  X(clEnqueueCopyBuffer) X(clEnqueueCopyBufferRect) X(clEnqueueCopyBufferToImage) X(clEnqueueCopyImage) \
  X(clEnqueueCopyImageToBuffer) X(clEnqueueFillBuffer) X(clEnqueueFillImage) X(clEnqueueMapBuffer) \
  X(clEnqueueMapImage) X(clEnqueueMarker) X(clEnqueueMarkerWithWaitList) X(clEnqueueMigrateMemObjects) \
  X(clEnqueueNDRangeKernel) X(clEnqueueReadBuffer) X(clEnqueueReadBufferRect) X(clEnqueueReadImage) X(clEnqueueTask) \
  X(clEnqueueUnmapMemObject) X(clEnqueueWaitForEvents) X(clEnqueueWriteBuffer) X(clEnqueueWriteBufferRect) \
  X(clEnqueueWriteImage) X(clFinish) X(clFlush) X(clGetCommandQueueInfo) X(clGetContextInfo) X(clGetDeviceIDs) \
  X(clGetDeviceInfo) X(clGetEventInfo) X(clGetEventProfilingInfo) X(clGetExtensionFunctionAddress) \
  X(clGetExtensionFunctionAddressForPlatform) X(clGetImageInfo) X(clGetKernelArgInfo) X(clGetKernelInfo) \
  X(clGetKernelWorkGroupInfo) X(clGetMemObjectInfo) X(clGetPlatformIDs) X(clGetPlatformInfo) \
  X(clGetProgramBuildInfo) X(clGetProgramInfo) X(clGetSamplerInfo) X(clGetSupportedImageFormats) X(clLinkProgram) \
  X(clReleaseCommandQueue) X(clReleaseContext) X(clReleaseDevice) X(clReleaseEvent) X(clReleaseKernel) \
  X(clReleaseMemObject) X(clReleaseProgram) X(clReleaseSampler) X(clRetainCommandQueue) X(clRetainContext) \
  X(clRetainDevice) X(clRetainEvent) X(clRetainKernel) X(clRetainMemObject) X(clRetainProgram) X(clRetainSampler) \
  X(clSetCommandQueueProperty) X(clSetContextDestructorCallback) X(clSetEventCallback) X(clSetKernelArg) \
  X(clSetMemObjectDestructorCallback) X(clSetUserEventStatus) X(clUnloadCompiler) X(clUnloadPlatformCompiler) \
  X(clWaitForEvents)

/// Those of later versions, of extensions and of OpenGL. They can be linked and called, and fail with a warning.
#define REFUSED_CALLS(X) \
  X(clCreateEventFromEGLSyncKHR) X(clCreateEventFromGLsyncKHR) X(clCreateFromEGLImageKHR) X(clCreateFromGLBuffer) \
  X(clCreateFromGLRenderbuffer) X(clCreateFromGLTexture) X(clCreateFromGLTexture2D) X(clCreateFromGLTexture3D) \
  X(clCreatePipe) X(clCreateProgramWithIL) X(clCreateSubDevicesEXT) X(clEnqueueAcquireEGLObjectsKHR) \
  X(clEnqueueAcquireGLObjects) X(clEnqueueNativeKernel) X(clEnqueueReleaseEGLObjectsKHR) \
  X(clEnqueueReleaseGLObjects) X(clEnqueueSVMFree) X(clEnqueueSVMMap) X(clEnqueueSVMMemFill) X(clEnqueueSVMMemcpy) \
  X(clEnqueueSVMMigrateMem) X(clEnqueueSVMUnmap) X(clGetDeviceAndHostTimer) X(clGetGLContextInfoKHR) \
  X(clGetGLObjectInfo) X(clGetGLTextureInfo) X(clGetHostTimer) X(clGetKernelSubGroupInfo) \
  X(clGetKernelSubGroupInfoKHR) X(clGetPipeInfo) X(clReleaseDeviceEXT) X(clRetainDeviceEXT) X(clSVMAlloc) \
  X(clSVMFree) X(clSetDefaultDeviceCommandQueue) X(clSetKernelArgSVMPointer) X(clSetKernelExecInfo) \
  X(clSetProgramReleaseCallback) X(clSetProgramSpecializationConstant)
// clang-format on

namespace warpscope::opencl {
namespace {

template <typename... Parameters>
void setStatus(cl_int code, Parameters... arguments) {
  const auto set = [&](auto argument) {
    if constexpr (std::is_same_v<decltype(argument), cl_int*>) {
      if (argument != nullptr) *argument = code;
    }
  };
  (set(arguments), ...);
}

template <const char* kName, typename Result, typename... Parameters>
Result refuse(Parameters... arguments) {
  const cl_int code =
      call([] { fail(CL_INVALID_OPERATION, "this OpenCL 1.2 device does not have that feature"); }, kName);
  setStatus(code, arguments...);
  if constexpr (std::is_same_v<Result, cl_int>) return code;
  return Result();
}

template <const char* kName, typename Result, typename... Parameters>
constexpr auto refusalLike(Result (* /*call*/)(Parameters...)) {
  return &refuse<kName, Result, Parameters...>;
}

}  // namespace

// A resolver defines the exported function with the type that the headers give it.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared here.
#define DEFINE(name)                                                \
  constexpr char k##name[] = #name;                                 \
  extern "C" decltype(cl_icd_dispatch::name) refusalOf##name() {    \
    return refusalLike<k##name>(decltype(cl_icd_dispatch::name){}); \
  }                                                                 \
  extern "C" std::remove_pointer_t<decltype(cl_icd_dispatch::name)> name __attribute__((ifunc("refusalOf" #name)));
// NOLINTEND(bugprone-macro-parentheses)
REFUSED_CALLS(DEFINE)
#undef DEFINE

const cl_icd_dispatch& dispatchTable() {
  static const cl_icd_dispatch kTable = [] {
    cl_icd_dispatch table{};
#define SUPPORT(name) table.name = ::name;
#define REFUSE(name) table.name = refusalOf##name();
    SUPPORTED_CALLS(SUPPORT)
    REFUSED_CALLS(REFUSE)
#undef REFUSE
#undef SUPPORT
    return table;
  }();
  return kTable;
}

}  // namespace warpscope::opencl
