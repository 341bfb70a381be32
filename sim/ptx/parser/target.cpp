#include "sim/ptx/parser/target.hpp"

#include <fmt/core.h>

#include <charconv>

#include "sim/ptx/parser/spelling.hpp"

namespace warpscope::ptx {
namespace {

/// A name has a feature if its first word is of the first place, and each other place has one of its later words.
struct Feature {
  std::string_view places;
  unsigned version, architecture;
  bool isSpecific = false;
};

// From the manual's "PTX ISA Notes" and "Target ISA Notes". What PTX 6.0 and sm_50 had is left out.
constexpr Feature kFeatures[] = {
    {"sm_72", 61, 0},
    {"sm_75", 63, 0},
    {"sm_80", 70, 0},
    {"sm_86", 71, 0},
    {"sm_87", 74, 0},
    {"sm_89|sm_90", 78, 0},
    {"sm_90a", 80, 0},

    {"add|sub|mul|fma|neg|abs|set|setp f16|f16x2", 42, 53},
    {"abs f16|f16x2", 65, 53},
    {"set u16|s16|u32|s32 f16x2", 65, 53},
    {"dp4a|dp2a", 50, 61},
    {"atom|red cta|gpu|sys|f64", 50, 60},
    {"atom|red f16x2", 62, 60},
    {"atom|red f16|b16", 63, 70},
    {"ld|st|atom|red weak|relaxed|acquire|release|acq_rel", 60, 70},
    {"fence|match", 60, 70},
    {"activemask", 62, 30},
    {"nanosleep", 63, 70},
    {"wmma", 60, 70},
    {"wmma s8|u8|s32", 63, 72},
    {"mma", 64, 70},
    {"cvt pack", 65, 72},
    {"mma m16n8k8|m8n8k16", 65, 75},
    {"ldmatrix", 65, 75},
    {"tanh", 70, 75},
    {"ex2 f16|f16x2", 70, 75},
    {"alloca|stacksave|stackrestore", 73, 52},
    {"ld|st L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_last|L1::no_allocate", 74, 70},
    {"ld|cp L2::64B|L2::128B", 74, 75},
    {"szext|bmsk", 76, 70},
    {"movmatrix", 78, 75},
    {"bar|barrier cta", 78, 0},
    {"ld|st|atom|red|cvta|isspacep|cp|mbarrier|ldmatrix|wmma shared::cta", 78, 0},
    {"cvta|isspacep param", 77, 70},
    {"ld|st mmio", 82, 70},
    {"ld|st|mov|ldu b128", 83, 70},
    {"ld|st|cvta|isspacep param::entry|param::func", 83, 0},

    {"cp|mbarrier|redux", 70, 80},
    {"mma|wmma bf16|tf32|f64", 70, 80},
    {"mma m16n8k16|m16n8k32|m16n8k64", 70, 80},
    {"mma sp", 71, 80},
    {"fma|neg|abs|min|max|cvt bf16|bf16x2|tf32", 70, 80},
    {"min|max f16|f16x2|NaN", 70, 80},
    {"fma|cvt relu", 70, 80},
    {"cvt f16x2", 70, 80},
    {"mbarrier parity", 71, 80},
    {"ld|st|cp|atom|red L2::cache_hint|L2::256B", 74, 80},
    {"createpolicy|applypriority|discard", 74, 80},
    {"cvt satfinite f16|f16x2|bf16|bf16x2|tf32", 81, 80},
    {"min|max xorsign", 72, 86},
    {"cvt e4m3x2|e5m2x2", 78, 89},
    {"mma e4m3|e5m2", 84, 89},

    {"add|sub|mul|set|setp|tanh|ex2|atom|red bf16|bf16x2", 78, 90},
    {"cvt bf16 u8|s8|u16|s16|u32|s32|u64|s64|f16|f64|rni|rzi|rmi|rpi", 78, 90},
    {"cvt tf32 rn|rz", 78, 90},
    {"mma f64 m16n8k4|m16n8k8|m16n8k16", 78, 90},
    {"stmatrix|mapa|getctarank|griddepcontrol", 78, 90},
    {"ld|st|atom|red|fence|barrier|mbarrier|cvta|isspacep cluster|shared::cluster", 78, 90},
    {"mbarrier try_wait", 78, 90},
    {"%clusterid|%nclusterid|%cluster_ctaid|%cluster_nctaid|%cluster_ctarank|%cluster_nctarank", 78, 90},
    {"%is_explicit_cluster|reqnctapercluster|explicitcluster|maxclusterrank", 78, 90},
    {"add|min|max u16x2|s16x2", 80, 90},
    {"min|max relu", 80, 90},
    {"elect", 80, 90},
    {"cp bulk", 80, 90},
    {"mbarrier expect_tx|complete_tx", 80, 90},
    {"fence async|mbarrier_init", 80, 90},
    {"atom|red v2|v4|v8", 81, 90},
    {"st|red async", 81, 90},
    {"multimem", 81, 90},
    {"atom b128", 83, 90},
    {"fence acquire|release", 80, 90},
    {"wgmma|setmaxnreg", 80, 90, true},
    {"tensormap", 83, 90, true},
    {"tcgen05", 86, 100, true},
};

bool hasFeature(const Words& words, const Feature& feature) {
  if (feature.places.find(words.front()) == std::string_view::npos) return false;
  const Words places = splitAt(' ', feature.places);
  return isAmong(splitAt('|', places.front()), words.front()) &&
         std::all_of(places.begin() + 1, places.end(), [&](std::string_view place) {
           const Words choices = splitAt('|', place);
           return std::find_first_of(words.begin() + 1, words.end(), choices.begin(), choices.end()) != words.end();
         });
}

}  // namespace

std::string Target::name() const { return fmt::format("sm_{}{}", architecture, isSpecific ? "a" : ""); }

void readArchitecture(std::string_view word, Target& target) {
  if (!word.starts_with("sm_") && !word.starts_with("compute_")) return;
  std::from_chars(word.begin() + word.find('_') + 1, word.end(), target.architecture);
  target.isSpecific = word.ends_with('a') || word.ends_with('f');
}

bool isOldCollective(std::string_view spelling) {
  return (spelling.starts_with("shfl.") || spelling.starts_with("vote.")) && !isAmong(splitAt('.', spelling), "sync");
}

std::optional<std::string> faultOnTarget(std::string_view spelling, const Target& target) {
  if (isOldCollective(spelling) && !target.isOfOwnCompiler && target.version >= 64 && target.architecture >= 70)
    return fmt::format("'{}' needs .sync and a mask on {}", spelling, target.name());
  const Words words = splitAt('.', spelling);
  Target needed{.version = 0, .architecture = 0};
  for (const Feature& feature : kFeatures) {
    if (words.empty() || !hasFeature(words, feature)) continue;
    needed.version = std::max(needed.version, feature.version);
    needed.architecture = std::max(needed.architecture, feature.architecture);
    needed.isSpecific |= feature.isSpecific;
  }
  if (target.architecture < needed.architecture || (needed.isSpecific && !target.isSpecific))
    return fmt::format("'{}' needs {}, and the target is {}", spelling, needed.name(), target.name());
  if (target.version >= needed.version || target.isOfOwnCompiler) return std::nullopt;
  return fmt::format("'{}' needs PTX {}.{}, and the version is {}.{}", spelling, needed.version / 10,
                     needed.version % 10, target.version / 10, target.version % 10);
}

}  // namespace warpscope::ptx
