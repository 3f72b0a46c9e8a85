// How files and programs reach a solver's fields: a box at a time, as a copy.
#pragma once

#include <functional>
#include <string>

#include "kernos/core/box.hpp"
#include "kernos/core/precision.hpp"

namespace kernos {

enum class Element { uint8, int64, float32, float64 };

constexpr std::int64_t bytes_of(Element element) {
  if (element == Element::uint8) return 1;
  return element == Element::float32 ? 4 : 8;
}

template <class Value>
constexpr Element element_of() {
  if (std::is_integral_v<Value>) return sizeof(Value) == 1 ? Element::uint8 : Element::int64;
  return sizeof(Value) == 4 ? Element::float32 : Element::float64;
}

constexpr Element element_of(Precision precision) {
  return precision == Precision::float64 ? Element::float64 : Element::float32;
}

// A rank reaches the cells that it owns. Values are ordered (z, y, x, component). A solver's own
// accesses take the host's memory or the device's, and live no longer than it does.
struct FieldAccess {
  std::string name;
  Element element = Element::float64;
  int components = 1;
  std::function<void(const Box&, void*)> read;
  std::function<void(const Box&, const void*)> write;  // empty for a derived field
  std::function<void()> share{};  // to be called by all ranks, once each has written its box
  Box part{};                     // where the field exists, if not in the whole domain
  // Then `part` is a row of values that are no cells. The first rank writes it, and all read it.
  bool is_list = false;
};

}  // namespace kernos
