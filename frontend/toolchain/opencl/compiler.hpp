#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// OpenCL C to PTX. Clang makes bitcode of each source, which is what a program binary holds. An executable is that
/// bitcode with the built-in functions linked in, compiled with the same passes as CUDA.
namespace warpscope::opencl {

inline constexpr std::array<std::string_view, 9> kLanguageExtensions{"cl_khr_byte_addressable_store",
                                                                     "cl_khr_fp64",
                                                                     "cl_khr_global_int32_base_atomics",
                                                                     "cl_khr_global_int32_extended_atomics",
                                                                     "cl_khr_local_int32_base_atomics",
                                                                     "cl_khr_local_int32_extended_atomics",
                                                                     "cl_khr_int64_base_atomics",
                                                                     "cl_khr_int64_extended_atomics",
                                                                     "cl_khr_3d_image_writes"};

/// Thrown when the user's program does not compile or link.
struct BuildFailure {
  std::string log;
};

struct BuildOptions {
  std::vector<std::string> clangFlags;
  std::string warning;  ///< For the build log.
  bool optimize = true;
  bool createLibrary = false;
};

// These throw `InputError` for an option that the step does not take.
BuildOptions parseCompilerOptions(std::string_view text);
BuildOptions parseLinkerOptions(std::string_view text);

struct SourceText {
  std::string name, text;
};

struct Binary {
  enum class Type : uint8_t { Object = 1, Library = 2, Executable = 4 };  ///< CL_PROGRAM_BINARY_TYPE's values.

  Type type = Type::Object;
  bool optimize = true;
  std::string bitcode;
  std::vector<SourceText> sources;  ///< Those that are not on disk, for reports.
};

std::string saveBinary(const Binary& binary);
/// Throws `InputError` if the bytes are damaged, foreign or of a newer format.
Binary loadBinary(std::string_view bytes);

/// Text that was read from a file gets that file's name and lines, in the log and in reports. It is looked for among
/// `places`, which are files and folders, and near them. `headers` are found before any file. Warnings go to `log`.
Binary compileSource(std::string_view text, const std::vector<std::string>& places,
                     const std::vector<SourceText>& headers, const BuildOptions& options, std::string& log);

Binary linkBinaries(const std::vector<const Binary*>& parts, Binary::Type type);

struct Parameter {
  enum class Kind { Value, Global, Constant, Local, Image, Sampler };

  Kind kind = Kind::Value;
  std::string name, typeName;
  std::string access;      ///< "read_only", "write_only" or "none".
  std::string qualifiers;  ///< Such as "restrict const".
  std::string baseType;    ///< `typeName` without its typedefs.
  std::string scalarType;  ///< Of all the numbers that it points at, through vectors and structs; empty if mixed.
  size_t size = 0;         ///< Of a value.
};

/// A kernel as its source declares it. In the PTX four 64-bit parameters follow: the global offset and work_dim.
struct Signature {
  std::string name, attributes;
  std::vector<Parameter> parameters;
  std::array<size_t, 3> requiredSize{};  ///< Zeros without reqd_work_group_size.
};

std::vector<Signature> readSignatures(const Binary& binary);

std::string compileToPtx(const Binary& binary);

/// Gives a `__local` parameter its size. It is then a shared array like any other, with its own name and bounds.
void sizeLocalParameter(std::string& ptx, const Signature& kernel, size_t index, size_t bytes);

}  // namespace warpscope::opencl
