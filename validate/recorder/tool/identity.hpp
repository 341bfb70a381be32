#pragma once

#include "../format/json_object.hpp"
#include "options.hpp"

namespace warpscope::recorder {

/// The first line of a recording: the format, and everything that decides what the program does.
/// `inputs` are the files among its arguments that it reads.
JsonObject headerRecord(const Options& options, const Words& inputs);

/// The program's arguments that name files.
Words filesAmong(const Words& arguments);

}  // namespace warpscope::recorder
