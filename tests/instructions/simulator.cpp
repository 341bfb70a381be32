#include "tests/instructions/simulator.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "sim/gpu.hpp"
#include "tests/instructions/harness/batch.hpp"
#include "tests/instructions/harness/inputs.hpp"

namespace warpscope::test {
namespace {

class Simulator {
 public:
  explicit Simulator(Executor executor) : executor_(executor) {}

  void run(const std::string& ptx, std::span<const uint64_t> inputs, std::span<uint64_t> outputs) {
    const std::unique_ptr<Module> module = gpu_.loadModule({.ptx = {ptx}});
    const DeviceAddress addresses[] = {memory_.allocate(inputs.size_bytes(), MemoryKind::Device)->base,
                                       memory_.allocate(outputs.size_bytes(), MemoryKind::Device)->base};
    REQUIRE(memory_.write(addresses[0], std::as_bytes(inputs)));
    gpu_.launch(*module->findKernel(kKernelName), {.grid = {kCases / kThreadsPerBlock},
                                                   .block = {kThreadsPerBlock},
                                                   .parameters = std::as_bytes(std::span(addresses))});
    REQUIRE(memory_.read(std::as_writable_bytes(outputs), addresses[1]));
    for (const DeviceAddress address : addresses) memory_.release(address);
    const Report report = report_.snapshot();
    const KernelReport& kernel = report.kernels.at(0);
    CHECK_MESSAGE(kernel.executor == (needsUnboundedStack(ptx) ? Executor::Threads : executor_), kernel.executorReason);
    for (const Finding& finding : report.findings) CHECK_MESSAGE(finding.severity != Severity::Error, finding.message);
    report_.clear();
  }

 private:
  Executor executor_;
  Memory memory_{false};
  ReportBuilder report_;
  Gpu gpu_{loadDevice("h100", WARPSCOPE_SOURCE_DIR "/sim/device/profiles"),
           {.analysis = AnalysisLevel::Off, .executor = executor_, .jobs = 1},
           memory_,
           report_};
};

}  // namespace

void simulate(const Recording& recording, Executor executor,
              const std::function<void(const RecordedForm&, std::span<const uint64_t>)>& take) {
  REQUIRE_FALSE(recording.forms.empty());
  Simulator simulator(executor);
  runForms(recording.texts(), std::bind_front(&Simulator::run, &simulator),
           [&](size_t index, std::span<const uint64_t> results) { take(recording.forms[index], results); });
}

void Differences::add(size_t index, uint64_t ours, uint64_t wanted) {
  constexpr size_t kMostShown = 4;
  if (++count_ > kMostShown) return;
  text_ += fmt::format("\n  result {} of case {}:{} gave {:x}, not {:x}", index / kCases, index % kCases,
                       describeInputs(form_, index % kCases), ours, wanted);
}

void Differences::checkNone() const { CHECK_MESSAGE(count_ == 0, form_, text_); }

}  // namespace warpscope::test
