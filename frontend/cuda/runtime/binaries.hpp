#pragma once

// The device code that a program registers as it starts. It is loaded on a device when first needed there.

#include <string>

#include "frontend/cuda/runtime/state.hpp"

namespace warpscope::cuda {

/// A kernel as loaded on one device.
struct Function {
  Device* device = nullptr;
  std::shared_ptr<Module> module;
  const Kernel* kernel = nullptr;
  int architecture = 0;                        ///< The 75 of `.target sm_75`. CUB picks its kernels by it.
  std::optional<uint32_t> dynamicSharedLimit;  ///< Set by cudaFuncSetAttribute.
  int sharedCarveout = cudaSharedmemCarveoutDefault;
  cudaSharedMemConfig bankWidth = cudaSharedMemBankSizeDefault;  ///< By default the device's.
  Dim3 cluster{0, 0, 0};                                         ///< Set by cudaFuncSetAttribute, as are the next two.
  bool mayHaveLargeClusters = false;
  int clusterPolicy = cudaClusterSchedulingPolicyDefault;
};

/// `images` has one fat binary or PTX text for each translation unit.
Binary& addBinary(std::vector<const void*> images);

/// Loads PTX that is linked with no other binary, and that lasts until it is removed. See `ModuleTraits::standIn`.
Binary& loadSeparateBinary(std::vector<std::string> units, bool standIn = false);
void removeBinary(const Binary& binary);

/// Its library is being unloaded, or the program is ending.
void retireBinary(Binary& binary);

/// Tells which kernel or variable the program means by a host address.
void addSymbol(Binary& binary, const void* hostAddress, std::string name);

/// `*slot` gets the variable's address once the binary is loaded.
void addManagedVariable(Binary& binary, void** slot, std::string name, size_t size);

/// Gives it as loaded on the current device.
Module& loadBinary(Binary& binary);
void unloadModules(const Device& device);

// These two look on the current device.
Function& functionFor(const void* hostAddress);
Memory::Handle variableFor(const void* hostAddress);

/// The kernel that device code means by `address`. Its `kernel` is null if there is none.
Function functionAt(const Function& parent, DeviceAddress address);

}  // namespace warpscope::cuda
