#pragma once

#include "frontend/cuda/clients/mpi/library.hpp"
#include "frontend/cuda/runtime/call.hpp"
#include "sim/streams/command.hpp"

namespace warpscope::cuda::mpi {

/// The buffers of one call of MPI. The library is given the host's bytes behind each that lies on the device.
///
/// MPI knows no streams, so the call is a command that follows only what the host has waited for.
class Exchange {
 public:
  /// The default argument describes the caller.
  explicit Exchange(Handle communicator, Call call = {__builtin_FUNCTION(), __builtin_return_address(0)})
      : communicator_(communicator), call_(call) {}

  /// There are none where the call ignores a buffer on this rank.
  using Runs = std::vector<Run>;
  void* reads(const void* buffer, const Runs& runs, Handle type) { return use(buffer, runs, type, streams::kReads); }
  void* writes(void* buffer, const Runs& runs, Handle type) { return use(buffer, runs, type, streams::kWrites); }

  /// Makes the library's call of the same name, which ends before it returns.
  template <typename... Arguments>
  int perform(Arguments... arguments) {
    const streams::CommandPtr command = issue();
    const int result = callLibrary(call_.name, arguments...);
    await(command, call_);
    return result;
  }

  /// The same for a call that goes on until its request, which is the library's last argument, is complete.
  template <typename... Arguments>
  int start(void* request, Arguments... arguments) {
    streams::CommandPtr command = issue();
    const int result = callLibrary(call_.name, arguments..., request);
    if (command) keep(request, command);
    return result;
  }

  /// For a call that may complete some of `requests`.
  static int complete(const void* requests, int count, const std::function<int()>& perform, Call call);

 private:
  struct Buffer {
    Memory::Handle allocation;
    uint64_t address;
    std::vector<Stretch> stretches;
    streams::Manner manner;
  };

  void reportOverrun(const Allocation& allocation, uint64_t begin, uint64_t end, streams::Manner manner) const;
  void* use(const void* buffer, const Runs& runs, Handle type, streams::Manner manner);
  streams::CommandPtr issue();
  static void keep(const void* request, const streams::CommandPtr& command);
  static void await(const streams::CommandPtr& command, Call call);

  Handle communicator_;
  Call call_;
  std::vector<Buffer> buffers_;
};

}  // namespace warpscope::cuda::mpi
