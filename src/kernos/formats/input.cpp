#include "kernos/formats/input.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "kernos/core/errors.hpp"

namespace kernos::io {

std::vector<double> finite_values(const Input& input, bool fits, std::string_view wanted) {
  const HostArray& array = input.array.value();
  if (!fits) {
    throw InputError(fmt::format("{}: has the shape ({}); it needs {}", input.path.string(),
                                 fmt::join(array.shape(), ", "), wanted));
  }
  std::vector<double> values = array.values();
  const auto bad = std::ranges::find_if(values, [](double value) { return !std::isfinite(value); });
  if (bad == values.end()) return values;
  throw InputError(fmt::format("{}: row {} holds {}; mend or remove it", input.path.string(),
                               (bad - values.begin()) / (std::ssize(values) / array.shape()[0]),
                               *bad));
}

}  // namespace kernos::io
