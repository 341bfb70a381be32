#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpscope {

/// Whether libwarpscope.so stands in for `-lNAME`.
bool isProvidedLibrary(std::string_view name);

/// The product's name, such as "cuBLAS", if `-lNAME` is one of NVIDIA's closed libraries, which hold no PTX to run.
std::optional<std::string_view> closedLibrary(std::string_view name);

/// One sentence on what to do, if the compiler's or the linker's complaint is about one of NVIDIA's libraries.
std::optional<std::string> adviceOnMissingLibrary(std::string_view diagnostics);

/// Whether a folder given with -I or -L is the toolkit's, whose files would take the place of warpscope's.
bool isToolkitFolder(const std::string& folder);

}  // namespace warpscope
