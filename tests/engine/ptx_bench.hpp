#pragma once

#include <string>
#include <vector>

#include "sim/gpu.hpp"

namespace warpscope::test {

/// Runs PTX on the engine directly. The kernel is `k(.param .u64 out)`, and `out` starts as zeros.
class PtxBench {
 public:
  explicit PtxBench(const GpuOptions& options = {})
      : gpu_(loadDevice("h100", WARPSCOPE_SOURCE_DIR "/sim/device/profiles"), options, memory_, builder_) {}

  std::vector<uint32_t> run(const std::string& body, Dim3 grid, Dim3 block, size_t words) {
    return runOn(std::vector<uint32_t>(words), "", body, grid, block);
  }

  /// The same with `out` starting as `result`, and with device functions.
  std::vector<uint32_t> runOn(std::vector<uint32_t> result, const std::string& functions, const std::string& body,
                              Dim3 grid, Dim3 block) {
    const auto module = gpu_.loadModule({{".version 8.3\n.target sm_90\n.address_size 64\n" + functions +
                                          ".visible .entry k(.param .u64 out) {\n" + body + "\n}"}});
    const DeviceAddress out = memory_.allocate(result.size() * sizeof(uint32_t), MemoryKind::Managed)->base;
    if (!memory_.write(out, std::as_bytes(std::span(result)))) return {};
    gpu_.launch(*module->findKernel("k"), {grid, block, 0, std::as_bytes(std::span(&out, 1))});
    const bool read = memory_.read(std::as_writable_bytes(std::span(result)), out);
    memory_.release(out);
    return read ? result : std::vector<uint32_t>();
  }

  Report report() const { return builder_.snapshot(); }

 private:
  Memory memory_{true};
  ReportBuilder builder_;
  Gpu gpu_;
};

}  // namespace warpscope::test
