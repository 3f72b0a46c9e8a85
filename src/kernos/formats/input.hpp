#pragma once

#include <optional>

#include "kernos/core/host_array.hpp"
#include "kernos/formats/files.hpp"

namespace kernos::io {

// What a reader reads: a file, or an array that a program gives in its place.
struct Input {
  Path path;  // for an array, only its name in messages
  std::optional<HostArray> array;

  // Implicit, because a file is the usual input.
  Input(Path file, std::optional<HostArray> values = {})
      : path(std::move(file)), array(std::move(values)) {}
};

// All of an array, for which `fits` tells whether it has the shape that `wanted` names. Throws an
// InputError if not, or if an entry is not finite.
std::vector<double> finite_values(const Input& input, bool fits, std::string_view wanted);

}  // namespace kernos::io
