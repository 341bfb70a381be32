#pragma once

#include <string>

namespace warpscope {

/// The pass `noteSubscripts` hands on its notes in the names of made-up files. This gives the accesses their real files
/// back, and puts each note in a comment after its instruction.
std::string withAccessNotes(std::string ptx);

}  // namespace warpscope
