#pragma once

#include <map>
#include <string>

#include "sim/report/report.hpp"

namespace warpscope {

/// A kernel's name for a reader: without its parameters, and with the innermost arguments of a long template left out,
/// as in "reduce<Policy<...>, float>".
std::string readableName(std::string_view signature);

/// Names a run's kernels so that no two have the same name.
class KernelNames {
 public:
  explicit KernelNames(const Report& report);

  /// The signature, and the file too where another kernel has the same: "scale(float*) in a.cu".
  std::string fullName(const KernelKey& kernel) const;

  /// The shortest that tells it from the others: "scale", "scale(float*)" or "scale in a.cu".
  std::string title(const KernelKey& kernel) const;

 private:
  struct Names {
    std::string full, title;
  };
  const Names* find(const KernelKey& kernel) const;

  std::map<KernelKey, Names> names_;
};

}  // namespace warpscope
