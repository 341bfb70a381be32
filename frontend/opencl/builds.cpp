// Builds, compiles and links programs.

#include <algorithm>
#include <sstream>

#include "frontend/opencl/known_findings.hpp"
#include "frontend/opencl/objects.hpp"
#include "frontend/session/host_lines.hpp"
#include "frontend/system/files.hpp"
#include "sim/base/error.hpp"

namespace warpscope::opencl {
namespace {

using ProgramCallback = void(CL_CALLBACK*)(cl_program, void*);

/// Where the program may have read its kernels from: its own files and arguments, and the working folder.
std::vector<std::string> sourcePlaces() {
  constexpr size_t kMostPlaces = 12;
  std::vector<std::string> places{".", "..", locateHostSite(callSite()).file};
  std::istringstream arguments(tryReadFile("/proc/self/cmdline").value_or(""));
  for (std::string word; places.size() < kMostPlaces && std::getline(arguments, word, '\0');) {
    if (fileExists(word)) places.push_back(word);
  }
  return places;
}

std::string firstError(std::string_view log) {
  const size_t error = std::min(log.find("error: "), log.size());
  const size_t start = log.rfind('\n', error) + 1;
  return std::string(log.substr(start, log.find('\n', start) - start));
}

std::shared_ptr<Executable> makeExecutable(const Binary& binary) {
  Session::instance().report().setLanguage(KernelLanguage::OpenCl);
  for (const SourceText& source : binary.sources) {
    Session::instance().report().addSource(source.name, source.text);
    suppressKnownFindings(source);
  }
  const auto executable = std::make_shared<Executable>(Executable{readSignatures(binary), compileToPtx(binary)});
  executable->prints = executable->ptx.find("vprintf") != std::string::npos;
  return executable;
}

/// What clBuildProgram, clCompileProgram and clLinkProgram have in common.
struct BuildStep {
  Program& program;
  Devices devices;
  std::string options;
  ProgramCallback notify;
  void* userData;

  BuildOptions parseOptions(BuildOptions (*parse)(std::string_view), cl_int code) const {
    requireUserData(notify != nullptr, userData);
    require(program.kernelCount == 0, CL_INVALID_OPERATION, "the program still has kernels; release them first");
    try {
      return parse(options);
    } catch (const InputError& error) {
      record({CL_BUILD_ERROR, options, fmt::format("error: {}\n", error.what())});
      fail(code, "{}", error.what());
    }
  }

  /// `make` gives the binary, and adds to the log.
  void run(cl_int failure, const std::function<Binary(std::string& log)>& make) const {
    Program::Build build{CL_BUILD_ERROR, options};
    try {
      auto binary = std::make_shared<const Binary>(make(build.log));
      if (binary->type == Binary::Type::Executable) build.executable = makeExecutable(*binary);
      build.binary = std::move(binary);
      build.status = CL_BUILD_SUCCESS;
    } catch (const BuildFailure& error) {
      build.log += error.log;
    } catch (const InputError& error) {
      build.log += fmt::format("error: {}\n", error.what());
    }
    record(build);
    if (notify != nullptr) {
      afterCall([notify = notify, handle = program.handle(), data = userData] { notify(handle, data); });
    }
    require(build.status == CL_BUILD_SUCCESS, failure, "the build log says: {}", firstError(build.log));
  }

  void record(Program::Build build) const {
    for (cl_device_id device : devices) {
      // A program from a binary has nothing else to be built from.
      if (!program.source && build.status == CL_BUILD_ERROR) build.binary = program.builds[device].binary;
      program.builds[device] = build;
    }
  }
};

std::string textOf(const char* options) { return options != nullptr ? options : ""; }

std::vector<SourceText> headersFrom(cl_uint count, const cl_program* headers, const char** names) {
  listOf(count, names, "header_include_names");
  std::vector<SourceText> texts;
  for (cl_program handle : listOf(count, headers, "input_headers")) {
    const auto header = Program::from(handle);
    require(header->source.has_value(), CL_INVALID_OPERATION, "a header was not made from source");
    requirePointer(names[texts.size()], "header_include_names");
    texts.push_back({names[texts.size()], *header->source});
  }
  return texts;
}

}  // namespace
}  // namespace warpscope::opencl

using namespace warpscope::opencl;

cl_int clBuildProgram(cl_program handle, cl_uint count, const cl_device_id* devices, const char* text,
                      ProgramCallback notify, void* userData) {
  return call([&] {
    const auto program = Program::from(handle);
    const BuildStep step{*program, chooseDevices(program->devices, count, devices), textOf(text), notify, userData};
    const BuildOptions options = step.parseOptions(parseCompilerOptions, CL_INVALID_BUILD_OPTIONS);
    const auto given = program->builds[step.devices.front()].binary;
    require(program->source || given, CL_INVALID_BINARY, "the program has neither a source nor a binary");
    step.run(CL_BUILD_PROGRAM_FAILURE, [&](std::string& log) {
      Binary binary = program->source ? compileSource(*program->source, sourcePlaces(), {}, options, log) : *given;
      binary.type = Binary::Type::Executable;
      return binary;
    });
  });
}

cl_int clCompileProgram(cl_program handle, cl_uint count, const cl_device_id* devices, const char* text,
                        cl_uint headerCount, const cl_program* headerPrograms, const char** headerNames,
                        ProgramCallback notify, void* userData) {
  return call([&] {
    const auto program = Program::from(handle);
    const BuildStep step{*program, chooseDevices(program->devices, count, devices), textOf(text), notify, userData};
    const std::vector<SourceText> headers = headersFrom(headerCount, headerPrograms, headerNames);
    require(program->source.has_value(), CL_INVALID_OPERATION, "the program was not made from source");
    const BuildOptions options = step.parseOptions(parseCompilerOptions, CL_INVALID_COMPILER_OPTIONS);
    step.run(CL_COMPILE_PROGRAM_FAILURE,
             [&](std::string& log) { return compileSource(*program->source, sourcePlaces(), headers, options, log); });
  });
}

cl_program clLinkProgram(cl_context context, cl_uint count, const cl_device_id* devices, const char* text,
                         cl_uint inputCount, const cl_program* inputs, ProgramCallback notify, void* userData,
                         cl_int* status) {
  // A link that fails still gives a program, which has the log.
  cl_program linked = nullptr;
  const cl_int code = call([&] {
    const auto program = makeProgram(context, count, devices);
    const BuildStep step{*program, program->devices, textOf(text), notify, userData};
    requirePointer(inputs, "input_programs");
    const BuildOptions options = step.parseOptions(parseLinkerOptions, CL_INVALID_LINKER_OPTIONS);
    std::vector<const Binary*> parts;
    for (cl_program input : listOf(inputCount, inputs, "input_programs")) {
      const Binary* part = Program::from(input)->builds[step.devices.front()].binary.get();
      require(part != nullptr && part->type != Binary::Type::Executable, CL_INVALID_OPERATION,
              "input {} is neither a compiled object nor a library", parts.size());
      parts.push_back(part);
    }
    linked = program->publish();
    step.run(CL_LINK_PROGRAM_FAILURE, [&](std::string& /*log*/) {
      return linkBinaries(parts, options.createLibrary ? Binary::Type::Library : Binary::Type::Executable);
    });
  });
  if (status != nullptr) *status = code;
  return linked;
}
