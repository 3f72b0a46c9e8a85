// What a flow's ranks send each other.
#pragma once

#include "kernos/device/exchange.hpp"
#include "kernos/lbm/settings.hpp"

namespace kernos::lbm {

// The slots that one rank uses in the even phase, and its neighbour in the odd phase: just the
// populations that cross from one box to the other.
std::vector<Route> population_routes(const Settings& settings);

// The same for another layout. It gives the entry of an array that the source cell sends into the
// cell, if it has one.
using EntryOf =
    std::function<std::optional<std::int64_t>(int array, const Index3& cell, const Index3& source)>;
std::vector<Route> population_routes(const Settings& settings, const EntryOf& entry_of);

// How many this rank sends in a step.
std::int64_t crossing_populations(const Settings& settings);

// For the incoming populations on a face across `axis`, between the ranks that touch it.
std::vector<Route> incoming_routes(const Grid& grid, int axis, int links_per_cell);

}  // namespace kernos::lbm
