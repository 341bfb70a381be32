#include "report/kernel_pairs.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "sim/base/text.hpp"

namespace warpscope {
namespace {

using Likeness = KernelKey (*)(const KernelReport&);

std::string withoutTemplateArguments(const KernelReport& kernel) {
  const std::string name = shortKernelName(kernel.kernel);
  return name.substr(0, name.find('<'));
}

/// A checkout may be in another folder on each run.
std::string fileNameOf(const KernelReport& kernel) {
  return kernel.kernelFile.substr(kernel.kernelFile.rfind('/') + 1);
}

/// From the surest to the loosest.
constexpr Likeness kLikenesses[] = {
    [](const KernelReport& k) { return kernelKeyOf(k); },
    [](const KernelReport& k) { return KernelKey(k.kernel, fileNameOf(k)); },
    [](const KernelReport& k) { return KernelKey(shortKernelName(k.kernel), fileNameOf(k)); },
    [](const KernelReport& k) { return KernelKey(k.kernel, ""); },
    [](const KernelReport& k) { return KernelKey(shortKernelName(k.kernel), ""); },
    [](const KernelReport& k) { return KernelKey(withoutTemplateArguments(k), fileNameOf(k)); },
    [](const KernelReport& k) { return KernelKey(withoutTemplateArguments(k), ""); }};

std::vector<const KernelReport*> kernelsOf(const Report& report) {
  std::vector<const KernelReport*> kernels;
  kernels.reserve(report.kernels.size());
  for (const KernelReport& kernel : report.kernels) kernels.push_back(&kernel);
  return kernels;
}

}  // namespace

std::vector<KernelPair> pairKernels(const Report& before, const Report& after) {
  std::vector<const KernelReport*> olds = kernelsOf(before), news = kernelsOf(after);
  std::vector<KernelPair> pairs;
  for (const Likeness likenessOf : kLikenesses) {
    // Kernels that are equally alike pair up in the order of their first launches.
    std::map<KernelKey, std::deque<const KernelReport**>> waiting;
    for (const KernelReport*& old : olds) waiting[likenessOf(*old)].push_back(&old);
    for (const KernelReport*& kernel : news) {
      std::deque<const KernelReport**>& alike = waiting[likenessOf(*kernel)];
      if (alike.empty()) continue;
      pairs.push_back({std::exchange(*alike.front(), nullptr), std::exchange(kernel, nullptr)});
      alike.pop_front();
    }
    std::erase(olds, nullptr);
    std::erase(news, nullptr);
  }
  // If one kernel has gone and one has come, it has been renamed or replaced.
  if (olds.size() == 1 && news.size() == 1) pairs.push_back({olds[0], news[0]});
  std::ranges::sort(pairs, {}, &KernelPair::after);
  return pairs;
}

}  // namespace warpscope
