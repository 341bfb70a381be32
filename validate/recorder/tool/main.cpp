// warpscope-record, which is also `warpscope record`: runs a program on a real device and writes a recording.

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <stdexcept>

#include "build.hpp"
#include "identity.hpp"
#include "nsight.hpp"
#include "recording_file.hpp"

namespace warpscope::recorder {
namespace {

namespace fs = std::filesystem;

/// The interposer lies beside a recorder that was built by itself, and among the libraries of an installation.
fs::path interposerPath() {
  const fs::path folder = fs::canonical("/proc/self/exe").parent_path();
  for (const fs::path& path : {folder / kInterposerFile, folder.parent_path() / "lib/warpscope" / kInterposerFile}) {
    if (isRegularFile(path)) return path;
  }
  throw std::runtime_error(std::string(kInterposerFile) + " was not found beside the recorder");
}

/// Recorders that run at the same time build side by side, and then take turns, so that their times are undisturbed.
void awaitTurnOnDevice() { flock(open("/proc/self/exe", O_RDONLY | O_CLOEXEC), LOCK_EX); }

Job withInterposer(Job job, const Options& options, const ScratchFolder& scratch, const std::string& trace) {
  // LD_PRELOAD cannot hold a path with a space.
  const std::string link = scratch.file(kInterposerFile);
  if (!fs::exists(link)) fs::create_symlink(interposerPath(), link);
  const char* preloaded = std::getenv("LD_PRELOAD");
  job.environment["LD_PRELOAD"] = preloaded != nullptr ? link + ':' + preloaded : link;
  if (!trace.empty()) job.environment[variable::kTrace] = trace;
  if (!options.platform.empty()) job.environment[variable::kPlatform] = options.platform;
  job.environment[variable::kBufferBytes] = std::to_string(options.detail.bufferBytes);
  job.environment[variable::kLaunchesPerKernel] = std::to_string(options.detail.launchesPerKernel);
  return job;
}

/// The value of the first `key` in records that the interposer wrote; empty if there is none.
std::string firstText(const std::string& records, const std::string& key) {
  const std::string opener = '"' + key + "\":\"";
  const size_t at = records.find(opener), start = at + opener.size();
  return at == std::string::npos ? "" : records.substr(start, records.find('"', start) - start);
}

void requireRealDevice(const std::string& trace, const JobResult& run) {
  const std::string api = firstText(trace, "api");
  if (api == "cuda" || api == "opencl") return;
  if (api == "simulator") {
    throw std::runtime_error(
        "the program ran on the simulator, not on a real device. Give its sources, or build it with `nvcc -cudart "
        "shared`, and do not use `warpscope env` in this shell");
  }
  std::fputs((run.out + run.err).c_str(), stderr);
  std::string reason = firstText(trace, "reason");
  if (reason.empty()) {
    const std::string noDevice = whyNoCudaDevice();
    reason = noDevice.empty() ? "if it is CUDA, it must be linked with `nvcc -cudart shared`"
                              : "if it is CUDA, there is no GPU to run on: " + noDevice;
  }
  throw std::runtime_error("the program ended with status " + std::to_string(run.status) +
                           " and was not seen to launch a kernel; " + reason);
}

std::string outputRecord(const JobResult& run) {
  return record("output").number("status", run.status).text("stdout", run.out).line();
}

void makeRecording(const Options& options) {
  requirePlaceFor(options);
  if (const std::string reason = options.hasCudaSource() ? whyNoCudaDevice() : ""; !reason.empty()) {
    throw std::runtime_error(
        "there is no GPU to run on: " + reason +
        ".\nUse `warpscope record` where the GPU is, and `warpscope validate --against RECORDING` here.");
  }
  const ScratchFolder scratch;
  Job program{{options.isBuilt() ? options.files[0] : scratch.file(fs::path(options.files[0]).stem())}};
  const std::string toolchain = options.isBuilt() ? "" : buildForDevice(options, program.arguments[0]);
  program.arguments.insert(program.arguments.end(), options.arguments.begin(), options.arguments.end());
  program.inputFile = options.inputFile;
  std::map<std::string, fs::file_time_type> changeTimes;
  for (const std::string& file : filesAmong(options.arguments)) changeTimes[file] = fs::last_write_time(file);

  awaitTurnOnDevice();
  const JobResult watched = runJob(withInterposer(program, options, scratch, scratch.file("trace")));
  std::string trace = isRegularFile(scratch.file("trace")) ? readWhole(scratch.file("trace")) : "";
  trace.resize(trace.rfind('\n') + 1);
  requireRealDevice(trace, watched);
  // OpenCL needs the interposer to reach the same device. With no trace to write, it leaves the launches alone.
  const bool isCuda = firstText(trace, "api") == "cuda";
  const JobResult plain = runJob(isCuda ? program : withInterposer(program, options, scratch, ""));
  const std::string counters = !isCuda ? gapRecord("counters", "Nsight Compute does not profile OpenCL").line()
                               : !options.counters ? gapRecord("counters", "--no-counters was given").line()
                                                   : counterRecords(program, options.detail.launchesPerKernel);

  Words inputs;
  for (const auto& [file, changed] : changeTimes) {
    if (isRegularFile(file) && fs::last_write_time(file) == changed) inputs.push_back(file);
  }
  const std::string header = headerRecord(options, inputs).text("toolchain", toolchain).line();
  saveRecording(options.output,
                header + outputRecord(plain) + outputRecord(watched) + counters + trace + record("end").line());
  if (const std::string reason = firstText(counters, "reason"); isCuda && options.counters && !reason.empty()) {
    std::fprintf(stderr, "warpscope: note: the recording has no counters or times: %s\n", reason.c_str());
  }
  if (plain.status != 0) std::fprintf(stderr, "warpscope: note: the program ended with status %d\n", plain.status);
  std::fprintf(isStream(options.output) ? stderr : stdout, "recorded %s on %s\n", options.output.c_str(),
               firstText(trace, "name").c_str());
}

}  // namespace
}  // namespace warpscope::recorder

int main(int argc, char** argv) {
  using namespace warpscope::recorder;
  try {
    const Options options = parseOptions({argv + 1, argv + argc});
    switch (options.goal) {
      case Options::Goal::Record: makeRecording(options); break;
      case Options::Goal::Help: std::fputs(helpText().c_str(), stdout); break;
      case Options::Goal::Describe:
        std::fputs(headerRecord(options, filesAmong(options.arguments)).line().c_str(), stdout);
        break;
    }
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpscope: error: %s\n", error.what());
    return 2;
  }
}
