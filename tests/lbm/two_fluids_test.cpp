// The kernels of two fluids against each other and against symmetry, on awkward sizes.
#include "kernos/core/hash.hpp"
#include "kernos/lbm/two_fluids/solver.hpp"
#include "lbm/awkward_flows.hpp"

namespace kernos::lbm {
namespace {

// The velocity, the pressure and the fraction of a cell.
using TwoFluidValues = std::array<double, 5>;

// Noise, with stretches of each fluid alone, where a CPU takes its short cuts.
TwoFluidValues patchy(const Index3& cell) {
  const auto noise = [&](int entry) {
    return random_unit(entry, cell[0] + 1000 * (cell[1] + 1000 * cell[2]));
  };
  const std::int64_t patch = (cell[0] / 47 + cell[1] / 7) % 3;
  return {0.02 * noise(0), -0.02 * noise(1), 0.01 * noise(2), 1e-3 * noise(3),
          patch == 0 ? noise(4) : static_cast<double>(patch - 1)};
}

// Three steps from values_at(cell).
template <class ValuesAt>
std::vector<TwoFluidValues> two_fluids_after(const Settings& flow, const ValuesAt& values_at) {
  two_fluids::Settings settings{flow, {.density = 0.1, .viscosity = 0.1, .tension = 1e-3}};
  settings.second.contact_angles.assign(face_count + flow.bodies.size(), 60);
  settings.second.fractions.assign(face_count, Formula(1));
  const auto solver = two_fluids::make_solver(settings, Obstacles(flow));
  solver->resume_at(0, 0.1);
  const Box domain = flow.grid.domain();
  int first = 0;
  for (const FieldAccess& field : solver->fields()) {
    std::vector<double> values;
    visit_cells(domain, [&](const Index3& cell) {
      for (int k = first; k < first + field.components; ++k)
        values.push_back(values_at(cell)[k] + (k == 3 ? 0.1 : 0));
    });
    const std::vector<float> singles(values.begin(), values.end());
    field.write(domain, field.element == Element::float32 ? static_cast<const void*>(singles.data())
                                                          : values.data());
    field.share();
    first += field.components;
  }
  solver->advance(3);
  std::vector<TwoFluidValues> cells(domain.size());
  first = 0;
  for (const FieldAccess& field : solver->fields()) {
    const std::vector<double> values = test::read_field(field, domain);
    for (std::size_t k = 0; k < values.size(); ++k)
      cells[k / field.components][first + k % field.components] = values[k];
    first += field.components;
  }
  return cells;
}

class TwoFluidKernels : public testing::TestWithParam<Size> {};

TEST_P(TwoFluidKernels, GiveTheSameBitsInBothLayouts) {
  using enum Surroundings;
  for (const Surroundings surroundings : {periodic, walls, open, periodic_lid}) {
    Settings flow = make_case(GetParam(), surroundings);
    // Whole vectors of solid, between fluid.
    flow.bodies.push_back({{geometry::Block{{63, 2, -1}, {113, 6, 3}}}});
    for (const Precision precision : test::both_precisions) {
      flow.precision = precision;
      flow.is_sparse = false;
      const std::vector<TwoFluidValues> dense = two_fluids_after(flow, patchy);
      flow.is_sparse = true;
      EXPECT_TRUE(dense == two_fluids_after(flow, patchy))
          << name_of(precision) << " in surroundings " << static_cast<int>(surroundings);
    }
  }
}

// Mirrored in the plane x = y, every link is worked out by other code, and half from the other end.
TEST_P(TwoFluidKernels, TreatTheAxesAlike) {
  const auto mirrored = [](auto values) {
    std::swap(values[0], values[1]);
    return values;
  };
  const auto [cells, dimensions] = GetParam();
  Settings flow = lattice_box(cells, 0.7, dimensions);
  Settings image = lattice_box(mirrored(cells), 0.7, dimensions);
  flow.precision = image.precision = Precision::float64;
  flow.grid.periodic[0] = image.grid.periodic[1] = true;
  const std::vector<TwoFluidValues> found = two_fluids_after(flow, patchy);
  const std::vector<TwoFluidValues> in_image =
      two_fluids_after(image, [&](const Index3& cell) { return mirrored(patchy(mirrored(cell))); });
  std::vector<double> got, wanted;
  visit_cells(flow.grid.domain(), [&](const Index3& cell) {
    std::ranges::copy(found[flow.grid.domain().offset_of(cell)], std::back_inserter(got));
    std::ranges::copy(mirrored(in_image[image.grid.domain().offset_of(mirrored(cell))]),
                      std::back_inserter(wanted));
  });
  // The distance to the interface has single precision.
  EXPECT_TRUE(test::all_close(got, wanted, 1e-7));
}

INSTANTIATE_TEST_SUITE_P(Sizes, TwoFluidKernels,
                         testing::Values(Size{{1, 1, 1}, 2}, Size{{1, 1, 1}, 3}, Size{{2, 2, 2}, 3},
                                         Size{{16, 3, 2}, 3}, Size{{37, 19, 5}, 3},
                                         Size{{263, 9, 3}, 3}, Size{{1, 13, 1}, 2},
                                         Size{{128, 17, 1}, 2}, Size{{513, 8, 1}, 2}));

}  // namespace
}  // namespace kernos::lbm
