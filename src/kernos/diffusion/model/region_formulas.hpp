// A formula for each label, evaluated on the device.
#pragma once

#include "kernos/device/device_formula.hpp"
#include "kernos/diffusion/model/device_medium.hpp"

namespace kernos::diffusion {

// Calls body(place, position) for all nodes, the ghosts too. A piece counts at its centroid. So
// does a cell's first, unless a value at the cell's centre is wanted.
template <class Real, class Body>
void for_each_place(const std::string& label, const Grid& grid, const Layout& layout,
                    const MediumView<Real>& medium, const NodeView& nodes, bool at_centres,
                    const Body& body) {
  for_each_cell(
      label, grid.with_ghosts(), KOKKOS_LAMBDA(const Index3& cell) {
        const std::int64_t offset = layout.offset_of(cell);
        if (nodes.number_of(offset) < 0)
          body(medium.place(offset),
               grid.centre(grid.owned.contains(cell) ? cell : grid.wrapped(cell)));
      });
  for_each_index(
      label, nodes.all_rows, KOKKOS_LAMBDA(std::int64_t row) {
        const Node node = nodes.node(layout, static_cast<int>(row));
        const Vector3 centre = grid.centre(grid.wrapped(cell_of(layout, node)));
        body(medium.place(node.offset),
             at_centres && nodes.is_first(node)
                 ? centre
                 : plus(centre, as_vector(nodes.form(node.row).centroid)));
      });
}

class RegionFormulas {
 public:
  // formula_of(material) is empty for a region that is to be left alone.
  template <class FormulaOf>
  RegionFormulas(const Medium& medium, const FormulaOf& formula_of) {
    std::vector<std::optional<Formula>> formulas;
    for (const Material& material : medium.materials) formulas.emplace_back(formula_of(material));
    formulas_ = FormulaList(formulas);
  }

  bool varies_in_time() const { return formulas_.varies_in_time(); }
  FormulaView view() const { return formulas_.view(); }

  // With values, less the datum.
  template <class Real>
  void fill(const Array<Real>& field, const Grid& grid, const Layout& layout,
            const MediumView<Real>& medium, double time, double datum = 0,
            const NodeView& nodes = {}) const {
    if (formulas_.is_empty()) return;
    const FormulaView formulas = view();
    for_each_place(
        "kernos::diffusion::fill_regions", grid, layout, medium, nodes, true,
        KOKKOS_LAMBDA(const Place& own, const Vector3& at) {
          if (formulas.has(own.label))
            field(own.offset) = static_cast<Real>(formulas(own.label, at, time) - datum);
        });
  }

  // With rates per volume, which may depend on the values if there are any.
  template <class Real>
  void fill_rates(const Array<Real>& field, const Grid& grid, const Layout& layout,
                  const MediumView<Real>& medium, double time, const NodeView& nodes,
                  const Real* values) const {
    const FormulaView formulas = view();
    for_each_place(
        "kernos::diffusion::fill_sources", grid, layout, medium, nodes, false,
        KOKKOS_LAMBDA(const Place& own, const Vector3& at) {
          const double value = values == nullptr ? 0 : static_cast<double>(values[own.offset]);
          field(own.offset) = static_cast<Real>(formulas(own.label, at, time, value));
        });
  }

 private:
  FormulaList formulas_;
};

}  // namespace kernos::diffusion
