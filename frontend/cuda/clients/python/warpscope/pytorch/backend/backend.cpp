// A CUDA device for PyTorch's CPU build. The parts are one unit, since PyTorch's headers take most of the time to
// build.

#include "device.hpp"
#include "operations.hpp"

using namespace warpscope::pytorch;

extern "C" {

void warpscopeInstallBackend() {
  installDevice();
  installOperations();
}

int warpscopeDeviceCount() { return deviceCount(); }
size_t warpscopeBytesInUse(int device) { return memoryUse.at(device).now; }
size_t warpscopeMostBytesInUse(int device) { return memoryUse.at(device).most; }
void warpscopeResetMostBytesInUse(int device) { memoryUse.at(device).most = memoryUse.at(device).now.load(); }

}  // extern "C"
