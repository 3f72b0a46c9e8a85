// Reads and checks values that depend on the grid: vectors, positions, names and formulas.
#pragma once

#include <functional>

#include "kernos/core/grid.hpp"
#include "kernos/core/time_course.hpp"
#include "kernos/deck/deck.hpp"

namespace kernos::cases {

using deck::Key;
using deck::Range;

// A point in the domain or on its faces.
Vector3 read_position(deck::Deck& deck, const Key<std::vector<double>>& key, const Grid& grid);

// The name of each entry of a list, all different. One without gets `stem` and its number from 1.
std::vector<std::string> read_names(deck::Deck& deck, const Key<std::string>& name,
                                    std::string_view stem);

// One entry for each dimension. Any further ones, up to three, must be 0.
Vector3 read_vector(deck::Deck& deck, const Key<std::vector<double>>& key, int dimensions);
VectorFormula read_vector(deck::Deck& deck, const Key<std::vector<Formula>>& key, int dimensions);

// The same for counts, where a further one must be 1.
Index3 read_counts(deck::Deck& deck, const Key<std::vector<std::int64_t>>& key, int dimensions);

// A vector, or one number for all.
Vector3 read_per_axis(deck::Deck& deck, const Key<std::vector<double>>& key, int dimensions);

struct ValueRange {
  double least;
  double greatest;
};

// Tries a formula on a face, or in the volume, at times up to `end`, and refuses the key if it is
// not finite.
ValueRange value_range(const deck::Deck& deck, const std::string& path, const Formula& formula,
                       const Grid& grid, std::optional<int> face, double end,
                       const std::function<bool(const Index3&)>& applies_in = {});

// The same, for the value of largest size.
double peak_value(const deck::Deck& deck, const std::string& path, const Formula& formula,
                  const Grid& grid, std::optional<int> face, double end,
                  const std::function<bool(const Index3&)>& applies_in = {});

// The domain, or one of its faces.
Region region_of(const Grid& grid, std::optional<int> face = {});

// The first of `steps` from which a formula keeps its value to within that share of its range, or
// one past them if it goes on changing.
std::int64_t settling_step(const Formula& formula, const Region& region, double share, double dt,
                           std::int64_t steps);

}  // namespace kernos::cases
