#include "sim/reuse_facts.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>

#include "sim/exec/site_targets.hpp"

namespace warpscope {
namespace {

std::atomic<uint64_t> kernelsSeen = 0;

/// Listeners hear nothing of textures and surfaces, and `%gridid` is new in each launch.
bool seesMoreThanMemory(const ptx::Instruction& instruction) {
  using enum ptx::Opcode;
  constexpr ptx::Opcode kOnImages[] = {Tex, Tld4, Txq, Suq, Suld, Sust};
  return std::ranges::count(kOnImages, instruction.opcode) != 0 ||
         std::ranges::any_of(instruction.operands, [](const ptx::Operand& operand) {
           return operand.is(ptx::Operand::Special) && operand.name == "%gridid";
         });
}

uint64_t withSamplesOf(const Allocation& allocation, uint64_t digest) {
  constexpr uint64_t kSamples = 12, kGoldenRatio = 0x9E3779B97F4A7C15;
  const size_t bytes = std::min(sizeof(uint64_t), allocation.size), places = allocation.size - bytes + 1;
  for (uint64_t sample = 0; sample < kSamples; ++sample) {
    // Uneven steps keep the samples from all falling on the edge of a matrix.
    const auto offset = static_cast<size_t>(static_cast<__uint128_t>(sample * kGoldenRatio) * places >> 64);
    uint64_t word = 0;
    std::memcpy(&word, allocation.bytes + offset, bytes);
    digest = (std::rotl(digest, 29) ^ word) * kGoldenRatio;
  }
  return digest;
}

}  // namespace

ReuseFacts::ReuseFacts(const ptx::KernelPlan& plan) : serial_(++kernelsSeen) {
  for (const ptx::Segment& segment : plan.segments) {
    length_ += segment.instructions.size();
    loops_ |= segment.jumpsBack || segment.ending == ptx::Segment::Ending::Call;
    if (segment.ending == ptx::Segment::Ending::Clock || std::ranges::any_of(segment.instructions, seesMoreThanMemory))
      seesOnlyMemory_ = false;
  }
  for (const ptx::Site& site : plan.sites) {
    const bool isInput = site.role != ptx::Role::Store && (mayBeGlobal(site) || site.space == ptx::Space::Constant);
    if (isInput && std::ranges::count(inputs_, site.origin) == 0) inputs_.push_back(site.origin);
  }
}

bool ReuseFacts::isCandidate(const Launch& launch) const {
  return seesOnlyMemory_ && launch.workspace == 0 && (loops_ || guessInstructions(launch) >= kFewestInstructions);
}

uint64_t ReuseFacts::guessInstructions(const Launch& launch) const {
  constexpr uint64_t kRoundsOfLoop = 32, kMostBlocks = uint64_t{1} << 24;
  return std::min(launch.grid.count(), kMostBlocks) * launch.warpsPerBlock() * length_ * (loops_ ? kRoundsOfLoop : 1);
}

uint64_t ReuseFacts::sampleInputs(const Launch& launch) const {
  uint64_t digest = 0;
  bool mayReadAnything = false;
  for (const ptx::Origin& origin : inputs_) {
    const std::optional<const Allocation*> input = allocationOf(origin, launch);
    mayReadAnything |= !input;
    if (input && *input != nullptr) digest = withSamplesOf(**input, digest);
  }
  for (size_t at = 0; mayReadAnything && at + sizeof(DeviceAddress) <= launch.parameters.size();
       at += sizeof(DeviceAddress)) {
    DeviceAddress pointer = 0;
    std::memcpy(&pointer, &launch.parameters[at], sizeof pointer);
    if (const Allocation* input = launch.memory.locate(pointer)) digest = withSamplesOf(*input, digest);
  }
  return digest;
}

}  // namespace warpscope
