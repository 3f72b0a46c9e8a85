// What the modes share that solve once along each axis, for a property of the whole sample.
#pragma once

#include "kernos/cases/scene/values.hpp"
#include "kernos/cases/simulation.hpp"

namespace kernos::cases {

inline std::string axis_name(int axis) { return {"xyz"[axis]}; }

// All of the grid's when the key is absent.
std::vector<int> read_axes(deck::Deck& deck, const Key<std::vector<std::string>>& key,
                           const Grid& grid);

// Empty where `values` has no such number.
void add_columns(Report& report, const Json& values, const std::vector<std::string>& names);

// From each axis's "mean_flux", once all are solved, and if all are periodic.
void add_tensor(const Grid& grid, Json& results);

}  // namespace kernos::cases
