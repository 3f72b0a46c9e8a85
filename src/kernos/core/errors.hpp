#pragma once

#include <stdexcept>

namespace kernos {

// The user can mend it by changing the input. The apps exit with 2, and with 1 for anything else.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace kernos
