#pragma once

#include <optional>

#include "report/advice.hpp"

namespace warpscope {

/// Works out from one warp's addresses why an access is costly and what would cure it. Nothing if it is as good as
/// its kind of access gets. The caller fills in the kernel, the place and the share.
std::optional<Advice> explainAccess(const AccessSample& sample, const KernelReport& kernel);

}  // namespace warpscope
