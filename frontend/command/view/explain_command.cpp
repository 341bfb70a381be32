#include <fmt/core.h>

#include "frontend/command/view/commands.hpp"
#include "frontend/system/files.hpp"
#include "frontend/system/installation.hpp"
#include "frontend/system/output_file.hpp"
#include "report/advice.hpp"
#include "sim/base/error.hpp"
#include "viz/page.hpp"

namespace warpscope::view {
namespace {

std::string lessonOn(const ExplainRequest& request) {
  const std::string folder = installation::dataFolder() + "/explanations";
  const std::string cuda = fmt::format("{}/{}.txt", folder, request.kind);
  if (!request.openCl) return readFile(cuda);
  return tryReadFile(fmt::format("{}/opencl/{}.txt", folder, request.kind))
      .value_or("OpenCL programs never get this. In CUDA's words:\n\n" + readFile(cuda));
}

}  // namespace

void explain(const ExplainRequest& request) {
  const std::string& kind = request.kind;
  std::string index;
  for (const AdviceKind& topic : allKinds()) {
    const std::string summary = Terms{request.openCl ? KernelLanguage::OpenCl : KernelLanguage::Cuda}.of(topic.summary);
    if (topic.name == kind) return printWhole(fmt::format("{}: {}.\n\n{}", kind, summary, lessonOn(request)));
    index += fmt::format("\n  {:21}{}", topic.name, summary);
  }
  if (!kind.empty()) throw InputError(fmt::format("there is no kind '{}'. The kinds are:{}", printable(kind), index));
  printWhole(fmt::format("`warpscope explain KIND` teaches one of these:{}\n", index));
}

}  // namespace warpscope::view
