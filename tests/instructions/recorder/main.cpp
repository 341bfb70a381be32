// Makes the recording that tests/instructions compares the simulator with. See CONTRIBUTING.md.

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "frontend/system/files.hpp"
#include "frontend/system/process.hpp"
#include "sim/base/error.hpp"
#include "tests/instructions/harness/batch.hpp"
#include "tests/instructions/harness/inputs.hpp"
#include "tests/instructions/harness/recording.hpp"
#include "tests/instructions/recorder/forms.hpp"

namespace warpscope::test {
namespace {

constexpr std::string_view kUsage = R"(usage: record_instructions list > FORMS       the forms that ptxas accepts
       record_instructions run FORMS > RESULTS   what the first card gives for them
       record_instructions dump FORMS > RESULTS  the same with every value, to see where a digest differs
)";

/// Keeps 237 of an approximate form's results. It shares no factor with the number of edge values or of lanes.
constexpr size_t kSampleStride = 13;

std::vector<std::string> acceptedByAssembler(std::vector<std::string> forms);

/// For the errors to which ptxas gives no line.
std::vector<std::string> acceptedByHalves(const std::vector<std::string>& forms) {
  if (forms.size() == 1) {
    fmt::print(stderr, "ptxas fails on {}\n", forms.front());
    return {};
  }
  const auto middle = forms.begin() + std::ssize(forms) / 2;
  std::vector<std::string> kept = acceptedByAssembler({forms.begin(), middle});
  std::ranges::move(acceptedByAssembler({middle, forms.end()}), std::back_inserter(kept));
  return kept;
}

/// Drops the forms on whose lines ptxas finds errors, until it finds none.
std::vector<std::string> acceptedByAssembler(std::vector<std::string> forms) {
  const TemporaryFolder folder;
  while (!forms.empty()) {
    const Batch batch = makeBatch(forms);
    writeFileAtomically(folder.file("forms.ptx"), batch.ptx);
    const ProcessResult result = runProcess({{"ptxas", "-arch=sm_90", "-O0", "forms.ptx"}, {}, folder.path()});
    if (result.succeeded()) break;

    std::set<size_t> lines;
    constexpr std::string_view kLine = "forms.ptx, line ";
    for (size_t at = result.err.find(kLine); at != std::string::npos; at = result.err.find(kLine, at + 1)) {
      lines.insert(std::stoul(result.err.substr(at + kLine.size(), 10)));
    }
    std::vector<std::string> kept;
    for (size_t i = 0; i < forms.size(); ++i) {
      if (!lines.contains(batch.firstLines[i])) kept.push_back(forms[i]);
    }
    if (kept.size() == forms.size()) return acceptedByHalves(forms);
    forms = std::move(kept);
  }
  return forms;
}

Recording listForms() {
  constexpr size_t kFormsPerCall = 1000;
  Recording recording;
  for (const std::vector<std::string>& all : {candidatesFromTable(), writtenCandidates()}) {
    for (auto first = all.begin(); first != all.end();) {
      const auto last = first + std::min<ptrdiff_t>(kFormsPerCall, all.end() - first);
      for (const std::string& form : acceptedByAssembler({first, last})) recording.forms.push_back({form});
      first = last;
    }
  }
  return recording;
}

/// The first card, through the driver's library, so that building this needs no toolkit.
class Card {
 public:
  Card() {
    if (driver_ == nullptr) throw InputError("NVIDIA's driver (libcuda.so.1) is not installed");
    void* context = nullptr;
    call("cuInit", 0);
    call("cuDevicePrimaryCtxRetain", &context, 0);
    call("cuCtxSetCurrent", context);
  }

  std::string name() const {
    char text[256] = {};
    call("cuDeviceGetName", &text[0], static_cast<int>(sizeof text), 0);
    return text;
  }

  void run(const std::string& ptx, std::span<const uint64_t> inputs, std::span<uint64_t> outputs) const {
    void *module = nullptr, *kernel = nullptr;
    call("cuModuleLoadData", &module, ptx.c_str());
    call("cuModuleGetFunction", &kernel, module, kKernelName);
    uint64_t addresses[] = {upload(inputs), upload(outputs)};
    void* parameters[] = {&addresses[0], &addresses[1]};
    call("cuLaunchKernel", kernel, kCases / kThreadsPerBlock, 1, 1, kThreadsPerBlock, 1, 1, 0, nullptr, &parameters[0],
         nullptr);
    call("cuMemcpyDtoH_v2", outputs.data(), addresses[1], outputs.size_bytes());
    for (const uint64_t address : addresses) call("cuMemFree_v2", address);
    call("cuModuleUnload", module);
  }

 private:
  uint64_t upload(std::span<const uint64_t> values) const {
    uint64_t address = 0;
    call("cuMemAlloc_v2", &address, values.size_bytes());
    call("cuMemcpyHtoD_v2", address, values.data(), values.size_bytes());
    return address;
  }

  template <typename... Arguments>
  void call(const char* name, Arguments... arguments) const {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(driver_, name));
    if (function == nullptr) throw InputError(fmt::format("the driver has no {}", name));
    if (const int error = function(arguments...)) throw InputError(fmt::format("{} gave error {}", name, error));
  }

  void* driver_ = dlopen("libcuda.so.1", RTLD_NOW);
};

Recording record(Recording recording, bool everyValue) {
  const Card card;
  recording.card = card.name();
  const std::vector<std::string> forms = recording.texts();
  runForms(forms, std::bind_front(&Card::run, &card), [&](size_t index, std::span<const uint64_t> results) {
    const size_t stride = everyValue ? 1 : isApproximate(forms[index]) ? kSampleStride : 0;
    RecordedForm& recorded = recording.forms[index] = {forms[index], digestOf(results), stride};
    for (size_t i = 0; stride != 0 && i < results.size(); i += stride) recorded.samples.push_back(results[i]);
  });
  return recording;
}

int run(const std::vector<std::string>& arguments) {
  if (arguments == std::vector<std::string>{"list"}) {
    fmt::print("{}", formatRecording(listForms()));
  } else if (arguments.size() == 2 && (arguments[0] == "run" || arguments[0] == "dump")) {
    fmt::print("{}", formatRecording(record(parseRecording(readFile(arguments[1])), arguments[0] == "dump")));
  } else {
    fmt::print(stderr, "{}", kUsage);
    return 2;
  }
  return 0;
}

}  // namespace
}  // namespace warpscope::test

int main(int count, char** arguments) try {
  return warpscope::test::run({arguments + 1, arguments + count});
} catch (const std::exception& error) {
  std::fprintf(stderr, "record_instructions: %s\n", error.what());
  return 1;
}
