// A formula for each label, evaluated on the device.
#pragma once

#include "kernos/diffusion/model/device_medium.hpp"

namespace kernos::diffusion {

class RegionFormulas {
 public:
  // formula_of(material) is empty for a region that is to be left alone.
  template <class FormulaOf>
  RegionFormulas(const Medium& medium, const FormulaOf& formula_of) {
    std::vector<Instruction> programs;
    std::vector<int> starts{0};
    for (const Material& material : medium.materials) {
      if (const std::optional<Formula> formula = formula_of(material)) {
        programs.insert(programs.end(), formula->program().begin(), formula->program().end());
        varies_in_time_ = varies_in_time_ || formula->varies_in_time();
      }
      starts.push_back(static_cast<int>(programs.size()));
    }
    programs_ = to_device("kernos::diffusion::programs", programs);
    starts_ = to_device("kernos::diffusion::program_starts", starts);
  }

  bool varies_in_time() const { return varies_in_time_; }

  template <class Real>
  void fill(const Array<Real>& field, const Grid& grid, const Layout& layout,
            const MediumView<Real>& medium, double time, double datum = 0) const {
    if (programs_.size() == 0) return;
    const Instruction* const programs = programs_.data();
    const int* const starts = starts_.data();
    for_each_cell(
        "kernos::diffusion::fill_regions", grid.with_ghosts(), KOKKOS_LAMBDA(const Index3& cell) {
          const Place own = medium.place(layout.offset_of(cell));
          const std::span program(programs + starts[own.label], programs + starts[own.label + 1]);
          if (program.empty()) return;
          const Index3 inside = grid.owned.contains(cell) ? cell : grid.wrapped(cell);
          field(own.offset) =
              static_cast<Real>(evaluate(program, grid.centre(inside), time) - datum);
        });
  }

 private:
  Array<Instruction> programs_;
  Array<int> starts_;
  bool varies_in_time_ = false;
};

}  // namespace kernos::diffusion
