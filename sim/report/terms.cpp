#include "sim/report/terms.hpp"

#include <algorithm>

#include "sim/base/text.hpp"

namespace warpscope {
namespace {

struct Term {
  std::string_view cuda, openCl;
};

constexpr Term kTerms[] = {{"thread", "work-item"},
                           {"threads", "work-items"},
                           {"Threads", "Work-items"},
                           {"block", "work-group"},
                           {"blocks", "work-groups"},
                           {"Blocks", "Work-groups"},
                           {"grid", "NDRange"},
                           {"a grid", "an NDRange"},
                           {"shared", "local"},
                           {"local", "private"},
                           {"allocation", "buffer"},
                           {"an allocation", "a buffer"},
                           {"allocated", "created"},
                           {"freed", "released"},
                           {"`__syncthreads()`", "`barrier()`"},
                           {"`__syncwarp()`", "`barrier()`"},
                           {"`__threadfence()`", "`mem_fence()`"},
                           {"`atomicAdd`", "`atomic_add`"},
                           {"`cudaMalloc`", "`clCreateBuffer`"},
                           {"threadIdx.x", "get_local_id(0)"},
                           {"threadIdx.y", "get_local_id(1)"}};

Term termOf(std::string_view mark) {
  if (const size_t bar = mark.find('|'); bar != std::string_view::npos)
    return {mark.substr(0, bar), mark.substr(bar + 1)};
  const Term* listed = std::ranges::find(kTerms, mark, &Term::cuda);
  return listed != std::end(kTerms) ? *listed : Term{mark, mark};
}

}  // namespace

std::string Terms::of(std::string_view marked) const {
  std::string text;
  for (size_t open = marked.find("{{"); open != std::string_view::npos; open = marked.find("{{")) {
    const size_t close = marked.find("}}", open);
    if (close == std::string_view::npos) break;
    const Term term = termOf(marked.substr(open + 2, close - open - 2));
    text.append(marked.substr(0, open)).append(language == KernelLanguage::OpenCl ? term.openCl : term.cuda);
    marked.remove_prefix(close + 2);
  }
  return text.append(marked);
}

std::string Terms::count(uint64_t number, std::string_view markedNoun) const { return counted(number, of(markedNoun)); }

}  // namespace warpscope
