// A deck is in any consistent units. It may name them, for the pictures' labels.
#pragma once

#include "kernos/deck/deck.hpp"

namespace kernos::cases {

// One that the deck leaves out goes by its quantity, as in "length/time".
struct UnitNames {
  std::string length = "length";
  std::string time = "time";
  std::string mass = "mass";

  std::string velocity() const { return length + "/" + time; }
  std::string rate() const { return "1/" + time; }
  std::string pressure() const { return is_si() ? "Pa" : mass + "/(" + length + " " + time + "²)"; }
  // In 2D for each unit of depth.
  std::string force(int dimensions) const {
    if (is_si()) return dimensions == 2 ? "N/m" : "N";
    return mass + (dimensions == 2 ? "" : " " + length) + "/" + time + "²";
  }

  bool is_si() const { return length == "m" && time == "s" && mass == "kg"; }
};

inline deck::Key<std::string> unit_key(deck::Schema& schema, const std::string& quantity,
                                       const std::string& example) {
  return schema.text(
      {"output.units." + quantity, "its unit in the pictures' labels, such as `" + example + "`"});
}

}  // namespace kernos::cases
