// Tensor maps, and the copies that they describe. copies.txt is what an H100 printed:
//
//     nvcc -gencode arch=compute_90a,code=sm_90a copies.cu -lcuda -o copies && ./copies > copies.txt
//     for i in $(seq 0 14); do ./copies fault $i; done > faults.txt

#include <cuda.h>

#include <functional>

#include "recorded.cuh"

constexpr unsigned kThreads = 128, kTileWords = 4096, kTensorWords = 16384;

struct Tensor {
  CUtensorMapDataType type;
  unsigned rank;
  cuuint64_t extents[5], strides[4];
  cuuint32_t box[5];
  CUtensorMapSwizzle swizzle = CU_TENSOR_MAP_SWIZZLE_NONE;
  cuuint32_t steps[5] = {1, 1, 1, 1, 1};
  CUtensorMapFloatOOBfill fill = CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE;
  CUtensorMapInterleave interleave = CU_TENSOR_MAP_INTERLEAVE_NONE;
  CUtensorMapL2promotion promotion = CU_TENSOR_MAP_L2_PROMOTION_NONE;

  CUresult encode(CUtensorMap* map, void* address) const {
    return cuTensorMapEncodeTiled(map, type, rank, address, extents, strides, box, steps, interleave, swizzle,
                                  promotion, fill);
  }
};

enum Operation { kLoad, kStore, kAdd, kMin, kMax, kInc, kDec, kAnd, kOr, kXor };

struct Request {
  Operation operation;
  int corner[5];
  unsigned offset = 0;  // Into the tile.
  unsigned rank = 0, bytes = 0;
};

#define AT(count, coordinates, text)                                                                             \
  if (r.operation == operation && r.rank == count)                                                               \
  asm volatile(text(#count "d", coordinates) ::"l"(map), "r"(tile), "r"(barrier), "r"(r.corner[0]), "r"(r.corner[1]), \
               "r"(r.corner[2]), "r"(r.corner[3]), "r"(r.corner[4]) : "memory")
#define IN_ANY_RANK(text)      \
  AT(1, "{%3}", text);         \
  AT(2, "{%3,%4}", text);      \
  AT(3, "{%3,%4,%5}", text);   \
  AT(4, "{%3,%4,%5,%6}", text); \
  AT(5, "{%3,%4,%5,%6,%7}", text)
#define LOAD(rank, at) \
  "cp.async.bulk.tensor." rank ".shared::cluster.global.tile.mbarrier::complete_tx::bytes [%1], [%0, " at "], [%2];"
#define STORE(rank, at) "cp.async.bulk.tensor." rank ".global.shared::cta.bulk_group [%0, " at "], [%1];"
#define REDUCE(name, how)                                                                              \
  if (r.operation == name)                                                                             \
  asm volatile("cp.reduce.async.bulk.tensor.2d.global.shared::cta." how ".bulk_group [%0, {%2,%3}], [%1];" ::"l"(map), \
               "r"(tile), "r"(r.corner[0]), "r"(r.corner[1]) : "memory")

__device__ void start(const CUtensorMap* map, const Request& r, uint32_t tile, uint32_t barrier) {
  Operation operation = kLoad;
  IN_ANY_RANK(LOAD);
  operation = kStore;
  IN_ANY_RANK(STORE);
  REDUCE(kAdd, "add");
  REDUCE(kMin, "min");
  REDUCE(kMax, "max");
  REDUCE(kInc, "inc");
  REDUCE(kDec, "dec");
  REDUCE(kAnd, "and");
  REDUCE(kOr, "or");
  REDUCE(kXor, "xor");
}

__constant__ CUtensorMap constantMap;
enum Place { kParameter, kConstant, kGlobal };

/// The word after the tile tells whether a load brought just the bytes that were expected.
__global__ void copy(const __grid_constant__ CUtensorMap parameter, const CUtensorMap* global, Place place, Request r,
                     uint32_t* words) {
  __shared__ __align__(1024) uint32_t tile[kTileWords];
  __shared__ uint64_t barrier;
  const auto at = static_cast<uint32_t>(__cvta_generic_to_shared(&barrier));
  for (unsigned i = threadIdx.x; i < kTileWords; i += kThreads) tile[i] = words[i];
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(at) : "memory");
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  if (threadIdx.x == 0) {
    const CUtensorMap* map = place == kParameter ? &parameter : place == kConstant ? &constantMap : global;
    if (place == kGlobal) asm volatile("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(map) : "memory");
    asm volatile("prefetch.tensormap [%0];" ::"l"(map));
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(at), "r"(r.bytes) : "memory");
    start(map, r, static_cast<uint32_t>(__cvta_generic_to_shared(tile)) + r.offset, at);
    asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
    uint32_t isOver = 0;
    for (unsigned tries = 0; isOver == 0 && tries < 20000; ++tries) {
      asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }"
                   : "=r"(isOver) : "r"(at) : "memory");
    }
    words[kTileWords] = isOver;
  }
  __syncthreads();
  for (unsigned i = threadIdx.x; i < kTileWords; i += kThreads) words[i] = tile[i];
}

/// Builds a map from zeros, field by field, as Triton does.
__global__ void buildMap(CUtensorMap* map, void* address, Tensor t) {
  __shared__ __align__(128) uint32_t draft[32];
  const auto at = static_cast<uint32_t>(__cvta_generic_to_shared(draft));
  draft[threadIdx.x] = 0;
  __syncwarp();
#define REPLACE(field, operands, ...) \
  asm volatile("tensormap.replace.tile." field " [%0], " operands ";" ::"r"(at), ##__VA_ARGS__ : "memory")
#define REPLACE_AXIS(i)                                                                         \
  REPLACE("box_dim.shared::cta.b1024.b32", #i ", %1", "r"(t.box[i]));                           \
  REPLACE("global_dim.shared::cta.b1024.b32", #i ", %1", "r"(static_cast<uint32_t>(t.extents[i]))); \
  REPLACE("element_stride.shared::cta.b1024.b32", #i ", %1", "r"(t.steps[i]))
  if (threadIdx.x == 0) {
    REPLACE("global_address.shared::cta.b1024.b64", "%1", "l"(address));
    REPLACE("rank.shared::cta.b1024.b32", "2");
    REPLACE_AXIS(0);
    REPLACE_AXIS(1);
    REPLACE_AXIS(2);
    REPLACE("global_stride.shared::cta.b1024.b64", "0, %1", "l"(t.strides[0]));
    REPLACE("global_stride.shared::cta.b1024.b64", "1, %1", "l"(t.strides[1]));
    REPLACE("elemtype.shared::cta.b1024.b32", "10");
    REPLACE("interleave_layout.shared::cta.b1024.b32", "0");
    REPLACE("swizzle_mode.shared::cta.b1024.b32", "2");
    REPLACE("fill_mode.shared::cta.b1024.b32", "1");
  }
  __syncwarp();
  asm volatile(
      "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%0], [%1], 128;" ::"l"(map),
      "r"(at) : "memory");
}

unsigned bytesOf(CUtensorMapDataType type) { return "1244882482444"[type] - '0'; }

/// Random words, among which many are small, or are infinite, not a number or subnormal in some type.
std::vector<uint32_t> randomWords(size_t count) {
  constexpr uint32_t kEdges[] = {0, 0x80008000, 0x7f807c00, 0xfff0fc00, 0x7fc07e00, 0x00400200, 0x3f803c00, 3};
  std::vector<uint32_t> words(count);
  for (uint32_t& word : words) {
    const uint32_t choice = randomBits(), bits = randomBits();
    word = choice % 4 == 0 ? kEdges[bits % 8] : choice % 8 == 1 ? bits & 0x807f83ff : choice % 8 == 2 ? bits & ~0xfff : bits;
  }
  return words;
}

void printMap(const CUtensorMap& map) {
  uint32_t words[32];
  memcpy(words, &map, sizeof words);
  for (unsigned i = 2; i < (dumps ? 32 : 15); ++i) printf(" %x", words[i]);
}

int onlyCase = -1;

void run(const char* name, const Tensor& tensor, Request request, bool isBuiltOnDevice = false) {
  static int cases = 0;
  const std::vector<uint32_t> ofTensor = randomWords(kTensorWords), ofTile = randomWords(kTileWords + 1);
  const int number = cases++;
  if (onlyCase >= 0 && number != onlyCase) return;
  uint32_t *const data = onDevice(ofTensor), *const tile = onDevice(ofTile);
  CUtensorMap map;
  const CUresult result = tensor.encode(&map, data);
  CUtensorMap* const global = onDevice(std::vector<CUtensorMap>{map});
  cudaMemcpyToSymbol(constantMap, &map, sizeof map);
  if (isBuiltOnDevice) {
    buildMap<<<1, 32>>>(global, data, tensor);
    cudaMemcpy(&map, global, sizeof map, cudaMemcpyDeviceToHost);
  }

  request.rank = tensor.rank;
  request.bytes = request.operation != kLoad ? 0 : tensor.interleave == 0 ? bytesOf(tensor.type) : 8 << tensor.interleave;
  for (unsigned i = 0; i < tensor.rank; ++i) {
    const bool isLeftOut = tensor.interleave != 0 && i + 2 == tensor.rank;
    request.bytes *= isLeftOut ? 1 : i == 0 ? tensor.box[0] : (tensor.box[i] + tensor.steps[i] - 1) / tensor.steps[i];
  }
  const auto place = isBuiltOnDevice ? kGlobal : static_cast<Place>(number % 3);
  if (result == CUDA_SUCCESS) copy<<<1, kThreads>>>(map, global, place, request, tile);
  printf("%d %s, type %d, operation %d, result %d,", number, name, tensor.type, request.operation, result);
  if (result == CUDA_SUCCESS) printMap(map);
  request.operation == kLoad ? printDigest(tile, kTileWords + 1) : printDigest(data, kTensorWords);
  for (void* memory : std::initializer_list<void*>{data, tile, global}) cudaFree(memory);
}

constexpr auto kU8 = CU_TENSOR_MAP_DATA_TYPE_UINT8, kF16 = CU_TENSOR_MAP_DATA_TYPE_FLOAT16,
               kF32 = CU_TENSOR_MAP_DATA_TYPE_FLOAT32, kF64 = CU_TENSOR_MAP_DATA_TYPE_FLOAT64;

void tryCopies() {
  for (const Operation operation : {kLoad, kStore}) {
    const int before = operation == kLoad ? -1 : 0;
    run("one dimension", {kF32, 1, {1001}, {}, {256}}, {operation, {900}});
    run("inside", {kF16, 2, {128, 64}, {272}, {24, 5}}, {operation, {8, 3}, 128});
    run("over the near edges", {kU8, 2, {100, 9}, {112}, {64, 4}}, {operation, {16 * before, 2 * before}});
    run("over the far edges", {kU8, 2, {101, 9}, {112}, {64, 4}}, {operation, {80, 7}});
    run("outside", {kF32, 2, {32, 9}, {128}, {8, 4}}, {operation, {32, 700}});
    run("three dimensions", {kF64, 3, {9, 5, 7}, {96, 640}, {4, 3, 2}}, {operation, {6, 3, before}});
    run("four dimensions", {kF16, 4, {16, 3, 4, 5}, {2048, 32, 128}, {8, 2, 3, 4}}, {operation, {8, 2, 0, 2}});
    run("five dimensions", {kF32, 5, {6, 3, 4, 5, 3}, {32, 96, 384, 1920}, {8, 2, 2, 3, 2}}, {operation, {0, 1, 3, 1, 1}});
    run("steps", {kF32, 3, {32, 20, 9}, {128, 2560}, {8, 7, 6}, {}, {1, 3, 2}}, {operation, {4, 15, 1}});
    run("steps along a row", {kF32, 2, {64, 20}, {256}, {16, 4}, {}, {2, 1}}, {operation, {4, 3}});
    for (unsigned mode = 1; mode <= 3; ++mode) {
      const auto swizzle = static_cast<CUtensorMapSwizzle>(mode);
      run("swizzled", {kF16, 2, {100, 40}, {256}, {8U << mode, 20}, swizzle}, {operation, {56, 25}});
      run("swizzled, off the pattern", {kF16, 2, {128, 40}, {256}, {8U << mode, 16}, swizzle}, {operation, {8, 1}, 384});
      run("swizzled, short rows", {kF16, 3, {128, 8, 4}, {256, 2048}, {mode == 3 ? 24U : 8U, 5, 3}, swizzle}, {operation, {8, 1, 0}});
    }
  }
  for (unsigned type = 0; type <= 12; ++type) {
    Tensor tensor{static_cast<CUtensorMapDataType>(type), 2, {37, 9}, {512}, {48, 8}};
    if (type >= 6) tensor.fill = CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA;
    tensor.promotion = static_cast<CUtensorMapL2promotion>(type % 4);
    for (const Operation operation : {kLoad, kStore}) run("each type", tensor, {operation, {0, 3}});
  }
  // For each operation from kAdd on, the types that it takes.
  const std::vector<unsigned> typesOf[] = {{2, 3, 4, 6, 7, 8, 9, 10, 11, 12}, {2, 3, 4, 5, 6, 9}, {2, 3, 4, 5, 6, 9},
                                           {2}, {2}, {2, 4}, {2, 4}, {2, 4}};
  for (unsigned operation = kAdd; operation <= kXor; ++operation) {
    for (const unsigned type : typesOf[operation - kAdd]) {
      run("reduction", {static_cast<CUtensorMapDataType>(type), 2, {61, 40}, {512}, {64, 32}},
          {static_cast<Operation>(operation), {0, 10}});
    }
  }
  run("built on the device",
      {CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, 3, {40, 9, 5}, {96, 1024}, {32, 8, 4}, CU_TENSOR_MAP_SWIZZLE_64B, {1, 1, 2}},
      {kLoad, {16, 3, 1}}, true);
  for (unsigned mode = 1; mode <= 2; ++mode) {
    Tensor tensor{kF16, 3, {12, 5, 4}, {512, 4096}, {8, 3, 2}, static_cast<CUtensorMapSwizzle>(mode - 1)};
    tensor.interleave = static_cast<CUtensorMapInterleave>(mode);
    run("interleaved", tensor, {kLoad, {6, 1, 1}});
    tensor = {kF16, 4, {12, 5, 4, 3}, {512, 4096, 16384}, {8, 3, 2, 2}, tensor.swizzle, {1, 1, 1, 1}, {}, tensor.interleave};
    run("interleaved", tensor, {kLoad, {6, 1, 1, 0}});
  }
}

void tryEncodings() {
  char* const data = onDevice(std::vector<char>(1 << 18));
  const auto attempt = [&](const char* name, const std::function<void(Tensor&)>& change, int shift = 0) {
    Tensor tensor{kF16, 3, {64, 64, 4}, {128, 8192}, {32, 8, 2}};
    change(tensor);
    CUtensorMap map;
    const CUresult result = tensor.encode(&map, shift < 0 ? nullptr : data + shift);
    printf("%s, shifted by %d: %d", name, shift, result);
    if (result == CUDA_SUCCESS) printMap(map);
    printf("\n");
  };
#define TRY(change, ...) attempt(#change, [](Tensor& t) { change; }, ##__VA_ARGS__)
#define SET(member, value) t.member = static_cast<decltype(t.member)>(value)
  for (const int shift : {-1, 8, 16}) TRY((void)t, shift);
  TRY(t.rank = 0); TRY(t.rank = 6); TRY(SET(type, 13)); TRY(SET(type, 16));
  TRY(t.extents[1] = 0); TRY(t.extents[2] = 1ULL << 32); TRY(t.extents[2] = (1ULL << 32) + 1);
  TRY(t.extents[2] = 15); TRY(t.extents[2] = 16); TRY(t.extents[2] = 17); TRY(t.extents[0] = 8); TRY(t.extents[0] = 1024);
  TRY(t.strides[0] = 0); TRY(t.strides[0] = 136); TRY(t.strides[1] = 64);
  TRY(t.strides[1] = (1ULL << 40) - 16); TRY(t.strides[1] = 1ULL << 40);
  TRY(t.box[1] = 0); TRY(t.box[1] = 256); TRY(t.box[1] = 257); TRY(t.box[0] = 4); TRY(t.box[0] = 12);
  TRY((t.box[0] = 256, t.box[1] = 227)); TRY((t.box[0] = 256, t.box[1] = 228)); TRY((t.box[0] = 256, t.box[1] = 229));
  TRY((t.box[0] = 256, t.box[1] = 256, t.steps[1] = 2)); TRY(t.box[0] = t.box[1] = t.box[2] = 256);
  TRY(t.steps[0] = 0); TRY(t.steps[1] = 0); TRY(t.steps[1] = 8); TRY(t.steps[1] = 9); TRY(t.steps[0] = 8);
  TRY(SET(swizzle, 1)); TRY(SET(swizzle, 2)); TRY(SET(swizzle, 3), 16); TRY(SET(swizzle, 4)); TRY(SET(swizzle, 7));
  TRY((SET(swizzle, 3), t.box[0] = 72)); TRY((SET(swizzle, 1), t.steps[0] = 2));
  TRY(SET(interleave, 1)); TRY(SET(interleave, 2)); TRY((SET(interleave, 2), SET(swizzle, 1))); TRY(SET(interleave, 3));
  TRY((SET(interleave, 2), SET(swizzle, 1)), 16); TRY((SET(interleave, 2), SET(swizzle, 1), t.strides[0] = 144));
  TRY((SET(interleave, 1), t.rank = 2)); TRY((SET(interleave, 1), t.box[0] = 3));
  TRY(SET(promotion, 4)); TRY(SET(fill, 2)); TRY((SET(fill, 1), SET(type, 1)));

  CUtensorMap maps[2];
  const Tensor tensor{kF32, 1, {64}, {}, {16}};
  const auto encodeWithout = [&](const cuuint64_t* strides, const cuuint32_t* steps) {
    return cuTensorMapEncodeTiled(maps, kF32, 1, data, tensor.extents, strides, tensor.box, steps, tensor.interleave,
                                  tensor.swizzle, tensor.promotion, tensor.fill);
  };
  printf("no strides: %d\n", encodeWithout(nullptr, tensor.steps));
  printf("no map: %d\n", tensor.encode(nullptr, data));
  for (const int shift : {16, 64})
    printf("map at %d: %d\n", shift, tensor.encode(reinterpret_cast<CUtensorMap*>(reinterpret_cast<char*>(maps) + shift), data));
  tensor.encode(maps, data);
  for (const int shift : {-1, 8, 16})
    printf("new address at %d: %d\n", shift, cuTensorMapReplaceAddress(maps, shift < 0 ? nullptr : data + shift));
}

/// Each of these may end the context, so a process runs only one.
void tryFaults() {
  const Tensor plain{kF16, 2, {128, 64}, {256}, {32, 8}};
  run("a corner that is not aligned", plain, {kLoad, {3, 0}});
  run("a corner that is not aligned", plain, {kStore, {4, 0}});
  run("a negative corner", plain, {kStore, {0, -1}});
  run("a negative corner", plain, {kAdd, {-8, 0}});
  run("a tile that is not aligned", plain, {kLoad, {0, 0}, 64});
  run("a tile that is not aligned", plain, {kStore, {0, 0}, 16});
  run("an operation that the type lacks", {kF32, 2, {128, 64}, {512}, {32, 8}}, {kMin, {0, 0}});
  run("an operation that the type lacks", plain, {kXor, {0, 0}});
  run("an operation that the type lacks", {kU8, 2, {128, 64}, {512}, {32, 8}}, {kAdd, {0, 0}});
  for (const unsigned type : {3, 5}) {
    for (const Operation operation : {kAdd, kInc, kXor})
      run("signed", {static_cast<CUtensorMapDataType>(type), 2, {32, 8}, {512}, {32, 8}}, {operation, {0, 0}});
  }
}

int main(int count, char** arguments) {
  dumps = count > 1 && strcmp(arguments[count - 1], "dump") == 0;
  cudaFree(nullptr);
  if (count > 2 && strcmp(arguments[1], "fault") == 0) {
    onlyCase = atoi(arguments[2]);
    tryFaults();
    return 0;
  }
  tryEncodings();
  tryCopies();
}
