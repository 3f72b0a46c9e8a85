// The C++ interface. docs/library.md describes it.
#pragma once

#include <Kokkos_Core.hpp>

#include "kernos/api/case.hpp"
#include "kernos/api/distances.hpp"
#include "kernos/api/grid_solver.hpp"
#include "kernos/api/neighbour_search.hpp"
#include "kernos/core/errors.hpp"
#include "kernos/device/runtime.hpp"

namespace kernos {

// In the device's memory, indexed (component, x, y, z).
template <class Value>
using FieldView = Kokkos::View<Value****, Kokkos::LayoutLeft>;

inline std::array<std::int64_t, 4> extents_of(const GridSolver& solver, const std::string& field) {
  return solver.extents(field);
}
inline std::array<std::int64_t, 4> extents_of(Case& solver, const std::string& field) {
  return grid_extents(solver.shape(field));
}

// A copy, which never leaves the device. The solver is a GridSolver, or a Case on a grid.
template <class Value = double, class Solver>
FieldView<Value> view_of(Solver&& solver, const std::string& field) {
  const auto [components, x, y, z] = extents_of(solver, field);
  FieldView<Value> view(field, components, x, y, z);
  solver.read(field, view.data());
  return view;
}

template <class Value, class Solver>
void assign(Solver& solver, const std::string& field, const FieldView<Value>& view) {
  const std::array<std::int64_t, 4> extents = extents_of(solver, field);
  for (int rank = 0; rank < 4; ++rank) {
    if (view.extent_int(rank) != extents[rank] || !view.span_is_contiguous())
      throw InputError("the view does not have the extents of '" + field + "'");
  }
  solver.write(field, view.data());
}

}  // namespace kernos
