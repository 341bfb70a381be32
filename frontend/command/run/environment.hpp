#pragma once

#include <map>
#include <string>

namespace warpscope {

/// The variables that lead `program` to the simulator: by whichever library it was linked with or opens, and by
/// whichever compiler it calls at run time. Throws InputError if nothing can.
std::map<std::string, std::string> simulatorEnvironment(const std::string& program);

}  // namespace warpscope
