#include "diffusion/reference.hpp"

#include "kernos/core/hash.hpp"

namespace kernos::diffusion {
namespace {

using test::formula;

// Between a cell's centre and its face.
double resistance(const Settings& settings, const Index3& cell, int axis) {
  return settings.grid.spacing[axis] / 2 / settings.medium.conductivity(cell, axis);
}

double flux_into(const Settings& settings, const std::vector<double>& values, const Index3& cell,
                 int face, double time) {
  const Grid& grid = settings.grid;
  const int axis = axis_of(face);
  const double own = values[grid.domain().offset_of(cell)];
  const double inner = resistance(settings, cell, axis);
  const Index3 other = grid.wrapped(step_along(cell, axis, is_high(face) ? 1 : -1));
  if (grid.domain().contains(other)) {
    return (values[grid.domain().offset_of(other)] - own) /
           (inner + resistance(settings, other, axis));
  }
  Vector3 at = grid.centre(cell);
  at[axis] = grid.face_position(face);
  const Face& condition = settings.faces[face];
  const double given = condition.given(at, time);
  if (condition.kind == FaceKind::flux) return std::isinf(inner) ? 0 : given;
  const double film = condition.kind == FaceKind::value ? 0 : 1 / condition.transfer(at, time);
  return (given - own) / (inner + film);
}

double raw_change(const Grid& grid, const Weights& weights, const std::vector<double>& values,
                  const Index3& cell) {
  double change = (weights.centre - 1) * values[grid.domain().offset_of(cell)];
  for (int face = 0; face < face_count; ++face) {
    const Index3 other = step_along(cell, axis_of(face), is_high(face) ? 1 : -1);
    change += weights.neighbours[face] *
              values[grid.domain().offset_of(grid.domain().contains(other) ? other : cell)];
  }
  return change;
}

geometry::Shared<CellValues> random_field(const Box& box, int components, double low, double high) {
  CellValues field{box, components, {}};
  for (std::int64_t k = 0; k < box.size() * components; ++k) {
    const auto share = static_cast<double>(random_bits(components, k) % 1000) / 1000;
    field.values.push_back(std::lerp(low, high, share));
  }
  return std::make_shared<const CellValues>(field);
}

void mix_in(Settings& settings, Mix mix) {
  Medium& medium = settings.medium;
  const Box domain = settings.grid.domain();
  if (mix != Mix::labels && mix != Mix::phases) {
    medium.materials[0].source = mix == Mix::reacting ? 0.7 : formula("cos(x * y + z - 7 * t)");
    medium.materials[0].decay = 0.4;
  }
  if (mix == Mix::reacting) return;
  medium.materials.push_back({.conductivity = {0.3, 5, 0.1}, .capacity = 6});
  medium.materials.push_back({.conductivity = {}, .capacity = 2});
  // Three labels still, of which two are alike.
  if (mix == Mix::phases) medium.materials[2] = medium.materials[1];
  if (mix == Mix::everything) {
    medium.materials[1].initial_value = formula("cos(x - y)");
    medium.materials[1].source = -0.3;
    medium.materials.push_back({.held_value = formula("sin(y + 5 * t)")});
  }
  const auto count = static_cast<int>(medium.materials.size());
  set_labels(settings, count, [&](const Index3& cell) {
    const auto drawn = static_cast<int>(random_bits(7, domain.offset_of(cell)) % 7);
    return drawn < count ? drawn : drawn % 2;
  });
  if (mix != Mix::fields) return;
  medium.conductivity_field = random_field(domain, 3, 0.1, 2);
  medium.capacity_field = random_field(domain, 1, 3, 5);
  medium.materials[0].takes_conductivity_field = medium.materials[0].takes_capacity_field = true;
}

}  // namespace

std::vector<double> initial_values(const Settings& settings) {
  std::vector<double> values;
  visit_cells(settings.grid.domain(), [&](const Index3& cell) {
    const Material& own = settings.medium.materials[settings.medium.label(cell)];
    const Formula start =
        own.held_value.value_or(own.initial_value.value_or(settings.initial_value));
    values.push_back(start(settings.grid.centre(cell), 0));
  });
  return values;
}

std::vector<double> rates_of_change(const Settings& settings, const std::vector<double>& values,
                                    double time) {
  const Grid& grid = settings.grid;
  std::vector<double> rates;
  visit_cells(grid.domain(), [&](const Index3& cell) {
    const Material& own = settings.medium.materials[settings.medium.label(cell)];
    if (settings.raw_weights)
      return rates.push_back(raw_change(grid, *settings.raw_weights, values, cell) / settings.dt);
    if (own.held_value) return rates.push_back(0);
    double gain = own.source(grid.centre(cell), time);
    for (int face = 0; face < 2 * grid.dimensions; ++face)
      gain += flux_into(settings, values, cell, face, time) / grid.spacing[axis_of(face)];
    rates.push_back(gain / settings.medium.capacity(cell) - own.decay * values[rates.size()]);
  });
  return rates;
}

Settings make_case(const Index3& cells, Sides sides, Mix mix) {
  Settings settings;
  settings.grid = {.cells = cells, .spacing = {0.5, 0.7, 0.4}, .origin = {-1, 2, 0.3}};
  settings.medium.materials = {{.conductivity = {2, 3, 1}, .capacity = 4}};
  settings.dt = 0.05;
  settings.initial_value = formula("1 + sin(3 * x + y * z) * cos(5 * y + z)");
  if (sides == Sides::periodic) settings.grid.periodic = {true, true, true};
  if (sides == Sides::raw) settings.raw_weights = {0.3, {0.05, 0.1, 0.15, 0.2, 0.08, 0.13}};
  if (sides == Sides::driven) {
    const Face held{FaceKind::value, formula("cos(x + 2 * y + 3 * z + 9 * t)")};
    const Face heated{FaceKind::flux, formula("sin(x - y + z - 9 * t)")};
    const Face cooled{FaceKind::convection, held.given, formula("3 + 2 * sin(x + y + 4 * t)")};
    settings.faces = {held, heated, heated, cooled, cooled, held};
  }
  if (mix != Mix::uniform) mix_in(settings, mix);
  return settings;
}

void set_labels(Settings& settings, int count, const std::function<int(const Index3&)>& label_of) {
  std::vector<geometry::Shape> shapes;
  for (int label = 1; label < count; ++label) {
    geometry::Voxels voxels{settings.grid.domain(), {}};
    visit_cells(voxels.box,
                [&](const Index3& cell) { voxels.chosen.push_back(label_of(cell) == label); });
    shapes.push_back({std::make_shared<const geometry::Voxels>(voxels)});
  }
  settings.medium.labels = std::make_shared<const geometry::Labels>(settings.grid, shapes);
}

std::unique_ptr<Solver> run_for(const Settings& settings, std::int64_t steps) {
  std::unique_ptr<Solver> solver = make_solver(settings);
  solver->advance(steps);
  return solver;
}

}  // namespace kernos::diffusion
