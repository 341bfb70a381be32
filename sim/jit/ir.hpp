#pragma once

#include <llvm-c/Core.h>

#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "sim/ptx/types.hpp"

// A thin layer over LLVM's C interface, which lets a handler read like the formula in the PTX manual.
// LLVM's C++ headers would make each file here take ten times as long to compile.

namespace warpscope::jit {

/// An LLVM value. The operators work on integers and on floats; a plain number takes the other operand's type.
///
/// It is a scalar, or a vector with an element for each of several lanes. Where the two meet, the scalar stands for all
/// lanes. Types and widths are always those of one element, so code that computes need not know which it has.
class Value {
 public:
  Value() = default;
  Value(LLVMBuilderRef builder, LLVMValueRef value) : builder_(builder), value_(value) {}

  LLVMValueRef get() const { return value_; }
  LLVMTypeRef type() const { return isVector() ? LLVMGetElementType(wholeType()) : wholeType(); }
  LLVMTypeRef wholeType() const { return LLVMTypeOf(value_); }
  bool isVector() const { return LLVMGetTypeKind(wholeType()) == LLVMVectorTypeKind; }
  explicit operator bool() const { return value_ != nullptr; }
  bool isFloat() const { return LLVMGetTypeKind(type()) != LLVMIntegerTypeKind; }
  unsigned bits() const;

  /// `element`, or a vector of it if this value is one.
  LLVMTypeRef shaped(LLVMTypeRef element) const;
  /// This value in each of `lanes` lanes, unless it is a vector already.
  Value spread(unsigned lanes) const;
  /// The same if `other` is a vector.
  Value spreadLike(Value other) const;
  /// The scalar that all lanes are known to hold; nothing if there is none.
  Value inAllLanes() const;

  /// A scalar constant of this value's type.
  Value constant(int64_t number) const;
  Value apply(LLVMOpcode operation, Value other) const;
  Value compare(LLVMIntPredicate predicate, Value other) const;
  Value compare(LLVMIntPredicate predicate, int64_t other) const { return compare(predicate, constant(other)); }
  Value compare(LLVMRealPredicate predicate, Value other) const;
  Value convert(LLVMOpcode operation, LLVMTypeRef to) const;

  /// An integer cut or extended to `width` bits.
  Value resized(unsigned width, bool isSigned = false) const;
  /// The same bits, seen as an integer.
  Value asInteger() const;

#define WARPSCOPE_OPERATOR(symbol, onIntegers, onFloats)                                                   \
  Value operator symbol(Value other) const { return apply(isFloat() ? (onFloats) : (onIntegers), other); } \
  Value operator symbol(int64_t other) const { return *this symbol constant(other); }
  WARPSCOPE_OPERATOR(+, LLVMAdd, LLVMFAdd)
  WARPSCOPE_OPERATOR(-, LLVMSub, LLVMFSub)
  WARPSCOPE_OPERATOR(*, LLVMMul, LLVMFMul)
  WARPSCOPE_OPERATOR(/, LLVMUDiv, LLVMFDiv)
#undef WARPSCOPE_OPERATOR

#define WARPSCOPE_OPERATOR(symbol, operation)                                  \
  Value operator symbol(Value other) const { return apply(operation, other); } \
  Value operator symbol(int64_t other) const { return *this symbol constant(other); }
  WARPSCOPE_OPERATOR(&, LLVMAnd)
  WARPSCOPE_OPERATOR(|, LLVMOr)
  WARPSCOPE_OPERATOR(^, LLVMXor)
  WARPSCOPE_OPERATOR(<<, LLVMShl)
  WARPSCOPE_OPERATOR(>>, LLVMLShr)
#undef WARPSCOPE_OPERATOR

  Value operator~() const { return *this ^ -1; }

 private:
  LLVMBuilderRef builder_ = nullptr;
  LLVMValueRef value_ = nullptr;
};

/// Functions of the host that generated code calls, by name. Code holds no address of them, so it can be cached.
using HostSymbols = std::map<std::string, void*>;

/// Builds one LLVM module.
class Ir {
 public:
  Ir();
  ~Ir();
  Ir(const Ir&) = delete;
  Ir& operator=(const Ir&) = delete;

  LLVMContextRef context() const { return context_; }
  LLVMModuleRef module() const { return module_; }
  LLVMBuilderRef builder() const { return builder_; }
  const HostSymbols& hostSymbols() const { return hostSymbols_; }

  LLVMTypeRef integerType(unsigned bits) const { return LLVMIntTypeInContext(context_, bits); }
  LLVMTypeRef pointerType() const { return LLVMPointerTypeInContext(context_, 0); }
  LLVMTypeRef typeOf(ptx::Type type) const;
  template <typename T>
  LLVMTypeRef typeOf() const {
    if constexpr (std::is_void_v<T>)
      return LLVMVoidTypeInContext(context_);
    else if constexpr (std::is_pointer_v<T>)
      return pointerType();
    else if constexpr (std::is_floating_point_v<T>)
      return typeOf(sizeof(T) == 4 ? ptx::kF32 : ptx::kF64);
    else
      return integerType(8 * sizeof(T));
  }

  Value wrap(LLVMValueRef value) const { return {builder_, value}; }
  Value integer(unsigned bits, int64_t number) const { return wrap(LLVMConstInt(integerType(bits), number, 1)); }
  Value i32(int64_t number) const { return integer(32, number); }
  Value i64(int64_t number) const { return integer(64, number); }
  /// The same bits as `type`, which must be as wide.
  Value bitcast(Value value, ptx::Type type) const { return value.convert(LLVMBitCast, typeOf(type)); }
  Value select(Value condition, Value ifTrue, Value ifFalse) const;

  /// Calls an LLVM intrinsic, such as "llvm.fma". It is overloaded on its first argument's type unless told otherwise.
  Value intrinsic(std::string_view name, std::vector<Value> arguments, std::vector<LLVMTypeRef> overloads = {});

  /// Calls a function of the host. `name` must be its own. Pass integers of 32 or 64 bits, floats and pointers.
  /// If an argument is a vector, the function is called for each of the `activeLanes`, and must have no side effect.
  template <typename Result, typename... Parameters>
  Value callHost(const std::string& name, Result (*function)(Parameters...), const std::vector<Value>& arguments) {
    return callHost(name, reinterpret_cast<void*>(function), typeOf<Result>(), arguments);
  }
  Value callHost(const std::string& name, void* address, LLVMTypeRef result, const std::vector<Value>& arguments);
  /// The same for a call that is seldom made. It leaves the caller's registers alone, so the code around it is as fast,
  /// and as quick to compile, as without it.
  Value callHostRarely(const std::string& name, void* address, LLVMTypeRef result, const std::vector<Value>& arguments);
  /// For vector code: an i1 for each lane.
  Value activeLanes;

  Value call(LLVMValueRef function, const std::vector<Value>& arguments);
  /// Calls the function that `pointer` leads to, which gives no result.
  void callThrough(Value pointer, const std::vector<Value>& arguments) const;
  /// Adds an attribute such as "cold" to a function or a call.
  void addAttribute(LLVMValueRef functionOrCall, std::string_view name) const;

  /// Builds what `build` does at the end of the function's entry block, so that it is computed only once.
  Value atEntry(const std::function<Value()>& build) const;

  /// Room in the current function's frame.
  Value allocate(LLVMTypeRef type, unsigned alignment = 16);
  Value allocateBytes(size_t bytes) { return allocate(LLVMArrayType2(integerType(8), bytes)); }
  Value offset(Value pointer, Value bytes) const;
  Value offset(Value pointer, int64_t bytes) const { return offset(pointer, i64(bytes)); }
  Value load(LLVMTypeRef type, Value pointer) const;
  /// A load of what does not change while a block runs.
  Value loadInvariant(LLVMTypeRef type, Value pointer) const;
  Value store(Value value, Value pointer) const;
  void copy(Value to, Value from, size_t bytes) const;

  LLVMBasicBlockRef newBlock() const;
  LLVMBasicBlockRef currentBlock() const { return LLVMGetInsertBlock(builder_); }
  void moveTo(LLVMBasicBlockRef block) const { LLVMPositionBuilderAtEnd(builder_, block); }
  void jump(LLVMBasicBlockRef to) const { LLVMBuildBr(builder_, to); }
  void branch(Value condition, LLVMBasicBlockRef ifTrue, LLVMBasicBlockRef ifFalse) const;
  /// Says whether the loop that `branch` closes is to be unrolled wholly, or else not at all.
  void setUnrolling(LLVMValueRef branch, bool wholly) const;
  /// Runs `body` with the position of each bit that is set in `mask`.
  void forEachBit(Value mask, const std::function<void(Value)>& body);
  /// Runs `body` if `condition` holds.
  void when(Value condition, const std::function<void()>& body) const;
  /// The same for a condition that seldom holds.
  void rarely(Value condition, const std::function<void()>& body) { when(unlikely(condition), body); }
  /// `usual`, or in the rare case that `condition` holds, what `otherwise` gives.
  Value unlessRarely(Value condition, Value usual, const std::function<Value()>& otherwise);
  Value unlikely(Value condition) { return intrinsic("llvm.expect", {condition, condition.constant(0)}); }

 private:
  /// A function of the module's own, whose body `build` makes from its parameters when it is first needed.
  LLVMValueRef helper(const std::string& symbol, LLVMTypeRef result, const std::vector<Value>& arguments,
                      const std::function<Value(std::vector<Value>)>& build);
  Value callHostForEachLane(const std::string& name, void* address, LLVMTypeRef result, std::vector<Value> arguments,
                            Value shape);

  LLVMContextRef context_;
  LLVMModuleRef module_;
  LLVMBuilderRef builder_;
  HostSymbols hostSymbols_;
};

}  // namespace warpscope::jit
