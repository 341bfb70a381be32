#include "sim/jit/warps/warp_code.hpp"

#include <algorithm>

#include "sim/jit/native_code.hpp"
#include "sim/jit/warps/chunk_compiler.hpp"

namespace warpscope::jit {
namespace {

// In instructions. LLVM's time for one block, and for one function, grows faster than their lengths.
constexpr size_t kLongestStretch = 192, kLongestChunk = 600;

constexpr const char* kChunkName = "warp";

std::optional<std::string> obstacleIn(const ptx::KernelPlan& plan) {
  if (plan.recursive) return "it is recursive, or allocates on its stack";
  if (std::ranges::any_of(plan.segments, &ptx::Segment::isIdleLoop)) return "it has a loop in which nothing changes";
  // The lanes' local memory lies side by side, and offsets into it have 32 bits.
  if (localBytesOf(plan) > 2 * size_t{kRecursionBytes}) return "its functions have more than 2 MiB of local arrays";
  return std::nullopt;
}

std::vector<bool> findMeetingPlaces(const ptx::KernelPlan& plan) {
  std::vector<bool> places(plan.segments.size());
  for (const ptx::Segment& segment : plan.segments) {
    if (segment.meetingRank != 0) places[segment.index] = true;
    if (segment.join != ptx::kNone) places[segment.join] = true;
  }
  return places;
}

std::vector<Stretch> stretchesOf(std::span<const ptx::Segment> segments, uint32_t& entryCount) {
  std::vector<Stretch> stretches;
  for (const ptx::Segment& segment : segments) {
    uint32_t entry = WarpEntries::startOf(segment.index);
    for (std::span<const ptx::Instruction> rest = segment.instructions; !rest.empty();) {
      const size_t length = std::min(rest.size(), kLongestStretch);
      const uint32_t next = length == rest.size() ? ptx::kNone : entryCount++;
      stretches.push_back({&segment, rest.first(length), std::exchange(entry, next), next});
      rest = rest.subspan(length);
    }
  }
  return stretches;
}

/// Takes from the front of `stretches` as many as make one chunk.
std::span<const Stretch> takeChunk(std::span<const Stretch>& stretches) {
  size_t count = 0;
  for (size_t length = 0; count < stretches.size() && length < kLongestChunk; ++count) {
    length += stretches[count].instructions.size();
  }
  return std::exchange(stretches, stretches.subspan(count)).first(count);
}

LLVMValueRef declareChunk(Ir& ir) {
  LLVMTypeRef types[] = {ir.pointerType(), ir.pointerType(), ir.integerType(32)};
  LLVMValueRef native = LLVMAddFunction(ir.module(), kChunkName, LLVMFunctionType(ir.integerType(32), types, 3, 0));
  ir.addAttribute(native, "nounwind");
  return native;
}

}  // namespace

WarpCode::~WarpCode() = default;

std::variant<std::unique_ptr<WarpCode>, std::string> WarpCode::build(const ptx::KernelPlan& plan,
                                                                     const WarpServices& services,
                                                                     const CompileOptions& options) {
  if (std::optional<std::string> obstacle = obstacleIn(plan)) return *std::move(obstacle);
  std::unique_ptr<WarpCode> code(new WarpCode);
  code->cache_ = options.cache;
  code->entries = {static_cast<uint32_t>(plan.segments.size()), static_cast<uint32_t>(plan.functions.size())};
  WarpCompilation compilation{
      plan, services, code->entries, WarpLayout(plan), findMeetingPlaces(plan), callStrideOf(plan)};

  uint32_t entryCount = code->entries.firstContinuation();
  for (const ptx::FunctionPlan& function : plan.functions) {
    const FunctionFacts facts(plan, function, options);
    const std::vector<Stretch> stretches = stretchesOf(plan.segmentsOf(function), entryCount);
    code->chunkOf_.resize(entryCount);
    for (std::span<const Stretch> rest = stretches; !rest.empty();) {
      Chunk& chunk = code->chunks_.emplace_back();
      chunk.ir = std::make_unique<Ir>();
      try {
        ChunkCompiler compiler(*chunk.ir, compilation, function, facts, declareChunk(*chunk.ir));
        for (const uint32_t entry : compiler.compile(takeChunk(rest))) code->chunkOf_[entry] = &chunk;
      } catch (const UnsupportedForm&) {
        return "it has an instruction that has no form for a whole warp";
      }
    }
  }
  code->warpBytes = compilation.layout.warpBytes();
  code->workspaceBytes = compilation.layout.workspaceBytes;
  code->stepBytes = compilation.layout.stepBytes;
  code->functions_ = std::vector<std::atomic<WarpFunction>>(entryCount);
  code->groups = std::move(compilation.layout.groups);
  return code;
}

WarpFunction WarpCode::compile(uint32_t entry) {
  const std::lock_guard lock(mutex_);
  Chunk& chunk = *chunkOf_[entry];
  if (chunk.ir) {
    void* const address = loadNativeCode(*chunk.ir, LLVMGetNamedFunction(chunk.ir->module(), kChunkName), true, cache_);
    chunk.function = reinterpret_cast<WarpFunction>(address);
    chunk.ir.reset();
  }
  functions_[entry].store(chunk.function, std::memory_order_release);
  return chunk.function;
}

}  // namespace warpscope::jit
