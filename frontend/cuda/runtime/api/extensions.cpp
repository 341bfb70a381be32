// warpscope's own additions to the runtime, for its headers and for tests that run inside the program.

#include "frontend/cuda/runtime/operations.hpp"
#include "frontend/session/unwritten_bytes.hpp"
#include "report/json.hpp"

namespace warpscope::cuda {
extern "C" {

void __warpscopeNoteLegacy(const char* name, const char* replacement) {
  noteLegacy(name, replacement, __builtin_return_address(0));
}

/// The JSON report of everything since the last call, which then no longer counts towards the exit status.
/// The text lasts until this thread calls again.
const char* warpscopeTakeReport() {
  thread_local std::string json;
  handResultsToTest();
  json = toJson(session().takeReport());
  return json.c_str();
}

/// Lets the program go on after a fault, with its allocations as they are.
void warpscopeClearErrors() {
  runtime().notes.reportUnretrievedLaunches();
  serveDespiteFault([] {
    for (Device& device : runtime().devices) {
      drain(device);
      device.fault = cudaSuccess;
      device.faultSeen = false;
    }
  });
  retrieveLastError(true);
}

/// Resets every device, and forgets the report so far.
void warpscopeReset() {
  serveDespiteFault([] {
    for (Device* device : devicesInView()) resetDevice(*device);
  });
  retrieveLastError(true);
  session().takeReport();
}

}  // extern "C"
}  // namespace warpscope::cuda
