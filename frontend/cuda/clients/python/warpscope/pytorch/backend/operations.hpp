#pragma once

// PyTorch's operations on the device. Those that are written in terms of others need nothing from us.

#include <ATen/EmptyTensor.h>
#include <ATen/core/LegacyTypeDispatch.h>
#include <torch/library.h>

#include <map>
#include <string_view>

#include "host_call.hpp"

namespace warpscope::pytorch {

inline bool isNarrow(c10::ScalarType type) { return type == c10::kHalf || type == c10::kBFloat16; }

/// A card sums halves in single precision, and some CPU kernels do not, or are very slow at it. These are given floats,
/// and this many of their results are made halves again.
inline size_t narrowResultsOf(const c10::OperatorName& name) {
  static const std::map<std::string_view, size_t> kWidened{{"aten::mm", 1},
                                                           {"aten::bmm", 1},
                                                           {"aten::addmm", 1},
                                                           {"aten::baddbmm", 1},
                                                           {"aten::native_layer_norm", 1},
                                                           {"aten::native_layer_norm_backward", 3},
                                                           {"aten::_softmax", 1},
                                                           {"aten::_log_softmax", 1},
                                                           {"aten::_softmax_backward_data", 1},
                                                           {"aten::_log_softmax_backward_data", 1}};
  const auto found = kWidened.find(name.name);
  return found != kWidened.end() && name.overload_name.empty() ? found->second : 0;
}

/// Gives the type to which results must be narrowed again, if the arguments were widened.
inline std::optional<c10::ScalarType> widen(const c10::FunctionSchema& schema, torch::jit::Stack& stack) {
  const std::string& last = schema.arguments().back().name();
  const c10::ScalarType type = last == "input_dtype" ? stack.back().toScalarType() : stack[0].toTensor().scalar_type();
  if (!isNarrow(type)) return std::nullopt;
  // Factors of different types are left for the kernel to refuse.
  const auto differs = [&](const c10::IValue& value) { return value.isTensor() && value.toTensor().dtype() != type; };
  if (schema.name().ends_with("mm") && std::ranges::any_of(stack, differs)) return std::nullopt;
  for (c10::IValue& argument : stack) {
    argument = HostCall::withEachTensor(argument, [](const at::Tensor& tensor) {
      return isNarrow(tensor.scalar_type()) ? tensor.to(c10::kFloat) : tensor;
    });
  }
  // Only a card's softmax can go from halves to floats, and its gradient back.
  if (last == "input_dtype") stack.back() = c10::kFloat;
  if (last == "half_to_float" && std::exchange(stack.back(), false).toBool()) return std::nullopt;
  return type;
}

inline void callCpuKernel(const c10::OperatorHandle& operation, torch::jit::Stack& stack) {
  const size_t narrowResults = narrowResultsOf(operation.operator_name());
  const std::optional<c10::ScalarType> narrow = narrowResults != 0 ? widen(operation.schema(), stack) : std::nullopt;
  operation.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), &stack);
  for (size_t i = 0; narrow && i < narrowResults; ++i)
    stack[i] = HostCall::withEachTensor(stack[i], [&](const at::Tensor& wide) { return wide.to(*narrow); });
}

/// These change a tensor's shape or storage, and none of its values.
inline bool onlyReshapes(const std::string& name) {
  return name == "aten::resize_" || name == "aten::set_" || name == "aten::_resize_output_";
}

inline void runOnHost(const c10::OperatorHandle& operation, torch::jit::Stack* stack) {
  const std::vector<c10::Argument>& parameters = operation.schema().arguments();
  const c10::ArrayRef<c10::IValue> arguments = torch::jit::last(*stack, parameters.size());
  const bool reshapes = onlyReshapes(operation.schema().name());

  std::optional<c10::Device> device;
  for (const c10::IValue& argument : arguments) {
    if (!device && argument.isDevice() && argument.toDevice().is_cuda()) device = argument.toDevice();
    HostCall::withEachTensor(argument, [&](const at::Tensor& tensor) {
      if (!device && tensor.is_cuda()) device = tensor.device();
      return tensor;
    });
  }
  const c10::OptionalDeviceGuard on(device);
  const at::AutoDispatchBelowADInplaceOrView belowAutograd;

  HostCall call;
  torch::jit::Stack onHost;
  for (size_t i = 0; i < parameters.size(); ++i) {
    using Use = HostCall::Use;
    const c10::AliasInfo* alias = parameters[i].alias_info();
    const bool isWritten = alias != nullptr && alias->isWrite();
    onHost.push_back(call.toHost(arguments[i], isWritten                      ? Use::Write
                                               : alias != nullptr || reshapes ? Use::View
                                                                              : Use::Read));
  }
  callCpuKernel(operation, onHost);
  call.finishWrites(!reshapes);
  torch::jit::drop(*stack, parameters.size());
  for (const c10::IValue& result : onHost) stack->push_back(call.toDevice(result));
}

inline bool haveSameLayout(const at::Tensor& a, const at::Tensor& b) {
  return a.dtype() == b.dtype() && a.sizes() == b.sizes() && a.is_conj() == b.is_conj() && a.is_neg() == b.is_neg() &&
         ((a.is_contiguous() && b.is_contiguous()) || (a.strides() == b.strides() && a.is_non_overlapping_and_dense()));
}

/// A copy between devices is one `cudaMemcpy`, and is counted as one. Each side rearranges its own elements.
inline void copy(const c10::OperatorHandle& operation, torch::jit::Stack* stack) {
  constexpr size_t kArguments = 3;
  const at::Tensor to = torch::jit::peek(*stack, 0, kArguments).toTensor();
  const at::Tensor from = torch::jit::peek(*stack, 1, kArguments).toTensor();
  const bool isPlain = haveSameLayout(to, from) && !to.is_alias_of(from);
  if (!isPlain && to.device() == from.device()) return runOnHost(operation, stack);

  const c10::DeviceGuard on(to.is_cuda() ? to.device() : from.device());
  const at::AutoDispatchBelowADInplaceOrView belowAutograd;
  if (!isPlain) {
    const at::Tensor packed = from.new_empty(from.sizes(), to.dtype()).copy_(from);
    to.copy_(to.new_empty(from.sizes()).copy_(packed));
  } else if (to.numel() != 0) {
    check(
        cudaMemcpyAsync(to.mutable_data_ptr(), from.const_data_ptr(), to.nbytes(), cudaMemcpyDefault, currentStream()));
    if (to.device() != from.device()) check(cudaStreamSynchronize(currentStream()));
  }
  torch::jit::drop(*stack, kArguments - 1);
}

// The bytes of these two count as unwritten.
inline at::Tensor empty(c10::IntArrayRef sizes, std::optional<c10::ScalarType> type,
                        std::optional<c10::Layout> /*layout*/, std::optional<c10::Device> device,
                        std::optional<bool> /*pinned*/, std::optional<c10::MemoryFormat> format) {
  const c10::OptionalDeviceGuard on(device);
  return at::detail::empty_generic(sizes, deviceAllocator, c10::DispatchKeySet(c10::DispatchKey::CUDA),
                                   c10::dtype_or_default(type), format);
}

inline at::Tensor emptyStrided(c10::IntArrayRef sizes, c10::IntArrayRef strides, std::optional<c10::ScalarType> type,
                               std::optional<c10::Layout> /*layout*/, std::optional<c10::Device> device,
                               std::optional<bool> /*pinned*/) {
  const c10::OptionalDeviceGuard on(device);
  return at::detail::empty_strided_generic(sizes, strides, deviceAllocator, c10::DispatchKeySet(c10::DispatchKey::CUDA),
                                           c10::dtype_or_default(type));
}

/// Freed memory is never used again at once, so there is nothing to keep from reuse.
inline void recordStream(at::Tensor& /*tensor*/, c10::Stream /*stream*/) {}

inline void installOperations() {
  // What a library has registered goes when it does.
  auto& library = *new torch::Library(torch::Library::IMPL, "aten", c10::DispatchKey::CUDA, __FILE__, __LINE__);
  library.impl("empty.memory_format", &empty);
  library.impl("empty_strided", &emptyStrided);
  library.impl("record_stream", &recordStream);
  library.impl("copy_", torch::CppFunction::makeFromBoxedFunction<&copy>());

  c10::Dispatcher& dispatcher = c10::Dispatcher::singleton();
  for (const c10::OperatorName& name : dispatcher.getAllOpNames()) {
    const c10::OperatorHandle operation = *dispatcher.findOp(name);
    if (name.name.starts_with("aten::") && operation.hasKernelForDispatchKey(c10::DispatchKey::CPU) &&
        !operation.hasKernelForDispatchKey(c10::DispatchKey::CUDA) &&
        !operation.hasKernelForDispatchKey(c10::DispatchKey::CompositeImplicitAutograd))
      library.impl(c10::toString(name).c_str(), torch::CppFunction::makeFromBoxedFunction<&runOnHost>());
  }
}

}  // namespace warpscope::pytorch
