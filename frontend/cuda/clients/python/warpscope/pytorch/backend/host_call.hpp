#pragma once

// The simulated GPU's memory is really the host's, so a CPU kernel can work on a device's tensor where it lies.

#include <ATen/core/Tensor.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <c10/core/CPUAllocator.h>

#include <cstring>
#include <vector>

#include "device.hpp"

extern "C" {
void* warpscopeBytesOf(const void* pointer);
void warpscopeNoteUse(const void* first, size_t runBytes, size_t axes, const int64_t* extents, const int64_t* steps,
                      int writes);
}

namespace warpscope::pytorch {

/// Tells the check for unwritten values which bytes the host reads or writes.
inline void noteUse(const at::Tensor& tensor, bool writes) {
  if (tensor.numel() == 0) return;
  std::vector<std::pair<int64_t, int64_t>> axes;
  for (int64_t axis = 0; axis < tensor.dim(); ++axis) {
    if (tensor.stride(axis) != 0) axes.emplace_back(tensor.stride(axis) * tensor.element_size(), tensor.size(axis));
  }
  std::ranges::sort(axes);
  int64_t runBytes = tensor.element_size();
  std::vector<int64_t> extents, steps;
  for (const auto& [step, extent] : axes) {
    if (step == runBytes) {
      runBytes *= extent;
    } else {
      extents.push_back(extent);
      steps.push_back(step);
    }
  }
  warpscopeNoteUse(tensor.const_data_ptr(), runBytes, extents.size(), extents.data(), steps.data(), writes ? 1 : 0);
}

/// One operation's tensors, as the CPU's kernel sees them and as the program does.
class HostCall {
 public:
  enum class Use { Read, Write, View };

  /// Gives an argument with a CPU tensor for each of the device's, on the same bytes.
  c10::IValue toHost(const c10::IValue& value, Use use) {
    if (value.isDevice() && value.toDevice().is_cuda()) return c10::Device(c10::kCPU);
    if (value.isStorage()) return storageOnHost(value.toStorage());
    // Only indices come in lists of optional tensors, and they may be on the host.
    const bool mayBeOnHost = value.isOptionalTensorList();
    return withEachTensor(value, [&](const at::Tensor& tensor) {
      if (!tensor.is_cuda()) {
        TORCH_CHECK(mayBeOnHost || (tensor.dim() == 0 && use != Use::Write),
                    "Expected all tensors to be on the same device, but found at least two devices, cuda:",
                    int{currentDevice}, " and ", tensor.device(), "!");
        return tensor;
      }
      TORCH_CHECK(tensor.device().index() == currentDevice,
                  "Expected all tensors to be on the same device, but found at least two devices, cuda:",
                  int{currentDevice}, " and ", tensor.device(), "!");
      if (use != Use::View && !std::exchange(hasWaited_, true)) check(cudaStreamSynchronize(currentStream()));
      if (use == Use::Read) noteUse(tensor, false);
      for (Lent& lent : tensors_) {
        if (!lent.onDevice.is_same(tensor)) continue;
        lent.isWritten |= use == Use::Write;
        return lent.onHost;
      }
      const at::Tensor alias = sameShapeOn(storageOnHost(tensor.storage()), tensor, c10::DispatchKey::CPU);
      return tensors_.emplace_back(Lent{tensor, alias, use == Use::Write}).onHost;
    });
  }

  /// The kernel may have resized its outputs, or given them another storage.
  void finishWrites(bool hasFilled) {
    for (const Lent& lent : tensors_) {
      if (!lent.isWritten) continue;
      c10::TensorImpl& target = *lent.onDevice.unsafeGetTensorImpl();
      const c10::Storage storage = storageOnDevice(lent.onHost.storage());
      if (!target.storage().is_alias_of(storage)) target.set_storage_keep_dtype(storage);
      if (target.sizes() != lent.onHost.sizes() || target.strides() != lent.onHost.strides() ||
          target.storage_offset() != lent.onHost.storage_offset())
        target.set_sizes_and_strides(lent.onHost.sizes(), lent.onHost.strides(), lent.onHost.storage_offset());
      if (hasFilled) noteUse(lent.onDevice, true);
    }
  }

  c10::IValue toDevice(const c10::IValue& result) {
    return withEachTensor(result, [&](const at::Tensor& tensor) {
      for (const Lent& lent : tensors_) {
        if (lent.onHost.is_same(tensor)) return lent.onDevice;
      }
      TORCH_CHECK_NOT_IMPLEMENTED(tensor.layout() == c10::kStrided && !tensor.is_quantized(),
                                  "warpscope's CUDA device has no sparse or quantized tensors");
      return sameShapeOn(storageOnDevice(tensor.storage()), tensor, c10::DispatchKey::CUDA);
    });
  }

  /// Gives a tensor or a list with `change` applied to each tensor that is defined. Other values stay as they are.
  template <typename Change>
  static c10::IValue withEachTensor(const c10::IValue& value, const Change& change) {
    if (value.isTensor()) return value.toTensor().defined() ? c10::IValue(change(value.toTensor())) : value;
    if (!value.isTensorList() && !value.isOptionalTensorList()) return value;
    c10::impl::GenericList changed(value.toList().elementType());
    for (const c10::IValue& element : value.toListRef()) changed.push_back(withEachTensor(element, change));
    return changed;
  }

 private:
  struct Lent {
    at::Tensor onDevice, onHost;
    bool isWritten;
  };
  struct Twins {
    c10::Storage onDevice, onHost;
  };

  static at::Tensor sameShapeOn(c10::Storage storage, const at::Tensor& like, c10::DispatchKey key) {
    at::Tensor made =
        at::detail::make_tensor<c10::TensorImpl>(std::move(storage), c10::DispatchKeySet(key), like.dtype());
    made.unsafeGetTensorImpl()->set_sizes_and_strides(like.sizes(), like.strides(), like.storage_offset());
    made._set_conj(like.is_conj());
    made._set_neg(like.is_neg());
    return made;
  }

  static void* bytesOf(const c10::Storage& storage) {
    void* const bytes = warpscopeBytesOf(storage.data());
    TORCH_CHECK(bytes != nullptr || storage.nbytes() == 0, "CUDA error: a tensor's data is not in device memory");
    return bytes;
  }

  c10::Storage storageOnHost(const c10::Storage& storage) {
    TORCH_CHECK(storage.device().is_cuda(), "Expected a storage on a CUDA device, but it is on ", storage.device());
    for (const Twins& twins : storages_) {
      if (twins.onDevice.is_alias_of(storage)) return twins.onHost;
    }
    const c10::Storage alias({}, storage.nbytes(), {bytesOf(storage), c10::kCPU}, c10::GetCPUAllocator(),
                             storage.resizable());
    return storages_.emplace_back(Twins{storage, alias}).onHost;
  }

  /// Bytes that the kernel has allocated are moved into device memory.
  c10::Storage storageOnDevice(const c10::Storage& storage) {
    auto twins = std::ranges::find_if(storages_, [&](const Twins& known) { return known.onHost.is_alias_of(storage); });
    if (twins == storages_.end()) twins = storages_.insert(twins, {{{}, 0, deviceAllocator, true}, storage});
    const c10::Storage& onDevice = twins->onDevice;
    if (storage.nbytes() != onDevice.nbytes()) {
      onDevice.set_data_ptr_noswap(deviceAllocator->allocate(storage.nbytes()));
      onDevice.set_nbytes(storage.nbytes());
      std::memcpy(bytesOf(onDevice), storage.data(), storage.nbytes());
      warpscopeNoteUse(onDevice.data(), storage.nbytes(), 0, nullptr, nullptr, 1);
    }
    return onDevice;
  }

  std::vector<Lent> tensors_;
  std::vector<Twins> storages_;
  bool hasWaited_ = false;
};

}  // namespace warpscope::pytorch
