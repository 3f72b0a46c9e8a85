// Distances written out plainly, and the samples that the tests put to the solver.
#pragma once

#include "kernos/pairs/solver.hpp"
#include "support.hpp"

namespace kernos::pairs {

enum class Setting {
  line,
  plane,
  open,
  box,
  slab,
  tilted,
  tilted_slab,
  cityblock_box,
  cosine,
  two_sets
};

inline const auto all_settings = testing::Values(
    Setting::line, Setting::plane, Setting::open, Setting::box, Setting::slab, Setting::tilted,
    Setting::tilted_slab, Setting::cityblock_box, Setting::cosine, Setting::two_sets);

struct Case {
  Sample sample;
  Metric metric{};
  Cell cell{.periodic = {}};

  // By trying the images in the cell as it is given.
  double distance(std::int64_t i, std::int64_t j) const;

  // It must not outlive the case.
  std::unique_ptr<Solver> solver(Precision precision) const;
};

// Points that reach a little beyond a cell of about unit size.
Case make_case(Setting setting, std::int64_t count);

// The solver's own, row by row.
std::vector<double> matrix_of(const Case& given, Precision precision, const PairSet& pairs,
                              Band rows);

// Calls visit(i, j).
template <class Visit>
void visit_pairs(const PairSet& pairs, Band rows, const Visit& visit) {
  for (auto i = static_cast<int>(rows.first); i < rows.last; ++i) {
    for (int j = pairs.column_of(i); j < pairs.points; ++j) visit(i, j);
  }
}

}  // namespace kernos::pairs
