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
  ThreadCall(const jit::Thread& thread, jit::Operands& operands, const ptx::Instruction& call)
      : block_(Block::of(thread)), thread_(thread), call_(call) {
    const GridRun& run = block_.worker().run();
    const auto bytesOf = [&](const ptx::Operand& operand) {
      return jit::bytesOfCallOperand(*run.launch.plan.program, operand);
    };
    const std::vector<ptx::Operand>& results = call.operands[0].parts;
    if (!results.empty()) result_.resize(bytesOf(results.front()));
    for (size_t position = results.size(); const ptx::Operand& argument : call.operands[2].parts) {
      operands.copyOut(run.code.callStride * position++, thread.index % kWarpSize,
                       arguments_.emplace_back(bytesOf(argument)));
    }
  }

  bool endedThread() const { return endedThread_; }

  uint64_t blockIndex() const override { return block_.id().index; }
  uint32_t threadIndex() const override { return thread_.index; }

  std::span<const std::byte> argumentBytes(unsigned index) const override {
    return index < arguments_.size() ? std::span(arguments_[index]) : std::span<const std::byte>();
  }
  std::span<std::byte> resultBytes() override { return result_; }

  bool read(std::span<std::byte> to, DeviceAddress from) const override {
    const std::byte* bytes = block_.regionAt(thread_, ptx::Space::Generic, from).bytesAt(from, to.size());
    if (bytes != nullptr) std::copy_n(bytes, to.size(), to.data());
    return bytes != nullptr;
  }

  bool write(DeviceAddress to, std::span<const std::byte> from) override {
    if (isGlobal(to)) return block_.worker().launch().memory.write(to, from);
    std::byte* bytes = block_.regionAt(thread_, ptx::Space::Generic, to).bytesAt(to, from.size());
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
  const jit::Thread& thread_;
  const ptx::Instruction& call_;
  std::vector<std::byte> result_;
  std::vector<std::vector<std::byte>> arguments_;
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

bool makeSystemCall(const jit::Thread& thread, jit::Operands& operands, const ptx::Instruction& call) {
  const GridRun& run = Block::of(thread).worker().run();
  const std::string& symbol = run.launch.plan.program->functions[call.operands[1].index].symbol;
  ThreadCall threadCall(thread, operands, call);
  if (const auto handler = run.systemCalls.find(symbol); handler != run.systemCalls.end()) {
    handler->second(threadCall);
  } else {
    threadCall.fail({.kind = FindingKind::Unsupported,
                     .message = fmt::format("the device function `{}` is not defined", ptx::demangle(symbol)),
                     .fix = "If it is your own, link the file that defines it, and compile both with `-rdc=true`."});
  }
  operands.copyIn(0, thread.index % kWarpSize, threadCall.resultBytes());
  return !threadCall.endedThread();
}

}  // namespace warpscope
