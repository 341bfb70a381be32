#pragma once

#include <string>

#include "frontend/command/learn/sandbox.hpp"

namespace warpscope::learn {

inline constexpr std::string_view kUnpacked = "unpacked";

/// Unpacks a zip or a tar archive into the folder `kUnpacked` of `scratch`, without its links. Gives the cause if it
/// fails. Throws InputError if the tool for it is missing, which is not the archive's fault.
std::string unpack(const std::string& archive, const TemporaryFolder& scratch, const Sandbox* sandbox);

}  // namespace warpscope::learn
