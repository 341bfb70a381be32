// NVRTC's calls. A client that asks for machine code gets PTX in its place, and hands that to the driver unread.

#include <algorithm>
#include <cstring>

#include "frontend/cuda/clients/run_time_compiler.hpp"
#include "frontend/system/embedded_source.hpp"

namespace warpscope::nvrtc {
namespace {

/// Machine code from any NVRTC 13 loads with the driver of CUDA 13.0, so the PTX that stands for it has to.
std::string withDriversVersion(std::string ptx) {
  constexpr std::string_view kMajorVersion = "\n.version 9.";
  if (const size_t at = ptx.find(kMajorVersion); at != std::string::npos && at + kMajorVersion.size() < ptx.size())
    ptx[at + kMajorVersion.size()] = '0';
  return ptx;
}

const Compiler& compiler() {
  static const std::unique_ptr<Compiler> nvidias = findNvidiasCompiler(), clang = makeClangCompiler();
  return nvidias ? *nvidias : *clang;
}

Program* programOf(nvrtcProgram handle) { return reinterpret_cast<Program*>(handle); }

/// Takes the options that choose what is made out of `options`, and gives the architecture among them.
Architecture takeOutputOptions(std::vector<std::string>& options) {
  Architecture architecture;
  std::erase_if(options, [&](const std::string& option) {
    const bool isValue = option.starts_with("sm_") || option.starts_with("compute_");
    if (isValue || option.starts_with("-arch") || option.starts_with("--gpu-architecture")) {
      if (const size_t gap = option.find('_'); gap != std::string::npos)
        architecture = {std::atoi(&option[gap + 1]), option.ends_with("_90a") ? "a" : ""};
      return true;
    }
    return option == "-dlto" || option == "--dlink-time-opt" || option == "-lineinfo" ||
           option == "--generate-line-info";
  });
  return architecture;
}

nvrtcResult giveSize(nvrtcProgram handle, std::string Program::* text, size_t* size) {
  if (handle == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if (size == nullptr) return NVRTC_ERROR_INVALID_INPUT;
  *size = (programOf(handle)->*text).size() + 1;
  return NVRTC_SUCCESS;
}

nvrtcResult giveText(nvrtcProgram handle, std::string Program::* text, char* buffer) {
  if (handle == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if (buffer == nullptr) return NVRTC_ERROR_INVALID_INPUT;
  std::memcpy(buffer, (programOf(handle)->*text).c_str(), (programOf(handle)->*text).size() + 1);
  return NVRTC_SUCCESS;
}

}  // namespace

extern "C" {

const char* nvrtcGetErrorString(nvrtcResult result) {
  switch (result) {
    case NVRTC_SUCCESS: return "NVRTC_SUCCESS";
#define WARPSCOPE_RESULT(name) \
  case NVRTC_##name: return "NVRTC_" #name;
      WARPSCOPE_NVRTC_RESULTS(WARPSCOPE_RESULT)
#undef WARPSCOPE_RESULT
  }
  return "NVRTC_ERROR unknown";
}

nvrtcResult nvrtcVersion(int* major, int* minor) {
  if (major == nullptr || minor == nullptr) return NVRTC_ERROR_INVALID_INPUT;
  std::tie(*major, *minor) = compiler().version();
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int* count) {
  if (count == nullptr) return NVRTC_ERROR_INVALID_INPUT;
  *count = static_cast<int>(compiler().architectures().size());
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int* architectures) {
  if (architectures == nullptr) return NVRTC_ERROR_INVALID_INPUT;
  std::ranges::copy(compiler().architectures(), architectures);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* handle, const char* source, const char* name, int headerCount,
                               const char* const* headers, const char* const* includeNames) {
  if (handle == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if (source == nullptr || headerCount < 0 || (headerCount > 0 && (headers == nullptr || includeNames == nullptr)))
    return NVRTC_ERROR_INVALID_INPUT;
  auto* program = new Program{source, name != nullptr && *name != '\0' ? name : "default_program"};
  for (int i = 0; i < headerCount; ++i) program->headers.emplace(includeNames[i], headers[i]);
  *handle = reinterpret_cast<nvrtcProgram>(program);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* handle) {
  if (handle == nullptr || *handle == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  delete programOf(*handle);
  *handle = nullptr;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram handle, const char* expression) {
  if (handle == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if (expression == nullptr) return NVRTC_ERROR_INVALID_INPUT;
  if (programOf(handle)->compiled) return NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
  programOf(handle)->loweredNames[expression];
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram handle, int optionCount, const char* const* optionTexts) {
  if (handle == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if (optionCount < 0 || (optionCount > 0 && optionTexts == nullptr)) return NVRTC_ERROR_INVALID_INPUT;
  Program& program = *programOf(handle);
  try {
    std::vector<std::string> options(optionTexts, optionTexts + optionCount);
    const Architecture architecture = takeOutputOptions(options);
    const nvrtcResult result = compiler().compile(program, std::move(options), architecture);
    program.compiled = result == NVRTC_SUCCESS;
    program.ptx = withSource(withDriversVersion(std::move(program.ptx)), program.name, program.source);
    return result;
  } catch (const std::exception& error) {
    program.log = error.what();
    return NVRTC_ERROR_INTERNAL_ERROR;
  }
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram handle, const char* expression, const char** name) {
  if (handle == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if (expression == nullptr || name == nullptr) return NVRTC_ERROR_INVALID_INPUT;
  const Program& program = *programOf(handle);
  if (!program.compiled) return NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
  const auto found = program.loweredNames.find(expression);
  if (found == program.loweredNames.end() || found->second.empty()) return NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
  *name = found->second.c_str();
  return NVRTC_SUCCESS;
}

#define PRODUCT(Name, member)                                           \
  nvrtcResult nvrtcGet##Name##Size(nvrtcProgram handle, size_t* size) { \
    return giveSize(handle, &Program::member, size);                    \
  }                                                                     \
  nvrtcResult nvrtcGet##Name(nvrtcProgram handle, char* buffer) { return giveText(handle, &Program::member, buffer); }
PRODUCT(ProgramLog, log)
PRODUCT(PTX, ptx)
PRODUCT(CUBIN, ptx)
PRODUCT(LTOIR, ptx)
#undef PRODUCT

}  // extern "C"
}  // namespace warpscope::nvrtc
