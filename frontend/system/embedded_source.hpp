#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// A source that is compiled at run time is gone by the time that a report quotes it, or was never in a file. So it
// travels inside its PTX, as comments, which also carries it through the client's cache.

namespace warpscope {

struct EmbeddedSource {
  uint32_t file = 0;  ///< Its number in the PTX's `.file` and `.loc` directives.
  std::string path, text;
};

/// `name` is how the source's path ends. PTX with no lines of that file stays as it is.
std::string withSource(std::string ptx, std::string_view name, std::string_view text);

/// Takes out of `ptx` what `withSource` put in, with the file's `.file` directive.
std::optional<EmbeddedSource> takeSource(std::string& ptx);

}  // namespace warpscope
