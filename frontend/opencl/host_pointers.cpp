#include "frontend/opencl/host_pointers.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "frontend/opencl/boxes.hpp"

namespace warpscope::opencl {
namespace {

std::set<HostPointer*> hostPointersInUse;

void reportAllUnreadResults(bool programEnded) {
  const std::unique_lock lock(Session::instance().callMutex(), std::try_to_lock);
  if (!programEnded || !lock) return;
  for (HostPointer* pointer : hostPointersInUse) pointer->reportUnreadResults();
}

}  // namespace

HostPointer::HostPointer(void* pointer, Memory::Handle allocation)
    : bytes_(static_cast<std::byte*>(pointer),
             withinHostBuffer(onHost(pointer), {allocation->size, 1, 1}, HostUse::Keep)[0]),
      allocation_(std::move(allocation)) {
  static std::once_flag once;
  std::call_once(once, [] { Session::instance().onReport(reportAllUnreadResults); });
  hostPointersInUse.insert(this);
}

HostPointer::~HostPointer() { hostPointersInUse.erase(this); }

std::span<std::byte> HostPointer::part(size_t offset, size_t size) const {
  const std::span<std::byte> rest = bytes_.subspan(std::min(offset, bytes_.size()));
  return rest.first(std::min(size, rest.size()));
}

void HostPointer::upload(size_t device) {
  if (std::exchange(isUploaded_, true)) return;
  require(isMapped(reinterpret_cast<uint64_t>(bytes_.data()), bytes_.size()), CL_INVALID_HOST_PTR,
          "the memory that the object was created with, under CL_MEM_USE_HOST_PTR, is gone");
  copyToDevice(0, bytes_.size());
  timeline().waitUntil(chargeCopy(device, 0, CopyDirection::HostToDevice, bytes_.size(), false));
}

void HostPointer::copyToHost(size_t offset, size_t size) {
  wasRead_ = true;
  const std::span<std::byte> to = part(offset, size);
  const std::span<const std::byte> from(allocation_->bytes + offset, to.size());
  // The program's memory may be constant.
  if (!std::ranges::equal(from, to)) std::ranges::copy(from, to.begin());
}

void HostPointer::copyToDevice(size_t offset, size_t size) const {
  [[maybe_unused]] const bool fits = memory().write(allocation_->base + offset, part(offset, size));
}

size_t HostPointer::contentHash() const {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(allocation_->bytes), allocation_->size});
}

void HostPointer::noteKernel() {
  if (!wasRead_ && !hashBeforeKernels_) hashBeforeKernels_ = contentHash();
}

void HostPointer::noteWrite() { hashBeforeKernels_.reset(); }

void HostPointer::reportUnreadResults() {
  if (std::exchange(wasRead_, true) || !hashBeforeKernels_ || *hashBeforeKernels_ == contentHash()) return;
  Session::instance().addHostFinding(
      {.kind = FindingKind::ApiError,
       .severity = Severity::Warning,
       .message = "a kernel changed this CL_MEM_USE_HOST_PTR object, but the program never maps or reads it",
       .notes = {"a card works on a copy, so the memory at `host_ptr` still holds what it held before"},
       .fix = "Call `clEnqueueMapBuffer` or `clEnqueueReadBuffer` before the host uses the results."},
      allocation_->allocatedAt, "created here");
}

}  // namespace warpscope::opencl
