#include "report/kernel_names.hpp"

#include <set>

#include "sim/base/text.hpp"

namespace warpscope {
namespace {

/// Puts "..." in place of the template arguments that are nested more than `kept` deep.
std::string withoutDeepArguments(std::string_view name, int kept) {
  std::string shortened;
  int depth = 0;
  for (const char letter : name) {
    if (letter == '>' && depth > 0) --depth;
    if (depth <= kept) shortened += letter;
    if (letter == '<' && depth++ == kept) shortened += "...";
  }
  return shortened;
}

std::string baseNameOf(const std::string& file) { return file.substr(file.rfind('/') + 1); }

}  // namespace

std::string readableName(std::string_view signature) {
  constexpr size_t kLongestName = 60;
  constexpr int kDeepestShown = 3;
  std::string name = shortKernelName(signature);
  for (int kept = kDeepestShown; kept >= 0 && name.size() > kLongestName; --kept)
    name = withoutDeepArguments(name, kept);
  return name;
}

KernelNames::KernelNames(const Report& report) {
  std::map<std::string, std::set<std::string>> signaturesOfName;
  std::map<std::string, std::multiset<std::string>> filesOfSignature;
  for (const KernelReport& kernel : report.kernels) {
    for (const std::string& name : {readableName(kernel.kernel), shortKernelName(kernel.kernel)})
      signaturesOfName[name].insert(kernel.kernel);
    filesOfSignature[kernel.kernel].insert(baseNameOf(kernel.kernelFile));
  }
  for (const KernelReport& kernel : report.kernels) {
    std::string name = readableName(kernel.kernel);
    if (signaturesOfName[name].size() > 1) name = shortKernelName(kernel.kernel);
    if (signaturesOfName[name].size() > 1) name = kernel.kernel;
    const std::multiset<std::string>& files = filesOfSignature[kernel.kernel];
    const std::string base = baseNameOf(kernel.kernelFile);
    const std::string place = files.size() == 1 ? "" : " in " + (files.count(base) == 1 ? base : kernel.kernelFile);
    names_[kernelKeyOf(kernel)] = {kernel.kernel + place, name + place};
  }
}

const KernelNames::Names* KernelNames::find(const KernelKey& kernel) const {
  // A finding from outside a launch may not know the file.
  const auto found = kernel.second.empty() ? names_.lower_bound(kernel) : names_.find(kernel);
  return found != names_.end() && found->first.first == kernel.first ? &found->second : nullptr;
}

std::string KernelNames::fullName(const KernelKey& kernel) const {
  const Names* names = find(kernel);
  return names != nullptr ? names->full : kernel.first;
}

std::string KernelNames::title(const KernelKey& kernel) const {
  const Names* names = find(kernel);
  return names != nullptr ? names->title : readableName(kernel.first);
}

}  // namespace warpscope
