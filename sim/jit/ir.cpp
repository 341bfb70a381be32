#include "sim/jit/ir.hpp"

#include <llvm-c/DebugInfo.h>

#include <algorithm>
#include <cassert>

namespace warpscope::jit {

unsigned Value::bits() const {
  switch (LLVMGetTypeKind(type())) {
    case LLVMIntegerTypeKind: return LLVMGetIntTypeWidth(type());
    case LLVMHalfTypeKind: return 16;
    case LLVMFloatTypeKind: return 32;
    default: return 64;
  }
}

LLVMTypeRef Value::shaped(LLVMTypeRef element) const {
  return isVector() ? LLVMVectorType(element, LLVMGetVectorSize(wholeType())) : element;
}

Value Value::spread(unsigned lanes) const {
  if (isVector()) return *this;
  LLVMTypeRef index = LLVMInt32TypeInContext(LLVMGetTypeContext(type()));
  LLVMValueRef nothing = LLVMGetPoison(LLVMVectorType(type(), lanes));
  LLVMValueRef first = LLVMBuildInsertElement(builder_, nothing, value_, LLVMConstNull(index), "");
  return {builder_, LLVMBuildShuffleVector(builder_, first, nothing, LLVMConstNull(LLVMVectorType(index, lanes)), "")};
}

Value Value::spreadLike(Value other) const {
  return other.isVector() ? spread(LLVMGetVectorSize(other.wholeType())) : *this;
}

// Only `spread` makes constant vectors and shuffles.
Value Value::inAllLanes() const {
  if (!isVector()) return *this;
  if (LLVMIsConstant(value_)) return {builder_, LLVMGetAggregateElement(value_, 0)};
  if (LLVMIsAShuffleVectorInst(value_) == nullptr) return {};
  return {builder_, LLVMGetOperand(LLVMGetOperand(value_, 0), 1)};
}

Value Value::constant(int64_t number) const {
  return {builder_, isFloat() ? LLVMConstReal(type(), static_cast<double>(number)) : LLVMConstInt(type(), number, 1)};
}

Value Value::apply(LLVMOpcode operation, Value other) const {
  const bool zeroIsNeutral =
      operation == LLVMAdd || operation == LLVMSub || operation == LLVMShl || operation == LLVMLShr;
  if (zeroIsNeutral && LLVMIsNull(other.value_)) return *this;
  return {builder_, LLVMBuildBinOp(builder_, operation, spreadLike(other).value_, other.spreadLike(*this).value_, "")};
}

Value Value::compare(LLVMIntPredicate predicate, Value other) const {
  return {builder_, LLVMBuildICmp(builder_, predicate, spreadLike(other).value_, other.spreadLike(*this).value_, "")};
}

Value Value::compare(LLVMRealPredicate predicate, Value other) const {
  return {builder_, LLVMBuildFCmp(builder_, predicate, spreadLike(other).value_, other.spreadLike(*this).value_, "")};
}

Value Value::convert(LLVMOpcode operation, LLVMTypeRef to) const {
  return {builder_, LLVMBuildCast(builder_, operation, value_, shaped(to), "")};
}

Value Value::resized(unsigned width, bool isSigned) const {
  LLVMTypeRef to = LLVMIntTypeInContext(LLVMGetTypeContext(type()), width);
  return {builder_, LLVMBuildIntCast2(builder_, value_, shaped(to), isSigned, "")};
}

Value Value::asInteger() const {
  return convert(LLVMBitCast, LLVMIntTypeInContext(LLVMGetTypeContext(type()), bits()));
}

Ir::Ir()
    : context_(LLVMContextCreate()),
      module_(LLVMModuleCreateWithNameInContext("kernel", context_)),
      builder_(LLVMCreateBuilderInContext(context_)) {}

Ir::~Ir() {
  LLVMDisposeBuilder(builder_);
  LLVMDisposeModule(module_);
  LLVMContextDispose(context_);
}

LLVMTypeRef Ir::typeOf(ptx::Type type) const {
  if (type == ptx::kF32) return LLVMFloatTypeInContext(context_);
  if (type == ptx::kF64) return LLVMDoubleTypeInContext(context_);
  return integerType(type.bits());
}

Value Ir::select(Value condition, Value ifTrue, Value ifFalse) const {
  if (LLVMIsAConstantInt(condition.get()) != nullptr) return LLVMIsNull(condition.get()) ? ifFalse : ifTrue;
  ifTrue = ifTrue.spreadLike(condition).spreadLike(ifFalse);
  return wrap(LLVMBuildSelect(builder_, condition.get(), ifTrue.get(), ifFalse.spreadLike(ifTrue).get(), ""));
}

Value Ir::intrinsic(std::string_view name, std::vector<Value> arguments, std::vector<LLVMTypeRef> overloads) {
  const unsigned id = LLVMLookupIntrinsicID(name.data(), name.size());
  assert(id != 0);
  if (overloads.empty() && LLVMIntrinsicIsOverloaded(id)) overloads.push_back(arguments.front().type());
  if (const auto vector = std::ranges::find_if(arguments, &Value::isVector); vector != arguments.end()) {
    const Value shape = *vector;
    for (LLVMTypeRef& overload : overloads) overload = shape.shaped(overload);
    // An argument of another type is an option of the intrinsic, which stays a scalar.
    for (Value& argument : arguments)
      argument = argument.type() == shape.type() ? argument.spreadLike(shape) : argument;
  }
  return call(LLVMGetIntrinsicDeclaration(module_, id, overloads.data(), overloads.size()), arguments);
}

Value Ir::call(LLVMValueRef function, const std::vector<Value>& arguments) {
  std::vector<LLVMValueRef> values;
  values.reserve(arguments.size());
  for (const Value& argument : arguments) values.push_back(argument.get());
  return wrap(LLVMBuildCall2(builder_, LLVMGlobalGetValueType(function), function, values.data(), values.size(), ""));
}

void Ir::callThrough(Value pointer, const std::vector<Value>& arguments) const {
  std::vector<LLVMValueRef> values(arguments.size());
  std::vector<LLVMTypeRef> types(arguments.size());
  std::ranges::transform(arguments, values.begin(), &Value::get);
  std::ranges::transform(arguments, types.begin(), &Value::wholeType);
  LLVMTypeRef type = LLVMFunctionType(typeOf<void>(), types.data(), types.size(), 0);
  addAttribute(LLVMBuildCall2(builder_, type, pointer.get(), values.data(), values.size(), ""), "nounwind");
}

Value Ir::callHost(const std::string& name, void* address, LLVMTypeRef result, const std::vector<Value>& arguments) {
  if (const auto vector = std::ranges::find_if(arguments, &Value::isVector); vector != arguments.end()) {
    return callHostForEachLane(name, address, result, arguments, *vector);
  }
  const std::string symbol = "warpscope." + name;
  LLVMValueRef function = LLVMGetNamedFunction(module_, symbol.c_str());
  if (function == nullptr) {
    std::vector<LLVMTypeRef> types;
    types.reserve(arguments.size());
    for (const Value& argument : arguments) types.push_back(argument.type());
    function = LLVMAddFunction(module_, symbol.c_str(), LLVMFunctionType(result, types.data(), types.size(), 0));
    addAttribute(function, "nounwind");
    addAttribute(function, "nonlazybind");
    hostSymbols_[symbol] = address;
  }
  assert(hostSymbols_[symbol] == address);
  return call(function, arguments);
}

LLVMValueRef Ir::helper(const std::string& symbol, LLVMTypeRef result, const std::vector<Value>& arguments,
                        const std::function<Value(std::vector<Value>)>& build) {
  if (LLVMValueRef known = LLVMGetNamedFunction(module_, symbol.c_str())) return known;
  std::vector<LLVMTypeRef> types(arguments.size());
  std::ranges::transform(arguments, types.begin(), &Value::wholeType);
  LLVMValueRef function =
      LLVMAddFunction(module_, symbol.c_str(), LLVMFunctionType(result, types.data(), types.size(), 0));
  LLVMSetLinkage(function, LLVMInternalLinkage);
  for (const char* attribute : {"nounwind", "noinline"}) addAttribute(function, attribute);

  LLVMBasicBlockRef caller = currentBlock();
  LLVMMetadataRef line = LLVMGetCurrentDebugLocation2(builder_);
  LLVMSetCurrentDebugLocation2(builder_, nullptr);
  moveTo(LLVMAppendBasicBlockInContext(context_, function, ""));
  std::vector<Value> parameters(types.size());
  for (unsigned i = 0; i < types.size(); ++i) parameters[i] = wrap(LLVMGetParam(function, i));
  const Value returned = build(parameters);
  LLVMBuildRet(builder_, returned.get());
  moveTo(caller);
  LLVMSetCurrentDebugLocation2(builder_, line);
  return function;
}

// An idle lane holds any value, on which a function such as `jn` could spend minutes.
Value Ir::callHostForEachLane(const std::string& name, void* address, LLVMTypeRef result, std::vector<Value> arguments,
                              Value shape) {
  for (Value& argument : arguments) argument = argument.spreadLike(shape);
  arguments.push_back(activeLanes.resized(32, true));
  const auto build = [&](std::vector<Value> parameters) {
    const Value active = parameters.back().compare(LLVMIntSLT, 0);
    parameters.pop_back();
    const auto inMemory = [&](Value vector) {
      const Value place = allocate(vector.wholeType(), 32);
      store(vector, place);
      return place;
    };
    const auto elementAt = [&](Value place, LLVMTypeRef type, Value lane) {
      LLVMValueRef index = lane.resized(64).get();
      return wrap(LLVMBuildGEP2(builder_, type, place.get(), &index, 1, ""));
    };
    std::vector<Value> places(parameters.size());
    std::ranges::transform(parameters, places.begin(), inMemory);
    const Value results = inMemory(wrap(LLVMConstNull(shape.shaped(result))));
    LLVMTypeRef bits = integerType(LLVMGetVectorSize(shape.wholeType()));
    forEachBit(wrap(LLVMBuildBitCast(builder_, active.get(), bits, "")).resized(32), [&](Value lane) {
      std::vector<Value> own(parameters.size());
      for (size_t i = 0; i < own.size(); ++i) {
        own[i] = load(parameters[i].type(), elementAt(places[i], parameters[i].type(), lane));
      }
      store(callHost(name, address, result, own), elementAt(results, result, lane));
    });
    return load(shape.shaped(result), results);
  };
  return call(helper("lanes." + name, shape.shaped(result), arguments, build), arguments);
}

Value Ir::callHostRarely(const std::string& name, void* address, LLVMTypeRef result,
                         const std::vector<Value>& arguments) {
  LLVMValueRef wrapper = helper("rarely." + name, result, arguments, [&](const std::vector<Value>& parameters) {
    return callHost(name, address, result, parameters);
  });
  LLVMSetFunctionCallConv(wrapper, LLVMPreserveAllCallConv);
  addAttribute(wrapper, "cold");
  const Value returned = call(wrapper, arguments);
  LLVMSetInstructionCallConv(returned.get(), LLVMPreserveAllCallConv);
  return returned;
}

void Ir::addAttribute(LLVMValueRef functionOrCall, std::string_view name) const {
  const unsigned kind = LLVMGetEnumAttributeKindForName(name.data(), name.size());
  const auto add = LLVMIsAFunction(functionOrCall) != nullptr ? LLVMAddAttributeAtIndex : LLVMAddCallSiteAttribute;
  add(functionOrCall, LLVMAttributeFunctionIndex, LLVMCreateEnumAttribute(context_, kind, 0));
}

Value Ir::atEntry(const std::function<Value()>& build) const {
  LLVMBasicBlockRef current = currentBlock();
  LLVMPositionBuilderBefore(builder_,
                            LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(current))));
  const Value value = build();
  moveTo(current);
  return value;
}

Value Ir::allocate(LLVMTypeRef type, unsigned alignment) {
  // Only what the entry block allocates can become registers.
  LLVMBuilderRef atEntry = LLVMCreateBuilderInContext(context_);
  LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(currentBlock()));
  LLVMPositionBuilder(atEntry, entry, LLVMGetFirstInstruction(entry));
  LLVMValueRef room = LLVMBuildAlloca(atEntry, type, "");
  LLVMSetAlignment(room, alignment);
  LLVMDisposeBuilder(atEntry);
  return wrap(room);
}

Value Ir::offset(Value pointer, Value bytes) const {
  LLVMValueRef index = bytes.resized(64).get();
  return wrap(LLVMBuildGEP2(builder_, integerType(8), pointer.get(), &index, 1, ""));
}

Value Ir::load(LLVMTypeRef type, Value pointer) const {
  LLVMValueRef loaded = LLVMBuildLoad2(builder_, type, pointer.get(), "");
  LLVMSetAlignment(loaded, 1);
  return wrap(loaded);
}

Value Ir::loadInvariant(LLVMTypeRef type, Value pointer) const {
  constexpr std::string_view kInvariant = "invariant.load";
  const Value loaded = load(type, pointer);
  LLVMSetMetadata(loaded.get(), LLVMGetMDKindIDInContext(context_, kInvariant.data(), kInvariant.size()),
                  LLVMMetadataAsValue(context_, LLVMMDNodeInContext2(context_, nullptr, 0)));
  return loaded;
}

Value Ir::store(Value value, Value pointer) const {
  LLVMValueRef stored = LLVMBuildStore(builder_, value.get(), pointer.get());
  LLVMSetAlignment(stored, 1);
  return wrap(stored);
}

void Ir::copy(Value to, Value from, size_t bytes) const {
  LLVMBuildMemCpy(builder_, to.get(), 1, from.get(), 1, i64(static_cast<int64_t>(bytes)).get());
}

LLVMBasicBlockRef Ir::newBlock() const {
  return LLVMAppendBasicBlockInContext(context_, LLVMGetBasicBlockParent(currentBlock()), "");
}

void Ir::branch(Value condition, LLVMBasicBlockRef ifTrue, LLVMBasicBlockRef ifFalse) const {
  LLVMBuildCondBr(builder_, condition.get(), ifTrue, ifFalse);
}

void Ir::setUnrolling(LLVMValueRef branch, bool wholly) const {
  constexpr std::string_view kLoop = "llvm.loop";
  const std::string_view wish = wholly ? "llvm.loop.unroll.full" : "llvm.loop.unroll.disable";
  LLVMMetadataRef text = LLVMMDStringInContext2(context_, wish.data(), wish.size());
  // A loop's description begins with itself.
  LLVMMetadataRef parts[] = {LLVMTemporaryMDNode(context_, nullptr, 0), LLVMMDNodeInContext2(context_, &text, 1)};
  LLVMMetadataRef description = LLVMMDNodeInContext2(context_, parts, 2);
  LLVMMetadataReplaceAllUsesWith(parts[0], description);
  LLVMSetMetadata(branch, LLVMGetMDKindIDInContext(context_, kLoop.data(), kLoop.size()),
                  LLVMMetadataAsValue(context_, description));
}

void Ir::forEachBit(Value mask, const std::function<void(Value)>& body) {
  const Value place = allocate(mask.type());
  LLVMBasicBlockRef test = newBlock(), round = newBlock(), after = newBlock();
  store(mask, place);
  jump(test);
  moveTo(test);
  const Value rest = load(mask.type(), place);
  branch(rest.compare(LLVMIntNE, 0), round, after);
  moveTo(round);
  store(rest & (rest - 1), place);
  body(intrinsic("llvm.cttz", {rest, integer(1, 1)}));
  jump(test);
  moveTo(after);
}

void Ir::when(Value condition, const std::function<void()>& body) const {
  LLVMBasicBlockRef then = newBlock(), after = newBlock();
  branch(condition, then, after);
  moveTo(then);
  body();
  jump(after);
  moveTo(after);
}

Value Ir::unlessRarely(Value condition, Value usual, const std::function<Value()>& otherwise) {
  LLVMBasicBlockRef blocks[] = {currentBlock(), nullptr};
  LLVMValueRef values[] = {usual.get(), nullptr};
  rarely(condition, [&] {
    values[1] = otherwise().get();
    blocks[1] = currentBlock();
  });
  LLVMValueRef merged = LLVMBuildPhi(builder_, usual.type(), "");
  LLVMAddIncoming(merged, values, blocks, 2);
  return wrap(merged);
}

}  // namespace warpscope::jit
