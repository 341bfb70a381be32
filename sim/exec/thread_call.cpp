#include "sim/exec/thread_call.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "sim/exec/worker.hpp"

namespace warpscope {
namespace {

LaunchFault faultOf(FindingKind kind) {
  if (kind == FindingKind::Assertion) return LaunchFault::Assertion;
  return kind == FindingKind::Unsupported ? LaunchFault::Unsupported : LaunchFault::IllegalAddress;
}

class ThreadCall final : public SystemCall {
 public:
  ThreadCall(Block& block, jit::Thread& thread, const ptx::Instruction& call)
      : block_(block),
        thread_(thread),
        call_(call),
        slots_(reinterpret_cast<const jit::Argument*>(thread.request->bytes), call.operands[2].parts.size() + 1) {
    std::ranges::fill(resultBytes(), std::byte{});
  }

  bool endedThread() const { return endedThread_; }

  uint64_t blockIndex() const override { return block_.id().index; }
  uint32_t threadIndex() const override { return thread_.index; }

  std::span<const std::byte> argumentBytes(unsigned index) const override {
    return index + 1 < slots_.size() ? std::span(slots_[index + 1].bytes, slots_[index + 1].size)
                                     : std::span<std::byte>();
  }
  std::span<std::byte> resultBytes() override { return {slots_[0].bytes, slots_[0].size}; }

  bool read(std::span<std::byte> to, DeviceAddress from) const override {
    const std::byte* bytes = block_.locate(thread_, ptx::Space::Generic, from, to.size());
    if (bytes != nullptr) std::copy_n(bytes, to.size(), to.data());
    return bytes != nullptr;
  }

  bool write(DeviceAddress to, std::span<const std::byte> from) override {
    if (isGlobal(to)) return block_.worker().launch().memory.write(to, from);
    std::byte* bytes = block_.locate(thread_, ptx::Space::Generic, to, from.size());
    if (bytes != nullptr) std::ranges::copy(from, bytes);
    return bytes != nullptr;
  }

  void print(std::string_view text) override {
    if (const auto& print = block_.worker().run().hooks.print) return print(text);
    std::fwrite(text.data(), 1, text.size(), stdout);
  }

  void report(Finding finding) override {
    Worker& worker = block_.worker();
    worker.findings.add({finding.kind, &call_}, blockIndex(), 1, [&] {
      const Finding place =
          worker.launch().findingAt(finding.kind, finding.severity, call_, "", blockIndex(), threadIndex());
      finding.locations.insert(finding.locations.begin(), place.locations.begin(), place.locations.end());
      finding.kernel = place.kernel;
      finding.block = place.block;
      finding.thread = place.thread;
      return finding;
    });
  }

  void fail(Finding finding) override {
    block_.worker().run().noteFault(faultOf(finding.kind));
    report(std::move(finding));
    endedThread_ = true;
  }

 private:
  Block& block_;
  jit::Thread& thread_;
  const ptx::Instruction& call_;
  std::span<const jit::Argument> slots_;
  bool endedThread_ = false;
};

}  // namespace

std::optional<std::string> SystemCall::readString(DeviceAddress from) const {
  std::string text;
  for (std::byte next{}; read({&next, 1}, from + text.size()); text += static_cast<char>(next)) {
    if (next == std::byte{}) return text;
  }
  return std::nullopt;
}

bool makeSystemCall(Block& block, jit::Thread& thread, const ptx::Instruction& call) {
  const GridRun& run = block.worker().run();
  const std::string& symbol = run.launch.plan.program->functions[call.operands[1].index].symbol;
  ThreadCall threadCall(block, thread, call);
  if (const auto handler = run.systemCalls.find(symbol); handler != run.systemCalls.end()) {
    handler->second(threadCall);
  } else {
    threadCall.fail({.kind = FindingKind::Unsupported,
                     .message = fmt::format("the device function `{}` is not defined", ptx::demangle(symbol)),
                     .fix = "If it is your own, link the file that defines it, and compile both with `-rdc=true`."});
  }
  return !threadCall.endedThread();
}

}  // namespace warpscope
