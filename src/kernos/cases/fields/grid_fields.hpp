// The fields of the solvers on a grid, for one rank. The solver must outlive them.
#pragma once

#include "kernos/cases/fields/fields.hpp"
#include "kernos/diffusion/solver.hpp"
#include "kernos/lbm/two_fluids/solver.hpp"

namespace kernos::cases {

std::unique_ptr<Fields> fields_of(diffusion::Solver& solver, const diffusion::Settings& settings);
std::unique_ptr<Fields> fields_of(lbm::Solver& solver, const lbm::Settings& settings);
std::unique_ptr<Fields> fields_of(two_fluids::Solver& solver, FieldAccess label, const Grid& grid);
// Those of a list, which can only be read.
std::unique_ptr<Fields> fields_of(std::vector<FieldAccess> list, const Grid& grid);

// A byte for each cell that the host works out.
FieldAccess byte_field(const std::string& name, std::function<int(const Index3&)> value_of);

// Which body holds each cell.
FieldAccess label_field(std::shared_ptr<const geometry::Labels> labels);

}  // namespace kernos::cases
