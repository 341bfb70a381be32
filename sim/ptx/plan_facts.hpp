#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <typeindex>

#include "sim/ptx/kernel_plan.hpp"

namespace warpscope::ptx {

struct PlanFacts {
  std::recursive_mutex mutex;
  std::map<std::type_index, std::shared_ptr<const void>> byType;
};

/// `Facts(plan)`, which is worked out once for all launches of a kernel. Any thread may call it.
template <typename Facts>
const Facts& factsOf(const KernelPlan& plan) {
  const std::scoped_lock lock(plan.facts->mutex);
  std::shared_ptr<const void>& facts = plan.facts->byType[typeid(Facts)];
  if (facts == nullptr) facts = std::make_shared<const Facts>(plan);
  return *static_cast<const Facts*>(facts.get());
}

}  // namespace warpscope::ptx
