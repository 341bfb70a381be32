#pragma once

#include "sim/base/source_location.hpp"
#include "sim/memory/allocation.hpp"

namespace warpscope {

/// The line of the user's own code that the call returning to `site` is on, from the program's line tables.
/// Its line is 0 for code without them, and for code in warpscope, the toolkit or the system's headers.
/// Any thread may call it.
SourceLocation locateHostSite(HostSite site);

/// A site for the call that returns to `site`, which this thread is making. Where that call is in a library's header,
/// its line is that of the user's code further out. This walks the stack, and takes some microseconds.
HostSite withCallers(HostSite site);

/// Whether the call, or one of the callers that are known with it, is in a file whose path ends so.
bool passesThrough(HostSite site, std::string_view fileEnding);

/// A site that stands for a line of a script.
HostSite siteAt(const SourceLocation& where);

}  // namespace warpscope
