#include <utility>

#include "frontend/cuda/runtime/call.hpp"

namespace warpscope::cuda {
namespace {

constexpr const char* kUnrecognized = "unrecognized error code";

/// Programs print and compare the common ones, so those are what a card's runtime answers.
constexpr std::pair<cudaError_t, const char*> kDescriptions[] = {
    {cudaSuccess, "no error"},
    {cudaErrorInvalidValue, "invalid argument"},
    {cudaErrorMemoryAllocation, "out of memory"},
    {cudaErrorInitializationError, "initialization error"},
    {cudaErrorCudartUnloading, "the runtime is shutting down"},
    {cudaErrorProfilerDisabled, "the profiler is off for this run"},
    {cudaErrorProfilerNotInitialized, "the profiler was not set up"},
    {cudaErrorProfilerAlreadyStarted, "the profiler is running already"},
    {cudaErrorProfilerAlreadyStopped, "the profiler has stopped already"},
    {cudaErrorInvalidConfiguration, "invalid configuration argument"},
    {cudaErrorInvalidPitchValue, "invalid pitch argument"},
    {cudaErrorInvalidSymbol, "invalid device symbol"},
    {cudaErrorInvalidHostPointer, "a host pointer is not valid"},
    {cudaErrorInvalidDevicePointer, "a device pointer is not valid"},
    {cudaErrorInvalidTexture, "invalid texture reference"},
    {cudaErrorInvalidTextureBinding, "the texture is not bound to usable memory"},
    {cudaErrorInvalidChannelDescriptor, "invalid channel descriptor"},
    {cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"},
    {cudaErrorAddressOfConstant, "the address of a constant variable was taken"},
    {cudaErrorTextureFetchFailed, "a texture could not be read"},
    {cudaErrorTextureNotBound, "the texture is bound to nothing"},
    {cudaErrorSynchronizationError, "a wait was used wrongly"},
    {cudaErrorInvalidFilterSetting, "linear filtering not supported for non-float type"},
    {cudaErrorInvalidNormSetting, "read as normalized float not supported for data type"},
    {cudaErrorMixedDeviceExecution, "real and emulated devices were mixed"},
    {cudaErrorNotYetImplemented, "the feature does not exist yet"},
    {cudaErrorMemoryValueTooLarge, "a size or pointer does not fit in 32 bits"},
    {cudaErrorStubLibrary, "the driver that was loaded is only a stub for linking"},
    {cudaErrorInsufficientDriver, "CUDA driver version is insufficient for CUDA runtime version"},
    {cudaErrorCallRequiresNewerDriver, "this call needs a newer driver"},
    {cudaErrorInvalidSurface, "the surface is not valid"},
    {cudaErrorDuplicateVariableName, "two global variables have the same name"},
    {cudaErrorDuplicateTextureName, "two textures have the same name"},
    {cudaErrorDuplicateSurfaceName, "two surfaces have the same name"},
    {cudaErrorDevicesUnavailable, "every device is busy or cannot be used"},
    {cudaErrorIncompatibleDriverContext, "the current context cannot be used by this runtime"},
    {cudaErrorMissingConfiguration, "__global__ function call is not configured"},
    {cudaErrorPriorLaunchFailure, "an earlier launch failed"},
    {cudaErrorLaunchMaxDepthExceeded, "child grids are nested too deeply"},
    {cudaErrorLaunchFileScopedTex, "a child grid cannot use a texture reference"},
    {cudaErrorLaunchFileScopedSurf, "a child grid cannot use a surface reference"},
    {cudaErrorSyncDepthExceeded, "a grid waits for its children at too great a depth"},
    {cudaErrorLaunchPendingCountExceeded, "too many child grids are waiting to run"},
    {cudaErrorInvalidDeviceFunction, "invalid device function"},
    {cudaErrorNoDevice, "no CUDA-capable device is detected"},
    {cudaErrorInvalidDevice, "invalid device ordinal"},
    {cudaErrorDeviceNotLicensed, "the device has no valid licence"},
    {cudaErrorSoftwareValidityNotEstablished, "the driver's self-test failed"},
    {cudaErrorStartupFailure, "the runtime could not start"},
    {cudaErrorInvalidKernelImage, "device kernel image is invalid"},
    {cudaErrorDeviceUninitialized, "invalid device context"},
    {cudaErrorMapBufferObjectFailed, "the buffer could not be mapped"},
    {cudaErrorUnmapBufferObjectFailed, "the buffer could not be unmapped"},
    {cudaErrorArrayIsMapped, "the array is still mapped"},
    {cudaErrorAlreadyMapped, "the resource is mapped already"},
    {cudaErrorNoKernelImageForDevice, "no kernel image is available for execution on the device"},
    {cudaErrorAlreadyAcquired, "the resource was acquired already"},
    {cudaErrorNotMapped, "the resource is not mapped"},
    {cudaErrorNotMappedAsArray, "the resource was not mapped as an array"},
    {cudaErrorNotMappedAsPointer, "the resource was not mapped as a pointer"},
    {cudaErrorECCUncorrectable, "the device's memory had an error that ECC could not correct"},
    {cudaErrorUnsupportedLimit, "limit is not supported on this architecture"},
    {cudaErrorDeviceAlreadyInUse, "another thread has sole use of the device"},
    {cudaErrorPeerAccessUnsupported, "peer access is not supported between these two devices"},
    {cudaErrorInvalidPtx, "a PTX JIT compilation failed"},
    {cudaErrorInvalidGraphicsContext, "the graphics context is not valid"},
    {cudaErrorNvlinkUncorrectable, "NVLink had an error that could not be corrected"},
    {cudaErrorJitCompilerNotFound, "the library that compiles PTX is missing"},
    {cudaErrorUnsupportedPtxVersion, "the PTX is newer than this driver can compile"},
    {cudaErrorJitCompilationDisabled, "compiling PTX at run time is turned off"},
    {cudaErrorUnsupportedExecAffinity, "the device does not have that execution affinity"},
    {cudaErrorUnsupportedDevSideSync, "a kernel cannot wait for its children on this device"},
    {cudaErrorContained, "a device error was contained, and the process must be restarted"},
    {cudaErrorInvalidSource, "the kernel's source is not valid"},
    {cudaErrorFileNotFound, "file not found"},
    {cudaErrorSharedObjectSymbolNotFound, "a symbol of a shared library could not be found"},
    {cudaErrorSharedObjectInitFailed, "a shared library could not be started"},
    {cudaErrorOperatingSystem, "a call of the operating system failed"},
    {cudaErrorInvalidResourceHandle, "invalid resource handle"},
    {cudaErrorIllegalState, "the operation cannot be performed in the present state"},
    {cudaErrorLossyQuery, "the answer would leave out information"},
    {cudaErrorSymbolNotFound, "named symbol not found"},
    {cudaErrorNotReady, "device not ready"},
    {cudaErrorIllegalAddress, "an illegal memory access was encountered"},
    {cudaErrorLaunchOutOfResources, "too many resources requested for launch"},
    {cudaErrorLaunchTimeout, "the launch timed out and was terminated"},
    {cudaErrorLaunchIncompatibleTexturing, "the launch uses textures in a way that it may not"},
    {cudaErrorPeerAccessAlreadyEnabled, "peer access is already enabled"},
    {cudaErrorPeerAccessNotEnabled, "peer access has not been enabled"},
    {cudaErrorSetOnActiveProcess, "the setting cannot change once the device is in use"},
    {cudaErrorContextIsDestroyed, "context is destroyed"},
    {cudaErrorAssert, "device-side assert triggered"},
    {cudaErrorTooManyPeers, "the device has no room for another peer"},
    {cudaErrorHostMemoryAlreadyRegistered, "part or all of the requested memory range is already mapped"},
    {cudaErrorHostMemoryNotRegistered, "pointer does not correspond to a registered memory region"},
    {cudaErrorHardwareStackError, "a kernel's call stack overflowed or was damaged"},
    {cudaErrorIllegalInstruction, "an illegal instruction was encountered"},
    {cudaErrorMisalignedAddress, "misaligned address"},
    {cudaErrorInvalidAddressSpace, "an instruction was used on the wrong kind of memory"},
    {cudaErrorInvalidPc, "a kernel jumped to an address that holds no code"},
    {cudaErrorLaunchFailure, "unspecified launch failure"},
    {cudaErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"},
    {cudaErrorTensorMemoryLeak, "a kernel ended without freeing its tensor memory"},
    {cudaErrorNotPermitted, "operation not permitted"},
    {cudaErrorNotSupported, "operation not supported"},
    {cudaErrorSystemNotReady, "the system is not ready to use the device yet"},
    {cudaErrorSystemDriverMismatch, "the display driver and the CUDA driver do not match"},
    {cudaErrorCompatNotSupportedOnDevice, "the device does not support forward compatibility"},
    {cudaErrorMpsConnectionFailed, "the MPS server could not be reached"},
    {cudaErrorMpsRpcFailure, "a request to the MPS server failed"},
    {cudaErrorMpsServerNotReady, "the MPS server is not taking requests yet"},
    {cudaErrorMpsMaxClientsReached, "the MPS server has no room for another client"},
    {cudaErrorMpsMaxConnectionsReached, "the MPS server has no room for another connection"},
    {cudaErrorMpsClientTerminated, "the MPS server ended this client"},
    {cudaErrorCdpNotSupported, "kernels cannot launch kernels in this configuration"},
    {cudaErrorCdpVersionMismatch, "two versions of dynamic parallelism were mixed"},
    {cudaErrorStreamCaptureUnsupported, "operation not permitted when stream is capturing"},
    {cudaErrorStreamCaptureInvalidated, "operation failed due to a previous error during capture"},
    {cudaErrorStreamCaptureMerge, "operation would result in a merge of separate capture sequences"},
    {cudaErrorStreamCaptureUnmatched, "capture was not ended in the same stream as it began"},
    {cudaErrorStreamCaptureUnjoined, "capturing stream has unjoined work"},
    {cudaErrorStreamCaptureIsolation, "dependency created on uncaptured work in another stream"},
    {cudaErrorStreamCaptureImplicit, "operation would make the legacy stream depend on a capturing blocking stream"},
    {cudaErrorCapturedEvent, "operation not permitted on an event last recorded in a capturing stream"},
    {cudaErrorStreamCaptureWrongThread, "attempt to terminate a thread-local capture sequence from another thread"},
    {cudaErrorTimeout, "the wait ran out of time"},
    {cudaErrorGraphExecUpdateFailure,
     "the graph update was not performed because it included changes which violated constraints specific to "
     "instantiated graph update"},
    {cudaErrorExternalDevice, "a device outside CUDA reported an error"},
    {cudaErrorInvalidClusterSize, "the cluster size does not suit the launch"},
    {cudaErrorFunctionNotLoaded, "the function has not been loaded"},
    {cudaErrorInvalidResourceType, "a resource is of the wrong type for this call"},
    {cudaErrorInvalidResourceConfiguration, "the resources given are too few or do not apply"},
    {cudaErrorUnknown, "unknown error"},
    {cudaErrorApiFailureBase, "the driver failed in a way that the runtime does not know"},
};

}  // namespace

const char* describeError(cudaError_t error) {
  for (const auto& [code, description] : kDescriptions) {
    if (code == error) return description;
  }
  return nullptr;
}

extern "C" {

cudaError_t cudaGetLastError() { return retrieveLastError(true); }

cudaError_t cudaPeekAtLastError() { return retrieveLastError(false); }

const char* cudaGetErrorName(cudaError_t error) {
  switch (error) {
#define WARPSCOPE_ERROR(name, value) \
  case name: return #name;
#include <warpscope_host/errors.inc>
#undef WARPSCOPE_ERROR
  }
  return kUnrecognized;
}

const char* cudaGetErrorString(cudaError_t error) {
  const char* description = describeError(error);
  return description ? description : kUnrecognized;
}

}  // extern "C"
}  // namespace warpscope::cuda
