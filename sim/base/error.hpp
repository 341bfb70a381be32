#pragma once

#include <stdexcept>

namespace warpscope {

/// Input that warpscope cannot take. The message is for the user and names the cause.
/// A kernel's bug is a `Finding` instead, and warpscope's own bug is an assertion.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace warpscope
