#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

namespace kernos {

enum class Precision { float32, float64 };

constexpr std::int64_t bytes_of(Precision precision) {
  return precision == Precision::float32 ? 4 : 8;
}

constexpr std::string_view name_of(Precision precision) {
  return precision == Precision::float32 ? "single" : "double";
}

// Builds Implementation<float> or Implementation<double> behind its interface.
template <class Interface, template <class> class Implementation, class... Arguments>
std::unique_ptr<Interface> make_in(Precision precision, const Arguments&... arguments) {
  if (precision == Precision::float32) return std::make_unique<Implementation<float>>(arguments...);
  return std::make_unique<Implementation<double>>(arguments...);
}

}  // namespace kernos
