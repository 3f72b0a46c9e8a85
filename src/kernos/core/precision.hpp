#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

namespace kernos {

// Only a flow can be stored in 16 bits; it computes in 32.
enum class Precision { float16, float32, float64 };

constexpr std::int64_t bytes_of(Precision precision) {
  if (precision == Precision::float16) return 2;
  return precision == Precision::float32 ? 4 : 8;
}

constexpr std::string_view name_of(Precision precision) {
  if (precision == Precision::float16) return "half";
  return precision == Precision::float32 ? "single" : "double";
}

// Builds Implementation<float> or Implementation<double> behind its interface.
template <class Interface, template <class> class Implementation, class... Arguments>
std::unique_ptr<Interface> make_in(Precision precision, const Arguments&... arguments) {
  if (precision != Precision::float64) return std::make_unique<Implementation<float>>(arguments...);
  return std::make_unique<Implementation<double>>(arguments...);
}

}  // namespace kernos
